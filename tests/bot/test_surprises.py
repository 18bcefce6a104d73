"""What Discord may send that cannot be parsed, and what it may refuse for a while."""

import asyncio

import pytest

from shaney.bot import history
from tests.loopback.world import VOICE
from tests.shared import CHAT, SECRETS
from tests.waiting import until


async def status_comes_to_say(discord, room, words):
    async with asyncio.timeout(20):
        while True:
            if words in (text := (await discord.command(room, "shaney status")).text):
                return text


def uncached_thread(discord, room):
    thread = discord.add_thread(room, archived=True)
    thread.archived_at = None  # It has woken, but the event that says so was lost.
    return thread


async def test_a_restart_with_many_channels_meets_no_rate_limit(discord, room, host, monkeypatch):
    rooms = [discord.add_channel(room.guild_id) for _ in range(55)]
    for each in rooms:
        host.engine.enable(each.guild_id, each.id, discord.new_id())
    await host.stop()
    for each in rooms:
        discord.say(each, "missed")
    discord.limits.second = 0.15
    monkeypatch.setattr(history, "REST_SECONDS", 0.15)
    await host.start()
    await until(lambda: all(host.engine.progress(each.id).is_caught_up for each in rooms))
    assert await host.stored(rooms[-1]) == ["missed"]
    assert not discord.limits.exceeded and discord.limits.busiest_second <= 30


async def test_a_channel_is_read_before_its_threads_are_listed(discord, room, host):
    await host.enable(room, [])
    await host.stop()
    discord.say(room, "missed")
    discord.fail("list_archived", *[503] * 999)
    await host.start()
    await status_comes_to_say(discord, room, "keep trying. Discord answered 503")
    assert await host.stored(room) == ["missed"]


@pytest.mark.parametrize("reading", ["catch-up", "backfill"])
async def test_one_bad_message_blocks_no_others(discord, room, host, reading):
    if reading == "catch-up":
        await host.enable(room, [])
    await host.stop()
    discord.say(room, "before")
    discord.say(room, "with a faulty extra", thread=None)
    discord.say(room, "beyond repair", edited_timestamp="never")
    discord.say(room, "after")
    await host.start()
    if reading == "backfill":
        await discord.command(room, "shaney enable")
    await host.comes_to_store(room, ["before", "with a faulty extra", "after"])
    await status_comes_to_say(discord, room, "left out 1 message")


@pytest.mark.parametrize("is_in_pages", [True, False])
async def test_a_message_that_turns_unreadable_is_kept_but_not_said(
    discord, room, host, is_in_pages
):
    deleted, *said = await host.enable(room, ["deleted", *SECRETS, *CHAT])
    await host.heard_everything()
    await host.stop()
    discord.delete(deleted)
    for message in said[: len(SECRETS)]:
        message["edited_timestamp"] = "never"
    if not is_in_pages:
        left_out = int(said[0]["id"])
        discord.mangle_page = lambda ids: [key for key in ids if key != left_out]
    await host.start()
    await host.comes_to_store(room, SECRETS + CHAT)
    assert "zanzibar" not in await host.says(room, "zanzibar", 2)


@pytest.mark.parametrize("reading", ["catching up", "backfill is running", "checking for edits"])
async def test_a_page_that_cannot_be_parsed_is_retried_and_shown(discord, room, host, reading):
    def break_pages():
        discord._list_messages = lambda *_, **__: [None]

    said = await host.enable(room, [f"line {number}" for number in range(110)])
    await host.heard_everything()
    if reading == "backfill is running":
        break_pages()
        await discord.command(room, "shaney backfill")
    else:
        await host.stop()
        discord.delete(said.pop(0))
        if reading == "catching up":
            break_pages()
        else:
            discord._list_archived = lambda *_, **__: break_pages() or {"threads": []}
        await host.start()
    assert reading in await status_comes_to_say(discord, room, "an unexpected AttributeError")
    del discord._list_messages
    await host.comes_to_store(room, [message["content"] for message in said])
    await until(lambda: not host.engine.backfills.running(room.id))
    assert "unexpected" not in (await discord.command(room, "shaney status")).text


@pytest.mark.parametrize("where", ["channel", "thread"])
async def test_a_message_event_that_cannot_be_parsed_is_a_gap(discord, room, host, where, caplog):
    await host.enable(room, [])
    place = discord.add_thread(room) if where == "thread" else room
    await host.heard_everything()
    discord.say(place, "before")
    discord.say(place, "zanzibar", thread=None)
    discord.say(room, "after")
    await host.comes_to_store(room, ["before", "zanzibar", "after"])
    assert "MESSAGE_CREATE" in caplog.text and "zanzibar" not in caplog.text
    assert len(discord.gateway.identifies) == 1


