import asyncio
import threading

import pytest

from shaney.clock import DAY, time_of
from shaney.engine.chains import cache, follower
from shaney.engine.chains.follower import ChainFollower
from shaney.engine.speaker import Request
from shaney.store.messages import gate, removals
from tests.engine.helpers import HERE, counts, counts_of, say, snapshot
from tests.helpers import CHANNEL, at, enable, erase, message
from tests.shared import CHAT, SECRETS
from tests.waiting import until


async def test_a_chain_that_outgrows_smallness_does_not_wait_behind_a_large_one(
    store, start, monkeypatch
):
    store.write(gate.admit, [message(second, line) for second, line in enumerate(CHAT, 1)])
    engine = await start()
    await say(engine)
    monkeypatch.setattr(
        cache, "SMALL_WORDS", engine._chains._entries[HERE].chain.builder.word_count
    )
    engine._chains.unload(HERE)
    store.write(gate.admit, [message(100, "we all went to zanzibar by the river")])
    large_snapshot_ends = threading.Event()
    engine._chains._large_worker.submit(large_snapshot_ends.wait)
    try:
        assert await asyncio.wait_for(say(engine), 20)
    finally:
        large_snapshot_ends.set()
    assert snapshot(engine).voice.chain.following(["zanzibar"])


async def test_the_least_recently_used_channels_make_way(store, start):
    ids = range(20, 50)
    for channel_id in ids:
        enable(store, channel_id)
        store.write(gate.admit, [message(n, line, channel_id) for n, line in enumerate(CHAT, 1)])
    engine = await start(memory_mb=8)
    for channel_id in ids:
        assert await say(engine, channel_id=channel_id)
        await say(engine, channel_id=20)
    assert 0 < engine._chains.size <= 8 * 10**6
    assert snapshot(engine, 20) and snapshot(engine, 49) and not snapshot(engine, 21)


@pytest.mark.parametrize("memory_mb", [256, 10])
async def test_a_cold_chain_speaks_from_its_newest_and_grows_as_the_budget_allows(
    store, start, memory_mb, monkeypatch
):
    monkeypatch.setattr(cache, "SECONDS_TO_WAIT_FOR_LOADING", 0)
    monkeypatch.setattr(cache, "SMALL_WORDS", 10_000)
    store.write(gate.admit, [message(n, CHAT[n % len(CHAT)]) for n in range(1, 8001)])
    engine = await start(memory_mb=memory_mb)
    first = await engine.speak(engine.settings.enabled(CHANNEL), HERE, Request())
    assert first.utterance and first.coverage.reach[0] > time_of(at(6000))
    await until(lambda: not engine._chains.loading(HERE))
    ids = sorted(snapshot(engine).voice.conversation.ids)
    assert ids == [at(n) for n in range(8001 - len(ids), 8001)]
    assert (len(ids) == 8000) == (memory_mb == 256) == (not snapshot(engine).is_windowed)


async def test_a_chain_that_fills_the_budget_leaves_a_talking_neighbour_loaded(
    store, start, monkeypatch
):
    # The steps are short, so that the neighbour talks between them.
    monkeypatch.setattr(follower, "MESSAGES_PER_STEP", 5)
    enable(store, 20)
    store.write(gate.admit, [message(n, line, 20) for n, line in enumerate(CHAT, 1)])
    store.write(gate.admit, [message(1000 + n, line) for n, line in enumerate(CHAT * 25)])
    engine = await start(memory_mb=10)
    await say(engine, channel_id=20)
    neighbour, unloaded = frozenset([20]), []
    monkeypatch.setattr(engine._chains, "unload", unloaded.append)
    loading = asyncio.create_task(say(engine))
    for second in range(100, 900):
        store.write(gate.admit, [message(second, CHAT[second % len(CHAT)], 20)])
        await say(engine, channel_id=20)
        if loading.done() and not engine._chains.loading(HERE):
            break
    assert snapshot(engine).is_windowed and neighbour not in unloaded


async def test_a_talking_neighbour_does_not_unload_a_chain_that_is_growing(
    store, start, monkeypatch
):
    monkeypatch.setattr(follower, "MESSAGES_PER_STEP", 5)
    monkeypatch.setattr(cache, "SMALL_WORDS", 1000)
    monkeypatch.setattr(cache, "SECONDS_TO_WAIT_FOR_LOADING", 0)
    enable(store, 20)
    store.write(gate.admit, [message(n, line, 20) for n, line in enumerate(CHAT[:40], 1)])
    store.write(gate.admit, [message(1000 + n, line) for n, line in enumerate(CHAT * 25)])
    engine = await start(memory_mb=10)
    await say(engine, channel_id=20)
    await say(engine)
    loading = engine._chains.loading(HERE)
    while not loading.done():
        store.write(gate.admit, [message(100, "hello again", 20, version=store.clock())])
        await say(engine, channel_id=20)
    assert not loading.cancelled() and not snapshot(engine).is_small


async def test_a_snapshot_older_than_the_log_of_removals_is_not_trusted(store, start, clock):
    store.write(gate.admit, [message(n, line) for n, line in enumerate(SECRETS + CHAT, 1)])
    engine = await start()
    await say(engine)
    erase(store, ids=[at(n) for n in range(7)])
    clock.ahead = 2 * DAY
    assert store.write(removals.prune_log)
    assert "zanzibar" not in await say(engine, "zanzibar")


def test_the_window_holds_the_newest_words_however_they_arrive(store):
    def learn_seconds(seconds):
        store.write(gate.admit, [message(n, f"said at {n}") for n in seconds], asked=True)

    def assert_window(seconds):
        while store.read(followed.read_step) or (followed.take_snapshot() and followed.is_behind):
            pass
        assert counts(followed.snapshot.voice) == counts_of(f"said at {n}" for n in seconds)

    enable(store)
    followed = ChainFollower(HERE, window_words=30, allowance=10**9)
    learn_seconds(range(100, 105))
    assert_window(range(100, 105))
    learn_seconds(range(99, 50, -1))  # A backfill.
    assert_window(range(95, 105))
    learn_seconds(range(105, 108))
    assert_window(range(98, 108))
    erase(store, ids=[at(n) for n in range(100, 108)])
    assert_window(range(90, 100))
