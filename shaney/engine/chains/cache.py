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
from shaney.store.messages import feed, laughs
from shaney.store.store import Session

_FIRST_MESSAGES = 1000
_FIRST_WORDS = 20_000  # For where messages are long.
_GROWTH_PER_STAGE = 6
_SECONDS_TO_WAIT_FOR_GROWTH = 0.6  # From the request on.
_REST_PER_SECOND_OF_WORK = 10
_SECONDS_IN_USE = 600
_BYTES_FOR_THE_VOICE = 20_000_000  # Its tables, patterns and working space.
_BYTES_PER_CHANNEL = 6000  # Once it has spoken: Discord's rate limits, and other bookkeeping.
_MAX_LAUGHED_AT = 2000
_BYTES_PER_COUNT_OF_LAUGHS = 70
_MIN_SHARE = 1 / 8  # Of the budget, for one chain that needs it.


@dataclass
class _Entry:
    """An entry is a loaded chain, with what the cache needs to schedule it and to unload it."""

    chain: ChainFollower
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    growth: asyncio.Task[None] | None = None
    used_at: float = 0
    rests_until: float = 0
    size: int = 0
    laughs: dict[int, int] | None = None  # As of the snapshot, unless the chain is small.

    @property
    def is_growing(self) -> bool:
        return self.chain.snapshot is not None and self.chain.snapshot.is_growing

    @property
    def is_small_and_loaded(self) -> bool:
        """Such a chain has only to follow its channels, which is cheap enough to wait for."""
        return self.chain.snapshot is not None and self.chain.is_small and not self.is_growing


