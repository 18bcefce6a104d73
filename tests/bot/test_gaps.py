"""Whatever happens while the bot cannot see, and whatever Discord answers afterwards."""

import asyncio
import gc

import pytest

from shaney.clock import DAY
from shaney.engine import speaker
from shaney.engine.history import Page, gaps, pages
from shaney.models import MessageRef
from shaney.store.settings import all_channels
from tests.loopback.world import OTHER_MEMBER
from tests.shared import CHAT, SECRETS
from tests.waiting import until

FILLER = [f"{line} {word}" for word in ("now", "too", "today", "though") for line in CHAT]


@pytest.fixture
def no_recheck(monkeypatch):
    monkeypatch.setattr(gaps, "SECONDS_PER_PAGE", 3600)
    monkeypatch.setattr(gaps, "SECONDS_PER_MESSAGE", 3600)


@pytest.mark.parametrize(
    "mangle",
    [
        lambda ids: ids[:50] + ids[51:],
        lambda ids: ids[:-1],
        lambda ids: ids[3:],
        lambda ids: ids[:7],
        lambda ids: [],
    ],
    ids=["a hole", "one short", "no top", "cut short", "empty"],
)
async def test_nothing_is_lost_whatever_pages_come(discord, room, host, mangle):
    await host.enable(room, FILLER[:130])
    await host.heard_everything()
    discord.mangle_page = mangle
    await host.restart()
    await (await discord.command(room, "shaney backfill")).says("finished")
    await until(lambda: not host.engine._pages.states[room.id].suspects)
    assert await host.stored(room) == FILLER[:130]
    assert "catching up" not in await discord.ask(room)


async def test_channels_that_wait_their_turn_hold_no_messages(
    discord, room, host, no_recheck, monkeypatch
):
    def alive(kind):
        return sum(type(each) is kind for each in gc.get_objects())

    rooms = [discord.add_channel(room.guild_id) for _ in range(8)]
    for each in rooms:
        await host.enable(each, FILLER[:130])
    await host.stop()
    monkeypatch.setattr(pages, "_PAGES_IN_MEMORY", 1)
    monkeypatch.setattr(gaps, "_BATCHES_IN_MEMORY", 1)
    gc.collect()
    pages_before, originals_before, pages_alive = alive(Page), alive(MessageRef), []
    discord.mangle_page = lambda ids: pages_alive.append(alive(Page) - pages_before) or ids[:99]
    await host.start()
    for each in rooms:
        await host.caught_up(each)
    assert 0 < max(pages_alive) <= 2
    assert alive(MessageRef) - originals_before <= 100


async def test_one_short_page_costs_a_catch_up_nothing(discord, room, host):
    await host.enable(room, [])
    await host.stop()
    for line in FILLER:
        discord.say(room, line)
    faults = iter([lambda ids: ids[:9] + ids[10:], list, lambda ids: []])
    discord.mangle_page = lambda ids: next(faults, list)(ids)
    await host.start()
    await host.caught_up(room)
    assert await host.stored(room) == FILLER


@pytest.mark.parametrize("where", ["channel", "thread"])
@pytest.mark.parametrize(("stored_before", "empty_pages"), [([], 4), (["before"], 8)])
async def test_a_run_of_empty_pages_does_not_end_a_catch_up(
    discord, room, host, where, stored_before, empty_pages
):
    await host.enable(room, [])
    place = discord.add_thread(room) if where == "thread" else room
    for line in stored_before:
        discord.say(place, line)
    await host.heard_everything()
    await host.stop()
    ids = {int(discord.say(place, line)["id"]) for line in FILLER}
    faults = iter([list, *[lambda ids: []] * empty_pages])
    discord.mangle_page = lambda page: next(faults, list)(page) if ids & {*page} else page
    await host.start()
    await host.caught_up(room)
    assert await host.stored(room) == stored_before + FILLER


async def test_a_run_of_empty_pages_does_not_end_a_backfill(discord, room, host):
    for line in FILLER:
        discord.say(room, line)
    await host.enable(room, [])
    faults = iter([list, *[lambda ids: []] * 4])
    discord.mangle_page = lambda ids: next(faults, list)(ids)
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == FILLER


