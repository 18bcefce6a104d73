"""Writes and chores that raise what nothing expects."""

import pytest

from shaney.engine import intake, members, runtime
from shaney.errors import StorageError, StorageFault
from shaney.models import Erasure, Reason, Selection, Server
from shaney.store import settings as choices
from shaney.store.messages import erasures, gate, removals, texts
from shaney.store.reserve import Reserve
from shaney.store.settings import all_servers, find_member
from tests.engine.helpers import say
from tests.helpers import CHANNEL, GUILD, at, message, stored
from tests.shared import CHAT, SECRETS
from tests.waiting import until


@pytest.fixture
def broken(monkeypatch):
    """Make a function raise for as long as the returned list is not empty."""
    monkeypatch.setattr(runtime, "FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(intake, "FIRST_RETRY_SECONDS", 0.01)

    def broken(owner, name, when=lambda *_: True):
        working, bug = getattr(owner, name), [True]

        def failing(*arguments):
            if bug and when(*arguments):
                raise ValueError("a bug")
            return working(*arguments)

        monkeypatch.setattr(owner, name, failing)
        return bug

    return broken


def blocked(store):
    return store.read(all_servers)[0].blocked


async def test_a_failed_choice_is_reported_and_retried_and_holds_nothing_up(store, start, broken):
    engine, bug = await start(), broken(choices, "save_server")
    engine.settings.save_server(Server(GUILD, frozenset({"piano"})))
    engine.message_arrived(message(1, "still learned"))
    await engine._runtime.intake.drain()
    assert stored(store) == ["still learned"] and not await engine.is_saved()
    assert engine.health.storage_fault == StorageFault.FAULTY
    bug.clear()
    await until(lambda: not engine.health.storage_fault)
    assert blocked(store) == {"piano"} and await engine.is_saved()


async def test_a_retry_undoes_no_later_choice(store, start, broken):
    engine = await start()
    broken(choices, "save_server", lambda _, server: "piano" in server.blocked)
    broken(members, "opt_in")
    engine.settings.save_server(Server(GUILD, frozenset({"piano"})))
    engine.members.opt_in(5, at(1))
    engine.settings.save_server(Server(GUILD, frozenset({"turnip"})))
    await engine.erase(Erasure.of_member(5))
    assert await engine.is_saved()  # So neither of the first two is waiting for a retry.
    assert blocked(store) == {"turnip"} and store.read(find_member, 5).opted_out


async def test_a_failed_delete_holds_until_it_is_written(store, start, broken):
    secrets = [message(100 + n, line) for n, line in enumerate(SECRETS)]
    store.write(gate.admit, [message(n, line) for n, line in enumerate(CHAT, 1)] + secrets)
    engine, bug = await start(), broken(removals, "apply_deletion")
    assert "zanzibar" in await say(engine, "zanzibar")
    engine.messages_deleted(GUILD, CHANNEL, [secret.id for secret in secrets])
    assert not await engine.is_saved()
    assert "zanzibar" not in await say(engine, "zanzibar")
    bug.clear()
    await until(lambda: stored(store) == CHAT)


@pytest.mark.parametrize("stage", ["begin", "step", "end"])
async def test_a_failed_erasure_holds_until_it_is_finished(store, start, broken, stage):
    theirs = [message(100 + n, line, author=5) for n, line in enumerate(SECRETS)]
    store.write(gate.admit, [message(n, line) for n, line in enumerate(CHAT, 1)] + theirs)
    engine, bug = await start(), broken(erasures, stage)
    erasing = engine.erase(Erasure.of_member(5))
    await until(lambda: engine.health.storage_fault)
    assert not await engine.is_saved()
    assert "zanzibar" not in await say(engine, "zanzibar")
    bug.clear()
    assert await erasing == len(SECRETS) and stored(store) == CHAT


@pytest.mark.parametrize("reason", [Reason.FORGET, Reason.RESET])
async def test_an_erasure_covers_the_messages_that_it_overtook(store, start, monkeypatch, reason):
    def fill(_):
        if is_full:
            raise StorageError(StorageFault.FULL, "no room")

    is_full = True
    monkeypatch.setattr(Reserve, "fill", fill)
    engine = await start()
    engine._runtime.write(gate.admit, [message(1, "before")], asked=True)
    await engine.erase(Erasure(reason, Selection([CHANNEL]), GUILD, at(2)))
    engine.message_arrived(message(3, "after"))
    is_full = False
    await engine._runtime.intake.drain()
    await engine.erasures.resume()
    await engine.erasures.wait()
    assert stored(store) == ["after"]


async def test_any_other_write_fails_to_its_caller(start):
    engine = await start()
    failing = engine._runtime.write(lambda session: 1 / 0)
    assert not await engine.is_saved()
    assert isinstance(failing.exception(), ZeroDivisionError)


async def test_a_chore_is_retried_and_named_while_it_fails(start, broken, caplog):
    engine = await start()
    bug = broken(texts, "scrub")
    await engine.resume(announce=None)
    await until(lambda: list(map(str, engine.health.failing_chores)) == ["tidying up"])
    bug.clear()
    await until(lambda: not engine.health.failing_chores)
    assert caplog.text.count("Failed at tidying up") == 1
