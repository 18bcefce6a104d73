"""Messages in JSON: Shaney's own lines, markov-discord's array and DiscordChatExporter's."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain, groupby, pairwise, repeat
from operator import itemgetter
from typing import Any

from shaney.clock import to_datetime
from shaney.imports import records
from shaney.imports.files import TextFile
from shaney.imports.formats.discord_exporter import as_live, custom_emoji
from shaney.imports.records import BadFileError, BadLineError, Batch, Record, name_in, objects_in
from shaney.imports.streams import BETWEEN_VALUES, MESSAGE_LIST, JsonStream
from shaney.models import Message
from shaney.text.batch import HOLE
from shaney.text.blocklist.phrases import normalise
from shaney.text.cleaning import without_holes
from shaney.translation import tr
from shaney.wording import Outcome

_OPENING = re.compile(BETWEEN_VALUES.pattern + r'(?:\[\s*+)?\{\s*+"')
_TEXT_KEYS = ("text", "content", "message", "Contents")
_CHAT_TYPES = ("default", "reply", "0", "19")
_END_OF_WORD = re.compile(r"(?<=\S)(?![^\W_])")
_UNKNOWN_EXPORT = tr(
    "this is a kind of JSON export that Shaney does not read. Save its messages "
    'as lines like {{"author": "Ann", "text": "hello"}}'
)


def recognises(file: TextFile) -> bool:
    return file.entry.suffix in (".json", ".jsonl", ".ndjson") or bool(_OPENING.match(file.head))


def read(file: TextFile) -> Iterator[Record]:
    return chain.from_iterable(map(Batch.records, batches(file)))


def batches(file: TextFile) -> Iterator[Batch]:
    with file.open() as text:
        if not _opens_with_a_message(JsonStream(text)):
            raise BadFileError(_UNKNOWN_EXPORT)
    is_chat_export = bool(MESSAGE_LIST.search(file.head))
    with file.open() as text:
        stream = JsonStream(text)
        for _, messages in groupby(_seek(stream, is_chat_export), lambda _: stream.blocks_read):
            lines: list[int] = []
            rows: list[dict[str, Any]] = []
            texts: list[str] = []
            try:
                for _ in messages:
                    more_lines, more_rows = stream.values()
                    lines += more_lines
                    rows += more_rows
                    texts += _texts(more_lines, more_rows)
            except BadFileError:
                # The sound part may hold an earlier fault, which is the one to name.
                yield _batch(lines[: len(texts)], rows[: len(texts)], texts)
                raise
            yield _batch(lines, rows, texts)


def json_line(message: Message, **more_ids: int | None) -> str:
    """Write one line of Shaney's own format. Ids are strings, which no JSON reader rounds."""
    ids = {"id": message.id, "author": message.author_id, **more_ids}
    fields: dict[str, object] = {name: None if n is None else str(n) for name, n in ids.items()}
    fields["time"] = to_datetime(message.time).isoformat() if message.time else None
    fields["text"] = without_holes(message.text)
    if HOLE in message.text:
        *before_holes, _ = message.text.replace(f" {HOLE}", HOLE).split(HOLE)
        fields["holes"] = list(accumulate(map(len, before_holes)))
    if message.laughs:
        fields["reactions"] = {"😂": message.laughs}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _opens_with_a_message(stream: JsonStream) -> bool:
    """Whether a file opens with a message, a list of them or nothing. It reads only the start."""
    if stream.peek() == "[":
        stream.skip("[")
    if stream.peek() != "{":
        return stream.peek() not in ("[", '"')  # The reader explains what is no JSON at all.
    with suppress(records.TooLongError):
        # If only the first is no message, the reader names its line.
        return _is_a_message(stream) or (stream.peek() == "{" and _is_a_message(stream))
    return False


def _is_a_message(stream: JsonStream) -> bool:
    """Whether the next object is a message, or an export that holds some."""
    for key in stream.fields():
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


def _seek(stream: JsonStream, is_chat_export: bool) -> Iterator[None]:
    """Pause wherever a message is next in the stream."""
    while character := stream.peek():
        if character == "[":
            yield from stream.within("[]")
        elif is_chat_export:
            for key in stream.fields():
                if key == "messages" and stream.peek() == "[":
                    yield from stream.within("[]")
        else:
            yield


