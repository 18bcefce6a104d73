"""Where Discord is less kind than one would guess: replies, bots' roles, guests and emoji."""

import asyncio
import re

import pytest
from discord import Permissions

from tests.loopback.world import FORUM, MEMBER, OTHER_MEMBER, TEXT, VOICE
from tests.shared import CHAT, SECRETS

OTHER_BOT = 300_000_000_000_000_000
CHANNEL_MODERATOR = {"by": OTHER_MEMBER, "rights": Permissions(manage_messages=True)}


def members_only(discord, guild_id, role):
    channel = discord.add_channel(guild_id)
    discord.overwrite(channel, guild_id, view_channel=False)
    discord.overwrite(channel, role, view_channel=True)
    return channel


@pytest.mark.parametrize("command", ["babble", "scene"])
async def test_a_reply_to_a_commands_post_is_answered_in_context(
    discord, room, host, monkeypatch, command
):
    await host.enable(room)
    for line in CHAT:
        discord.say(room, line, OTHER_MEMBER)
    await discord.command(room, "privacy imitation", by=OTHER_MEMBER, allow=True)
    cast = {"like": MEMBER} if command == "babble" else {"first": MEMBER, "second": OTHER_MEMBER}
    await discord.command(room, command, by=MEMBER, **cast)
    post, requests, speak = discord.posts[-1], [], host.engine.speak
    monkeypatch.setattr(
        host.engine, "speak", lambda *args: requests.append(args[-1]) or speak(*args)
    )
    reply = discord.reply(post, "why is that?")
    await host.finished_responding()
    assert str(discord.posts[-1]["message_reference"]["message_id"]) == reply["id"]
    context, asked = requests[0].exchange
    assert asked == "why is that?" and context.split()[-2] in post["content"]
    assert "Imitation" not in context and "user" not in context


async def test_another_bots_role_is_no_reader_but_is_named(discord, room, host):
    members = discord.add_role(room.guild_id)
    bridge = discord.add_role(room.guild_id, of_bot=OTHER_BOT)
    everywhere = discord.add_role(room.guild_id, of_bot=OTHER_BOT + 1)
    lounge, art, games = (members_only(discord, room.guild_id, members) for _ in range(3))
    discord.overwrite(lounge, bridge, view_channel=True)
    for channel in (lounge, art, games):
        discord.overwrite(channel, everywhere, view_channel=True)
    preview = await discord.command(lounge, "shaney enable", scope="server")
    assert f"<@&{bridge}>. **A bridge" in preview.text and str(everywhere) not in preview.text
    assert "3 channels" in (await preview.press("Enable")).text
    for line in CHAT + SECRETS:
        discord.say(art, line)
    assert "zanzibar" in await host.says(lounge, "zanzibar", 2)


async def test_a_failed_proof_names_the_role(discord, room, host):
    members, visitors = (discord.add_role(room.guild_id) for _ in range(2))
    lounge, art = (members_only(discord, room.guild_id, members) for _ in range(2))
    discord.overwrite(lounge, visitors, view_channel=True)
    for here, other in [(lounge, art), (art, lounge)]:
        preview = await discord.command(here, "shaney enable", scope="server")
        assert re.search(f"<#{other.id}>. Not .* For one, <@&{visitors}> cannot", preview.text)


async def test_the_preview_of_a_large_server_loses_nothing_that_matters(discord, room, host):
    for _ in range(60):
        discord.add_channel(room.guild_id)
        discord.overwrite(
            discord.add_channel(room.guild_id), discord.add_role(room.guild_id), view_channel=False
        )
    await host.enable(room, [])
    preview = await discord.command(room, "shaney enable", scope="server")
    assert "will be shared too" in preview.text and "I'll post one notice" in preview.text
    assert preview.text.endswith("The file has all 60.") and "Enable" in preview.buttons


async def test_a_voice_channels_guest_hears_no_other_channel(discord, room, host):
    voice = discord.add_channel(room.guild_id, VOICE)
    preview = await discord.command(room, "shaney enable", scope="server")
    assert f"<#{voice.id}>. A voice channel's guests could not read" in preview.text
    await preview.press("Enable")
    await host.enable(voice)
    await (await discord.command(voice, "shaney settings", shared=True)).press("Share")
    for line in SECRETS:
        discord.say(room, line)
    discord.guests.add(OTHER_MEMBER)
    assert "zanzibar" not in await discord.ask(voice, "zanzibar", OTHER_MEMBER)
    assert "goose" in await host.says(room, "goose", 2)  # The other way is safe.


