"""Erasing messages, on request or when they expire, and telling which are no longer usable.

An erasure is stored before its first step, so it is finished even if the process is killed.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field, replace

from shaney.config import Settings
from shaney.engine.chains.follower import MAX_ERASED, Coverage
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.errors import UnavailableError
from shaney.models import Channel, Erasure, MessageRef, Reason, Selection
from shaney.store import journal, progress
from shaney.store.messages import erasures, feed, removals, selections, texts
from shaney.store.settings import channel_ids_in, servers_long_gone
from shaney.store.store import Session, Store
from shaney.text.blocklist.phrases import Phrases

SECONDS_BETWEEN_SWEEPS = 60
_SECONDS_BETWEEN_STEPS = 0.01  # This lets another process take its turn to write.
_SEARCHED_PER_STEP = 250


@dataclass
class Search:
    """A search for a phrase among some messages, which can go on from where it ended."""

    among: Selection
    phrase: str
    found: set[int] = field(default_factory=set)
    reached: int = 0  # The key of the last message that was looked at.


class Erasures:
    def __init__(self, runtime: Runtime, settings: SettingsCache) -> None:
        self._runtime = runtime
        self._settings = settings
        self._running: dict[asyncio.Task[int], Erasure] = {}
        self.unsaved: list[Erasure] = []  # These hold already, but are not yet in the store.

    def erase(self, erasure: Erasure) -> asyncio.Task[int]:
        """Begin an erasure, which holds from now on. The task returns how many messages went."""
        if erasure.reason == Reason.CHANNEL_GONE:
            self._settings.drop(erasure.selection.channel_ids or ())
        self.unsaved.append(erasure)
        stored = self._runtime.save(None, erasures.begin, erasure)

        async def run() -> int:
            try:
                number, begun = await stored
            finally:
                self.unsaved.remove(erasure)
            return await self._finish(number, begun)

        return self._start(run(), erasure)

    async def resume(self) -> None:
        if not self._running:
            for number, erasure in (await self._runtime.read(erasures.under_way)).items():
                self._start(self._finish(number, erasure), erasure)

    async def wait(self, channel_id: int | None = None) -> None:
        """Wait for the erasures that name a channel to end or, given no channel, for all."""
        while running := [
            task
            for task, erasure in self._running.items()
            if channel_id is None or channel_id in (erasure.selection.channel_ids or ())
        ]:
            await asyncio.wait(running)

    async def count(self, selection: Selection) -> int:
        return (await self.count_by_channel(selection)).total()

    async def count_by_channel(self, selection: Selection) -> Counter[int]:
        return await self._runtime.read_settled(selections.count_by_channel, selection)

    async def examples(self, selection: Selection) -> list[MessageRef]:
        return await self._runtime.read(progress.examples, selection)

    async def search(self, search: Search) -> Selection:
        """Carry a search on to the newest message, and select all that it has found."""
        await self._runtime.settle()
        while await self._runtime.compute_step(self._runtime.store.read, _search_step, search):
            pass
        return Selection(search.among.channel_ids, ids=sorted(search.found))

    async def channel_ids(self, guild_id: int) -> list[int]:
        """Return the ids of a server's channels that may hold messages, even imported ones."""
        return await self._runtime.read_settled(channel_ids_in, guild_id)

    async def since(
        self, coverage: Coverage, guild_id: int, hold: int = 0, among: Sequence[int] | None = None
    ) -> set[int] | None:
        """Return the ids of the covered messages that must no longer be spoken from.

        Those were removed, are held back for `hold` as a newcomer's, or await an erasure. `among`
        narrows the look-ups to the ids that matter. The result is None if there are too many.
        """
        # These are copied before the read, so an erasure that is saved meanwhile is not missed.
        queued, unsaved = set(self._runtime.intake.erasing), list(self.unsaved)
        gone = await self._runtime.read(_erased_since, coverage, guild_id, unsaved, hold, among)
        return None if gone is None else gone | queued | self._runtime.intake.erasing.keys()

    def _start(self, work: Coroutine[None, None, int], erasure: Erasure) -> asyncio.Task[int]:
        task = self._runtime.tasks.spawn(work)
        self._running[task] = erasure
        task.add_done_callback(self._running.pop)
        return task

    async def _finish(self, number: int, erasure: Erasure) -> int:
        total = 0
        for part in selections.split(erasure.selection):
            erased = removals.ROWS_PER_STEP
            while erased == removals.ROWS_PER_STEP:
                step = replace(erasure, selection=part)
                erased = await self._runtime.save(None, erasures.step, step)
                total += erased
                await asyncio.sleep(_SECONDS_BETWEEN_STEPS * erased / removals.ROWS_PER_STEP)
        await self._runtime.save(None, erasures.end, number)
        return total


