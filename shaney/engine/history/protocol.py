"""What the engine asks of Discord's history. `bot/` implements it."""

import traceback
from collections.abc import AsyncIterator, Collection, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple, Protocol

from shaney.errors import ShaneyError
from shaney.models import Channel, Message, Place
from shaney.translation import Text, tr

PAGE_SIZE = 100

# Whether nobody is waiting for the current task's requests, so that they give way to all others.
is_background = ContextVar("is_background", default=False)


class HistoryError(ShaneyError):
    """Discord gave no answer that proves anything. The message is fit to show to an admin."""


class UnreadableError(HistoryError):
    """Discord has a message, but sends it in a form that cannot be parsed."""


class PlaceGoneError(Exception):
    """Discord says that the channel or thread has been deleted."""


class Page(NamedTuple):
    """A page is Discord's answer to one request for history."""

    ids: Collection[int]  # Of every message, whoever wrote it.
    messages: Sequence[Message]  # Only those that people wrote.
    unreadable: Collection[int] = ()  # The ids of those that could not be parsed.


class History(Protocol):
    """This reads from Discord. Any request may raise `HistoryError` or `PlaceGoneError`."""

    def obstacle(self, channel: Channel) -> Text | None:
        """Say what keeps a channel's history from being read, if that is known already."""

    async def look_up(self, channel: Channel) -> None:
        """Raise `PlaceGoneError` if a channel has been deleted, but not if it is only hidden."""

    def places(self, channel: Channel, active_since_id: int) -> AsyncIterator[Place]:
        """Yield the channel, unless it is a forum, and then its public threads, newest first.

        Discord is asked for the threads only once the caller has done with the channel.
        """

    async def page(self, place: Place, before_id: int | None, size: int) -> Page:
        """Fetch the `size` messages before an id or, given none, the newest."""

    async def roles(self, guild_id: int, user_id: int) -> Collection[int]:
        """Fetch the ids of a member's roles. One who has left the server has none."""

    async def message(self, place: Place, message_id: int) -> Message | None:
        """Fetch one message, or return None if Discord says that there is no such message."""


def describe_fault(error: Exception) -> str:
    """Say what an unforeseen error is and where it arose. Its own words may quote a message."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} ({Path(frame.filename).name}:{frame.lineno})"


def unforeseen(error: Exception) -> Text:
    return tr("There was an unexpected {error}.", error=describe_fault(error))
