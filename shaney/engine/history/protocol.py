"""What the engine asks of Discord's history. `bot/` implements it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from shaney.errors import ShaneyError
from shaney.models import Channel, Message, Place

PAGE_SIZE = 100


class HistoryError(ShaneyError):
    """Discord gave no answer that proves anything. The message is fit to show to an admin."""


class PlaceGoneError(Exception):
    """Discord says that the channel or thread has been deleted."""


class Page(NamedTuple):
    """A page is Discord's answer to one request for history."""

    ids: Collection[int]  # Of every message, whoever wrote it.
    messages: Sequence[Message]  # Only those that people wrote.


class History(Protocol):
    """This reads from Discord. Any request may raise `HistoryError` or `PlaceGoneError`."""

    def obstacle(self, channel: Channel) -> str | None:
        """Say what keeps a channel's history from being read, if that is known already."""

    async def look_up(self, channel: Channel) -> None:
        """Raise `PlaceGoneError` if a channel has been deleted, but not if it is only hidden."""

    async def places(self, channel: Channel, active_since_id: int) -> list[Place]:
        """List the channel, unless it is a forum, and then its public threads, newest first."""

    async def page(self, place: Place, before_id: int | None, size: int) -> Page:
        """Fetch the `size` messages before an id or, given none, the newest."""

    async def roles(self, guild_id: int, user_id: int) -> Collection[int]:
        """Fetch the ids of a member's roles. One who has left the server has none."""

    async def message(self, place: Place, message_id: int) -> Message | None:
        """Fetch one message, or return None if Discord says that there is no such message."""