@dataclass
class Janitor:
    runtime: Runtime
    settings: SettingsCache
    erasures: Erasures
    is_connected: Callable[[int], bool]

    def expiry(self, channel: Channel, retention: int) -> Erasure:
        too_old = Selection([channel.id], expired_at=self.runtime.store.clock() - retention)
        return Erasure(Reason.EXPIRY, too_old, channel.guild_id)

    async def sweep(self) -> None:
        """Do each chore once. Call this only after Discord has listed the bot's servers."""
        await self.erasures.resume()
        for channel in self.settings.channels():
            expiry = self.expiry(channel, channel.retention)
            if channel.retention and await self.runtime.read(selections.exists, expiry.selection):
                await self.erasures.erase(expiry)
        for guild_id in await self.runtime.write(servers_long_gone, self.settings.bot_id):
            # Without its events, we would miss being invited back.
            if self.runtime.config.shards.owns(guild_id) and self.is_connected(guild_id):
                everything = Selection(await self.erasures.channel_ids(guild_id))
                await self.erasures.erase(Erasure(Reason.CHANNEL_GONE, everything, guild_id))
                self.settings.drop_server(guild_id)
        while await self.runtime.write(removals.prune_log):
            pass
        await self.runtime.write(journal.prune)
        await asyncio.to_thread(texts.scrub, self.runtime.store)


async def erase_member(store: Store, config: Settings, user_id: int) -> int:
    """Opt a member out without a bot, and return how many of their messages were erased."""
    runtime = Runtime(store, config)
    writer = asyncio.create_task(runtime.intake.run(on_loss=lambda: None))
    running = Erasures(runtime, SettingsCache(runtime, bot_id=0))
    erasure = Erasure.of_member(user_id)
    count = await running.count(erasure.selection)
    erasing = running.erase(erasure)
    while not (await asyncio.wait([erasing], timeout=1))[0]:
        if error := runtime.health.storage_error:
            raise UnavailableError(f"{error}. Run this again once it works.")
    writer.cancel()
    texts.scrub(store)
    return max(count, erasing.result())  # A running bot may have taken some of the steps.


def _erased_since(
    session: Session,
    coverage: Coverage,
    guild_id: int,
    unsaved: Sequence[Erasure],
    newcomer_time: int,
    among: Sequence[int] | None,
) -> set[int] | None:
    removed = feed.removed(session, coverage.channel_ids, coverage.cursor.removed, MAX_ERASED)
    if len(removed) == MAX_ERASED:
        return None
    erased = {row.message_id for row in removed}
    if newcomer_time:
        erased.update(feed.held_back_ids(session, coverage.channel_ids, newcomer_time))
    for erasure in [*unsaved, *erasures.under_way(session, guild_id).values()]:
        selection = erasure.selection
        if selection.thread_id:  # Whatever its channel, since imported copies share their ids.
            erased.update(selections.ids(session, replace(selection, ids=among)))
            continue
        named = coverage.channel_ids if selection.channel_ids is None else selection.channel_ids
        if not (channel_ids := list(coverage.channel_ids.intersection(named))):
            continue
        if selection.ids is not None:
            erased.update(selection.ids)
            continue
        selection = replace(selection, channel_ids=channel_ids, ids=among)
        covered = feed.covered_ids(session, selection, coverage.reach, MAX_ERASED)
        if len(covered) == MAX_ERASED:
            return None
        erased.update(covered)
    return erased


def _search_step(session: Session, search: Search) -> bool:
    among, phrase = search.among, Phrases([search.phrase])
    batch, has_more = feed.added(
        session, among.channel_ids or (), search.reached, _SEARCHED_PER_STEP, with_provisional=True
    )
    for message in batch:
        is_recent = among.since is None or message.time >= among.since
        is_by_author = among.author_id in (None, message.author)
        if is_recent and is_by_author and phrase.found_in(message.text):
            search.found.add(message.id)
        else:
            search.found.discard(message.id)  # It may have been edited since it was found.
        search.reached = message.key
    return has_more
