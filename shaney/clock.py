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
_DISCORD_EPOCH = 1_420_070_400 * SECOND

Clock = Callable[[], int]


def now() -> int:
    return time.time_ns() // 1000


def to_time(moment: datetime) -> int:
    """A moment with no time zone is read as UTC, so that a file means the same everywhere."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (aware - _UNIX_EPOCH) // _MICROSECOND


def to_datetime(moment: int) -> datetime:
    return _UNIX_EPOCH + timedelta(microseconds=moment)


def time_of(discord_id: int) -> int:
    """When a Discord id was made, by Discord's own clock."""
    return (discord_id >> 22) * 1000 + _DISCORD_EPOCH


def first_id_at(moment: int) -> int:
    """The lowest Discord id that could be made at a moment."""
    return (moment - _DISCORD_EPOCH) // 1000 << 22