class ChainCache:
    """The cache loads chains on demand, keeps them fresh, and holds them to a memory budget."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.bytes_in_posts = 0  # What the speaker remembers comes out of the same budget.
        # The least recently used comes first.
        self._entries: OrderedDict[SourceChannels, _Entry] = OrderedDict()
        self._source_channels: dict[int, SourceChannels] = {}  # By the channel that speaks.
        # Memory peaks during a snapshot, so large chains take turns.
        self._large_turn = asyncio.Lock()
        self._small_growth_turn = asyncio.Lock()
        self._large_worker = ThreadPoolExecutor(1, "snapshots")

    @property
    def size(self) -> int:
        """This estimates how many bytes all the loaded chains hold."""
        return sum(entry.size for entry in self._entries.values())

    @property
    def _budget(self) -> int:
        whole = self._runtime.config.memory_mb * 1_000_000
        overhead = _BYTES_FOR_THE_VOICE + _BYTES_PER_CHANNEL * len(self._source_channels)
        return max(whole - overhead - self.bytes_in_posts, whole // 2)

    def peek(self, channel_ids: SourceChannels) -> Snapshot | None:
        """Return a chain's latest snapshot if it has one, without loading anything."""
        entry = self._entries.get(channel_ids)
        return entry.chain.snapshot if entry else None

    async def snapshot(self, channel_ids: SourceChannels, prompt_id: int = 0) -> Snapshot:
        """Return a snapshot to speak from, loading the chain if need be.

        A small chain's is up to date, though it may lack the prompt, which is no use to its own
        reply. A large one's is the latest that was taken.
        """
        known = self.peek(channel_ids)
        if known and known.is_stale(self._runtime.store.clock()):
            self.unload(channel_ids)
        entry = self._use(channel_ids)
        chain = entry.chain
        deadline = time.monotonic() + _SECONDS_TO_WAIT_FOR_GROWTH
        if chain.snapshot is None or entry.is_small_and_loaded:
            if self._runtime.intake.holds_text_for(channel_ids, prompt_id):
                await self._runtime.settle()  # What was just typed should count.
            await self._refresh(entry, only_if_small=True, prompt_id=prompt_id)
            if entry.growth:
                await asyncio.wait([entry.growth], timeout=max(deadline - time.monotonic(), 0))
        assert chain.snapshot is not None
        return chain.snapshot

    async def laughs(self, channel_ids: SourceChannels) -> dict[int, int]:
        """Return the counts of laughs of a chain's newest messages that have any, by id.

        A small chain has few, so they are read now. A large one's were read with its snapshot.
        """
        entry = self._entries.get(channel_ids)
        if entry and entry.laughs is not None:
            return entry.laughs
        return await self._runtime.read(laughs.newest, channel_ids, _MAX_LAUGHED_AT)

    def note_source_channels(self, channel_id: int, channel_ids: SourceChannels) -> None:
        """Note what a channel speaks from, and unload its former chain if no other uses it."""
        earlier = self._source_channels.get(channel_id, channel_ids)
        self._source_channels[channel_id] = channel_ids
        if earlier != channel_ids and earlier not in self._source_channels.values():
            self.unload(earlier)

    def unload(self, channel_ids: SourceChannels) -> None:
        self._entries.pop(channel_ids, None)

    def unload_all_with(self, channel_id: int) -> None:
        """Unload every chain that learns from a channel."""
        for channel_ids in list(self._entries):
            if channel_id in channel_ids:
                self.unload(channel_ids)

    async def refresh_changed(self) -> None:
        """Snapshot the chains whose channels have changed, whichever process changed them."""
        now = time.monotonic()
        rested = [entry for entry in self._entries.values() if entry.rests_until <= now]
        if not rested:
            return
        for entry in await self._runtime.read(_changed, rested):
            if self._is_loaded(entry) and not entry.growth:
                started = time.monotonic()
                await self._refresh(entry)
                cost = time.monotonic() - started
                entry.rests_until = time.monotonic() + _REST_PER_SECOND_OF_WORK * cost

    def _use(self, channel_ids: SourceChannels) -> _Entry:
        """Return a chain's entry, which may be new, and mark it as the most recently used."""
        if channel_ids not in self._entries:
            window = self._runtime.config.window_words
            self._entries[channel_ids] = _Entry(ChainFollower(channel_ids, window, self._budget))
        self._entries.move_to_end(channel_ids)
        self._entries[channel_ids].used_at = time.monotonic()
        return self._entries[channel_ids]

    def _is_loaded(self, entry: _Entry) -> bool:
        return self._entries.get(entry.chain.channel_ids) is entry

    async def _refresh(
        self, entry: _Entry, *, only_if_small: bool = False, prompt_id: int = 0
    ) -> None:
        """Take a new snapshot of a chain, and let it grow in the background if it has room."""
        chain = entry.chain
        async with entry.lock:
            if chain.snapshot and only_if_small:
                is_cheap = entry.is_small_and_loaded
                if not is_cheap or not await self._runtime.read(_changed, [entry], prompt_id):
                    return
            must_take_turns = chain.snapshot is not None and chain.is_large
            async with self._large_turn if must_take_turns else nullcontext():
                if chain.snapshot and not self._is_loaded(entry):
                    return
                snapshot = await self._run_stage(entry)
        if snapshot.is_growing and not entry.growth:
            entry.growth = self._runtime.spawn(self._grow(entry))

    async def _grow(self, entry: _Entry) -> None:
        try:
            while self._is_loaded(entry) and entry.is_growing:
                # One at a time, so that a chain that is still cold waits for few of their steps.
                async with self._small_growth_turn if entry.chain.is_small else nullcontext():
                    await self._refresh(entry)
        finally:
            entry.growth = None

    async def _run_stage(self, entry: _Entry) -> Snapshot:
        """Read until a chain is up to date or has grown by one stage, and then snapshot it."""
        chain = entry.chain
        runtime = self._runtime
        chain.allowance = self._allowance(entry)
        most_messages = max(_FIRST_MESSAGES, _GROWTH_PER_STAGE * chain.message_count)
        max_words = max(_FIRST_WORDS, _GROWTH_PER_STAGE * chain.word_count)
        # A small chain that only follows its channel must not wait behind others that load.
        compute = runtime.compute if entry.is_small_and_loaded else runtime.compute_step
        has_more = True
        while has_more and chain.message_count < most_messages and chain.word_count < max_words:
            has_more = await compute(runtime.store.read, chain.read_step)
            self._make_room(entry)
        if not chain.is_large or chain.snapshot is None:
            snapshot = await compute(chain.take_snapshot)
        else:
            await asyncio.wrap_future(self._large_worker.submit(process.give_back))
            snapshot = await asyncio.wrap_future(self._large_worker.submit(chain.take_snapshot))
            await asyncio.wrap_future(self._large_worker.submit(process.give_back))
        entry.size = chain.size
        if chain.is_small:
            entry.laughs = None
        else:
            entry.laughs = await runtime.read(laughs.newest, chain.channel_ids, _MAX_LAUGHED_AT)
            entry.size += _BYTES_PER_COUNT_OF_LAUGHS * len(entry.laughs)
        return snapshot

    def _allowance(self, entry: _Entry) -> int:
        """Return the bytes that the other chains in use leave, or at least a fair share."""
        since = time.monotonic() - _SECONDS_IN_USE
        others = [
            other.size
            for other in self._entries.values()
            if other is not entry and other.used_at > since
        ]
        share = max(1 / (len(others) + 1), _MIN_SHARE)
        return max(self._budget - sum(others), int(share * self._budget))

    def _make_room(self, entry: _Entry) -> None:
        """Unload the least recently used chains until this one fits in the budget."""
        # The allowance is worked out afresh, or a neighbour that grew a little would be unloaded.
        entry.size = min(entry.chain.peak, self._allowance(entry))
        excess = self.size - self._budget
        for other in list(self._entries.values()):
            if excess <= 0:
                return
            if other is not entry and not other.lock.locked():
                excess -= other.size
                self.unload(other.chain.channel_ids)


def _changed(session: Session, entries: list[_Entry], except_id: int = 0) -> list[_Entry]:
    """Return the entries whose channels have changed since their last snapshot."""
    now = feed.cursor(session)
    changed = []
    for entry in entries:
        snapshot = entry.chain.snapshot
        if snapshot is None:
            continue
        cursor = snapshot.coverage.cursor
        if cursor != now and feed.has_changed(session, entry.chain.channel_ids, cursor, except_id):
            changed.append(entry)
    return changed
