"""What the admin is told after /shaney enable: the offer, and how the reading of history stands."""

import asyncio

import pytest
from discord import Permissions

from shaney.bot.commands.setup import enabling
from shaney.clock import MINUTE
from tests.loopback.world import TEXT, Channel
from tests.waiting import until

TIMER, CHANCE = "Turn on the timer", "Turn on chance"
UNREAD, READ = "more history that I haven't read", "Read the rest"
DAY = 24 * 60 * 60  # Seconds.


@pytest.fixture
def old_room(discord, room):
    """A channel of 400 days, with a message for each of the last 150."""
    channel = Channel(discord.new_id(400 * DAY - 60), room.guild_id, TEXT)
    discord.channels[channel.id] = channel
    for days in range(150, 0, -1):
        discord.say(channel, f"old message {days}", seconds_ago=days * DAY)
    return channel


@pytest.fixture
def history_comes(discord, monkeypatch):
    """No page of history arrives until this event is set, and enabling does not wait for one."""
    monkeypatch.setattr(enabling, "_SECONDS_FOR_FIRST_HISTORY", 0)
    release = asyncio.Event()
    discord.before["list_messages"] = release.wait
    yield release
    release.set()


async def enable(discord, room, **options):
    answer = await discord.command(room, "shaney enable", **options)
    if options.get("scope"):
        answer = await answer.press("Enable")
    return await answer.says("**timer**")


async def status(discord, room):
    return (await discord.command(room, "shaney status")).text


@pytest.mark.parametrize("where", ["here", "elsewhere", "server"])
async def test_the_timer_and_chance_stay_off_until_one_press(discord, room, host, where):
    other = discord.add_channel(room.guild_id)
    options, taken = {
        "here": ({}, [room]),
        "elsewhere": ({"channel": other}, [other]),
        "server": ({"scope": "server"}, [room, other]),
    }[where]

    def chosen():
        channels = host.engine.settings.channels(room.guild_id)
        return {each.id: (each.timer // MINUTE, each.chance) for each in channels}

    offer = await enable(discord, room, **options)
    assert offer.is_private and chosen() == {each.id: (0, 0) for each in taken}
    assert "Manage Server" in (await offer.press(TIMER, rights=Permissions.none())).text
    offer = await offer.press(TIMER)
    assert list(offer.buttons) == [CHANCE] and chosen() == {each.id: (60, 0) for each in taken}
    assert not (await offer.press(CHANCE)).buttons
    assert len(discord.posts) == 1
    await host.restart()
    assert chosen() == {each.id: (60, 2) for each in taken}


async def test_a_late_press_undoes_no_later_choice(discord, room, host):
    offer = await enable(discord, room)
    await discord.command(room, "shaney settings", timer=7)
    offer = await offer.press(TIMER)
    await discord.command(room, "shaney disable")
    assert "nothing left" in (await offer.press(CHANCE)).text
    channel = host.engine.settings.find(room.id)
    assert (channel.enabled, channel.timer, channel.chance) == (False, 7 * MINUTE, 0)


@pytest.mark.parametrize("options", [{}, {"scope": "server"}])
@pytest.mark.parametrize("history", [0, 20, 120])
async def test_unread_history_is_plain_and_one_press_reads_it(
    discord, old_room, idle_host, options, history
):
    host = await idle_host.start()
    answer = await enable(discord, old_room, history=history, **options)
    assert UNREAD in answer.text and "finished" not in answer.text
    assert UNREAD in await status(discord, old_room)
    assert "Manage Server" in (await answer.press(READ, rights=Permissions.none())).text
    pressed = await (await answer.press(READ)).says("The backfill is finished")
    assert "Turn on chance" in str(pressed.answers[0]) and READ not in str(pressed.answers)
    assert len(await host.stored(old_room)) == 150
    assert UNREAD not in await status(discord, old_room)


async def test_the_follow_up_reads_the_rest_everywhere(
    discord, room, old_room, idle_host, history_comes
):
    for number in range(30):
        discord.say(room, f"message {number}")
    host = await idle_host.start()
    answer = await enable(discord, room, scope="server", history=20)
    history_comes.set()
    await answer.says(UNREAD)
    await (await answer.press(READ)).says("The backfill is finished")
    assert [len(await host.stored(each)) for each in (room, old_room)] == [30, 150]


async def test_status_has_the_button_for_admins_even_after_a_restart(discord, old_room, idle_host):
    host = await idle_host.start()
    await enable(discord, old_room, history=20)
    await host.restart()
    answer = await discord.command(
        old_room, "shaney status", rights=Permissions(manage_messages=True)
    )
    assert UNREAD in answer.text and not answer.buttons
    answer = await discord.command(old_room, "shaney status")
    await (await answer.press(READ)).says("130 newly learned")


async def test_a_limited_backfill_ends_with_the_button(discord, old_room, idle_host):
    host = await idle_host.start()
    await host.enable(old_room, [])
    answer = await (await discord.command(old_room, "shaney backfill", limit=20)).says(UNREAD)
    await (await answer.press(READ)).says("The backfill is finished")
    assert len(await host.stored(old_room)) == 150
    await (await discord.command(old_room, "shaney backfill", limit=20)).says(" 0 newly learned")
    assert UNREAD not in await status(discord, old_room)


async def test_a_late_press_reads_nothing_where_shaney_is_off(discord, old_room, idle_host):
    host = await idle_host.start()
    answer = await enable(discord, old_room, history=0)
    await discord.command(old_room, "shaney disable")
    assert "not switched on" in (await answer.press(READ)).text
    assert await host.stored(old_room) == []


async def test_nothing_is_called_unread_once_all_is_read(discord, old_room, idle_host):
    await idle_host.start()
    text = (await enable(discord, old_room)).text
    assert "finished. 150 messages read" in text and UNREAD not in text
    discord.fail("list_messages", 403)
    assert "backfill" not in await status(discord, old_room)
    await idle_host.confirm(old_room, "shaney reset")
    discord.fail("list_messages", 403)
    text = await status(discord, old_room)
    assert UNREAD in text and "finished" not in text


@pytest.mark.parametrize("options", [{}, {"scope": "server"}])
async def test_a_slow_first_backfill_ends_with_a_private_word(
    discord, old_room, idle_host, history_comes, options
):
    await idle_host.start()
    answer = await enable(discord, old_room, **options)
    assert "will say when" in answer.text
    history_comes.set()
    await answer.says("The backfill is finished")
    assert answer.is_private and "150 newly learned" in answer.text and len(discord.posts) == 1


@pytest.mark.parametrize("obstacle", [None, "pause", "permission"])
async def test_after_a_restart_only_the_room_that_asked_hears_of_the_end(
    discord, room, old_room, idle_host, history_comes, obstacle
):
    host = await idle_host.start()
    await enable(discord, room, scope="server")
    if obstacle == "pause":
        await discord.command(room, "shaney pause", minutes=10)
    elif obstacle == "permission":
        discord.deny(room, send_messages=True)
    await host.stop()
    history_comes.set()
    await host.start()
    await until(lambda: all(host.engine.backfills.finished(c.id) for c in (room, old_room)))
    await until(lambda: not any("report_when_done" in repr(task) for task in asyncio.all_tasks()))
    assert "is finished. 150 messages read" in await status(discord, old_room)
    assert not discord.posts_in(old_room)
    assert ["finished" in post for post in discord.posts_in(room, 1)] == [True] * (not obstacle)
