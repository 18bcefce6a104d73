import asyncio
import threading
from dataclasses import replace

import pytest
from sqlalchemy import select

from shaney.clock import DAY
from shaney.engine.chains import cache, follower
from shaney.models import Message, Selection
from shaney.store.messages import gate, selections
from shaney.store.messages.selections import WITH_TEXT
from shaney.store.schema import messages, texts
from shaney.store.settings import all_channels, all_servers
from tests.loopback.world import PUBLIC_THREAD
from tests.shared import CHAT, SECRETS
from tests.waiting import until


@pytest.fixture(params=["small", "large"])
async def secrets(request, discord, room, idle_host, monkeypatch):
    """Messages in a thread that are in the channel's snapshot. A large one takes no new one."""
    if request.param == "large":
        monkeypatch.setattr(cache, "SMALL_WORDS", 0)
    host = await idle_host.start(snapshot_seconds=3600)
    await host.enable(room)
    thread = discord.add_thread(room)
    said = [discord.say(thread, line) for line in SECRETS]
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    snapshot = host.snapshot(room)
    yield thread, said
    assert (host.snapshot(room) is snapshot) == (request.param == "large")


@pytest.mark.parametrize("how", ["delete", "bulk", "edit", "edit to a link", "thread", "archived"])
async def test_the_very_next_utterance_has_forgotten(discord, room, idle_host, secrets, how):
    thread, said = secrets
    if how == "archived":
        thread.archived_at = "2026-01-01T00:00:00+00:00"
        discord.gateway.dispatch("THREAD_UPDATE", discord.channel_payload(thread), room.guild_id)
        discord.delete(*said[:3])
        for message in said[3:]:
            discord.edit(message, "")
    elif how == "bulk":
        discord.delete(*said)
    elif how == "thread":
        discord.delete_channel(thread)
    else:
        for message in said:
            if how == "delete":
                discord.delete(message)
            else:
                discord.edit(message, "never mind" if how == "edit" else "https://example.com")
    assert "zanzibar" not in await idle_host.says(room, "zanzibar")
    assert await idle_host.stored(room) == CHAT + ["never mind"] * 6 * (how == "edit")


async def test_events_that_repeat_or_come_late_bring_nothing_back(discord, room, host):
    await host.enable(room, [])
    first = discord.say(room, "first version")
    second = discord.edit(first, "second version")
    discord.announce("MESSAGE_CREATE", first)
    assert await host.stored(room) == ["second version"]
    discord.delete(second)
    discord.announce("MESSAGE_UPDATE", second)
    discord.announce("MESSAGE_CREATE", first)
    overtaken = first | {"id": str(discord.new_id())}
    discord.delete(overtaken)
    discord.announce("MESSAGE_CREATE", overtaken)
    assert await host.stored(room) == []


async def test_a_delete_that_lands_during_a_load_counts(discord, room, host, monkeypatch):
    said = (await host.enable(room, CHAT + SECRETS))[len(CHAT) :]
    loading, may_finish, lexicon = (
        threading.Event(),
        threading.Event(),
        follower.VoiceBuilder.snapshot,
    )

    def slow_lexicon(builder):
        loading.set()
        may_finish.wait(20)
        return lexicon(builder)

    monkeypatch.setattr(follower.VoiceBuilder, "snapshot", slow_lexicon)
    reply = asyncio.create_task(discord.ask(room, "zanzibar"))
    await until(lambda: loading.is_set() and discord.requests["typing"])
    discord.delete(*said)
    await host.heard_everything()
    may_finish.set()
    assert "zanzibar" not in await reply


async def test_deleting_the_first_copies_leaves_the_others_in_use(discord, room, host, monkeypatch):
    monkeypatch.setattr(cache, "SMALL_WORDS", 0)
    said = await host.enable(room, SECRETS + CHAT + SECRETS)
    await discord.ask(room)
    snapshot = host.snapshot(room)
    discord.delete(*said[: len(SECRETS)])
    assert "zanzibar" in await host.says(room, "zanzibar") and host.snapshot(room) is snapshot


@pytest.mark.parametrize("how", ["delete", "edit"])
@pytest.mark.parametrize("is_down", [False, True])
async def test_a_delete_or_edit_reaches_every_copy_in_the_server(discord, room, host, how, is_down):
    next_door = discord.add_channel(room.guild_id)
    said = (await host.enable(room, CHAT + SECRETS))[len(CHAT) :]
    await host.enable(next_door, [])
    await host.heard_everything()
    exported = host.store.read(lambda s: [*selections.oldest_first(s, Selection([room.id]))])
    copies = [replace(kept, channel_id=next_door.id, imported=True) for kept in exported]
    host.store.write(gate.admit, copies, asked=True)
    assert "zanzibar" in await host.says(next_door, "zanzibar", 2)
    if is_down:
        await host.stop()
    for message in said:
        discord.delete(message) if how == "delete" else discord.edit(message, "never mind")
    if is_down:
        await host.start()
    assert "zanzibar" not in await host.says(next_door, "zanzibar")
    await host.comes_to_store(next_door, CHAT)
    host.store.write(gate.admit, copies, asked=True)
    assert await host.stored(next_door) == CHAT