@pytest.mark.parametrize("gap", ["restart", "fresh login"])
@pytest.mark.parametrize("how", ["delete", "edit", "thread"])
async def test_what_changed_far_back_during_a_gap_is_never_said(
    discord, room, host, no_recheck, gap, how
):
    await host.enable(room, [])
    place = discord.add_thread(room) if how == "thread" else room
    said = [discord.say(place, line) for line in SECRETS]
    for line in FILLER:
        discord.say(room, line)
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    await (host.stop() if gap == "restart" else discord.gateway.drop(resumable=False))
    if how == "thread":
        discord.delete_channel(place)
    for message in said if how != "thread" else ():
        discord.delete(message) if how == "delete" else discord.edit(message, "never mind")
    await (host.start() if gap == "restart" else host.event("ready"))
    assert "zanzibar" not in await host.says(room, "zanzibar")
    assert discord.requests["get_message"] <= 6 * speaker.MAX_REQUESTS


async def test_an_emptied_channel_is_never_spoken_from(discord, room, host, no_recheck):
    await host.enable(room)
    await host.heard_everything()
    await host.stop()
    room.messages.clear()
    await host.start()
    assert "catching up" in await discord.ask(room, "piano")
    assert discord.requests["get_message"] <= speaker.MAX_REQUESTS


@pytest.mark.parametrize("kept", [slice(0, 0), slice(1, None, 2)], ids=["emptied", "thinned"])
async def test_the_recheck_clears_the_rest_from_storage(discord, room, host, kept):
    said = await host.enable(room, FILLER[:230])
    await host.heard_everything()
    await host.stop()
    room.messages = {int(message["id"]): message for message in said[kept]}
    discord.say(discord.add_thread(room), "in a thread")
    await host.start()
    await host.comes_to_store(room, [*FILLER[:230][kept], "in a thread"])


async def test_the_recheck_goes_on_where_a_restart_cut_it_off(discord, room, host, monkeypatch):
    monkeypatch.setattr(gaps, "_NEWEST_FIRST", 100)
    said = await host.enable(room, FILLER * 2)
    await host.heard_everything()
    await host.stop()
    discord.delete(said[0])
    for _ in range(5):
        enough, hold = discord.requests["list_messages"] + 5, asyncio.Event()

        async def hold_later_pages(enough=enough, hold=hold):
            if discord.requests["list_messages"] >= enough:
                await hold.wait()

        discord.before["list_messages"] = hold_later_pages
        await host.start()
        await until(
            lambda enough=enough: (
                discord.requests["list_messages"] >= enough or discord.requests["get_message"]
            )
        )
        if discord.requests["get_message"]:
            break
        await host.stop()
        hold.set()
    await host.comes_to_store(room, (FILLER * 2)[1:])
    hold.set()


@pytest.mark.parametrize("fault", ["failing", "slow"])
async def test_when_discord_cannot_confirm_it_speaks_from_what_it_has_seen(
    discord, room, host, no_recheck, monkeypatch, fault
):
    await host.enable(room, SECRETS + FILLER)
    await host.heard_everything()
    await host.restart()
    await host.caught_up(room)
    release = asyncio.Event()
    if fault == "slow":
        monkeypatch.setattr(gaps, "SECONDS_FOR_REQUESTS", 0.05)
        discord.before["get_message"] = release.wait
    else:
        discord.fail("get_message", *[503] * 999)
    replies = await host.says(room, "zanzibar", 3)
    assert "zanzibar" not in replies and "catching up" not in replies
    release.set()
    discord.fail("get_message")
    monkeypatch.setattr(gaps, "SECONDS_FOR_REQUESTS", 20)
    assert "zanzibar" in await host.says(room, "zanzibar", 3)


async def test_without_read_message_history_it_speaks_on_and_says_so(discord, room, host):
    await host.enable(room)
    discord.deny(room, read_message_history=True)
    await host.heard_everything()
    await host.restart()
    assert "piano" in await discord.ask(room, "piano")
    assert "edited or deleted" in (await discord.command(room, "shaney status")).text


