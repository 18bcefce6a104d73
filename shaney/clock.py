"""Times, as whole microseconds since 1970, which every database stores and compares alike."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

SECOND = 1_000_000
MINUTE = 60 * SECOND
DAY = 24 * 60 * MINUTE
FOREVER = 2**63 - 1
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_MILLISECOND = 1000

# A Discord id holds the milliseconds since 2015, above 22 bits that tell ids apart.
_DISCORD_EPOCH = 1_420_070_400 * SECOND
ID_TIME_SHIFT = 22

Clock = Callable[[], int]


def now() -> int:
    return time.time_ns() // 1000


def to_time(moment: datetime) -> int:
    """Convert a datetime. One with no time zone is UTC, so a file means the same everywhere."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (aware - _UNIX_EPOCH) // _MICROSECOND


def to_datetime(moment: int) -> datetime:
    return _UNIX_EPOCH + timedelta(microseconds=moment)


def time_of(discord_id: int) -> int:
    """Return when a Discord id was made, by Discord's own clock."""
    return (discord_id >> ID_TIME_SHIFT) * _MILLISECOND + _DISCORD_EPOCH


def first_id_at(moment: int) -> int:
    """Return the lowest Discord id that could be made at a moment."""
    return ((moment - _DISCORD_EPOCH) // _MILLISECOND) << ID_TIME_SHIFT