@pytest.mark.parametrize(
    ("event", "logins"), [("MESSAGE_DELETE", 1), ("CHANNEL_UPDATE", 2), ("not even JSON", 2)]
)
async def test_what_a_garbled_event_may_have_told_is_found_out(discord, room, host, event, logins):
    deleted, *_ = await host.enable(room, ["deleted", *CHAT])
    await host.heard_everything()
    del room.messages[int(deleted["id"])]
    if event == "not even JSON":
        (session,) = discord.gateway.sessions.values()
        await session.socket.send_str("{")
    else:
        discord.gateway.dispatch(event, None, room.guild_id)
    await host.comes_to_store(room, CHAT)
    assert "piano" in await discord.ask(room, "piano")
    assert len(discord.gateway.identifies) == logins


async def test_a_hidden_voice_channel_without_a_bitrate_harms_nothing(discord, room, idle_host):
    voice = discord.add_channel(room.guild_id, VOICE)
    discord.deny(voice, view_channel=True)
    whole = discord.channel_payload
    discord.channel_payload = lambda channel: {
        key: value for key, value in whole(channel).items() if key not in ("bitrate", "user_limit")
    }
    host = await idle_host.start()
    discord.change(voice)
    await host.enable(room)
    assert "piano" in await discord.ask(room, "piano")
    assert len(discord.gateway.identifies) == 1


async def test_a_server_whose_rights_are_in_doubt_is_not_spoken_in(discord, room, host):
    await host.enable(room)
    discord.gateway.dispatch("CHANNEL_UPDATE", {"guild_id": str(room.guild_id)}, room.guild_id)
    await host.event("ready")
    discord.gateway.dispatch("CHANNEL_UPDATE", {"guild_id": str(room.guild_id)}, room.guild_id)
    discord.say(room, f"<@{discord.bot_id}> piano")
    await host.finished_responding()
    assert len(discord.posts) == 1  # The notice that it was enabled.
    await status_comes_to_say(discord, room, "waiting for Discord to describe")


async def test_a_server_that_cannot_be_parsed_causes_no_loop_of_logins(
    discord, room, idle_host, caplog
):
    discord.add_channel(discord.add_guild(), id="garbled")
    host = await idle_host.start()
    await until(lambda: "afresh in 60 s" in caplog.text)
    await host.enable(room)
    assert "piano" in await discord.ask(room, "piano")
    assert len(discord.gateway.identifies) == 2


@pytest.mark.parametrize("failures", [1, 3])
@pytest.mark.parametrize("event", ["message", "edit"])
async def test_an_uncached_thread_is_asked_for_until_discord_answers(
    discord, room, host, event, failures
):
    await host.enable(room, [])
    thread = uncached_thread(discord, room)
    if event == "edit":
        message = discord.say(thread, "")
        await host.finished_responding()
    discord.fail("get_channel", *[503] * failures)
    if event == "edit":
        discord.edit(message, "in the thread")
    else:
        discord.say(thread, "in the thread")
    discord.say(room, "later")
    await host.comes_to_store(room, ["in the thread", "later"])


async def test_a_message_that_waits_for_its_thread_survives_a_restart(discord, room, host):
    await host.enable(room, [])
    discord.fail("get_channel", *[503] * 999)
    message = discord.say(uncached_thread(discord, room), "in the thread")
    discord.edit(message, "edited in the thread")
    discord.say(room, "later")
    await status_comes_to_say(discord, room, "about a thread")
    assert await host.stored(room) == ["later"]
    await host.restart()
    await host.comes_to_store(room, ["edited in the thread", "later"])


async def test_a_refused_reconnect_is_explained(discord, room, host, caplog):
    discord.gateway.connects_to_refuse, discord.gateway.refusal_status = 1, 403
    await discord.gateway.drop(resumable=True)
    await host.event("resumed")
    assert "refused the handshake with status 403" in caplog.text and "firewall" in caplog.text


async def test_a_refused_registration_is_explained_and_tried_again(discord, idle_host, caplog):
    discord.fail("bulk_set_application_commands", 400, code=50240)
    await idle_host.start()
    await until(lambda: discord.commands)
    assert "Failing" in caplog.text and "Switch off Activities" in caplog.text
