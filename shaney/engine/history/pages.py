"""The one reader of Discord's history, for catching up, backfills and rechecks.

Absence is weak evidence, so a stored message that a page lacks is only a suspect. It is erased when
Discord says outright that it is gone.
"""

import asyncio
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import TypeVar

from shaney.clock import FOREVER
from shaney.engine.changes import cleaned
from shaney.engine.erasing import Erasures
from shaney.engine.health import Part
from shaney.engine.history import History, Membership, Page, PlaceGoneError, UnreadableError
from shaney.engine.runtime import ObstacleError, Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Deletion, Erasure, Message, MessageRef, Place, tenure_at
from shaney.store import progress
from shaney.store.messages import laughs
from shaney.store.store import Session

T = TypeVar("T")
Take = Callable[[Session, Page], T]  # Stores a page, within a transaction.

PAGE_SIZE = 100
_PAGES_IN_MEMORY = 64
SECONDS_BEFORE_ASKING_AGAIN = (0.5, 2.0)


class PageReader:
    def __init__(
        self, runtime: Runtime, settings: SettingsCache, erasures: Erasures, history: History
    ) -> None:
        self._runtime = runtime
        self._settings = settings
        self._erasures = erasures
        self.history = history
        self._members: dict[int, dict[int, Membership]] = defaultdict(dict)  # By server, author.
        self._room = asyncio.Semaphore(_PAGES_IN_MEMORY)
        self._edits_by_request: dict[object, dict[int, Message]] = {}
        self.states: dict[int, ChannelState] = defaultdict(ChannelState)

    def note_edit(self, message: Message) -> None:
        """Note an edit, because a page that is on its way may still have the old text."""
        for edits in self._edits_by_request.values():
            if message.version >= edits.get(message.id, message).version:
                edits[message.id] = message

    def forget_members(self, guild_id: int) -> None:
        """Forget a server's cached members, so that a new walk through history asks afresh."""
        self._members.pop(guild_id, None)

    async def retry(
        self, part: Part, channel_id: int, work: Callable[[Channel], Awaitable[None]]
    ) -> None:
        async def attempt() -> None:
            if (channel := self._settings.find(channel_id)) is None:
                return
            if obstacle := self.history.obstacle(channel):
                raise ObstacleError(obstacle)
            try:
                await work(channel)
            except PlaceGoneError:
                self._erasures.erase(Erasure.of_place(channel.place))

        await self._runtime.tasks.retry(part, attempt)

    async def take_page(
        self,
        place: Place,
        before_id: int | None,
        take: Take[T],
        size: int = PAGE_SIZE,
        expects_some: bool = False,
    ) -> tuple[Collection[int], T]:
        """Fetch a page, have `take` store it, and return the page's ids and `take`'s result.

        No ids mean the end of the history, as far as is known. With `expects_some`, an empty page
        is asked for again before it is believed.
        """
        state = self.states[place.channel_id]
        async with self._room:
            page = await self._current_page(place, before_id, size, expects_some)
            span = range(min(page.ids), before_id or max(page.ids) + 1) if page.ids else range(0)

            def store(session: Session) -> tuple[T, set[int]]:
                stored = progress.refs_within(session, place, span) if span else []
                missing = {ref.id for ref in stored}.difference(page.ids)
                laughs.apply(session, laughs.totals(page.messages))
                return take(session, page), missing

            taken, missing = await self._runtime.write(store)
        if span:
            state.paged(place.id, span, page, missing)
        return page.ids, taken

    async def ask_for(self, ref: MessageRef) -> bool:
        """Ask Discord about a stored message, take in any change, and say if it is there."""
        place = ref.place
        state = self.states[place.channel_id]
        try:
            message = await self.history.message(place, ref.id)
        except PlaceGoneError:
            self._erasures.erase(Erasure.of_place(place))
            state.suspects.discard(ref.id)
            return False
        except UnreadableError:
            state.unreadable.add(ref.id)
            state.suspects.discard(ref.id)
            raise
        if message is None:
            gone = Deletion(place.guild_id, place.channel_id, [ref.id], is_local=ref.imported)
            self._runtime.intake.add(gone)
        elif message.version > ref.version:
            await self.mark([message])
            self._runtime.intake.add(message)
        if message and not self._runtime.intake.is_full:
            for total in laughs.totals([message]):
                self._runtime.intake.add(total)
        state.confirmed(ref.id)
        return message is not None

    async def mark(self, messages: Sequence[Message]) -> None:
        """Set `is_ignored` and `tenure`. Pages tell nothing of members, so it asks if need be."""
        for message in messages:
            server = self._settings.server(message.guild_id)
            author_id = message.author_id or 0
            members = self._members[server.id]
            age = max(self._runtime.store.clock() - max(message.time, message.version), 0)
            could_be_held = age < self._settings.newcomer_time(server.id)
            if (server.ignored_roles or could_be_held) and author_id not in members:
                members[author_id] = await self.history.membership(server.id, author_id)
            member = members.get(author_id, Membership())
            message.is_ignored = server.ignores(author_id, member.role_ids)
            if could_be_held:
                message.tenure = tenure_at(message.time, member.joined_at)

    async def _current_page(
        self, place: Place, before_id: int | None, size: int, expects_some: bool
    ) -> Page:
        request = object()
        edits = self._edits_by_request[request] = {}
        try:
            page = await self._fetch(place, before_id, size)
            for seconds in SECONDS_BEFORE_ASKING_AGAIN if expects_some else ():
                if not page.ids:
                    await asyncio.sleep(seconds)
                    page = await self._fetch(place, before_id, size)
            await self.mark(page.messages)
        finally:
            del self._edits_by_request[request]
        for message in page.messages:
            edit = edits.get(message.id)
            if edit and edit.version > message.version:
                message.text, message.version = edit.text, edit.version
                message.is_addressed = edit.is_addressed
        return page._replace(messages=cleaned(page.messages))

    async def _fetch(self, place: Place, before_id: int | None, size: int) -> Page:
        """Fetch a page. A short one may have holes, so it is fetched twice and merged."""
        try:
            page = await self.history.page(place, before_id, size)
            if len(page.ids) == size:
                return page
            again = await self.history.page(place, before_id, size)
        except PlaceGoneError:
            self._erasures.erase(Erasure.of_place(place))
            return Page((), ())
        messages = {message.id: message for message in [*page.messages, *again.messages]}
        unreadable = {*page.unreadable, *again.unreadable}.difference(messages)
        return Page({*page.ids, *again.ids}, list(messages.values()), unreadable)


