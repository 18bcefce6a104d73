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
    ids: Collection[int]  # Everyone's.
    messages: Sequence[Message]  # Those by people.


class History(Protocol):
    """Every request may raise `HistoryError` or `PlaceGoneError`."""

    def obstacle(self, channel: Channel) -> str | None:
        """What keeps a channel's history from being read, as far as is known without asking."""

    async def look_up(self, channel: Channel) -> None:
        """Ask whether a channel is still there. A hidden one is."""

    async def places(self, channel: Channel, active_since_id: int) -> list[Place]:
        """The channel, unless it is a forum, and then its public threads from the newest."""

    async def page(self, place: Place, before_id: int | None, size: int) -> Page: ...

    async def roles(self, guild_id: int, user_id: int) -> Collection[int]:
        """Empty for one who has left."""

    async def message(self, place: Place, message_id: int) -> Message | None:
        """None if Discord says that there is no such message."""
