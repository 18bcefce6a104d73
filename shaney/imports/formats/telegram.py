"""Telegram Desktop's JSON, of one chat or of a whole account."""

import re
from collections.abc import Iterator
from typing import Any

from shaney.imports.files import TextFile
from shaney.imports.records import BOTS, FORWARDED, SYSTEM, Chat, Record
from shaney.imports.streams import JsonStream, opening

_ACCOUNT = re.compile(r'\s*\{\s*"(?:about|personal_information|chats)"\s*:')
_MESSAGES = re.compile(r'"messages"\s*:\s*\[')
_CHAT = re.compile(
    r'"(?:date_unixtime|from_id|text_entities)"|"type"\s*:\s*"(?:personal_chat|private_)'
)
_CONTAINERS = ("chats", "left_chats")
_NOT_WORDS = {
    "mention",
    "mention_name",
    "code",
    "pre",
    "spoiler",
    "blockquote",
    "link",
    "email",
    "phone",
}


def recognises(file: TextFile) -> bool:
    head = opening(file.head)
    is_account = _ACCOUNT.match(head) and (file.path.name == "result.json" or '"list"' in head)
    return bool(
        is_account or (head.startswith("{") and _MESSAGES.search(head) and _CHAT.search(head))
    )


def read(file: TextFile) -> Iterator[Record]:
    with file.open() as text:
        yield from _chat_or_account(JsonStream(text), depth=0)


def _chat_or_account(stream: JsonStream, depth: int) -> Iterator[Record]:
    about: dict[str, Any] = {}
    for key in stream.fields():
        if key == "messages":
            chat = Chat(
                str(about.get("name") or about.get("type") or "chat"), str(about.get("id", ""))
            )
            for line, fields in stream.objects():
                yield _record(line, fields, chat)
        elif key in _CONTAINERS and depth == 0:
            yield from _chat_or_account(stream, 1)
        elif key == "list" and depth == 1:
            for _ in stream.within("[]"):
                yield from _chat_or_account(stream, 2)
        elif key in ("name", "type", "id"):
            about[key] = stream.value()
        else:
            stream.discard()


def _record(line: int, fields: dict[str, Any], chat: Chat) -> Record:
    parts = text if isinstance(text := fields.get("text"), list) else [text or ""]
    record = Record(
        line,
        "".join(map(_words, parts)),
        fields.get("id"),
        fields.get("from_id") or fields.get("from"),
        fields.get("date_unixtime") or fields.get("date"),
        fields.get("reply_to_message_id"),
        chat=chat,
        is_foreign=True,
    )
    if fields.get("type") == "service":
        record.skipped_as = SYSTEM
    elif "forwarded_from" in fields:
        record.skipped_as = FORWARDED
    elif "via_bot" in fields or "inline_bot_buttons" in fields:
        record.skipped_as = BOTS
    return record


def _words(part: Any) -> str:
    if not isinstance(part, dict):
        return str(part)
    kind, text = str(part.get("type")), str(part.get("text", ""))
    return " " if kind in _NOT_WORDS else text.partition("@")[0] if kind == "bot_command" else text
