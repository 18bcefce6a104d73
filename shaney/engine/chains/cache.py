"""The loaded chains: when each is snapshotted, and which make way for others.

A cold chain speaks from its newest messages at once, and grows behind that in stages.
"""

import asyncio
import time
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field

from shaney import process
from shaney.engine.chains.follower import ChainFollower, Snapshot, SourceChannels
from shaney.engine.runtime import Runtime
from shaney.store.messages import feed
from shaney.store.store import Session

_FIRST_MESSAGES = 1000
_GROWTH_PER_STAGE = 6
_SECONDS_TO_WAIT_FOR_GROWTH = 0.6  # From the request on.
_REST_PER_SECOND_OF_WORK = 10
_SECONDS_IN_USE = 600
_BYTES_FOR_THE_VOICE = 20_000_000  # Its tables, patterns and working space.
_BYTES_PER_CHANNEL = 6000  # Once it has spoken: its last posts, and Discord's rate limits.
_SMALLEST_SHARE = 1 / 8  # Of the budget, for one chain that needs it.


@dataclass
class _Entry:
    chain: ChainFollower
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    growth: asyncio.Task[None] | None = None
    used_at: float = 0
    rests_until: float = 0
    size: int = 0


class ChainCache:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._entries: OrderedDict[SourceChannels, _Entry] = (
            OrderedDict()
        )  # The longest unused first.
        self._sources_of: dict[int, SourceChannels] = {}
        # Memory peaks during a snapshot, so large chains take turns.
        self._large_turn = asyncio.Lock()
        self._small_growth_turn = asyncio.Lock()
        self._large_worker = ThreadPoolExecutor(1, "snapshots")

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self._entries.values())

    @property
    def _budget(self) -> int:
        whole = self._runtime.settings.memory_mb * 1_000_000
        overhead = _BYTES_FOR_THE_VOICE + _BYTES_PER_CHANNEL * len(self._sources_of)
        return max(whole - overhead, whole // 2)

    def peek(self, sources: SourceChannels) -> Snapshot | None:
        return self._entries[sources].chain.snapshot if sources in self._entries else None

    async def snapshot(self, sources: SourceChannels) -> Snapshot:
        """A small chain's is up to date. A large one's is the latest that was taken."""
        known = self.peek(sources)
        if known and known.is_stale(self._runtime.store.clock()):
            self.unload(sources)
        entry = self._use(sources)
        chain, deadline = entry.chain, time.monotonic() + _SECONDS_TO_WAIT_FOR_GROWTH
        if chain.snapshot is None or (chain.is_small and not chain.snapshot.is_growing):
            if self._runtime.intake.holds_text_for(sources):
                await self._runtime.settle()  # What was just typed should count.
            await self._refresh(entry, only_if_small=True)
            if entry.growth:
                await asyncio.wait([entry.growth], timeout=max(deadline - time.monotonic(), 0))
        assert chain.snapshot is not None
        return chain.snapshot

    def note_sources(self, channel_id: int, sources: SourceChannels) -> None:
        """A chain that no channel speaks from any longer makes way at once."""
        earlier, self._sources_of[channel_id] = self._sources_of.get(channel_id, sources), sources
        if earlier != sources and earlier not in self._sources_of.values():
            self.unload(earlier)

    def unload(self, sources: SourceChannels) -> None:
        self._entries.pop(sources, None)

    def unload_all_with(self, channel_id: int) -> None:
        for sources in [sources for sources in self._entries if channel_id in sources]:
            self.unload(sources)

    async def refresh_changed(self) -> None:
        """Snapshot the chains whose sources have changed, whichever process changed them."""
        rested = [e for e in self._entries.values() if e.rests_until <= time.monotonic()]
        for entry in await self._runtime.read(_changed, rested) if rested else ():
            if self._is_loaded(entry) and not entry.growth:
                started = time.monotonic()
                await self._refresh(entry)
                cost = time.monotonic() - started
                entry.rests_until = time.monotonic() + _REST_PER_SECOND_OF_WORK * cost

    def _use(self, sources: SourceChannels) -> _Entry:
        if sources not in self._entries:
            window = self._runtime.settings.window_words
            self._entries[sources] = _Entry(ChainFollower(sources, window, self._budget))
        self._entries.move_to_end(sources)
        self._entries[sources].used_at = time.monotonic()
        return self._entries[sources]

    def _is_loaded(self, entry: _Entry) -> bool:
        return self._entries.get(entry.chain.sources) is entry

    async def _refresh(self, entry: _Entry, *, only_if_small: bool = False) -> None:
        chain = entry.chain
        async with entry.turn:
            if chain.snapshot and only_if_small:
                is_cheap = chain.is_small and not chain.snapshot.is_growing
                changed = await self._runtime.read(_changed, [entry]) if is_cheap else []
                if not changed:
                    return
            async with self._large_turn if chain.snapshot and chain.is_large else nullcontext():
                if chain.snapshot and not self._is_loaded(entry):
                    return
                snapshot = await self._run_stage(entry)
        if snapshot.is_growing and not entry.growth:
            entry.growth = self._runtime.spawn(self._grow(entry))

    async def _grow(self, entry: _Entry) -> None:
        try:
            while self._is_loaded(entry) and (last := entry.chain.snapshot) and last.is_growing:
                del last  # It must not outlive the next one.
                # One at a time, so that a chain that is still cold waits for few of their steps.
                async with self._small_growth_turn if entry.chain.is_small else nullcontext():
                    await self._refresh(entry)
        finally:
            entry.growth = None

    async def _run_stage(self, entry: _Entry) -> Snapshot:
        chain, runtime = entry.chain, self._runtime
        chain.allowance = self._allowance(entry)
        goal = max(_FIRST_MESSAGES, _GROWTH_PER_STAGE * chain.message_count)
        has_more = True
        while has_more and chain.message_count < goal:
            has_more = await runtime.compute_step(runtime.store.read, chain.read_step)
            self._make_room(entry)
        if not chain.is_large or chain.snapshot is None:
            snapshot = await runtime.compute_step(chain.take_snapshot)
        else:
            await asyncio.wrap_future(self._large_worker.submit(process.give_back))
            snapshot = await asyncio.wrap_future(self._large_worker.submit(chain.take_snapshot))
            await asyncio.wrap_future(self._large_worker.submit(process.give_back))
        entry.size = chain.size
        return snapshot

    def _allowance(self, entry: _Entry) -> int:
        """What the other chains in use leave of the budget, or else a fair share of it."""
        since = time.monotonic() - _SECONDS_IN_USE
        others = [e.size for e in self._entries.values() if e is not entry and e.used_at > since]
        share = max(1 / (len(others) + 1), _SMALLEST_SHARE)
        return max(self._budget - sum(others), int(share * self._budget))

    def _make_room(self, entry: _Entry) -> None:
        # Its allowance as of now, or a neighbour would be unloaded for growing a little meanwhile.
        entry.size = min(entry.chain.peak, self._allowance(entry))
        excess = self.size - self._budget
        for other in list(self._entries.values()):
            if excess <= 0:
                return
            if other is not entry and not other.turn.locked():
                excess -= other.size
                self.unload(other.chain.sources)


def _changed(session: Session, entries: list[_Entry]) -> list[_Entry]:
    now = feed.cursor(session)
    return [
        entry
        for entry in entries
        if (last := entry.chain.snapshot) and last.extent.cursor != now
        if feed.has_changed(session, last.extent.sources, last.extent.cursor)
    ]
