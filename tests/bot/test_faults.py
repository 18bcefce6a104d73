import asyncio
import sqlite3
import time
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from shaney.bot import client, serving
from shaney.bot.commands import answers
from shaney.engine import intake
from shaney.errors import StorageError, StorageFault, UnavailableError
from shaney.translation import tr
from tests.loopback.world import MEMBER, OTHER_MEMBER
from tests.shared import CHAT, SECRETS
from tests.waiting import until


@contextmanager
def locked(host):
    other = sqlite3.connect(host.store.database.file, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    yield
    other.close()


@contextmanager
def full(host):
    """SQLite's own limit on a file's size gives the very error of a full disk."""
    pages = 1

    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    event.listen(host.store.database._engine, "checkout", limit)
    yield
    pages = 2**30


@pytest.mark.parametrize("failed_connects", [0, 2])
@pytest.mark.parametrize("resumable", [True, False])
async def test_a_dropped_gateway_loses_and_doubles_nothing(
    discord, room, host, resumable, failed_connects
):
    discord.gateway.connects_to_refuse = failed_connects
    deleted, *_ = await host.enable(room, CHAT[:40])
    await host.heard_everything()
    await discord.gateway.drop(resumable)
    discord.delete(deleted)
    for line in CHAT[40:]:
        discord.say(room, line)
    await host.event("resumed" if resumable else "ready")
    await host.comes_to_store(room, CHAT[1:])
    assert len(discord.gateway.identifies) == 2 - resumable


@pytest.mark.parametrize("status", [429, 502])
async def test_a_passing_failure_to_send_is_retried_and_posts_once(discord, room, host, status):
    await host.enable(room)
    discord.fail("create_message", status)
    await discord.ask(room)
    assert len(discord.posts) == 2 and discord.requests["create_message"] == 2


@pytest.mark.parametrize("status", [403, 503])
async def test_failed_sends_are_logged_once_and_shown_in_status(
    discord, room, host, status, caplog
):
    await host.enable(room)
    discord.fail("create_message", status, status, status)
    for _ in range(3):
        discord.say(room, f"<@{discord.bot_id}>")
    await until(lambda: discord.requests["create_message"] == 3)
    assert str(status) in (await discord.command(room, "shaney status")).text
    assert caplog.text.count("Could not post") == 1
    await discord.ask(room)
    assert "failed" not in (await discord.command(room, "shaney status")).text


@pytest.mark.parametrize("fault", [locked, full])
async def test_failing_storage_sheds_messages_but_no_erasure_and_recovers(
    discord, room, host, fault, caplog, monkeypatch
):
    monkeypatch.setattr(intake, "CAPACITY", 200)
    secrets = (await host.enable(room, CHAT + SECRETS))[len(CHAT) :]
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    later = [f"{line} {line} {number}" for number, line in enumerate(CHAT * 5)]
    with fault(host):
        for line in later:
            discord.say(room, line)
        await until(lambda: host.engine.health.storage_fault)
        discord.delete(*secrets)
        assert "zanzibar" not in await host.says(room, "zanzibar")
        assert fault.__name__ in (await discord.command(room, "shaney status")).text
        assert not host.engine.progress(room.id).is_caught_up
    await host.caught_up(room)
    assert await host.stored(room) == CHAT + later
    assert caplog.text.count("Storage is failing") == 1 and "Recovered" in caplog.text


async def test_an_erasure_holds_at_once_and_is_confirmed_once_it_is_durable(discord, room, host):
    await host.enable(room)
    question = await discord.command(room, "shaney reset")
    with locked(host):
        press = await question.press()
        assert "not yet saved" in press.text
        assert "0 messages" in await discord.ask(room)
    await press.says(f"Erased {len(CHAT)}")


async def test_choices_hold_while_storage_is_locked_and_are_saved_later(discord, room, host):
    paused, disabled = (discord.add_channel(room.guild_id) for _ in range(2))
    elsewhere = discord.add_channel(discord.add_guild())
    for channel in (room, paused, disabled, elsewhere):
        await host.enable(channel)
    for line in SECRETS:
        discord.say(elsewhere, line, OTHER_MEMBER)
    await discord.command(room, "privacy imitation", by=MEMBER, allow=True)
    with locked(host):
        results = await asyncio.gather(
            discord.command(paused, "shaney pause", minutes=5),
            discord.command(disabled, "shaney disable"),
            discord.command(room, "shaney block", word="piano"),
            discord.command(room, "privacy imitation", by=MEMBER, allow=False),
            host.confirm(room, "privacy optout", by=OTHER_MEMBER),
        )
        assert all("not yet saved" in answer.text for answer in results)
        assert "paused" in (await discord.command(paused, "babble")).text
        assert "not switched on" in await discord.ask(disabled)
        assert "piano" not in await host.says(room, "piano")
        assert "imitate only" in (await discord.command(room, "babble", like=MEMBER)).text
        assert "zanzibar" not in await host.says(elsewhere, "zanzibar")
    await results[-1].says("Erased 6")
    await host.restart()
    assert host.engine.settings.is_paused(host.engine.settings.enabled(paused.id))
    assert not host.engine.settings.enabled(disabled.id)
    assert host.engine.settings.server(room.guild_id).blocked == {"piano"}


@pytest.mark.parametrize("change", ["pause", "opt-out", "block"])
async def test_a_post_that_waits_behind_a_rate_limit_is_checked_again(discord, room, host, change):
    await host.enable(room)
    for line in SECRETS:
        discord.say(room, line, OTHER_MEMBER)
    discord.retry_after = 1
    discord.fail("create_message", *[429] * 99)
    for _ in range(8):
        discord.say(room, f"<@{discord.bot_id}> zanzibar")
    await until(lambda: discord.requests["create_message"])
    if change == "opt-out":
        await host.confirm(room, "privacy optout", by=OTHER_MEMBER)
    elif change == "block":
        await discord.command(room, "shaney block", word="zanzibar")
    else:
        await discord.command(room, "shaney pause", minutes=5)
    discord.fail("create_message")
    if change == "pause":
        await host.finished_responding()
        assert len(discord.posts) == 1
    else:
        await until(lambda: len(discord.posts) == 1 + 8)
        assert "zanzibar" not in " ".join(discord.posts_in(room))


async def test_a_failing_chore_shows_in_status(discord, room, host):
    host.engine.health.failing(tr("tidying up"), tr("Storage is failing."))
    assert "is failing: tidying up" in (await discord.command(room, "shaney status")).text


async def test_a_first_connect_that_fails_is_tried_again(discord, room, idle_host, monkeypatch):
    monkeypatch.setattr(client, "_SECONDS_BETWEEN_FIRST_CONNECTS", 0)
    discord.gateway.connects_to_refuse = 1
    await idle_host.start()
    assert "/shaney enable" in await discord.ask(room)


async def test_one_process_serves_all_the_shards_that_discord_recommends(discord, idle_host):
    discord.recommended_shards = 2
    rooms = [discord.add_channel(discord.add_guild(shard, of=2)) for shard in range(2)]
    host = await idle_host.start()
    for room in rooms:
        await host.enable(room)
        assert "piano" in await discord.ask(room, "piano")
    assert [identify["shard"] for identify in discord.gateway.identifies] == [[0, 2], [1, 2]]


@pytest.mark.parametrize("is_deferred", [True, False])
async def test_a_refused_answer_is_reported(discord, room, host, monkeypatch, is_deferred):
    await host.enable(room)
    if is_deferred:
        monkeypatch.setattr(answers, "_SECONDS_BEFORE_DEFERRING", 0)
    discord.fail(
        "update_original_webhook_message" if is_deferred else "create_interaction_response", 400
    )
    answer = await discord.command(room, "babble")
    assert answer.is_private and "couldn't post" in answer.text and not answer.is_thinking
    assert "400" in (await discord.command(room, "shaney status")).text
    assert not (await discord.command(room, "babble")).is_private
    assert "400" not in (await discord.command(room, "shaney status")).text


async def test_without_send_messages_babble_gives_a_private_note(discord, room, host):
    await host.enable(room)
    discord.deny(room, send_messages=True)
    answer = await discord.command(room, "babble")
    assert answer.is_private and "Send Messages" in answer.text and len(discord.posts) == 1


async def test_choices_survive_a_restart_though_another_program_takes_the_reserve(
    discord, room, host, monkeypatch
):
    def no_room(*_):
        time.sleep(0.02)  # So that an answer could overtake it.
        raise StorageError(StorageFault.FULL, "database or disk is full")

    await host.enable(room)
    for line in SECRETS:
        discord.say(room, line, OTHER_MEMBER)
    await discord.command(room, "privacy imitation", by=MEMBER, allow=True)
    file = host.folder / "shaney.choices"
    file.write_text(" " * 10_000)  # Tests keep the reserve tiny.
    with monkeypatch.context() as disk:
        disk.setattr(type(host.store), "write", no_room)
        disk.setattr(serving, "_FLUSH_SECONDS", 0)
        await host.confirm(room, "privacy optout", by=OTHER_MEMBER)
        await discord.command(room, "privacy imitation", by=MEMBER, allow=False)
        await discord.command(room, "shaney block", word="piano")
        await discord.command(room, "shaney settings", chance=5)
        assert len(file.read_text().split()) == 5  # Each before its answer. An opt-out takes two.
        assert "piano" not in file.read_text() and file.stat().st_size == 10_000
        with pytest.raises(UnavailableError):
            await host.stop()
    await host.start()
    await host.comes_to_store(room, CHAT)
    assert (await host.engine.members.find(OTHER_MEMBER)).opted_out
    assert not await host.engine.members.allows_imitation(MEMBER)
    assert host.engine.settings.server(room.guild_id).blocked == {"piano"}
    assert host.engine.settings.find(room.id).chance == 5
    assert file.read_text() == " " * 10_000
