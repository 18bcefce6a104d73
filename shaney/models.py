"""The plain values that pass between the bot, the engine and the store.

Times are microseconds. A bound named `at`, `from` or `to` is a Discord id, which sorts by time.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from shaney.clock import DAY, FOREVER
from shaney.text.blocklist.blocklist import Filter

Mode = Literal["both", "listen", "talk"]
Language = str  # A code, such as "de".

UNKNOWN_TIME = 0
_MAX_TENURE_KEPT = 7 * DAY
FIRST_MADE_UP_ID = 2**62  # For files without ids. Discord's own stay below it until 2049.


@dataclass(slots=True)
class Message:
    id: int
    guild_id: int
    channel_id: int
    thread_id: int | None
    author_id: int | None
    time: int
    text: str  # Cleaned before it is stored, and empty if nothing in it may be learned.
    version: int = 0  # When it was last edited.
    imported: bool = False
    reply_to: int | None = None
    tenure: int | None = None  # How long its author had been in the server, if under a week.
    uploaded: bool = False  # Imported from a file that anyone could have forged.
    is_ignored: bool = False  # Whether the server ignores its author. It is not stored.
    is_from_here: bool = False  # Imported, but written in this very channel or one of its threads.
    claimed_thread_id: int | None = None  # Where its export says it was written, unconfirmed.
    laughs: int | None = None  # How many laughing reactions it has, if that is known.
    is_addressed: bool = False  # Whether it calls the bot. It is not stored.
    sender: str | None = None  # The name that it was imported under. It is stored apart.
    sender_id: int | None = None  # The author that it was imported with, if a member is linked.
    is_accepted: bool = False  # Whether that member was shown its upload, and said it is theirs.

    @property
    def place(self) -> "Place":
        return Place(self.guild_id, self.channel_id, self.thread_id or self.channel_id)


class Sender(NamedTuple):
    """Someone who wrote in a chat that was imported into a channel."""

    channel_id: int
    id: int
    name: str
    offered_to: int | None
    member_id: int | None  # Who has accepted their messages.

    @property
    def owner_id(self) -> int | None:
        return self.member_id or (self.id if self.id < FIRST_MADE_UP_ID else None)


def made_up_author(fingerprint: Callable[[str], int], name: object) -> int:
    return FIRST_MADE_UP_ID + fingerprint(f"author {name!a}")


def tenure_at(time: int, joined_at: int) -> int | None:
    """Return how long a member had been in a server, if that is short enough to be kept."""
    return max(time - joined_at, 0) if time - joined_at < _MAX_TENURE_KEPT else None


class Place(NamedTuple):
    """Where messages are written: a channel itself, or one of its threads."""

    guild_id: int
    channel_id: int
    id: int


class MessageRef(NamedTuple):
    """A stored message whose place on Discord is known, so that it can be asked for there."""

    id: int
    version: int
    place: Place
    imported: bool = False


class Post(NamedTuple):
    id: int
    place: Place
    reactions: int


@dataclass(frozen=True)
class Deletion:
    guild_id: int
    channel_id: int | None  # None if Discord did not say whose thread they were in.
    message_ids: Sequence[int]
    is_local: bool = False  # Only a file put these ids in this channel, so they may live elsewhere.


@dataclass(frozen=True)
class Laughs:
    guild_id: int
    message_id: int
    count: int  # How many came or, if negative, went.
    is_total: bool = False  # Whether the count is instead all that the message has.
    by: int = 0  # Who reacted, if that is known. It is not stored.


@dataclass(frozen=True)
class Channel:
    id: int
    guild_id: int
    enabled: bool = False
    was_ever_enabled: bool = False
    timer: int = 0  # The time between unprompted posts, or 0 for none.
    chance: float = 0  # Of answering a message unasked, in percent.
    retention: int = 0  # How long messages are kept, or 0 for no limit.
    paused_until: int = 0
    pauses_learning: bool = False
    shared: bool = False
    mode: Mode = "both"
    is_excluded: bool = False  # Disabled by name, so enabling the whole server leaves it out.

    @property
    def learns(self) -> bool:
        return self.mode != "talk"

    @property
    def place(self) -> Place:
        return Place(self.guild_id, self.id, self.id)


@dataclass(frozen=True)
class Server:
    id: int
    blocked: frozenset[str] = frozenset()
    filter: Filter = "slurs"
    newcomers: int | None = None  # How long a member is new. None goes by the server's size.
    ignored_members: frozenset[int] = frozenset()
    ignored_roles: frozenset[int] = frozenset()
    paused_until: int = 0  # For where it is not enabled. Enabled channels have their own.
    language: Language | None = None  # None was never set, and acts as English.
    allowed: frozenset[str] = frozenset()  # Words that may be said in spite of the filter.

    def ignores(self, user_id: int, role_ids: Iterable[int]) -> bool:
        return user_id in self.ignored_members or not self.ignored_roles.isdisjoint(role_ids)


class Identity(NamedTuple):
    """How a server's members can call the bot. The defaults serve until it has been there."""

    user_id: int = 0
    role_id: int = 0
    names: Sequence[str] = ("Shaney",)  # Its own, and any nickname.


class LogEntry(NamedTuple):
    id: int
    guild_id: int
    channel_id: int  # The server's own id, if it concerns all of it.
    user_id: int
    time: int
    command: str
    detail: str


@dataclass(frozen=True)
class Member:
    """What a member has chosen, which holds in every server."""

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

    @property
    def has_hit_limit(self) -> bool:
        """Whether it has read as many messages as it may, so that older ones could be left."""
        return self.read >= (self.most or FOREVER)


class PendingUpload(NamedTuple):
    """An upload that has begun, and has yet to be both written and announced."""

    id: int
    guild_id: int
    channel_id: int
    notice_to: int  # The place where it is to be announced.
    learned: int | None = None  # How many messages, once all of them are written.


@dataclass(frozen=True)
class Selection:
    """The stored messages that meet every condition given.

    An erasure stores its selection as JSON, so the names of the fields never change.
    """

    channel_ids: Sequence[int] | None = None
    thread_id: int | None = None
    author_id: int | None = None
    ids: Sequence[int] | None = None
    since: int | None = None
    expired_at: int | None = None  # Older than this, and not imported.
    stored_by: int | None = None  # First stored no later than this point of the store's cursor.


class Reason(StrEnum):
    """Why messages are erased. The values are stored, so they never change."""

    RESET = "reset"
    OPT_OUT = "opt-out"
    FORGET = "forget"
    EXPIRY = "expiry"
    THREAD_GONE = "thread gone"
    CHANNEL_GONE = "channel gone"


@dataclass(frozen=True)
class Erasure:
    reason: Reason
    selection: Selection
    guild_id: int | None = None  # None if it reaches every server.
    at: int = 0  # For a reset, where learning starts again.

    @classmethod
    def of_place(cls, gone: Place) -> Self:
        if gone.id == gone.channel_id:
            return cls(Reason.CHANNEL_GONE, Selection([gone.id]), gone.guild_id)
        return cls(Reason.THREAD_GONE, Selection(thread_id=gone.id), gone.guild_id)

    @classmethod
    def of_member(cls, user_id: int) -> Self:
        return cls(Reason.OPT_OUT, Selection(author_id=user_id))
