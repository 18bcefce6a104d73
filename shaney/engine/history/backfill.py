"""Learning a channel's history on request. Each page saves the place, so a restart resumes."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from shaney.clock import FOREVER
from shaney.engine.changes import cleaned
from shaney.engine.erasing import Erasures
from shaney.engine.health import backfill_of
from shaney.engine.history import HistoryError, Page, PlaceGoneError
from shaney.engine.history.pages import PAGE_SIZE, PageReader
from shaney.engine.runtime import Runtime
from shaney.models import Backfill, Channel, Place
from shaney.store import progress
from shaney.store.messages import gate
from shaney.store.store import Session
from shaney.wording import Outcome


@dataclass
class RunningBackfill:
    backfill: Backfill
    is_complete: bool = False
    task: asyncio.Task[None] = field(init=False)


class Backfills:
    """Starts, stops and resumes backfills, of which a channel has at most one."""

    def __init__(self, runtime: Runtime, pages: PageReader, erasures: Erasures) -> None:
        self._runtime = runtime
        self._pages = pages
        self._erasures = erasures
        self._runs: dict[int, RunningBackfill] = {}

    def running(self, channel_id: int) -> RunningBackfill | None:
        run = self._runs.get(channel_id)
        return None if run is None or run.task.done() or run.task.cancelling() else run

    def finished(self, channel_id: int) -> RunningBackfill | None:
        """Return a channel's latest backfill, if it has run to its end since the bot started."""
        run = self._runs.get(channel_id)
        return run if run and run.is_complete else None

    def start(self, backfill: Backfill) -> RunningBackfill:
        """Save a backfill and start it, in place of any that its channel already has."""
        self._runtime.write(progress.save_backfill, backfill)
        return self._launch(backfill)

    async def resume(self, is_mine: Callable[[int], object]) -> list[RunningBackfill]:
        """Start the saved backfills again, in the channels whose ids `is_mine` accepts."""
        saved = await self._runtime.write(progress.all_backfills)
        mine = (each for each in saved if is_mine(each.channel_id))
        return [self._launch(each) for each in mine if not self.running(each.channel_id)]

    def stop(self, channel_id: int) -> RunningBackfill | None:
        if run := self.running(channel_id):
            run.task.cancel()
            self._runtime.write(progress.end_backfill, channel_id)
        self._runs.pop(channel_id, None)  # After a reset, even a finished one says nothing true.
        return run

    async def has_unread(self, channel: Channel, *, is_forum: bool) -> bool:
        """Whether a backfill seems to have more to learn. If Discord does not say, assume so."""
        if self.running(channel.id) or not channel.learns or self._pages.history.obstacle(channel):
            return False
        run = self.finished(channel.id)
        if run and run.backfill.has_hit_limit and run.backfill.learned:
            return True
        if is_forum:  # It has no messages of its own to look at.
            return False
        oldest_id = await self._runtime.read(progress.oldest_id, channel.id)
        try:
            async with asyncio.timeout(2):
                page = await self._pages.history.page(channel.place, oldest_id, PAGE_SIZE)
                await self._pages.mark(page.messages)
        except (HistoryError, PlaceGoneError, TimeoutError):
            return run is None or run.backfill.has_hit_limit
        return await self._runtime.read(gate.would_learn, cleaned(page.messages))

    def _launch(self, backfill: Backfill) -> RunningBackfill:
        if earlier := self.running(backfill.channel_id):
            earlier.task.cancel()
        run = self._runs[backfill.channel_id] = RunningBackfill(backfill)
        part = backfill_of(backfill.channel_id)
        walk = self._pages.retry(part, backfill.channel_id, partial(self._walk, run))
        run.task = self._runtime.tasks.spawn(walk)
        return run

    async def _walk(self, run: RunningBackfill, channel: Channel) -> None:
        await self._erasures.wait(channel.id)  # What a reset has yet to reach would seem known.
        self._pages.forget_members(channel.guild_id)
        reached = run.backfill.place_id
        async for place in self._pages.history.places(channel, active_since_id=0):
            # The channel itself is read first, and then its threads from the newest.
            is_due = reached == channel.id or (place.id != channel.id and place.id <= reached)
            if is_due and not await self._walk_place(run, place):
                return
        await self._runtime.write(progress.end_backfill, channel.id, run.backfill.request_id)
        run.is_complete = True

    async def _walk_place(self, run: RunningBackfill, place: Place) -> bool:
        """Read one channel or thread. Return False if the backfill was ended meanwhile."""
        before_id = run.backfill.before_id if place.id == run.backfill.place_id else None
        was_full = True
        while (left := (run.backfill.most or FOREVER) - run.backfill.read) > 0:
            take = partial(_advance, backfill=run.backfill, place=place)
            size = min(left, PAGE_SIZE)
            ids, advanced = await self._pages.take_page(place, before_id, take, size, was_full)
            if advanced is None:
                return False
            run.backfill = advanced
            self._runtime.health.working(backfill_of(place.channel_id))
            before_id = advanced.before_id
            was_full = len(ids) == PAGE_SIZE
            if not ids:
                break
        return True


def _advance(session: Session, page: Page, backfill: Backfill, place: Place) -> Backfill | None:
    """Store a page and the place reached. Return None if the backfill was ended first."""
    saved = progress.find_backfill(session, backfill.channel_id)
    if saved is None or saved.request_id != backfill.request_id:
        gate.admit(session, page.messages)  # Its edits still count.
        return None
    if not page.ids:
        return saved
    verdicts = gate.admit(session, page.messages, asked=True)
    read, learned = saved.read + len(page.ids), saved.learned + verdicts[Outcome.LEARNED]
    saved = replace(saved, place_id=place.id, before_id=min(page.ids), read=read, learned=learned)
    progress.save_backfill(session, saved)
    return saved
