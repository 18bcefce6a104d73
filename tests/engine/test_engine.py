import asyncio
import threading
from dataclasses import replace
from functools import partial
from random import Random

import pytest
from shaney.engine.speaker.chains import cache, follower
from shaney.engine.speaker.chains.follower import ChainFollower

from shaney.clock import DAY, time_of
from shaney.engine import Connection, Engine, erasing, intake
from shaney.engine.speaker import Request
from shaney.models import Deletion, Erasure, Reason, Selection
from shaney.store.messages import erasures, gate, removals
from shaney.voice import ChatMessage, VoiceBuilder
from tests.helpers import CHANNEL, GUILD, at, enable, erase, message, stored
from tests.shared import CHAT, SECRETS
from tests.waiting import until

HERE = frozenset([CHANNEL])


class Unreadable:
    def obstacle(self, channel):
        return "there is no Discord"


NEVER_READY = Connection(
    bot_id=7,
    history=Unreadable(),
    is_connected=lambda guild_id: False,
    wait_until_ready=lambda: asyncio.Event().wait(),
    report_backfill=None,
)


async def say(engine, about="", channel_id=CHANNEL):
    result = await engine.speaker.speak(
        engine.settings.enabled(channel_id), frozenset([channel_id]), Request(about)
    )
    return result.utterance and result.utterance.text


def snapshot(engine, channel_id=CHANNEL):
    return engine.speaker.chains.peek(frozenset([channel_id]))


@pytest.fixture
async def start(store, settings):
    running = []

    async def start(**changes):
        if running:
            assert await running.pop().stop(20)
        running.append(Engine(store, settings.model_copy(update=changes), Random(1)))
        running[0].start(NEVER_READY)
        return running[0]

    enable(store)
    yield start
    await running[0].stop(20)


def counts(voice):
    chain = voice.chain
    words = filter(None, chain.vocabulary.words)
    following = {word: dict(chain.following([word]).weights) for word in words}
    return dict(chain.initial().weights), {word: seen for word, seen in following.items() if seen}


def counts_of(texts):
    builder = VoiceBuilder()
    builder.learn(ChatMessage(text, key, key) for key, text in enumerate(texts))
    return counts(builder.snapshot())


@pytest.mark.parametrize("seed", range(4))
async def test_after_any_mix_of_events_only_the_surviving_messages_remain(store, start, seed):
    rng, engine = Random(seed), await start()
    sent, surviving, opted_out = [], {}, set()
    actions = {"create": 50, "edit": 12, "delete": 10, "repeat": 12, "speak": 8, "restart": 2}
    actions |= {"opt out": 1, "opt in": 3, "reset": 1}
    for second in range(1, 250):
        (action,) = rng.choices(list(actions), list(actions.values())) if sent else ["create"]
        author, earlier = rng.randrange(1, 5), rng.choice(sent or [None])
        if action == "create":
            sent.append(message(second, rng.choice(CHAT), author=author))
            engine.hear(sent[-1])
            if author not in opted_out:
                surviving[sent[-1].id] = sent[-1]
        elif action == "edit":
            sent.append(replace(earlier, text=rng.choice(CHAT), version=second))
            engine.history.catch_up.hear_edit(sent[-1])
            if earlier.id in surviving:
                surviving[earlier.id] = sent[-1]
        elif action == "repeat":
            engine.hear(earlier)
        elif action == "delete":
            engine.runtime.intake.add(Deletion(GUILD, CHANNEL, [earlier.id]))
            surviving.pop(earlier.id, None)
        elif action == "opt out":
            engine.erase(Erasure.of_member(author))
            opted_out.add(author)
            surviving = {key: kept for key, kept in surviving.items() if kept.author_id != author}
        elif action == "opt in":
            engine.members.opt_in(author, at(second))
            opted_out.discard(author)
        elif action == "reset":
            engine.erase(Erasure(Reason.RESET, Selection([CHANNEL]), GUILD, at(second)))
            surviving.clear()
        elif action == "restart":
            engine = await start()
        if action == "speak" or second == 249:
            await until(lambda e=engine: not (e.erasures.unsaved or store.read(erasures.under_way)))
            assert await engine.runtime.is_saved()
            await say(engine)
            texts = [kept.text for kept in surviving.values()]
            assert stored(store) == texts
            assert counts(snapshot(engine).voice) == counts_of(texts)


async def test_an_engine_that_never_started_stops_with_nothing_unsaved(store, settings):
    assert await Engine(store, settings, Random(1)).stop(0)


