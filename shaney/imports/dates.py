"""Dates and times, as any locale writes them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from shaney.clock import to_time
from shaney.errors import user_error
from shaney.imports.options import DateOrder

# 14/03/24, 2024. 3. 14., 14-Mar-24, March 14, 2024
DATE = (
    r"(?:\d{1,4}(?:[-/.年년] ?)\d{1,2}(?:[-/.月월] ?)\d{1,4}"
    r"|\d\d?\.?[ -][^\W\d_]{3,9}\.?,?[ -]\d{2,4}|[^\W\d_]{3,9}\.? \d\d?, \d{4})"
)
TIME = r"\d\d?(?:[:.]| ?h ?)\d\d(?:[:.]\d\d)?"  # 9:05, 9.05.30, 9 h 05

_DATE = re.compile(DATE)
_TIME = re.compile(TIME)
_WEEKDAY_AND_MONTH = r"(?:[A-Z][a-z]{2},? +){1,2}\d\d? "
STAMP = re.compile(rf"\W{{0,3}}(?:{_WEEKDAY_AND_MONTH})?(?:{DATE}|(?:\d\d[./]\d\d\.? )?\d\d?:\d\d)")
_AFTERNOON = re.compile(
    r"(?i)\bp\.? ?m\b|\dpm|下午|晚上|傍晚|午後|오후|nachm|abends|tarde|noite|noche"
    r"|afternoon|evening|night|μ\.μ|öS|\bCH\b|\bم\b|शाम|रात"
)
_MORNING = re.compile(
    r"(?i)\ba\.? ?m\b|\dam|上午|凌晨|午前|오전|vorm|manhã|morning|π\.μ|öÖ|\bSA\b|\bص\b"
)
_HALF_DAYS = {"上午": "AM", "下午": "PM", "午前": "AM", "午後": "PM", "오전": "AM", "오후": "PM"}
_HALF_DAY = re.compile(rf"({'|'.join(_HALF_DAYS)}) ?([\d:]+)")
YEAR_LAST = re.compile(r"\s*(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{2,4})")
_UNIX_TIME = re.compile(r"\d{9,13}(\.\d+)?")  # In seconds or milliseconds.
_MAX_UNIX_SECONDS = 1e11  # A larger Unix time is in milliseconds.
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\ufeff]")


class Moment(NamedTuple):
    """A time that a reader has worked out, or None where an unknown time does no harm."""

    time: int | None
    written: str = ""


class Dated(NamedTuple):
    """A time as written, with what its file says about the order of day and month."""

    written: str
    order: DateOrder | None


def without_direction_marks(text: str) -> str:
    """Remove the invisible marks that right-to-left locales put between the parts of a date."""
    return text if text.isascii() else _DIRECTION_MARKS.sub("", text)


def read(time: object) -> int | None:
    """Return a record's time. Raises `ShaneyError` if it cannot be read."""
    if isinstance(time, Moment):
        return time.time
    plain = str(time or "").strip(), DateOrder.MONTH_FIRST
    written, order = time if isinstance(time, Dated) else plain
    if not written:
        return None
    if order is None:
        raise user_error(
            "nothing in the file says whether {written} has the day or the month first. "
            "Use --dates day-first or --dates month-first, or export it as JSON.",
            written=written[:30],
        )
    if (found := parse(written, order) or parse_stamp(written, order)) is None:
        raise user_error("the time is not a date that can be read")
    return found


def parse(written: str, order: DateOrder = DateOrder.MONTH_FIRST) -> int | None:
    """Read Unix time, ISO 8601, or whatever dateutil can. Returns None for anything else."""
    with suppress(ValueError, ArithmeticError, OSError):
        if _UNIX_TIME.fullmatch(written):
            number = float(written)
            seconds = number / 1000 if number > _MAX_UNIX_SECONDS else number
            return to_time(datetime.fromtimestamp(seconds, UTC))
        with suppress(ValueError):
            return to_time(datetime.fromisoformat(written))  # A hundred times faster.
        english = _HALF_DAY.sub(lambda found: f"{found[2]} {_HALF_DAYS[found[1]]}", written[:100])
        return to_time(parser.parse(english, dayfirst=order == DateOrder.DAY_FIRST))
    return None


def split_stamp(stamp: str) -> tuple[str, str] | None:
    """Return a stamp's date and its time, if it has both."""
    if not (date := _DATE.search(stamp)):
        return None
    time = _TIME.search(f"{stamp[: date.start()]} {stamp[date.end() :]}")
    return (date[0], time[0]) if time else None


@lru_cache(1)  # Many messages share a minute.
def parse_stamp(stamp: str, order: DateOrder) -> int | None:
    """Read a chat log's stamp, in any locale. Returns None if it is no real time."""
    stamp = unicodedata.normalize("NFKC", stamp)
    if not (parts := split_stamp(stamp)):
        return None
    date = _numbers(parts[0])
    hour, minute, *second = _numbers(parts[1])
    if len(date) < 3:
        return parse(stamp)  # The month has a name.
    if date[0] > 31:
        year, month, day = date
    elif order == DateOrder.DAY_FIRST:
        day, month, year = date
    else:
        month, day, year = date
    if year < 100:
        year += 2000
    elif year > 2400:
        year -= 543  # Thailand counts from the Buddha.
    if _AFTERNOON.search(stamp):
        hour = hour % 12 + 12
    elif _MORNING.search(stamp):
        hour %= 12
    with suppress(ValueError):
        return to_time(datetime(year, month, day, hour, minute, sum(second)))
    return None


def detect_order(stamps: Iterable[str]) -> DateOrder | None:
    """Tell a file's date order by a number over 12, by dots, or by what keeps it in sequence."""
    latest = dict.fromkeys(DateOrder, (0, 0, 0))
    possible = set(DateOrder)
    readings_differ = False
    for stamp in stamps:
        date = _DATE.search(stamp)
        if not (date and (parts := YEAR_LAST.match(date[0]))):
            continue
        one, two, year = int(parts[1]), int(parts[3]), int(parts[4])
        if max(one, two) > 12 or parts[2] == ".":
            return DateOrder.MONTH_FIRST if two > 12 else DateOrder.DAY_FIRST
        readings = {DateOrder.MONTH_FIRST: (year, one, two), DateOrder.DAY_FIRST: (year, two, one)}
        possible = {order for order in possible if readings[order] >= latest[order]}
        latest = readings
        readings_differ |= one != two
    if not readings_differ:
        return DateOrder.MONTH_FIRST  # Either will do.
    return possible.pop() if len(possible) == 1 else None


def guess_order(stamps: Iterable[str], first: str) -> DateOrder:
    """Guess the date order of a chat whose dates only have to keep its messages in sequence."""
    is_american = "/" in first and re.search(r"[AP]M", first)
    return detect_order(stamps) or (DateOrder.MONTH_FIRST if is_american else DateOrder.DAY_FIRST)


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]
