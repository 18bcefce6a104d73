"""Restores that meet other mishaps."""

import asyncio

import pytest

from shaney.clock import DAY, to_datetime
from shaney.models import Erasure, Reason, Selection
from shaney.store.messages import erasures
from shaney.store.settings import find_member
from tests.loopback.world import OTHER_MEMBER


@pytest.fixture
def back_up(host, shaney):
    async def back_up(name="old.db"):
        await host.heard_everything()
        assert shaney("backup", name).returncode == 0

    return back_up


@pytest.fixture
def restore(room, host, shaney):
    async def restore(*names):
        await host.stop()
        for name in names or ["old.db"]:
            assert shaney("restore", name, "--yes").returncode == 0
        await host.start()
        await host.caught_up(room)
        return await host.stored(room)

    return restore


async def lose_the_store(host):
    await host.stop()
    for file in filter(lambda path: path.is_file(), host.folder.glob("shaney.db*")):
        file.unlink()


async def test_a_store_made_after_the_first_was_lost_undoes_nothing(
    discord, room, host, back_up, restore
):
    await host.enable(room, ["one", "two"])
    await discord.command(room, "shaney block", word="piano")
    await host.confirm(room, "privacy optout", by=OTHER_MEMBER)
    await discord.command(room, "shaney unblock", word="sambo, troon")
    await discord.command(room, "shaney disable")
    await back_up()
    await lose_the_store(host)
    await host.start()
    await host.enable(room, [])
    await discord.command(room, "shaney block", word="troon")
    await discord.command(room, "privacy imitation", by=OTHER_MEMBER, allow=False)
    assert await restore() == ["one", "two"]
    server = host.engine.settings.server(room.guild_id)
    assert server.blocked == {"piano", "troon"} and server.allowed == {"sambo"}
    assert host.store.read(find_member, OTHER_MEMBER).opted_out
    discord.say(room, "three")
    assert await host.stored(room) == ["one", "two", "three"]


async def test_a_reset_that_was_under_way_at_the_backup_holds(
    discord, room, host, back_up, restore
):
    await host.enable(room)
    await host.heard_everything()
    reset = Erasure(Reason.RESET, Selection([room.id]), room.guild_id, discord.new_id())
    host.store.write(erasures.begin, reset)
    await back_up()
    await host.sweep()
    assert await restore() == []


async def test_what_expired_since_the_backup_stays_erased(
    discord, room, host, clock, back_up, restore
):
    await host.enable(room)
    await discord.command(room, "shaney settings", retention=1)
    await back_up()
    clock.ahead = 2 * DAY
    await host.sweep()
    await discord.command(room, "shaney settings", retention=30)
    assert await restore() == []


@pytest.mark.parametrize("is_lost", [False, True])
async def test_the_wrong_backup_can_be_followed_by_the_right_one(
    discord, room, host, back_up, restore, is_lost
):
    await host.enable(room, ["one"])
    await back_up("older.db")
    discord.say(room, "two")
    await back_up("newer.db")
    discord.say(room, "three")
    if is_lost:
        await lose_the_store(host)
        assert await restore("older.db") == ["one"]
        assert await restore("newer.db") == ["one", "two"]
    else:
        assert await restore("older.db", "newer.db") == ["one", "two", "three"]


async def test_a_kick_since_the_backup_shuts_out_only_its_own_time(
    discord, room, host, back_up, restore
):
    await host.enable(room, ["one"])
    await back_up()
    discord.say(room, "two")
    discord.remove_bot(room.guild_id)
    await host.heard_everything()
    discord.say(room, "in private")
    await asyncio.sleep(0.01)
    discord.invite_bot(room.guild_id)
    await host.event("guild_join")
    await host.caught_up(room)
    assert await restore() == ["one", "two"]


@pytest.mark.parametrize("is_lost", [True, False])
async def test_each_channel_is_told_once_of_lost_choices_when_it_may_be(
    discord, room, host, clock, back_up, restore, is_lost
):
    paused, listening, muted, silent = (discord.add_channel(room.guild_id) for _ in range(4))
    everywhere = [room, paused, listening, muted, silent]
    for channel in everywhere:
        await host.enable(channel, [])
    await discord.command(paused, "shaney pause", minutes=5)
    await discord.command(listening, "shaney settings", mode="listen")
    discord.deny(muted, send_messages=True)
    days = [f"{to_datetime(clock()):%Y-%m-%d}"]
    await back_up()
    days.append(f"{to_datetime(clock()):%Y-%m-%d}")
    if is_lost:
        await lose_the_store(host)
    await restore()
    seen = len(discord.posts)

    async def notices_after_talk():
        for channel in everywhere[:-1] * 2:
            discord.say(channel, "hello")
        await host.finished_responding()
        return [len(discord.posts_in(channel, seen)) for channel in everywhere]

    assert await notices_after_talk() == [is_lost, 0, 0, 0, 0]
    await host.restart()
    clock.ahead = DAY
    await discord.command(listening, "shaney settings", mode="both")
    seen = len(discord.posts)
    assert await notices_after_talk() == [0, is_lost, is_lost, 0, 0]
    for notice in discord.posts_in(paused, seen):
        assert any(day in notice for day in days) and "/privacy" in notice
