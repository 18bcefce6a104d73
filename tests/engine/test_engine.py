import asyncio
from dataclasses import replace
from functools import partial
from random import Random

import pytest

from shaney.engine import Engine, erasing, intake
from shaney.engine.chains import cache
from shaney.models import Erasure, Reason, Selection
from shaney.store.messages import erasures, gate
from tests.engine.conftest import Unreadable
from tests.engine.helpers import counts, counts_of, say, snapshot
from tests.helpers import CHANNEL, GUILD, at, message, stored
from tests.shared import CHAT, SECRETS
from tests.waiting import until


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
            engine.message_arrived(sent[-1])
            if author not in opted_out:
                surviving[sent[-1].id] = sent[-1]
        elif action == "edit":
            sent.append(replace(earlier, text=rng.choice(CHAT), version=second))
            engine.message_edited(sent[-1])
            if earlier.id in surviving:
                surviving[earlier.id] = sent[-1]
        elif action == "repeat":
            engine.message_arrived(earlier)
        elif action == "delete":
            engine.messages_deleted(GUILD, CHANNEL, [earlier.id])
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
            assert await engine.is_saved()
            await say(engine)
            texts = [kept.text for kept in surviving.values()]
            assert stored(store) == texts
            assert counts(snapshot(engine).voice) == counts_of(texts)


async def test_an_engine_that_never_started_stops_with_nothing_unsaved(store, settings):
    assert await Engine(store, settings, Random(1), 7, Unreadable()).stop(0)


async def test_another_process_s_changes_are_picked_up(store, start, monkeypatch):
    monkeypatch.setattr(cache, "SMALL_WORDS", 0)
    store.write(gate.admit, [message(second, line) for second, line in enumerate(CHAT, 1)])
    engine = await start(snapshot_seconds=0.05)
    await say(engine)
    store.write(gate.admit, [message(100 + n, line, author=5) for n, line in enumerate(SECRETS)])
    await until(lambda: snapshot(engine).voice.chain.following(["zanzibar"]))
    assert "zanzibar" in await say(engine, "zanzibar")
    engine.tasks.cancel()
    store.write(erasures.begin, Erasure.of_member(5))  # And there that process was killed.
    assert "zanzibar" not in await say(engine, "zanzibar")
    await start()
    await until(lambda: stored(store) == CHAT)


async def test_a_large_erasure_holds_from_its_start_and_goes_through_to_its_end(
    store, start, monkeypatch
):
    monkeypatch.setattr(erasing, "MAX_ERASED", 1100)
    theirs = [message(n, SECRETS[n % 6], author=5) for n in range(1, 1502)]
    store.write(gate.admit, theirs + [message(n, line) for n, line in enumerate(CHAT, 2000)])
    engine = await start()
    assert "zanzibar" in await say(engine, "zanzibar")
    erasure = engine.erase(Erasure.of_member(5))
    while not erasure.done():
        assert "zanzibar" not in await say(engine, "zanzibar")
    assert erasure.result() == len(theirs) and stored(store) == CHAT


@pytest.mark.parametrize("hurry", ["a delete", "a command"])
async def test_new_messages_share_a_commit_but_hold_nothing_up(store, start, monkeypatch, hurry):
    monkeypatch.setattr(intake, "_SECONDS_TO_GATHER", 3600)
    engine, commits = await start(), []
    await engine._runtime.intake.drain()
    monkeypatch.setattr(gate, "admit", partial(_noting_size, gate.admit, commits))
    for second, line in enumerate(CHAT, 1):
        engine.message_arrived(message(second, line))
        await asyncio.sleep(0.001)
    if hurry == "a delete":
        engine.messages_deleted(GUILD, CHANNEL, [1])
    else:
        assert await engine.is_saved()
    await until(lambda: stored(store) == CHAT)
    assert commits == [len(CHAT)]


def _noting_size(admit, sizes, session, batch):
    sizes.append(len(batch))
    return admit(session, batch)