async def test_only_emoji_that_would_show_are_posted(discord, room, host):
    own = discord.add_emoji(room.guild_id, "own")
    unusable = [
        "<:foreign:123456789012345678>",
        discord.add_emoji(room.guild_id, "lapsed", available=False),
        discord.add_emoji(room.guild_id, "reserved", roles=[discord.add_role(room.guild_id)]),
    ]
    await host.enable(room, CHAT + [f"{line} {e}" for e in [own, *unusable] for line in CHAT[:6]])
    assert own in await host.says(room, own, 2)
    for emoji in unusable:
        assert emoji not in await host.says(room, emoji, 2)
        assert emoji not in (await discord.command(room, "babble", start=f"{emoji} the")).text


async def test_only_a_real_mention_draws_the_pointer_and_not_in_a_pause(discord, room, host):
    elsewhere = discord.add_channel(room.guild_id)
    await host.enable(room, [])
    discord.say(elsewhere, "we should kick shaney")
    await discord.command(room, "shaney pause", minutes=5, scope="server")
    await host.restart()
    discord.say(elsewhere, f"<@{discord.bot_id}> hello")
    await host.finished_responding()
    assert discord.posts_in(elsewhere) == []
    await discord.command(room, "shaney pause", minutes=0, scope="server")
    assert "/shaney enable" in await discord.ask(elsewhere)


async def test_a_moderator_of_one_channel_neither_sees_nor_lifts_what_is_server_wide(
    discord, room, host
):
    async def answer(name, **options):
        return (await discord.command(room, f"shaney {name}", **CHANNEL_MODERATOR, **options)).text

    await host.enable(room, [])
    await discord.command(room, "shaney block", word="turnip")
    await discord.command(room, "shaney ignore", who=MEMBER)
    lifting = [("unblock", {"word": "turnip"}), ("unignore", {"who": MEMBER})]
    for name, options in [("block", {}), ("ignore", {}), *lifting]:
        assert "the whole server" in await answer(name, **options)
    assert "swede" in await answer("block", word="swede")
    log = await answer("log")
    assert "enable" in log and "turnip" not in log and str(MEMBER) not in log

    discord.add_role(room.guild_id, OTHER_MEMBER, manage_messages=True)
    assert "turnip" in await answer("block") and "turnip" in await answer("log")
    assert "Unblocked" in await answer("unblock", word="turnip")


async def test_privacy_status_links_the_applications_policy(discord, room, idle_host):
    discord.application["privacy_policy_url"] = "https://example.com/privacy"
    await idle_host.start()
    assert "<https://example.com/privacy>" in (await discord.command(room, "privacy status")).text


@pytest.mark.parametrize("kind", [TEXT, FORUM])
async def test_a_poster_in_a_thread_needs_only_the_threads_own_rights(discord, room, host, kind):
    parent = discord.add_channel(room.guild_id, kind)
    thread = discord.add_thread(parent)
    await host.enable(thread)
    discord.deny(parent, send_messages=True)
    assert (await discord.command(thread, "poster")).files
    discord.deny(parent, attach_files=True)
    assert "Attach Files" in (await discord.command(thread, "poster")).text


async def test_null_fields_silence_no_server_and_open_no_channel(discord, room, host, monkeypatch):
    forum, vague = (discord.add_channel(room.guild_id, kind) for kind in (FORUM, TEXT))
    await (await discord.command(room, "shaney enable", scope="server")).press("Enable")
    for channel, lines in [(room, CHAT), (vague, SECRETS)]:
        for line in lines:
            discord.say(channel, line)
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    describe = discord.channel_payload
    unknown = {"permission_overwrites": None}
    monkeypatch.setattr(
        discord, "channel_payload", lambda each: describe(each) | (unknown if each is vague else {})
    )
    discord.deny(forum, view_channel=True)
    discord.change(vague)
    for _ in range(2):
        assert "zanzibar" not in await host.says(room, "zanzibar", 2)
        await host.restart()


async def test_it_starts_without_what_python_3_16_removes(discord, room, idle_host, monkeypatch):
    monkeypatch.delattr(asyncio, "iscoroutinefunction", raising=False)
    host = await idle_host.start()
    await host.enable(room, CHAT[:1])
    assert "Erased 1" in (await host.confirm(room, "shaney reset")).text
