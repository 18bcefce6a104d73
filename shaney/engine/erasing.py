"""Running erasures. Each is stored before its first step, so it ends even after a kill."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from shaney.engine.chains.follower import MOST_ERASED, Coverage
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Erasure, MessageRef, Reason, Selection
from shaney.store import progress
from shaney.store.journal import prune_audit_log, prune_posts
from shaney.store.messages import erasures, feed, removals, selections, texts
from shaney.store.messages.removals import ROWS_PER_STEP
from shaney.store.settings import channel_ids_in, servers_long_gone
from shaney.store.store import Session
from shaney.text.blocklist.phrases import Phrases

_SECONDS_BETWEEN_STEPS = 0.01  # In which another process can take its turn to write.
_SEARCHED_PER_STEP = 250
_EXAMPLES = 3


@dataclass
class Search:
    """A look for a phrase, which can go on later from where it ended."""

    among: Selection
    phrase: str
    found: set[int] = field(default_factory=set)
    reached: int = 0


class Erasures:
    def __init__(self, runtime: Runtime, choices: SettingsCache) -> None:
        self._runtime = runtime
        self._choices = choices
        self._running: dict[asyncio.Task[int], Erasure] = {}
        self.unsaved: list[Erasure] = []

    def erase(self, erasure: Erasure) -> asyncio.Task[int]:
        """Nothing that it covers is said from now on. The task tells how many messages went."""
        if erasure.reason == Reason.CHANNEL_GONE:
            self._choices.drop(erasure.selection.channel_ids or ())
        self.unsaved.append(erasure)
        stored = self._runtime.write(erasures.begin, erasure)

        async def run() -> int:
            try:
                number, begun = await stored
            finally:
                self.unsaved.remove(erasure)
            return await self._finish(number, begun)

        return self._track(self._runtime.spawn(run()), erasure)

    async def resume(self) -> None:
        """Take up what was left half done, by this process or by another."""
        if not self._running:
            for number, erasure in (await self._runtime.read(erasures.under_way)).items():
                self._track(self._runtime.spawn(self._finish(number, erasure)), erasure)

    async def wait(self, channel_id: int | None = None) -> None:
        """Until those that name a channel have ended, or else all."""
        while running := [
            task
            for task, erasure in self._running.items()
            if channel_id is None or channel_id in (erasure.selection.channel_ids or ())
        ]:
            await asyncio.wait(running)

    async def count(self, selection: Selection) -> int:
        return (await self.count_by_channel(selection)).total()

    async def count_by_channel(self, selection: Selection) -> Counter[int]:
        await self._runtime.settle()
        return await self._runtime.read(selections.count_by_channel, selection)

    async def examples(self, selection: Selection) -> list[MessageRef]:
        """A few of a selection's messages that can be linked to."""
        return await self._runtime.read(progress.examples, selection, _EXAMPLES)

    async def search(self, search: Search) -> Selection:
        await self._runtime.settle()
        while await self._runtime.compute_step(self._runtime.store.read, _search_on, search):
            pass
        return Selection(search.among.channel_ids, ids=sorted(search.found))

    async def channel_ids(self, guild_id: int) -> list[int]:
        """Those of a server that may hold messages, by an import too."""
        await self._runtime.settle()
        return await self._runtime.read(channel_ids_in, guild_id)

    def _track(self, task: asyncio.Task[int], erasure: Erasure) -> asyncio.Task[int]:
        self._running[task] = erasure
        task.add_done_callback(self._running.pop)
        return task

    async def _finish(self, number: int, erasure: Erasure) -> int:
        total = 0
        for part in selections.parts(erasure.selection):
            erased = ROWS_PER_STEP
            while erased == ROWS_PER_STEP:
                erased = await self._runtime.write(erasures.step, replace(erasure, selection=part))
                total += erased
                await asyncio.sleep(_SECONDS_BETWEEN_STEPS * erased / ROWS_PER_STEP)
        await self._runtime.write(erasures.end, number)
        return total


def _search_on(session: Session, search: Search) -> bool:
    """One step. Says whether there is more to look through."""
    among, wanted = search.among, Phrases([search.phrase])
    batch = feed.added(session, among.channel_ids or (), search.reached, _SEARCHED_PER_STEP)
    for heard in batch:
        is_recent = among.since is None or heard.time >= among.since
        if is_recent and among.author_id in (None, heard.author) and wanted.found_in(heard.text):
            search.found.add(heard.id)
        search.reached = heard.key
    return len(batch) == _SEARCHED_PER_STEP


# Which of a snapshot's messages must no longer be spoken from.


def erased_since(
    session: Session,
    extent: Coverage,
    guild_id: int,
    unsaved: Sequence[Erasure],
    newcomer_time: int,
    among: Sequence[int] | None = None,
) -> set[int] | None:
    """Those removed, held back, or yet to be reached by an erasure. None if they are too many."""
    removed = feed.removed(session, extent.sources, extent.cursor.removed, MOST_ERASED)
    if len(removed) == MOST_ERASED:
        return None
    erased = {row.message_id for row in removed}
    if newcomer_time:
        erased.update(feed.held_back(session, extent.sources, newcomer_time))
    for erasure in [*unsaved, *erasures.under_way(session, guild_id).values()]:
        selection = erasure.selection
        if selection.thread_id:  # Whatever its channel, since imported copies share their ids.
            erased.update(selections.ids(session, replace(selection, ids=among)))
            continue
        named = extent.sources if selection.channel_ids is None else selection.channel_ids
        if not (channel_ids := [*extent.sources.intersection(named)]):
            continue
        if selection.ids is not None:
            erased.update(selection.ids)
            continue
        selection = replace(selection, channel_ids=channel_ids, ids=among)
        covered = feed.covered(session, selection, extent.reach, MOST_ERASED)
        if len(covered) == MOST_ERASED:
            return None
        erased.update(covered)
    return erased


# Erasing what has outlived its welcome, and scrubbing what was erased from the disk.

ROUND_SECONDS = 60


class Janitor:
    def __init__(self, runtime: Runtime, choices: SettingsCache, erasures: Erasures) -> None:
        self._runtime = runtime
        self._choices = choices
        self._erasures = erasures
        # By server. While it is not, an invitation back would go unheard.
        self.is_connected: Callable[[int], bool] = lambda _: False

    def expiry(self, channel: Channel, retention: int) -> Erasure:
        too_old = Selection([channel.id], expired_at=self._runtime.store.clock() - retention)
        return Erasure(Reason.EXPIRY, too_old, channel.guild_id)

    async def sweep(self) -> None:
        """One round. It must wait until Discord has said which servers the bot is in."""
        await self._erasures.resume()
        for channel in self._choices.channels():
            expiry = self.expiry(channel, channel.retention)
            if channel.retention and await self._runtime.read(selections.exists, expiry.selection):
                await self._erasures.erase(expiry)
        for guild_id in await self._runtime.write(servers_long_gone, self._choices.bot_id):
            if self._runtime.settings.shards.owns(guild_id) and self.is_connected(guild_id):
                everything = Selection(await self._erasures.channel_ids(guild_id))
                await self._erasures.erase(Erasure(Reason.CHANNEL_GONE, everything, guild_id))
                self._choices.drop_server(guild_id)
        while await self._runtime.write(removals.prune_log):
            pass
        await self._runtime.write(prune_audit_log)
        await self._runtime.write(prune_posts)
        await self.scrub()

    async def scrub(self) -> None:
        await asyncio.to_thread(texts.scrub, self._runtime.store)