class ChannelState:
    """What is known of a channel since its last gap. Work from before that vouches for nothing."""

    def __init__(self) -> None:
        self.is_caught_up = False
        self.is_shedding = False  # Whether messages were dropped, and no catch-up has begun.
        self.newest_heard = 0
        self.suspects: set[int] = set()  # Stored, but missing from a page.
        self.unreadable: set[int] = set()  # On Discord, but with a text that is not known.
        self.recounted: set[int] = set()  # The posts whose reactions Discord has counted.
        self.news = asyncio.Event()  # Set when there are new suspects.
        self._first_heard = FOREVER
        self._confirmed: set[int] = set()
        self._spans: dict[int, list[tuple[int, int]]] = defaultdict(list)  # Of pages, by place.

    def heard(self, message_id: int) -> None:
        """Note a live message. Any change to it or to a later one will be heard too."""
        if not self.newest_heard:
            self._first_heard = message_id
        self.newest_heard = max(self.newest_heard, message_id)

    def confirmed(self, message_id: int) -> None:
        self._confirmed.add(message_id)
        self.unreadable.discard(message_id)
        self.suspects.discard(message_id)

    def paged(self, place_id: int, span: range, page: Page, missing: set[int]) -> None:
        """Note the ids that a page spanned, those that it had, and stored ones that it lacked."""
        insort(self._spans[place_id], (span.start, span.stop))
        self.suspects.difference_update(page.ids)
        self.unreadable.difference_update(page.ids)
        self.unreadable.update(page.unreadable)
        self.suspect(missing)

    def suspect(self, message_ids: set[int]) -> None:
        """Make suspects of some messages, unless Discord has already answered for them."""
        if new := message_ids - self._confirmed - self.unreadable:
            self.suspects |= new
            self.news.set()

    def has_seen(self, place_id: int, message_id: int) -> bool:
        """Say whether a stored message is known to be on Discord still, as it is stored."""
        if message_id in self.suspects or message_id in self.unreadable:
            return False
        if message_id >= self._first_heard or message_id in self._confirmed:
            return True
        spans = self._spans.get(place_id, [])
        nearest = bisect_right(spans, (message_id, FOREVER)) - 1
        return nearest >= 0 and message_id < spans[nearest][1]
