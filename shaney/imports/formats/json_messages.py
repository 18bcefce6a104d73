"""Messages in JSON: Shaney's own lines, markov-discord's array and DiscordChatExporter's."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from shaney.clock import to_datetime
from shaney.imports.files import TextFile
from shaney.imports.formats.discord_exporter import as_live, custom_emoji
from shaney.imports.records import (
    BadFileError,
    BadLineError,
    Record,
    TooLongError,
    count_laughs,
    objects_in,
)
from shaney.imports.streams import BETWEEN_VALUES, MESSAGE_LIST, JsonStream
from shaney.text.blocklist.phrases import normalise
from shaney.text.cleaning import without_holes
from shaney.translation import tr
from shaney.wording import Outcome

_OPENING = re.compile(BETWEEN_VALUES.pattern + r'(?:\[\s*+)?\{\s*+"')
_TEXT_KEYS = ("text", "content", "message", "Contents")
_CHAT_TYPES = ("default", "reply", "0", "19")
_MAX_FIELDS = 1000  # Before a message's text, or an export's messages.
_UNKNOWN_EXPORT = tr(
    "this is a kind of JSON export that Shaney does not read. Save its messages "
    'as lines like {{"author": "Ann", "text": "hello"}}'
)


def recognises(file: TextFile) -> bool:
    return file.entry.suffix in (".json", ".jsonl", ".ndjson") or bool(_OPENING.match(file.head))


def read(file: TextFile) -> Iterator[Record]:
    with file.open() as text:
        if not _opens_with_a_message(JsonStream(text)):
            raise BadFileError(_UNKNOWN_EXPORT)
    is_chat_export = bool(MESSAGE_LIST.search(file.head))
    with file.open() as text:
        stream = JsonStream(text)
        while character := stream.peek():
            if character == "[":
                yield from _array(stream)
            elif is_chat_export:
                for key in stream.fields():
                    if key == "messages" and stream.peek() == "[":
                        yield from _array(stream)
            else:
                yield _record(stream.line, stream.value())


def json_line(
    key: int,
    author: int | None,
    time: int,
    text: str,
    laughs: int | None = None,
    **more_ids: int | None,
) -> str:
    """Write one line of Shaney's own format. Ids are strings, which no JSON reader rounds."""
    ids = {"id": key, "author": author, **more_ids}
    fields: dict[str, object] = {
        name: None if value is None else str(value) for name, value in ids.items()
    }
    fields |= {"time": to_datetime(time).isoformat() if time else None, "text": without_holes(text)}
    if laughs:
        fields["reactions"] = {"😂": laughs}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _opens_with_a_message(stream: JsonStream) -> bool:
    """Whether a file opens with a message, a list of them or nothing. It reads only the start."""
    if stream.peek() == "[":
        stream.skip("[")
    if stream.peek() != "{":
        return stream.peek() not in ("[", '"')  # The reader explains what is no JSON at all.
    try:
        # If only the first is no message, the reader names its line.
        return _is_a_message_or_export(stream) or (
            stream.peek() == "{" and _is_a_message_or_export(stream)
        )
    except TooLongError:
        return False


def _is_a_message_or_export(stream: JsonStream) -> bool:
    for key in islice(stream.fields(), _MAX_FIELDS):
        if key in _TEXT_KEYS and stream.peek() not in ("[", "{"):
            return True
        if key == "messages" and stream.peek() == "[":
            stream.skip("[")
            if stream.peek() == "]" or _is_known(stream.value()):
                return True
            raise BadFileError(_UNKNOWN_EXPORT)
        stream.value()
    return False


def _is_known(message: object) -> bool:
    """Whether an export's message has a text, and no unknown parts that might mark it a bot's."""
    if not isinstance(message, dict):
        return False
    parts = [key for key, value in message.items() if isinstance(value, dict)]
    has_text = any(key in message and key not in parts for key in _TEXT_KEYS)
    return has_text and ("author" in message or not parts)


def _array(stream: JsonStream) -> Iterator[Record]:
    for _ in stream.within("[]"):
        yield _record(stream.line, stream.value())


def _record(line: int, fields: Any) -> Record:
    for key in _TEXT_KEYS if isinstance(fields, dict) else ():
        if key in fields:
            break
    else:
        raise BadLineError(line, tr('expected a message, such as {{"text": "hello"}}'))
    text = fields[key]
    if isinstance(text, dict | list):
        raise BadLineError(line, tr('"{key}" must be a string', key=key))
    record = Record(
        line,
        "" if text is None else str(text),
        id=fields.get("id", fields.get("ID")),
        author=fields.get("author"),
        time=fields.get("time") or fields.get("timestamp") or fields.get("Timestamp"),
        reply_to=_replied_to(fields),
        thread=fields.get("conv") or fields.get("thread"),
    )
    if reactions := fields.get("reactions"):
        record.laughs = count_laughs(_reactions(reactions))
    author = record.author
    if isinstance(author, dict):  # As DiscordChatExporter writes it.
        record.author = author.get("id")
        people = objects_in(fields.get("mentions"))
        record.mentions = " ".join([record.text, *(f"<@{person.get('id')}>" for person in people)])
        record.as_written = _without_mentions(record.text, people)
        record.text = as_live(record.as_written, _emoji(fields.get("inlineEmojis")))
        if author.get("isBot") or author.get("bot"):
            record.skipped_as = Outcome.BOT
        elif normalise(str(fields.get("type", 0))[:100]).rstrip(".") not in _CHAT_TYPES:
            record.skipped_as = Outcome.SYSTEM
    return record


def _reactions(given: Any) -> Iterator[tuple[object, object]]:
    """Yield each emoji with its count, from Shaney's object or DiscordChatExporter's array."""
    if isinstance(given, dict):
        yield from given.items()
    for reaction in objects_in(given):
        if isinstance(emoji := reaction.get("emoji"), dict):
            yield emoji.get("name"), reaction.get("count")


def _replied_to(fields: dict[str, Any]) -> object:
    reference = fields.get("reference")
    if isinstance(reference, dict):
        return reference.get("messageId")
    ids = fields.get("reply_to")
    return next(iter(ids), None) if isinstance(ids, list) else ids


def _emoji(listed: Any) -> dict[str, str]:
    emoji = {}
    for each in objects_in(listed):
        if each.get("id"):
            name = str(each.get("name"))
            is_animated = bool(each.get("isAnimated"))
            emoji[name] = custom_emoji(name, each["id"], is_animated=is_animated)
    return emoji


def _without_mentions(text: str, people: list[dict[str, Any]]) -> str:
    """Remove mentions, which the exporter writes as `@Display Name`, spaces and all."""
    if "@" not in text:
        return text
    names = {str(person.get(key) or "") for person in people for key in ("nickname", "name")}
    for name in sorted(filter(str.strip, names), key=len, reverse=True):
        text = re.sub("@" + r"\s".join(map(re.escape, name.split())), " ", text)
    return text