async def test_another_process_s_changes_are_picked_up(store, start, monkeypatch):
    monkeypatch.setattr(follower, "SMALL_WORDS", 0)
    store.write(gate.admit, [message(second, line) for second, line in enumerate(CHAT, 1)])
    engine = await start(snapshot_seconds=0.05)
    await say(engine)
    store.write(gate.admit, [message(100 + n, line, author=5) for n, line in enumerate(SECRETS)])
    await until(lambda: snapshot(engine).voice.chain.following(["zanzibar"]))
    assert "zanzibar" in await say(engine, "zanzibar")
    engine.runtime.cancel_tasks()
    store.write(erasures.begin, Erasure.of_member(5))  # And there that process was killed.
    assert "zanzibar" not in await say(engine, "zanzibar")
    await start()
    await until(lambda: stored(store) == CHAT)


async def test_a_chain_that_outgrows_smallness_does_not_wait_behind_a_large_one(
    store, start, monkeypatch
):
    store.write(gate.admit, [message(second, line) for second, line in enumerate(CHAT, 1)])
    engine = await start()
    await say(engine)
    monkeypatch.setattr(
        follower, "SMALL_WORDS", engine.speaker.chains._use(HERE).chain._builder.word_count
    )
    store.write(gate.admit, [message(100, "we all went to zanzibar by the river")])
    large_snapshot_ends = threading.Event()
    engine.speaker.chains._large_worker.submit(large_snapshot_ends.wait)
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
    assert 0 < engine.speaker.chains.size <= 8 * 10**6
    assert snapshot(engine, 20) and snapshot(engine, 49) and not snapshot(engine, 21)


@pytest.mark.parametrize("memory_mb", [256, 10])
async def test_a_cold_chain_speaks_from_its_newest_and_grows_as_the_budget_allows(
    store, start, memory_mb, monkeypatch
):
    monkeypatch.setattr(cache, "_SECONDS_TO_WAIT_FOR_GROWTH", 0)
    store.write(gate.admit, [message(n, CHAT[n % len(CHAT)]) for n in range(1, 8001)])
    engine = await start(memory_mb=memory_mb)
    first = await engine.speaker.speak(engine.settings.enabled(CHANNEL), HERE, Request())
    assert first.utterance and first.extent.reach[0] > time_of(at(6000))
    await until(lambda: not snapshot(engine).is_growing)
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
    monkeypatch.setattr(engine.speaker.chains, "unload", unloaded.append)
    loading = asyncio.create_task(say(engine))
    for second in range(100, 900):
        store.write(gate.admit, [message(second, CHAT[second % len(CHAT)], 20)])
        await say(engine, channel_id=20)
        if loading.done() and not snapshot(engine).is_growing:
            break
    assert snapshot(engine).is_windowed and neighbour not in unloaded


async def test_a_large_erasure_holds_from_its_start_and_goes_through_to_its_end(
    store, start, monkeypatch
):
    monkeypatch.setattr(erasing, "MOST_ERASED", 1100)
    theirs = [message(n, SECRETS[n % 6], author=5) for n in range(1, 1502)]
    store.write(gate.admit, theirs + [message(n, line) for n, line in enumerate(CHAT, 2000)])
    engine = await start()
    assert "zanzibar" in await say(engine, "zanzibar")
    erasure = engine.erase(Erasure.of_member(5))
    while not erasure.done():
        assert "zanzibar" not in await say(engine, "zanzibar")
    assert erasure.result() == len(theirs) and stored(store) == CHAT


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
        while store.read(followed.read_step) or followed.take_snapshot().is_growing:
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


@pytest.mark.parametrize("hurry", ["a delete", "a command"])
async def test_new_messages_share_a_commit_but_hold_nothing_up(store, start, monkeypatch, hurry):
    monkeypatch.setattr(intake, "_SECONDS_TO_GATHER", 3600)
    engine, commits = await start(), []
    await engine.runtime.intake.drain()
    monkeypatch.setattr(gate, "admit", partial(_noting_size, gate.admit, commits))
    for second, line in enumerate(CHAT, 1):
        engine.hear(message(second, line))
        await asyncio.sleep(0.001)
    if hurry == "a delete":
        engine.runtime.intake.add(Deletion(GUILD, CHANNEL, [1]))
    else:
        assert await engine.runtime.is_saved()
    await until(lambda: stored(store) == CHAT)
    assert commits == [len(CHAT)]


def _noting_size(admit, sizes, session, batch):
    sizes.append(len(batch))
    return admit(session, batch)
