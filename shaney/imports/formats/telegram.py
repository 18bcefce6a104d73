"""Telegram Desktop's exports: JSON of one chat or a whole account, and HTML pages."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from shaney.imports import dates, streams
from shaney.imports.files import TextFile
from shaney.imports.options import DateOrder
from shaney.imports.records import Chat, Record, count_laughs, name_in, objects_in
from shaney.imports.streams import JsonStream, by_class, elements, has_class, text_of
from shaney.text.batch import HOLE
from shaney.wording import Outcome

_ACCOUNT = re.compile(r'\s*\{\s*"(?:about|personal_information|chats)"\s*:')
_CHAT = re.compile(
    r'"(?:date_unixtime|from_id|text_entities)"|"type"\s*:\s*"(?:personal_chat|private_)'
)
_NOT_WORDS = re.compile("mention|mention_name|code|pre|spoiler|blockquote|link|email|phone")
# 14.03.2024 09:02:00 UTC+01:00, which is far quicker to read once it is rewritten as ISO 8601.
_STAMP = re.compile(r"^(\d\d)\.(\d\d)\.(\d{4}) (\d\d:\d\d:\d\d)(?: UTC([+-]\d\d:\d\d))?$")
_OPENING_GAP = re.compile(rf"\A[\s{HOLE}]+")
_VIA_A_BOT = re.compile(r"\svia @\w+$")  # Ann via @gif


def recognises_json(file: TextFile) -> bool:
    head = streams.opening(file.head)
    is_account = _ACCOUNT.match(head) and (file.path.name == "result.json" or '"list"' in head)
    is_chat = head.startswith("{") and streams.MESSAGE_LIST.search(head) and _CHAT.search(head)
    return bool(is_account or is_chat)


def read_json(file: TextFile) -> Iterator[Record]:
    with file.open() as text:
        yield from _chat_or_account(JsonStream(text), depth=0)


def _chat_or_account(stream: JsonStream, depth: int) -> Iterator[Record]:
    """Read an object: the file itself (depth 0), its "chats" (1), or one in their "list" (2)."""
    about: dict[str, Any] = {}
    for key in stream.fields():
        if key == "messages":
            name = about.get("name") or about.get("type") or "chat"
            chat = Chat(str(name), str(about.get("id", "")))
            for line, fields in stream.objects():
                yield _json_record(line, fields, chat)
        elif key in ("chats", "left_chats") and depth == 0:
            yield from _chat_or_account(stream, 1)
        elif key == "list" and depth == 1:
            for _ in stream.within("[]"):
                yield from _chat_or_account(stream, 2)
        elif key in ("name", "type", "id"):
            about[key] = stream.value()


def _json_record(line: int, fields: dict[str, Any], chat: Chat) -> Record:
    text = fields.get("text")
    parts = text if isinstance(text, list) else [text or ""]
    reactions = objects_in(fields.get("reactions"))
    record = Record(
        line,
        "".join(map(_words, parts)),
        id=fields.get("id"),
        author=fields.get("from_id") or fields.get("from"),
        time=fields.get("date_unixtime") or fields.get("date"),
        reply_to=fields.get("reply_to_message_id"),
        laughs=count_laughs((each.get("emoji"), each.get("count")) for each in reactions),
        chat=chat,
        is_foreign=True,
        name=name_in(fields, "from") if fields.get("from_id") else None,
    )
    if fields.get("type") == "service":
        record.skipped_as = Outcome.SYSTEM
    elif "forwarded_from" in fields:
        record.skipped_as = Outcome.FORWARDED
    elif "via_bot" in fields or "inline_bot_buttons" in fields:
        record.skipped_as = Outcome.BOT
    return record


def _words(part: Any) -> str:
    if not isinstance(part, dict):
        return str(part)
    kind, text = str(part.get("type")), str(part.get("text", ""))
    if _NOT_WORDS.fullmatch(kind):
        return HOLE
    return text.partition("@")[0] if kind == "bot_command" else text


def recognises_html(file: TextFile) -> bool:
    return bool(re.search(r"""class=["']page_body chat_page""", file.head))


def read_html(file: TextFile) -> Iterator[Record]:
    chat, sender = Chat(file.path.parent.name), ""
    for line, element in elements(file, lambda each: has_class(each, "page_header", "message")):
        parts = by_class(element)
        if has_class(element, "page_header"):
            chat = Chat(text_of(parts.get("text")).strip(), file.path.parent.name)
        elif has_class(element, "service"):
            yield Record(line, "", chat=chat, skipped_as=Outcome.SYSTEM)
        else:
            if not has_class(element, "joined"):  # A run of messages names its sender once.
                sender = text_of(parts.get("from_name")).strip()
            yield _html_record(line, parts, sender, chat)


def _html_record(line: int, parts: dict[str, Element], sender: str, chat: Chat) -> Record:
    stamp = parts["date"].get("title", "") if "date" in parts else ""
    link = parts["reply_to"].find(".//a") if "reply_to" in parts else None
    time = dates.parse(_STAMP.sub(r"\3-\2-\1 \4\5", stamp).replace("UTC", ""), DateOrder.DAY_FIRST)
    record = Record(
        line,
        _OPENING_GAP.sub("", text_of(parts.get("text"), _substitute)).rstrip(),
        id=parts["message"].get("id"),
        author=sender,
        time=dates.Moment(time, stamp),
        reply_to=None if link is None else link.get("href", "").rpartition("go_to_")[2],
        laughs=count_laughs(_html_reactions(parts["message"])) if "reaction" in parts else 0,
        chat=chat,
        is_foreign=True,
    )
    if "forwarded" in parts:
        record.skipped_as = Outcome.FORWARDED
    elif "bot_buttons_table" in parts or _VIA_A_BOT.search(sender):
        record.skipped_as = Outcome.BOT
    return record


def _html_reactions(message: Element) -> Iterator[tuple[str, object]]:
    """Yield each emoji with its count. Where few reacted, the page shows their pictures instead."""
    for reaction in message.iter():
        if has_class(reaction, "reaction"):
            pictures = sum(has_class(inner, "userpic") for inner in reaction.iter())
            parts = by_class(reaction)
            count = text_of(parts.get("count")).strip() or pictures
            yield text_of(parts.get("emoji")).strip(), count


def _substitute(element: Element) -> str | None:
    """Return the text for a bot command, or a hole for what is not words, or else None."""
    action, text = element.get("onclick", ""), element.text or ""
    if "ShowBotCommand" in action:
        return text.partition("@")[0]  # Without the bot's name, cleaning knows it for a command.
    is_mention = "ShowMentionName" in action or text.startswith("@")
    is_hidden = element.tag in ("code", "pre", "blockquote") or has_class(element, "spoiler")
    return HOLE if is_hidden or (element.tag == "a" and is_mention) else None
