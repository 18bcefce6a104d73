import threading
from collections import Counter

import pytest
from discord import Permissions

from shaney.bot.sharing import Audiences
from tests.loopback.world import CATEGORY, FORUM, MEMBER, NEWS, OTHER_MEMBER, VOICE
from tests.shared import CHAT, SECRETS
from tests.waiting import until


@pytest.fixture
def rooms(discord, room):
    """Three public channels, and two for staff."""
    public = [room, *(discord.add_channel(room.guild_id) for _ in range(2))]
    staff, role = (
        [discord.add_channel(room.guild_id) for _ in range(2)],
        discord.add_role(room.guild_id),
    )
    for channel in staff:
        discord.overwrite(channel, room.guild_id, view_channel=False)
        discord.overwrite(channel, role, view_channel=True)
    return public, staff


async def enable_server(discord, here, **options):
    question = await discord.command(here, "shaney enable", **{"scope": "server"} | options)
    assert question.is_private and question.buttons["Enable"]["style"] == 4
    await question.press("Enable")
    return question.text


def enabled(host, guild_id):
    return {channel.id for channel in host.engine.settings.channels(guild_id) if channel.enabled}


async def test_one_command_and_one_notice_serve_the_whole_server(discord, room, rooms, host):
    (_, bot_spam, venting), staff = rooms
    others = [discord.add_channel(room.guild_id, kind) for kind in (NEWS, FORUM)]
    voice = discord.add_channel(room.guild_id, VOICE)
    adult = discord.add_channel(room.guild_id, nsfw=True)
    for line in CHAT:
        discord.say(room, line)
    await discord.command(venting, "shaney disable")
    question = await discord.command(room, "shaney enable", scope="server")
    assert not enabled(host, room.guild_id)
    for why, channel in [
        ("disabled", venting),
        ("age-restricted", adult),
        ("guests", voice),
        ("can read it", staff[0]),
    ]:
        assert any(why in line and str(channel.id) in line for line in question.text.split("\n"))
    await question.press("Enable")
    assert enabled(host, room.guild_id) == {c.id for c in (room, bot_spam, *others)}
    (notice,) = discord.posts
    assert str(bot_spam.id) in notice["content"] and "/privacy optout" in notice["content"]
    assert "piano" in await discord.ask(bot_spam, "piano") and await discord.ask(room)
    assert len(host.engine._chains._entries) == 1
    later = discord.add_channel(room.guild_id)
    assert "not switched on" in await discord.ask(later)
    await discord.command(room, "shaney disable", scope="server")
    assert not enabled(host, room.guild_id)
    await enable_server(discord, room)
    assert enabled(host, room.guild_id) == {c.id for c in (room, bot_spam, later, *others)}


async def test_the_preview_names_a_bot_that_sees_only_some_channels(discord, room, rooms, host):
    public, _ = rooms
    bridge, other = (discord.add_role(room.guild_id, of_bot=bot_id) for bot_id in (1, 2))
    discord.overwrite(public[1], bridge, view_channel=False)
    discord.overwrite(public[2], other, view_channel=True)
    assert f"only some of them: <@&{bridge}>." in await enable_server(discord, room)


async def test_ten_times_the_channels_and_roles_cost_the_proof_ten_times_as_much(
    discord, idle_host, monkeypatch
):
    def add_server(size):
        guild_id = discord.add_guild()
        for bot_id in range(1, 6):
            discord.add_role(guild_id, of_bot=bot_id)
        for _ in range(size):
            channel = discord.add_channel(guild_id)
            discord.overwrite(channel, discord.add_role(guild_id), view_channel=True)
        return channel

    def counted(*arguments, effect=Audiences._effect):
        looks[threading.current_thread() is threading.main_thread()] += 1
        return effect(*arguments)

    monkeypatch.setattr(Audiences, "_effect", counted)
    servers, costs = [add_server(5), add_server(50)], []
    await idle_host.start()
    for here in servers:
        looks = Counter()
        await enable_server(discord, here, history=0)
        await discord.ask(here)
        costs.append((looks[True], looks[False]))
    for small, large in zip(*costs, strict=True):  # On the event loop, and off it.
        assert 0 < large < 13 * small


async def test_staff_hear_the_public_and_never_the_other_way(discord, room, rooms, host):
    public, staff = rooms
    await enable_server(discord, staff[0])
    assert enabled(host, room.guild_id) == {channel.id for channel in staff}
    await enable_server(discord, room)
    for channel, chat in [(room, CHAT), (staff[1], SECRETS)]:
        for line in chat:
            discord.say(channel, line)
    assert "zanzibar" in await host.says(staff[0], "zanzibar", 3)
    assert "zanzibar" not in await host.says(public[1], "zanzibar")
    status = (await discord.command(room, "shaney status")).text
    assert f"I draw on <#{room.id}>, <#{public[1].id}>" in status
    assert f"<#{staff[1].id}>. Not everyone here can read it" in status
    rights = Permissions(manage_messages=True)
    assert (
        str(staff[1].id)
        not in (await discord.command(room, "shaney status", by=MEMBER, rights=rights)).text
    )