def _batch(lines: list[int], rows: list[dict[str, Any]], texts: list[str]) -> Batch:
    keys = set().union(*rows)
    if "holes" in keys:
        texts = list(map(_with_holes, texts, _column(rows, "holes")))
    ids, authors = _column(rows, "id", "ID"), _column(rows, "author")
    batch = Batch(line=lines, text=texts, id=ids, author=authors)
    if keys & {"time", "timestamp", "Timestamp"}:
        batch["time"] = [r.get("time") or r.get("timestamp") or r.get("Timestamp") for r in rows]
    if keys & {"conv", "thread"}:
        batch["thread"] = [row.get("conv") or row.get("thread") for row in rows]
    if keys & {"reference", "reply_to"}:
        batch["reply_to"] = list(map(_replied_to, rows))
    if "reactions" in keys:
        batch["laughs"] = [_laughs(each) if each else 0 for each in _column(rows, "reactions")]
    if dict in map(type, authors):
        names = ("text", "author", "as_written", "mentions", "skipped_as", "name")
        batch.update(zip(names, zip(*map(_from_exporter, texts, rows), strict=True), strict=True))
    return batch


def _column(rows: list[dict[str, Any]], *keys: str) -> list[Any]:
    """Return each row's value for the first of the keys that it has, or else None."""
    try:
        return list(map(itemgetter(keys[0]), rows))
    except KeyError:
        others = _column(rows, *keys[1:]) if keys[1:] else repeat(None)
        return list(map(dict.get, rows, repeat(keys[0]), others))


def _texts(lines: list[int], rows: list[Any]) -> Iterable[str]:
    if len(rows) > 1 and set(map(type, texts := _column(rows, *_TEXT_KEYS))) == {str}:
        return texts
    return map(_text, lines, rows)


def _text(line: int, fields: Any) -> str:
    for key in _TEXT_KEYS if isinstance(fields, dict) else ():
        if key in fields:
            if isinstance(fields[key], dict | list):
                raise BadLineError(line, tr('"{key}" must be a string', key=key))
            return "" if fields[key] is None else str(fields[key])
    raise BadLineError(line, tr('expected a message, such as {{"text": "hello"}}'))


def _with_holes(text: str, offsets: object) -> str:
    """Put back the holes of an exported text. An offset that ends no word is ignored."""
    if not isinstance(offsets, list):
        return text
    within = {at for at in offsets if isinstance(at, int) and 0 < at <= len(text)}
    cuts = sorted(at for at in within if _END_OF_WORD.match(text, at))
    return f" {HOLE}".join(text[start:end] for start, end in pairwise([0, *cuts, None]))


def _from_exporter(text: str, fields: dict[str, Any]) -> tuple[object, ...]:
    """Return the fields that differ if DiscordChatExporter wrote a message."""
    author = fields.get("author")
    if not isinstance(author, dict):
        return text, author, None, "", None, None
    as_written = mentions = text
    if listed := fields.get("mentions"):
        people = objects_in(listed)
        mentions = " ".join([text, *(f"<@{person.get('id')}>" for person in people)])
        as_written = _without_mentions(text, people)
    emoji = fields.get("inlineEmojis")
    text = as_live(as_written, _emoji(emoji) if emoji else None)
    is_bot = author.get("isBot") or author.get("bot")
    skipped_as = Outcome.BOT if is_bot else _outcome_of_type(str(fields.get("type", 0))[:100])
    name = name_in(author, "nickname", "name")
    return text, author.get("id"), as_written, mentions, skipped_as, name


@lru_cache
def _outcome_of_type(name: str) -> Outcome | None:
    return None if normalise(name).rstrip(".") in _CHAT_TYPES else Outcome.SYSTEM


def _laughs(reactions: object) -> int:
    """Count the laughs in Shaney's object of reactions, or in DiscordChatExporter's array."""
    if isinstance(reactions, dict):
        return records.count_laughs(reactions.items())
    listed = (each for each in objects_in(reactions) if isinstance(each.get("emoji"), dict))
    return records.count_laughs((each["emoji"].get("name"), each.get("count")) for each in listed)


def _replied_to(fields: dict[str, Any]) -> object:
    reference = fields.get("reference")
    if isinstance(reference, dict):
        return reference.get("messageId")
    ids = fields.get("reply_to")
    return next(iter(ids), None) if isinstance(ids, list) else ids


def _emoji(listed: object) -> dict[str, str]:
    own = ((str(each.get("name")), each) for each in objects_in(listed) if each.get("id"))
    return {name: custom_emoji(name, each["id"], each.get("isAnimated")) for name, each in own}


def _without_mentions(text: str, people: list[dict[str, Any]]) -> str:
    """Remove mentions, which the exporter writes as `@Display Name`, spaces and all."""
    names = {str(person.get(key) or "") for person in people for key in ("nickname", "name")}
    for name in sorted(filter(str.strip, names), key=len, reverse=True):
        text = re.sub("@" + r"\s".join(map(re.escape, name.split())), HOLE, text)
    return text
