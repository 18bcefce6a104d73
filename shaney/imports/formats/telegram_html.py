"""Telegram Desktop's HTML pages."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from shaney.imports import dates
from shaney.imports.files import TextFile
from shaney.imports.options import DateOrder
from shaney.imports.records import BOTS, FORWARDED, SYSTEM, Chat, Record
from shaney.imports.streams import elements, first, has_class, text_of

_VIA_A_BOT = re.compile(r"\svia @\w+$")  # Ann via @gif


def recognises(file: TextFile) -> bool:
    return bool(re.search(r"""class=["']page_body chat_page""", file.head))


def read(file: TextFile) -> Iterator[Record]:
    chat, sender = Chat(file.path.parent.name), ""
    for line, element in elements(file, lambda each: has_class(each, "page_header", "message")):
        if has_class(element, "page_header"):
            chat = Chat(text_of(first(element, "text")).strip(), file.path.parent.name)
        elif has_class(element, "service"):
            yield Record(line, "", chat=chat, skipped_as=SYSTEM)
        else:
            if not has_class(element, "joined"):  # A run of messages names its sender once.
                sender = text_of(first(element, "from_name")).strip()
            yield _record(line, element, sender, chat)


def _record(line: int, message: Element, sender: str, chat: Chat) -> Record:
    date, reply = first(message, "date"), first(message, "reply_to")
    stamp = "" if date is None else date.get("title", "")
    links = [] if reply is None else [link.get("href", "") for link in reply.iter("a")]
    time = dates.as_usual(stamp.replace("UTC", ""), DateOrder.DAY_FIRST)
    return Record(
        line,
        text_of(first(message, "text"), _stand_in).strip(),
        message.get("id"),
        sender,
        dates.Moment(time, stamp),
        links[0].rpartition("go_to_")[2] if links else None,
        chat=chat,
        is_foreign=True,
        skipped_as=_other_kind(message, sender),
    )


def _other_kind(message: Element, sender: str) -> str | None:
    if first(message, "forwarded") is not None:
        return FORWARDED
    has_buttons = first(message, "bot_buttons_table") is not None
    return BOTS if has_buttons or _VIA_A_BOT.search(sender) else None


def _stand_in(element: Element) -> str | None:
    action, text = element.get("onclick", ""), element.text or ""
    if "ShowBotCommand" in action:
        return text.partition("@")[0]  # Without the bot's name, cleaning knows it for a command.
    is_mention = "ShowMentionName" in action or text.startswith("@")
    is_hidden = element.tag in ("code", "pre", "blockquote") or has_class(element, "spoiler")
    return " " if is_hidden or (element.tag == "a" and is_mention) else None