async def test_a_category_is_enabled_and_disabled_as_one(discord, room, host):
    category = discord.add_channel(room.guild_id, CATEGORY)
    inside = [discord.add_channel(room.guild_id, parent_id=str(category.id)) for _ in range(2)]
    await enable_server(discord, room, channel=category, scope="channel")
    assert enabled(host, room.guild_id) == {channel.id for channel in inside}
    await discord.command(room, "shaney disable", channel=category)
    assert not enabled(host, room.guild_id)


@pytest.mark.parametrize(
    "change",
    ["private", "one member", "history", "nsfw", "spoiler", "hidden", "unshared", "disabled"],
)
async def test_a_source_drops_out_from_the_next_post(discord, room, host, change):
    source = discord.add_channel(room.guild_id)
    await enable_server(discord, room)
    for channel, chat in [(room, CHAT), (source, SECRETS)]:
        for line in chat:
            discord.say(channel, line)
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    answer = {
        "private": lambda: discord.overwrite(source, room.guild_id, view_channel=False),
        "one member": lambda: discord.overwrite(source, OTHER_MEMBER, view_channel=False),
        "history": lambda: discord.overwrite(source, room.guild_id, read_message_history=False),
        "nsfw": lambda: discord.change(source, nsfw=True),
        "spoiler": lambda: discord.change(source, flags=1 << 21),
        "hidden": lambda: discord.deny(source, view_channel=True),
        "unshared": lambda: discord.command(source, "shaney settings", shared=False),
        "disabled": lambda: discord.command(source, "shaney disable"),
    }[change]()
    if answer:
        await answer
    assert "zanzibar" not in await host.says(room, "zanzibar", 4)


async def test_a_timer_from_before_a_fresh_login_does_not_go_by_the_old_rights(
    discord, room, idle_host
):
    source = discord.add_channel(room.guild_id)
    host = await idle_host.start(timer_seconds=3600)
    await enable_server(discord, room)
    for line in CHAT + SECRETS:
        discord.say(source, line)
    discord.say(room, "zanzibar")
    await host.heard_everything()
    await discord.gateway.drop(resumable=False)
    discord.overwrite(source, room.guild_id, view_channel=False)
    await host.event("ready")
    await host.bot.timers._run(room.id, seconds=0)
    assert len(discord.posts) == 1


@pytest.mark.parametrize("by", ["settings", "enable"])
async def test_a_channel_that_was_told_here_only_takes_a_confirmation_and_a_notice(
    discord, room, host, by
):
    told = discord.add_channel(room.guild_id)
    await host.enable(told, CHAT + SECRETS)
    if by == "settings":
        await host.enable(room)
        await (await discord.command(room, "shaney settings", shared=True)).press("Share")
        question = await discord.command(told, "shaney settings", shared=True)
        assert "zanzibar" not in await host.says(room, "zanzibar", 3)
    else:
        question = await discord.command(room, "shaney enable", scope="server")
    assert "earlier messages" in question.text and len(discord.posts_in(told)) == 1
    await question.press("Share" if by == "settings" else "Enable")
    first, second = discord.posts_in(told)
    assert "here only" in first and "earlier messages included" in second
    assert "zanzibar" in await host.says(room, "zanzibar", 3)


async def test_one_channel_only_listens_and_another_only_talks(discord, room, host):
    bot_spam = discord.add_channel(room.guild_id)
    await enable_server(discord, room)
    await discord.command(room, "shaney settings", mode="listen", chance=100)
    await discord.command(bot_spam, "shaney settings", mode="talk")
    for line in [*CHAT, f"<@{discord.bot_id}> hello"]:
        discord.say(room, line)
    discord.say(bot_spam, "not to be learned")
    assert (await discord.command(room, "babble")).is_private
    assert "piano" in await discord.ask(bot_spam, "piano") and len(discord.posts_in(room)) == 1
    await discord.command(bot_spam, "shaney settings", mode="both")
    await (await discord.command(bot_spam, "shaney backfill")).says("finished")
    assert await host.stored(bot_spam) == []


async def test_status_suggests_a_backfill_only_while_there_is_unread_history(discord, room, host):
    for line in CHAT:
        discord.say(room, line)
    await discord.command(room, "shaney enable", history=10)
    await until(lambda: not host.engine.backfills.running(room.id))
    assert "/shaney backfill" in (await discord.command(room, "shaney status")).text
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert "backfill" not in (await discord.command(room, "shaney status")).text


async def test_an_erasure_in_a_shared_channel_points_to_the_others(discord, room, host):
    discord.add_channel(room.guild_id)
    await enable_server(discord, room)
    assert "scope:server" in (await discord.command(room, "shaney forget", phrase="raid")).text
    assert "scope:server" in (await host.confirm(room, "shaney reset")).text
    assert "scope:server" not in (await host.confirm(room, "shaney reset", scope="server")).text


@pytest.mark.parametrize(("mode", "untrue"), [("talk", "I keep what"), ("listen", "Mention me")])
async def test_a_notice_fits_the_channel_s_mode(discord, room, host, mode, untrue):
    await discord.command(room, "shaney enable")
    assert untrue in discord.posts[0]["content"]
    await discord.command(room, "shaney settings", mode=mode)
    await discord.command(room, "shaney disable")
    await discord.command(room, "shaney enable")
    assert untrue not in discord.posts[1]["content"]