async def test_edits_and_deletes_erase_while_disabled_and_nothing_is_learned(discord, room, host):
    edited, deleted = await host.enable(room, ["to be edited", "to be deleted"])
    await discord.command(room, "shaney disable")
    discord.edit(edited, "now edited")
    discord.delete(deleted)
    unheard = discord.say(room, "said while off")
    await discord.command(room, "shaney enable")
    discord.announce("MESSAGE_UPDATE", unheard | {"pinned": True})
    discord.say(room, "said while on")
    await host.caught_up(room)
    assert await host.stored(room) == ["said while on"]


async def test_a_deleted_channel_is_erased_whole(discord, room, host):
    await host.enable(room)
    discord.delete_channel(room)
    assert await host.stored(room) == []
    assert host.store.read(all_channels) == []


@pytest.mark.parametrize("kind", [None, PUBLIC_THREAD])
async def test_what_was_deleted_during_downtime_is_erased_too(discord, room, host, kind):
    await host.enable(room, [])
    place = discord.add_thread(room) if kind else room
    discord.say(place, "soon gone")
    await host.heard_everything()
    await host.stop()
    discord.delete_channel(place)
    await host.start()
    await host.comes_to_store(room, [])


async def test_erased_rows_leave_the_file_and_its_log(discord, room, host):
    said = await host.enable(room, CHAT * 30)
    await host.heard_everything()
    sealed_by_id = select(messages.c.id, texts.c.sealed).select_from(WITH_TEXT)
    rows = host.store.read(lambda session: session.sql.execute(sealed_by_id).all())
    sealed = {str(key): text for key, text in rows}
    doomed = [message for number, message in enumerate(said) if number % 7]
    for start in range(50):
        discord.delete(*doomed[start::50])
    await host.sweep()
    on_disk = b"".join(
        path.read_bytes() for path in host.folder.glob("shaney.db*") if path.is_file()
    )
    assert sealed[said[0]["id"]] in on_disk and b"piano" not in on_disk
    assert sum(sealed[message["id"]] in on_disk for message in doomed) == 0


async def test_retention_erases_what_is_too_old_after_asking(discord, room, host, clock):
    discord.say(room, "ten days old", seconds_ago=10 * 86400)
    discord.say(room, "three days old", seconds_ago=3 * 86400)
    await discord.command(room, "shaney enable")
    assert not (await discord.command(room, "shaney settings", retention=30)).buttons
    question = await discord.command(room, "shaney settings", retention=5)
    assert "1 message" in question.text and len(await host.stored(room)) == 2
    await question.press()
    assert await host.stored(room) == ["three days old"]
    clock.ahead = 3 * DAY
    await host.sweep()
    assert await host.stored(room) == []


@pytest.mark.parametrize(
    "story",
    [
        "removed",
        "removed while off",
        "removed between logins",
        "invited back",
        "invited back in an outage",
        "outage",
        "other bot",
    ],
)
async def test_only_a_removal_of_seven_days_erases_a_server(discord, room, host, clock, story):
    await host.enable(room)
    await discord.command(room, "shaney block", word="piano")
    if story in ("removed while off", "other bot"):
        await host.stop()
        discord.bot_id += story == "other bot"
    elif story == "removed between logins":
        await discord.gateway.drop(resumable=False)
    discord.remove_bot(room.guild_id, outage=story == "outage")
    if story == "invited back":
        discord.invite_bot(room.guild_id)
    elif story == "invited back in an outage":
        discord.invite_bot(room.guild_id, outage=True)
        discord.invite_bot(room.guild_id)
    elif story == "removed between logins":
        await host.event("ready")
    elif story != "removed":
        await host.restart()
    await host.heard_everything()
    clock.ahead = 6 * DAY
    await host.sweep()
    assert await host.stored(room) == CHAT
    clock.ahead = 8 * DAY
    await host.sweep()
    is_erased = story.startswith("removed")
    assert await host.stored(room) == ([] if is_erased else CHAT)
    assert [s.blocked for s in host.store.read(all_servers)] == ([] if is_erased else [{"piano"}])


async def test_what_has_expired_comes_back_only_when_asked_for(discord, room, host, clock):
    await host.enable(room, ["old"])
    await discord.command(room, "shaney settings", retention=1)
    clock.ahead = 2 * DAY
    await host.sweep()
    await discord.command(room, "shaney settings", retention=30)
    await host.restart()
    await host.caught_up(room)
    assert await host.stored(room) == []
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == ["old"]


async def test_a_deleted_thread_takes_its_imported_copies_along(discord, room, host):
    other = discord.add_channel(room.guild_id)
    await host.enable(room, [])
    await host.enable(other)
    thread = discord.add_thread(room)
    copies = [
        Message(int(said["id"]), room.guild_id, other.id, None, None, 0, line, imported=True)
        for line in SECRETS
        if (said := discord.say(thread, line))
    ]
    host.store.write(gate.admit, copies, asked=True)
    assert "zanzibar" in await host.says(other, "zanzibar", 2)
    discord.delete_channel(thread)
    assert "zanzibar" not in await host.says(other, "zanzibar")
    host.store.write(gate.admit, copies, asked=True)
    assert await host.stored(other) == CHAT
