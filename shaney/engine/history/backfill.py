"""Learning a channel's history on request. Each page saves the place, so a restart resumes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from shaney.clock import FOREVER
from shaney.engine.erasing import Erasures
from shaney.engine.history.pages import PageReader
from shaney.engine.history.protocol import PAGE_SIZE, HistoryError, Page, PlaceGoneError
from shaney.engine.runtime import Runtime
from shaney.models import Backfill, Channel, Place
from shaney.store import progress
from shaney.store.messages import gate
from shaney.store.store import Session

_SECONDS_TO_PEEK = 2


@dataclass
class RunningBackfill:
    """One backfill under way."""

    backfill: Backfill
    trouble: str | None = None
    is_complete: bool = False
    task: asyncio.Task[None] = field(init=False)


class Backfills:
    def __init__(self, runtime: Runtime, walker: PageReader, erasures: Erasures) -> None:
        self._runtime = runtime
        self._walker = walker
        self._erasures = erasures
        self._runs: dict[int, RunningBackfill] = {}

    def running(self, channel_id: int) -> RunningBackfill | None:
        run = self._runs.get(channel_id)
        return run if run and not (run.task.done() or run.task.cancelling()) else None

    def start(self, backfill: Backfill) -> RunningBackfill:
        self._runtime.write(progress.save_backfill, backfill)
        return self._launch(backfill)

    async def resume(self, is_mine: Callable[[int], object]) -> list[RunningBackfill]:
        saved = await self._runtime.write(progress.every_backfill)
        due = [b for b in saved if is_mine(b.channel_id) and not self.running(b.channel_id)]
        return list(map(self._launch, due))

    def stop(self, channel_id: int) -> RunningBackfill | None:
        if run := self.running(channel_id):
            run.task.cancel()
            self._runtime.write(progress.end_backfill, channel_id)
        return run

    async def has_unread_history(self, channel: Channel) -> bool:
        """Going by the page before the oldest message stored. False if Discord does not say."""
        if self.running(channel.id) or not channel.learns or self._walker.history.obstacle(channel):
            return False
        before_id = await self._runtime.read(progress.oldest_id, channel.id)
        with suppress(HistoryError, PlaceGoneError, TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_PEEK):
                page = await self._walker.request_page(channel.place, before_id, PAGE_SIZE)
                messages = await self._walker.ignoring.marked(self._walker.history, page.messages)
            return await self._runtime.read(gate.would_learn, messages)
        return False

    def _launch(self, backfill: Backfill) -> RunningBackfill:
        if earlier := self.running(backfill.channel_id):
            earlier.task.cancel()
        self._runs[backfill.channel_id] = run = RunningBackfill(backfill)
        walk, note_trouble = partial(self._walk, run), partial(setattr, run, "trouble")
        run.task = self._runtime.spawn(
            self._walker.persist(backfill.channel_id, walk, note_trouble)
        )
        return run

    async def _walk(self, run: RunningBackfill, channel: Channel) -> None:
        await self._erasures.wait(channel.id)  # What a reset has yet to reach would seem known.
        self._walker.ignoring.forget_roles(channel.guild_id)
        reached = run.backfill.place_id
        for place in await self._walker.history.places(channel, 0):
            is_left = reached == channel.id or (place.id != channel.id and place.id <= reached)
            if is_left and not await self._walk_place(run, place):
                return
        await self._runtime.write(progress.end_backfill, channel.id, run.backfill.request_id)
        run.is_complete = True

    async def _walk_place(self, run: RunningBackfill, place: Place) -> bool:
        """False if the backfill has been ended in the store."""
        before_id = run.backfill.before_id if place.id == run.backfill.place_id else None
        was_full = True
        while (left := (run.backfill.most or FOREVER) - run.backfill.read) > 0:
            take = partial(_advance, backfill=run.backfill, place=place)
            ids, advanced = await self._walker.take_page(
                place, before_id, take, min(left, PAGE_SIZE), expects_some=was_full
            )
            if advanced is None:
                return False
            run.backfill, run.trouble, before_id = advanced, None, advanced.before_id
            was_full = len(ids) == PAGE_SIZE
            if not ids:
                break
        return True


def _advance(session: Session, page: Page, backfill: Backfill, place: Place) -> Backfill | None:
    """Take a page and save the place. None if a stop, a disable or a reset came first."""
    saved = progress.find_backfill(session, backfill.channel_id)
    if saved is None or saved.request_id != backfill.request_id:
        gate.admit(session, page.messages)  # Its edits still count.
        return None
    if not page.ids:
        return saved
    advanced = replace(
        saved,
        place_id=place.id,
        before_id=min(page.ids),
        read=saved.read + len(page.ids),
        learned=saved.learned
        + gate.admit(session, page.messages, asked=True)[gate.Verdict.LEARNED],
    )
    progress.save_backfill(session, advanced)
    return advanced
