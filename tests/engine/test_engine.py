from dataclasses import replace
from random import Random

import pytest

from shaney.clock import DAY
from shaney.engine import janitor
from shaney.engine import room as room_module
from shaney.engine.engine import Engine
from shaney.engine.room import Room
from shaney.engine.speaker import Request
from shaney.store import channels, erasing, gate, members
from shaney.store.models import Deletion, Place
from shaney.store.selection import Selection
from shaney.voice import Heard, VoiceBuilder
from tests.helpers import CHANNEL, GUILD, at, message, stored
from tests.shared import CHAT, SECRETS
from tests.waiting import until


@pytest.fixture
async def start(store, settings):
    running = []

    async def start(**changes):
        if running:
            assert await running.pop().stop(20)
        running.append(Engine(store, settings.model_copy(update=changes), Random(1)))
        running[0].start()
        return running[0]

    store.write(channels.enable, GUILD, CHANNEL, at(0), 0)
    yield start
    await running[0].stop(20)


def counts(voice):
    chain = voice.chain
    words = filter(None, chain.vocabulary.words)
    following = {word: dict(chain.following([word]).weights) for word in words}
    return dict(chain.initial().weights), {word: seen for word, seen in following.items() if seen}


def counts_of(texts):
    builder = VoiceBuilder()
    builder.learn(Heard(text, key, key) for key, text in enumerate(texts))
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
            engine.intake.hear(sent[-1])
            if author not in opted_out:
                surviving[sent[-1].id] = sent[-1]
        elif action == "edit":
            sent.append(replace(earlier, text=rng.choice(CHAT), version=second))
            engine.intake.hear(sent[-1], is_edit=True)
            if earlier.id in surviving:
                surviving[earlier.id] = sent[-1]
        elif action == "repeat":
            engine.intake.hear(earlier)
        elif action == "delete":
            engine.intake.delete(Deletion(Place(GUILD, CHANNEL, CHANNEL), [earlier.id]))
            surviving.pop(earlier.id, None)
        elif action == "opt out":
            await engine.eraser.opt_out(author)
            opted_out.add(author)
            surviving = {key: kept for key, kept in surviving.items() if kept.author_id != author}
        elif action == "opt in":
            await engine.write(members.opt_in, author, at(second))
            opted_out.discard(author)
        elif action == "reset":
            await engine.eraser.reset(GUILD, CHANNEL, at(second))
            surviving.clear()
        elif action == "restart":
            engine = await start()
        if action == "speak" or second == 249:
            await engine.intake.drain()
            await engine.speak(engine.channels[CHANNEL], Request())
            texts = [kept.text for kept in surviving.values()]
            assert stored(store) == texts
            assert counts(engine.rooms.peek(CHANNEL).voice) == counts_of(texts)


async def test_another_process_s_changes_are_picked_up(store, start, monkeypatch):
    monkeypatch.setattr(room_module, "SMALL_MESSAGES", 0)
    monkeypatch.setattr(room_module, "_SMALL_WORDS", 0)
    store.write(gate.admit, [message(second, line) for second, line in enumerate(CHAT, 1)])
    engine = await start(snapshot_seconds=0.05)
    channel, about = engine.channels[CHANNEL], Request("zanzibar")
    await engine.speak(channel, about)
    store.write(gate.admit, [message(100 + n, line, author=5) for n, line in enumerate(SECRETS)])
    await until(lambda: engine.rooms.peek(CHANNEL).voice.chain.following(["zanzibar"]))
    assert "zanzibar" in (await engine.speak(channel, about)).text
    engine.cancel_background_work()
    store.write(erasing.erase_step, Selection(author_id=5), for_good=True)
    assert "zanzibar" not in (await engine.speak(channel, about)).text


async def test_the_least_recently_used_channels_make_way(store, start):
    ids = range(20, 60)
    for channel_id in ids:
        store.write(channels.enable, GUILD, channel_id, at(0), 0)
    engine = await start(memory_mb=1)
    for channel_id in ids:
        for second, line in enumerate(CHAT, 1):
            engine.intake.hear(message(second, line, channel_id))
    await engine.intake.drain()
    await engine.rooms.refresh_changed()
    assert engine.rooms.size == 0
    for channel_id in ids:
        assert (await engine.speak(engine.channels[channel_id], Request())).text
        await engine.speak(engine.channels[20], Request())
    assert 0 < engine.rooms.size <= 10**6
    assert 20 in engine.rooms and 59 in engine.rooms and 21 not in engine.rooms


async def test_a_large_erasure_goes_through_to_its_end(store, start):
    engine = await start()
    for second in range(1, 2 * erasing.ROWS_PER_STEP + 2):
        engine.intake.hear(message(second))
    assert await engine.eraser.reset(GUILD, None, at(9999)) == 2 * erasing.ROWS_PER_STEP + 1
    assert stored(store) == []


async def test_a_snapshot_older_than_the_log_of_erasures_is_not_trusted(store, start, clock):
    store.write(
        gate.admit, [message(second, line) for second, line in enumerate(SECRETS + CHAT, 1)]
    )
    engine = await start()
    await engine.speak(engine.channels[CHANNEL], Request())
    store.write(erasing.erase_step, Selection(ids=[at(n) for n in range(7)]), for_good=True)
    clock.ahead = 2 * DAY
    await janitor.sweep(engine, bot_id=7)
    assert (
        "zanzibar" not in (await engine.speak(engine.channels[CHANNEL], Request("zanzibar"))).text
    )


def test_the_window_holds_the_newest_words_however_they_arrive(store):
    def learn_seconds(seconds):
        store.write(gate.admit, [message(n, f"said at {n}") for n in seconds], asked=True)

    def assert_window(seconds):
        assert counts(room.refresh(store).voice) == counts_of(f"said at {n}" for n in seconds)

    store.write(channels.enable, GUILD, CHANNEL, at(0), 0)
    room = Room(CHANNEL, window_words=30)
    learn_seconds(range(100, 105))
    assert_window(range(100, 105))
    learn_seconds(range(99, 50, -1))  # A backfill.
    assert_window(range(95, 105))
    learn_seconds(range(105, 108))
    assert_window(range(98, 108))
    store.write(erasing.erase_step, Selection(ids=[at(n) for n in range(100, 108)]), for_good=True)
    assert_window(range(90, 100))
