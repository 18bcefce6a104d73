"""The record that every reader yields, batches of them, and what can be wrong with a file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain, compress
from operator import attrgetter
from pathlib import PurePath
from typing import Any, NamedTuple, Self, TypeVar

from shaney.errors import ShaneyError
from shaney.imports import dates
from shaney.text.laughter import is_laughing_emoji
from shaney.text.patterns import Pattern
from shaney.translation import Text, tr
from shaney.wording import Outcome

R = TypeVar("R", bound="Record")

MAX_RECORD_CHARS = 1_000_000  # Characters. Discord's own limit for a message is 4,000.
_MAX_HEADING = 1000  # Characters in one record's names, ids and time together.

# Normalising a pile of accents takes the square of its height.
_COMBINING_MARK = Pattern(r"[\p{M}\uff9e\uff9f]")
_CHARACTERS_PER_MARK = 10  # Of the limit on a message's length.
_COUNT = re.compile(r"[0-9]{1,6}")
_WHOLE_NUMBER = re.compile(r"(\d{1,19})(?:\.0+)?", re.ASCII)
_ROUNDED_NUMBER = re.compile(r"\d[.,]?\d*[eE]\+?\d+")


class BadFileError(Exception):
    """An unreadable file. Whoever opened it adds its name to the `Text` that says why."""


class BadLineError(BadFileError):
    def __init__(self, line: int, cause: Text) -> None:
        super().__init__(tr("line {line}: {cause}", line=line, cause=cause))


class TooLongError(BadLineError):
    """A line, a message or some other part of a file that is longer than its limit."""


def message_too_long(line: int, limit: int) -> TooLongError:
    return TooLongError(line, tr("one message is over {most} characters long", most=limit))


class Chat(NamedTuple):
    name: str
    id: str = ""
    is_on_discord: bool = False

    @classmethod
    def in_folder(cls, folder: PurePath, name: str) -> "Chat":
        """Make a chat whose id is its folder, which tells libera/#garden from oftc/#garden."""
        return cls(name, f"{folder.as_posix()}/{name}" if folder.parts else "")

    def __str__(self) -> str:
        return f"{self.name} [{self.id}]" if self.id and self.id != self.name else self.name


@dataclass(slots=True)
class Record:
    """One message as a file gave it. Only an import needs more than its text."""

    line: int
    text: str
    id: object = None
    author: object = None  # A Discord id, or any other name for who spoke.
    time: object = None  # As written, or a `Moment`.
    reply_to: object = None
    thread: object = None
    laughs: int = 0  # How many laughing reactions it has.
    chat: Chat | None = None
    is_foreign: bool = False  # Whether its ids are another service's, however much like Discord's.
    as_written: str | None = None  # The text before any reading, where that is not `text`.
    written_by: str | None = None  # Likewise its author, who is "" if the file gave none.
    mentions: str = ""  # A text with those that reading drops, as `<@id>` or `@name`.
    skipped_as: Outcome | None = None  # Why it is not a member's message, if it is not.
    name: str | None = None  # What people call the sender, where `author` is not that.

    def check(self, limit: int) -> None:
        """Raise `BadLineError` if a part is too long, an id is rounded or the time is no time."""
        max_marks = limit // _CHARACTERS_PER_MARK
        for text in () if self.skipped_as else (self.text, self.as_written or ""):
            if len(text) > limit:
                raise message_too_long(self.line, limit)
            if len(text) > max_marks and len(_COMBINING_MARK.findall(text)) > max_marks:
                cause = tr("one message has over {most} combining marks", most=max_marks)
                raise BadLineError(self.line, cause)
        heading = f"{self.id}{self.author}{self.reply_to}{self.thread}{self.chat}{self.time}"
        if len(heading) + len(self.name or "") > _MAX_HEADING:
            cause = tr("one message's heading is over {most} characters long", most=_MAX_HEADING)
            raise TooLongError(self.line, cause)
        for value in filter(None, (self.id, self.author, self.reply_to)):
            self.discord_id(value)
        self.checked_time()

    def checked_time(self) -> int | None:
        try:
            return dates.read(self.time)
        except ShaneyError as error:
            raise BadLineError(self.line, error.text) from None

    def discord_id(self, value: object) -> int | None:
        """Return a value as a Discord id, or None if it is a name or another service's id."""
        if value is None or self.is_foreign:
            return None
        written = str(value).strip().lstrip("'")
        if digits := _WHOLE_NUMBER.fullmatch(written):
            return number if (number := int(digits[1])) < 2**63 else None
        if _ROUNDED_NUMBER.fullmatch(written):
            cause = tr(
                "an id has been rounded to {written}, as a spreadsheet does, so opt-outs and "
                "deletions could not be honoured. Use the file as it was exported.",
                written=written[:30],
            )
            raise BadLineError(self.line, cause)
        return None


_DEFAULTS = {field.name: field.default for field in fields(Record)}


class Batch(dict[str, Sequence[Any]]):
    """Some records of one file as columns, by the names of their fields."""

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        columns = zip(*map(attrgetter(*_DEFAULTS), records), strict=True)
        return cls(zip(_DEFAULTS, columns, strict=True))

    def __missing__(self, name: str) -> Sequence[Any]:
        return [_DEFAULTS[name]] * len(self["line"])

    def records(self) -> Iterator[Record]:
        return map(Record, *(self[name] for name in _DEFAULTS))

    def without_skipped(self) -> "Batch":
        if not any(self["skipped_as"]):
            return self
        is_kept = [not outcome for outcome in self["skipped_as"]]
        return Batch({name: list(compress(column, is_kept)) for name, column in self.items()})


def count_laughs(reactions: Iterable[tuple[object, object]]) -> int:
    """Add up the laughs among pairs of an emoji and its count. A faulty count adds nothing."""
    counts = (str(count) for emoji, count in reactions if is_laughing_emoji(str(emoji)[:100]))
    return sum(map(int, filter(_COUNT.fullmatch, counts)))


def name_in(fields: object, *keys: str) -> str | None:
    """Return the first of a JSON object's names for someone that is filled in."""
    names = map(fields.get, keys) if isinstance(fields, dict) else ()
    return next((name for name in names if name and isinstance(name, str)), None)


def objects_in(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def with_their_lines(parts: Iterable[R | str], limit: int) -> Iterable[R]:
    """Yield each record, with the plain lines that follow it added to its text."""
    record = None
    more: list[str] = []
    length = 0
    for part in chain(parts, [None]):
        if isinstance(part, str):
            more.append(part)
            length += len(part) + 1
            if length > limit:
                raise message_too_long(record.line if record else 1, limit)
            continue
        if record:
            record.text = "\n".join([record.text, *more])
            yield record
        record, more, length = part, [], 0
