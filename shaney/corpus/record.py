"""The record that every reader yields, and the checked message that it becomes."""

import re
from dataclasses import dataclass
from datetime import datetime

from dateutil import parser

from shaney.clock import to_time

LONGEST_RECORD = 1_000_000  # Characters. Discord's own limit for a message is 4,000.

_WHOLE_NUMBER = re.compile(r"(\d{1,19})(?:\.0+)?", re.ASCII)
_ROUNDED_NUMBER = re.compile(r"\d[.,]?\d*[eE]\+?\d+")
_HALF_DAYS = {"上午": "AM", "下午": "PM", "午前": "AM", "午後": "PM", "오전": "AM", "오후": "PM"}
_HALF_DAY = re.compile(rf"({'|'.join(_HALF_DAYS)}) ?([\d:]+)")


class BadLineError(Exception):
    """A fault at one line of a file. Whoever opened the file adds its name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line:,}: {cause}")


@dataclass(slots=True)
class Record:
    """One message as a file gave it. Only an import needs more than its text."""

    line: int
    text: str
    id: object = None
    author: object = None
    time: object = None
    reply_to: object = None
    conversation: object = None  # Which of the file's conversations it is in.
    skipped_as: str | None = None  # Why it is not a member's message, if it is not.

    def checked_id(self) -> int | None:
        return self._discord_id(self.id, "message id")

    def checked_author(self) -> int | None:
        return self._discord_id(self.author, "author id")

    def checked_reply_to(self) -> int | None:
        return self._discord_id(self.reply_to, "id replied to")

    def checked_time(self) -> int | None:
        written = "" if self.time is None else str(self.time).strip()
        if not written:
            return None
        try:
            return to_time(_parse_time(written))
        except (ValueError, OverflowError, OSError):
            raise BadLineError(self.line, "the time is not a date that can be read") from None

    def _discord_id(self, value: object, what: str) -> int | None:
        """None for a name, or anything else that is not meant as a Discord id."""
        written = str(value).strip().lstrip("'")
        if _ROUNDED_NUMBER.fullmatch(written):
            raise BadLineError(
                self.line,
                f"the {what} has been rounded to {written[:30]}, as a spreadsheet does, so "
                "opt-outs and deletions could not be honoured. Use the file as it was exported.",
            )
        digits = _WHOLE_NUMBER.fullmatch(written)
        return int(digits[1]) if digits and int(digits[1]) < 2**63 else None


def _parse_time(written: str) -> datetime:
    if re.fullmatch(r"\d{9,13}(\.\d+)?", written):  # Unix time, in seconds or milliseconds.
        number = float(written)
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number).astimezone()
    try:
        return datetime.fromisoformat(written)  # A hundred times faster, for the usual case.
    except ValueError:
        return parser.parse(_HALF_DAY.sub(lambda m: f"{m[2]} {_HALF_DAYS[m[1]]}", written))
