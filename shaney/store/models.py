"""What goes into the store and comes out of it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from shaney.clock import FOREVER

UNKNOWN_TIME = 0
FIRST_MADE_UP_ID = 2**62  # For files without ids. Discord's own stay below it until 2049.


@dataclass(slots=True)
class Message:
    id: int
    guild_id: int
    channel_id: int
    thread_id: int | None
    author_id: int | None
    time: int
    text: str  # Cleaned. Empty if nothing in it may be learned.
    version: int = 0  # When it was last edited.
    imported: bool = False
    reply_to: int | None = None


class Place(NamedTuple):
    """A channel or a thread in it."""

    guild_id: int
    channel_id: int | None  # None if Discord did not say whose thread this is.
    id: int


@dataclass(frozen=True)
class Deletion:
    place: Place
    message_ids: Collection[int]


@dataclass(frozen=True)
class Channel:
    id: int
    guild_id: int
    enabled: bool = False
    learn_from: int = FOREVER  # Older messages come in only by backfill or import.
    read_to: int = 0  # Nothing up to this id was missed.
    timer: int = 0
    chance: float = 0  # Percent.
    retention: int = 0
    paused_until: int = 0

    @property
    def was_ever_enabled(self) -> bool:
        return self.learn_from != FOREVER


@dataclass(frozen=True)
class Member:
    id: int
    learn_from: int = 0
    imitation: bool = False

    @property
    def opted_out(self) -> bool:
        return self.learn_from == FOREVER


@dataclass(frozen=True)
class Backfill:
    """A walk back through a channel and then its threads, and how far it has come."""

    channel_id: int
    request_id: int
    report_to: int | None
    most: int | None
    place_id: int
    before_id: int | None = None
    read: int = 0
    learned: int = 0
