"""The loaded chains: when each is snapshotted, and which make way for others.

    small   a window of the newest few words, brought up to date whenever someone asks
    large   all that memory allows, loaded and snapshotted in the background

Every chain starts small. If that leaves messages out, a large one is loaded to take its place.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from cachetools import LRUCache

from shaney import process
from shaney.engine.chains.follower import ChainFollower, Snapshot, SourceChannels
from shaney.engine.runtime import Runtime
from shaney.store.messages import feed, removals
from shaney.store.store import Session
from shaney.voice import RecentPosts

SMALL_WORDS = 40_000
SECONDS_TO_WAIT_FOR_LOADING = 0.6  # From a cold chain's first request on.
_REST_PER_SECOND_OF_WORK = 10
_SECONDS_IN_USE = 600
_BYTES_FOR_THE_VOICE = 20_000_000  # Its tables, patterns and working space.
_BYTES_PER_CHANNEL = 6000  # Once it has spoken: Discord's rate limits, and other bookkeeping.
_MIN_SHARE = 1 / 8  # Of the budget, for one chain that needs it.
_SHARE_FOR_POSTS = 1 / 8  # At most.


@dataclass
class _Entry:
    chain: ChainFollower
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    loading: asyncio.Task[None] | None = None  # Of the large chain that will replace this one.
    is_growing: bool = False  # Whether it has the turn to read into a large chain.
    used_at: float = 0
    rests_until: float = 0
    size: int = 0


class ChainCache:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # What each channel has said lately. It comes out of the same budget.
        max_bytes = _SHARE_FOR_POSTS * runtime.config.memory_mb * 1_000_000
        self.posts = LRUCache[int, RecentPosts](max_bytes, RecentPosts.size)
        # The least recently used comes first.
        self._entries: OrderedDict[SourceChannels, _Entry] = OrderedDict()
        self._source_channels: dict[int, SourceChannels] = {}  # By the channel that speaks.
        self._large_turn = asyncio.Lock()  # Memory peaks during a snapshot.
        self._large_worker = ThreadPoolExecutor(1, "snapshots")

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self._entries.values())

    @property
    def _budget(self) -> int:
        whole = self._runtime.config.memory_mb * 1_000_000
        overhead = _BYTES_FOR_THE_VOICE + _BYTES_PER_CHANNEL * len(self._source_channels)
        return max(whole - overhead - int(self.posts.currsize), whole // 2)

    def peek(self, channel_ids: SourceChannels) -> Snapshot | None:
        entry = self._entries.get(channel_ids)
        return entry.chain.snapshot if entry else None

    def loading(self, channel_ids: SourceChannels) -> asyncio.Task[None] | None:
        entry = self._entries.get(channel_ids)
        return entry.loading if entry else None

    def window_words(self, channel_ids: SourceChannels) -> int | None:
        """Return the size of a chain's window, if it is loaded and still leaves messages out."""
        snapshot = self.peek(channel_ids)
        if snapshot and snapshot.is_windowed and not self.loading(channel_ids):
            return snapshot.max_words
        return None

    async def snapshot(self, channel_ids: SourceChannels, prompt_id: int = 0) -> Snapshot:
        """Return a snapshot to speak from, loading the chain if need be.

        A small chain's is up to date, though it may lack the prompt, which is no use to its own
        reply. A large one's is the latest that was taken.
        """
        deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_LOADING
        known = self.peek(channel_ids)
        if known and not removals.reaches_back(known.taken_at, self._runtime.store.clock()):
            self.unload(channel_ids)
        if channel_ids not in self._entries:
            self._entries[channel_ids] = _Entry(self._small_chain(channel_ids, SMALL_WORDS))
        self._entries.move_to_end(channel_ids)
        entry = self._entries[channel_ids]
        entry.used_at = time.monotonic()
        if entry.chain.is_small:
            was_loading = entry.loading
            if self._runtime.intake.holds_text_for(channel_ids, prompt_id):
                await self._runtime.settle()  # What was just typed should count.
            await self._refresh_small(entry, prompt_id)
            if entry.loading and not was_loading:
                await asyncio.wait([entry.loading], timeout=max(deadline - time.monotonic(), 0))
        assert entry.chain.snapshot is not None
        return entry.chain.snapshot

    async def newest(self, channel_ids: SourceChannels) -> Snapshot:
        """Return an up-to-date snapshot of the newest words, which only the caller keeps."""
        chain = self._small_chain(channel_ids, max_words=20_000)
        while await self._runtime.compute_step(self._runtime.store.read, chain.read_step):
            pass
        return await self._runtime.compute_step(chain.take_snapshot)

    def note_source_channels(self, channel_id: int, channel_ids: SourceChannels) -> None:
        earlier = self._source_channels.get(channel_id, channel_ids)
        self._source_channels[channel_id] = channel_ids
        if earlier != channel_ids and earlier not in self._source_channels.values():
            self.unload(earlier)

    def unload(self, channel_ids: SourceChannels) -> None:
        entry = self._entries.pop(channel_ids, None)
        if entry and entry.loading:
            entry.loading.cancel()

    def unload_all_with(self, channel_id: int) -> None:
        for channel_ids in [ids for ids in self._entries if channel_id in ids]:
            self.unload(channel_ids)

    async def refresh_changed(self) -> None:
        now = time.monotonic()
        if not (rested := [entry for entry in self._entries.values() if entry.rests_until <= now]):
            return
        for entry in await self._runtime.read(_changed, rested):
            if entry.loading or not self._is_loaded(entry):
                continue
            started = time.monotonic()
            if entry.chain.is_small:
                await self._refresh_small(entry)
            else:
                async with entry.lock:
                    await self._refresh_large(entry, entry.chain)
                if entry.chain.builder.word_count < SMALL_WORDS:  # It starts small again.
                    self.unload(entry.chain.channel_ids)
            cost = time.monotonic() - started
            entry.rests_until = time.monotonic() + _REST_PER_SECOND_OF_WORK * cost

    def _small_chain(self, channel_ids: SourceChannels, max_words: int) -> ChainFollower:
        window_words = min(max_words, self._runtime.config.window_words)
        return ChainFollower(channel_ids, window_words, self._budget, is_small=True)

    def _is_loaded(self, entry: _Entry) -> bool:
        return self._entries.get(entry.chain.channel_ids) is entry

    async def _refresh_small(self, entry: _Entry, prompt_id: int = 0) -> None:
        runtime, chain = self._runtime, entry.chain
        async with entry.lock:
            if await runtime.read(_changed, [entry], prompt_id):
                # A chain that only follows its channels must not wait behind others that load.
                compute = runtime.compute if chain.snapshot else runtime.compute_step
                await self._update(entry, chain, compute, partial(compute, chain.take_snapshot))
        is_full = chain.is_full and runtime.config.window_words > SMALL_WORDS
        if is_full and entry.chain is chain and self._is_loaded(entry) and not entry.loading:
            entry.loading = runtime.tasks.spawn(self._load_large(entry))

    async def _load_large(self, entry: _Entry) -> None:
        window_words = self._runtime.config.window_words
        chain = ChainFollower(entry.chain.channel_ids, window_words, self._budget)
        try:
            await self._refresh_large(entry, chain)
            entry.chain = chain
        finally:
            entry.loading = None

    async def _refresh_large(self, entry: _Entry, chain: ChainFollower) -> None:
        async def take_snapshot() -> None:
            for work in (process.give_back, chain.take_snapshot, process.give_back):
                await asyncio.wrap_future(self._large_worker.submit(work))

        async with self._large_turn:
            if self._is_loaded(entry):
                entry.is_growing = True
                try:
                    await self._update(entry, chain, self._runtime.compute_step, take_snapshot)
                finally:
                    entry.is_growing = False

    async def _update(
        self,
        entry: _Entry,
        chain: ChainFollower,
        compute: Callable[..., Awaitable[bool]],
        take_snapshot: Callable[[], Awaitable[object]],
    ) -> None:
        is_behind = True
        while is_behind:
            chain.allowance = self._allowance(entry)
            has_more = True
            while has_more:
                has_more = await compute(self._runtime.store.read, chain.read_step)
                # The allowance is worked out afresh, or a neighbour that grew would be unloaded.
                needed = min(max(entry.size, chain.peak), self._allowance(entry))
                self._make_room(entry, needed)
                if not chain.is_small:  # Small ones peak in turn, on the voice's one thread.
                    entry.size = needed
            await take_snapshot()
            is_behind = chain.is_behind
        is_keeping_room = chain.is_small and entry.loading  # For the large one.
        entry.size = max(entry.size, chain.size) if is_keeping_room else chain.size

    def _allowance(self, entry: _Entry) -> int:
        since = time.monotonic() - _SECONDS_IN_USE
        others = [e.size for e in self._entries.values() if e is not entry and e.used_at > since]
        share = max(1 / (len(others) + 1), _MIN_SHARE)
        return max(self._budget - sum(others), int(share * self._budget))

    def _make_room(self, entry: _Entry, needed: int) -> None:
        excess = self.size - entry.size + needed - self._budget
        for other in list(self._entries.values()):
            if excess <= 0:
                return
            if other is not entry and not (other.lock.locked() or other.is_growing):
                excess -= other.size
                self.unload(other.chain.channel_ids)


def _changed(session: Session, entries: list[_Entry], except_id: int = 0) -> list[_Entry]:
    """Return the entries whose channels have changed since their snapshot, or that have none."""
    now = feed.cursor(session)

    def is_behind(snapshot: Snapshot) -> bool:
        channel_ids, cursor, _ = snapshot.coverage
        return cursor != now and feed.has_changed(session, channel_ids, cursor, except_id)

    return [each for each in entries if not each.chain.snapshot or is_behind(each.chain.snapshot)]