@pytest.mark.parametrize("bot_is", ["up", "restarted meanwhile", "down"])
@pytest.mark.parametrize("how", ["kicked", "hidden"])
async def test_time_that_it_was_shut_out_counts_as_disabled(discord, room, host, how, bot_is):
    doomed = discord.add_channel(room.guild_id)
    await host.enable(doomed)
    await host.enable(room, ["said before"])
    await host.heard_everything()
    if bot_is == "down":
        await host.stop()
    if how == "kicked":
        discord.remove_bot(room.guild_id)
    else:
        discord.deny(room, view_channel=True)
    discord.say(room, "said in private")
    discord.delete_channel(doomed)
    if bot_is == "restarted meanwhile" or (how, bot_is) == ("hidden", "down"):
        await host.restart()
    await asyncio.sleep(0.01)
    discord.invite_bot(room.guild_id) if how == "kicked" else discord.deny(room)
    discord.say(room, "said after")
    if (how, bot_is) == ("kicked", "down"):
        await host.start()
    await host.heard_everything()
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == ["said before", "said after"]
    await host.comes_to_store(doomed, [])
    assert [channel.id for channel in host.store.read(all_channels)] == [room.id]


async def test_talk_after_an_invitation_that_it_was_down_for_is_learned(discord, room, host):
    await host.enable(room, ["said before"])
    discord.remove_bot(room.guild_id)
    await host.heard_everything()
    await host.stop()
    discord.say(room, "said in private")
    await asyncio.sleep(0.01)
    discord.invite_bot(room.guild_id)
    discord.say(room, "said after")
    await host.start()
    await host.comes_to_store(room, ["said before", "said after"])


async def test_no_server_is_wiped_while_an_invitation_would_go_unheard(discord, room, host, clock):
    await host.enable(room, ["said before"])
    discord.remove_bot(room.guild_id)
    await host.heard_everything()
    discord.gateway.connects_to_refuse = 10**6
    await discord.gateway.drop(resumable=False)
    await until(lambda: not host.bot.gateway.connected)
    discord.invite_bot(room.guild_id)
    clock.ahead = 8 * DAY
    await host.engine.janitor.sweep()
    discord.gateway.connects_to_refuse = 0
    await host.event("ready")
    await host.sweep()
    assert await host.stored(room) == ["said before"]


async def test_a_disabled_channel_is_rechecked_but_not_caught_up(discord, room, host):
    deleted, _ = await host.enable(room, ["deleted", "kept"])
    await discord.command(room, "shaney disable")
    await host.stop()
    discord.delete(deleted)
    discord.say(room, "while disabled")
    await host.start()
    await host.comes_to_store(room, ["kept"])


async def test_what_the_ignored_wrote_during_a_gap_stays_out(discord, room, host):
    await host.enable(room, [])
    await discord.command(room, "shaney ignore", who=OTHER_MEMBER)
    await host.stop()
    discord.say(room, "while ignored", OTHER_MEMBER)
    await host.start()
    await host.caught_up(room)
    await discord.command(room, "shaney unignore", who=OTHER_MEMBER)
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == []


async def test_forget_says_when_it_has_not_yet_read_everything(discord, room, host):
    await host.enable(room)
    await host.stop()
    release = asyncio.Event()
    discord.before["list_messages"] = release.wait
    await host.start()
    assert "still reading" in (await discord.command(room, "shaney forget", phrase="raid")).text
    release.set()
    await host.caught_up(room)
    assert "still reading" not in (await discord.command(room, "shaney forget", phrase="raid")).text


async def test_a_post_that_waits_through_an_outage_is_checked_again(
    discord, room, host, no_recheck
):
    said = (await host.enable(room, SECRETS + FILLER))[: len(SECRETS)]
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    discord.retry_after, posts = 1, len(discord.posts)
    discord.fail("create_message", 429)
    sent = discord.requests["create_message"]
    discord.say(room, f"<@{discord.bot_id}> zanzibar")
    await until(lambda: discord.requests["create_message"] > sent)
    discord.deny(room, view_channel=True)
    discord.delete(*said)
    discord.deny(room)
    await until(lambda: len(discord.posts) > posts)
    assert "zanzibar" not in discord.posts[-1]["content"].lower()
