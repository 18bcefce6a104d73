"""What the engine asks of Discord's history, to catch up, recheck and backfill. `bot/` answers."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import NamedTuple, Protocol

from shaney.clock import FOREVER
from shaney.errors import ShaneyError
from shaney.models import Channel, Message, Place
from shaney.translation import Text


class HistoryError(ShaneyError):
    """Discord gave no answer that proves anything. The message is fit to show to an admin."""


class UnreadableError(HistoryError):
    """Discord has a message, but sends it in a form that cannot be parsed."""


class PlaceGoneError(Exception):
    """Discord says that the channel or thread has been deleted."""


class Page(NamedTuple):
    ids: Collection[int]  # Of every message, whoever wrote it.
    messages: Sequence[Message]  # Only those that people wrote.
    unreadable: Collection[int] = ()  # The ids of those that could not be parsed.


class Membership(NamedTuple):
    """The defaults are for one who has left the server, and who may well have been new."""

    role_ids: Collection[int] = ()
    joined_at: int = FOREVER


class History(Protocol):
    """Reads from Discord. Any request may raise `HistoryError` or `PlaceGoneError`."""

    def is_connected(self, guild_id: int) -> bool:
        """Say whether a server's events are arriving."""

    def obstacle(self, channel: Channel) -> Text | None:
        """Say what keeps a channel's history from being read, if that is known already."""

    async def find(self, guild_id: int, place_id: int) -> object:
        """Raise `PlaceGoneError` if a channel has been deleted, but not if it is only hidden."""

    def places(self, channel: Channel, active_since_id: int) -> AsyncIterator[Place]:
        """Yield the channel, unless it is a forum, and then its public threads, newest first.

        Discord is asked for the threads only once the caller has done with the channel.
        """

    async def page(self, place: Place, before_id: int | None, size: int) -> Page:
        """Fetch the `size` messages before an id or, given none, the newest."""

    async def membership(self, guild_id: int, user_id: int) -> Membership:
        """Fetch a member's roles and the time when they joined."""

    async def message(self, place: Place, message_id: int) -> Message | None:
        """Fetch one message, or return None if Discord says that there is no such message."""
