"""Dates and times, as any locale writes them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from dateutil import parser

from shaney.clock import to_time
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
_STAMP = re.compile(
    rf"\W{{0,3}}(?:{_WEEKDAY_AND_MONTH})?(?:{DATE}|(?:\d\d[./]\d\d\.? )?\d\d?:\d\d)"
)
_AFTERNOON = re.compile(
    r"(?i)\bp\.? ?m\b|\dpm|下午|晚上|傍晚|午後|오후|nachm|abends|tarde|noite|noche"
    r"|afternoon|evening|night|μ\.μ|öS|\bCH\b|\bم\b|शाम|रात"
)
_MORNING = re.compile(
    r"(?i)\ba\.? ?m\b|\dam|上午|凌晨|午前|오전|vorm|manhã|morning|π\.μ|öÖ|\bSA\b|\bص\b"
)
_HALF_DAYS = {"上午": "AM", "下午": "PM", "午前": "AM", "午後": "PM", "오전": "AM", "오후": "PM"}
_HALF_DAY = re.compile(rf"({'|'.join(_HALF_DAYS)}) ?([\d:]+)")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{2,4})")
_YEARS_AHEAD_IN_THAILAND = 543
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\ufeff]")


class Moment(NamedTuple):
    """A time that a reader has worked out. None if it could not, where that does no harm."""

    time: int | None
    written: str = ""


class Dated(NamedTuple):
    """A time as written, with what its file says about the order of day and month."""

    written: str
    order: DateOrder | None


def without_direction_marks(text: str) -> str:
    """Right-to-left locales put these invisible marks between the parts of a date."""
    return _DIRECTION_MARKS.sub("", text)


def opens_with_a_stamp(line: str) -> bool:
    return bool(_STAMP.match(line))


def has_the_year_last(written: str) -> bool:
    return bool(_YEAR_LAST.match(written))


def read(time: object) -> int | None:
    """A record's time. Raises ValueError, in words for people."""
    if isinstance(time, Moment):
        return time.time
    written, order = (
        time if isinstance(time, Dated) else (str(time or "").strip(), DateOrder.MONTH_FIRST)
    )
    if not written:
        return None
    if order is None:
        raise ValueError(
            f"nothing in the file says whether {written[:30]} has the day or the month first. "
            "Use --dates day-first or --dates month-first, or export it as JSON."
        )
    found = as_usual(written, order) or of_stamp(written, order)
    if found is None:
        raise ValueError("the time is not a date that can be read")
    return found


def as_usual(written: str, order: DateOrder = DateOrder.MONTH_FIRST) -> int | None:
    """Unix time, ISO 8601, or whatever dateutil can read."""
    with suppress(ValueError, ArithmeticError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", written):  # In seconds or milliseconds.
            number = float(written)
            return to_time(
                datetime.fromtimestamp(number / 1000 if number > 1e11 else number).astimezone()
            )
        with suppress(ValueError):
            return to_time(datetime.fromisoformat(written))  # A hundred times faster.
        in_english = _HALF_DAY.sub(
            lambda found: f"{found[2]} {_HALF_DAYS[found[1]]}", written[:100]
        )
        return to_time(parser.parse(in_english, dayfirst=order == DateOrder.DAY_FIRST))
    return None


def split_stamp(stamp: str) -> tuple[str, str] | None:
    """Its date and its time, if it has both."""
    date = _DATE.search(stamp)
    time = date and _TIME.search(f"{stamp[: date.start()]} {stamp[date.end() :]}")
    return (date[0], time[0]) if date and time else None


def of_stamp(stamp: str, order: DateOrder) -> int | None:
    if not (parts := split_stamp(stamp := unicodedata.normalize("NFKC", stamp))):
        return None
    date, (hour, minute, *second) = (list(map(int, re.findall(r"\d+", part))) for part in parts)
    if len(date) < 3:
        return as_usual(stamp)  # The month has a name.
    if date[0] > 31:
        year, month, day = date
    else:
        day, month, year = date if order == DateOrder.DAY_FIRST else (date[1], date[0], date[2])
    year += 2000 * (year < 100) - _YEARS_AHEAD_IN_THAILAND * (year > 2400)
    if _AFTERNOON.search(stamp) or _MORNING.search(stamp):
        hour = hour % 12 + 12 * bool(_AFTERNOON.search(stamp))
    with suppress(ValueError):
        return to_time(datetime(year, month, day, hour, minute, sum(second)))
    return None


def order_of(stamps: Iterable[str]) -> DateOrder | None:
    """By a number over 12, by dots, or by which reading keeps the file in order."""
    earlier, is_in_order, differs = (0, 0, 0), dict.fromkeys(DateOrder, True), False
    for stamp in stamps:
        if not (date := _DATE.search(stamp)) or not (parts := _YEAR_LAST.match(date[0])):
            continue
        first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
        if first > 12 or second > 12 or parts[2] == ".":
            return DateOrder.MONTH_FIRST if second > 12 else DateOrder.DAY_FIRST
        is_in_order[DateOrder.MONTH_FIRST] &= (year, first, second) >= earlier
        is_in_order[DateOrder.DAY_FIRST] &= (year, second, first) >= (
            earlier[0],
            earlier[2],
            earlier[1],
        )
        earlier, differs = (year, first, second), differs or first != second
    possible = [order for order, holds in is_in_order.items() if holds]
    if not differs:
        return DateOrder.MONTH_FIRST  # Either will do.
    return possible[0] if len(possible) == 1 else None


def likeliest_order(stamps: Iterable[str], first: str) -> DateOrder:
    """For chats whose dates serve only to keep the order, which both readings then do."""
    is_american = "/" in first and re.search(r"[AP]M", first)
    return order_of(stamps) or (DateOrder.MONTH_FIRST if is_american else DateOrder.DAY_FIRST)
