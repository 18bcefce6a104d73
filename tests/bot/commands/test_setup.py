import asyncio

import pytest
from discord import Permissions

from tests.loopback.world import MEMBER, OTHER_MEMBER
from tests.shared import CHAT, SECRETS

FOR_ADMINS = {
    "enable": {},
    "disable": {},
    "settings": {},
    "backfill": {},
    "reset": {},
    "server": {},
    "import": {"file": ("a.txt", b"a")},
    "link": {"name": "Ann"},
}
FOR_MODERATORS = {
    "status": {},
    "log": {},
    "ignore": {},
    "unignore": {"who": MEMBER},
    "pause": {"minutes": 1},
    "forget": {"minutes": 1},
    "block": {},
    "unblock": {"word": "x"},
}


async def test_rights_are_checked_when_a_command_runs(discord, room, host):
    (declared,) = (command for command in discord.commands if command["name"] == "shaney")
    assert {option["name"] for option in declared["options"]} == {*FOR_ADMINS, *FOR_MODERATORS}
    await host.enable(room)
    for names, rights, needed in [
        (FOR_ADMINS, Permissions(manage_messages=True), "Manage Server"),
        (FOR_MODERATORS, Permissions.none(), "Manage Messages"),
    ]:
        for name, options in names.items():
            answer = await discord.command(room, f"shaney {name}", rights=rights, **options)
            assert answer.is_private and f"need the {needed}" in answer.text


async def test_manage_server_alone_is_enough_to_set_it_up(discord, room, host):
    rights = Permissions(manage_guild=True)
    await discord.command(room, "shaney enable", rights=rights)
    assert "listening" in discord.posts[0]["content"]
    assert "Enabled" in (await discord.command(room, "shaney status", rights=rights)).text


@pytest.mark.parametrize("scope", ["channel", "server"])
async def test_reset_erases_its_scope_and_keeps_settings(discord, room, host, scope):
    next_door, elsewhere = (
        discord.add_channel(room.guild_id),
        discord.add_channel(discord.add_guild()),
    )
    old, *_ = await host.enable(room)
    await host.enable(next_door)
    await host.enable(elsewhere)
    await discord.command(room, "shaney settings", timer=7)
    await discord.ask(room)
    question = await discord.command(room, "shaney reset", scope=scope)
    assert f"{len(CHAT) * (1 + (scope == 'server'))} messages" in question.text
    assert question.is_private and question.buttons["Erase"]["style"] == 4
    assert not (await question.press()).buttons
    assert "0 messages" in await discord.ask(room)
    discord.announce("MESSAGE_UPDATE", old | {"pinned": True})
    discord.say(room, "a fresh start")
    await host.heard_everything()
    await host.restart()
    await host.caught_up(room)
    assert await host.stored(room) == ["a fresh start"]
    assert await host.stored(next_door) == (CHAT if scope == "channel" else [])
    assert await host.stored(elsewhere) == CHAT
    assert "every 7 min" in (await discord.command(room, "shaney status")).text


async def test_only_the_caller_can_confirm_and_only_while_they_have_the_right(discord, room, host):
    await host.enable(room)
    question = await discord.command(room, "shaney reset")
    assert "Only the one" in (await question.press(by=MEMBER, rights=Permissions.all())).text
    assert "Manage Server" in (await question.press(rights=Permissions.none())).text
    assert "Nothing was erased" in (await question.press("Cancel")).text
    assert "expired or been used" in (await question.press()).text
    assert await host.stored(room) == CHAT


async def test_a_press_counts_even_before_the_bot_hears_that_its_question_was_sent(
    discord, room, host
):
    await host.enable(room)
    release = asyncio.Event()
    discord.before["update_original_webhook_message"] = release.wait
    assert "Erased" in (await host.confirm(room, "shaney reset")).text
    release.set()


async def test_forget_erases_what_matches_and_no_backfill_restores_it(discord, room, host):
    discord.say(room, "an old Cat!", seconds_ago=600)
    discord.say(room, "an old catalogue", seconds_ago=600)
    discord.say(room, "an old dog", OTHER_MEMBER, seconds_ago=600)
    await discord.command(room, "shaney enable")
    discord.say(room, "a new bird")
    assert "Give a member" in (await discord.command(room, "shaney forget")).text
    assert not (await discord.command(room, "shaney forget", phrase="dog", minutes=5)).buttons
    for options in [{"phrase": "ＣＡＴ"}, {"member": OTHER_MEMBER}, {"minutes": 5}]:
        assert "Erased 1 message." in (await host.confirm(room, "shaney forget", **options)).text
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == ["an old catalogue"]


async def test_a_blocked_word_is_never_said_again_in_that_server(discord, room, host):
    elsewhere = discord.add_channel(discord.add_guild())
    await host.enable(room, CHAT + SECRETS)
    await host.enable(elsewhere, CHAT + SECRETS)
    await discord.ask(room)
    await discord.command(room, "shaney block", word="ＺａｎｚｉＢＡＲ")
    assert "zanzibar" not in await host.says(room, "zanzibar")
    assert "zanzibar" in await host.says(elsewhere, "zanzibar")
    await discord.command(room, "shaney block", word="**<@1>**")
    listing = await discord.command(room, "shaney block")
    assert listing.is_private and listing.text.split("\n")[1:] == [r"\*\*\<\@1\>\*\*", "zanzibar"]
    await discord.command(room, "shaney unblock", word="Zanzibar")
    assert "zanzibar" in await host.says(room, "zanzibar")


async def test_a_long_list_of_blocked_phrases_comes_as_a_file(discord, room, host):
    for number in range(22):
        await discord.command(room, "shaney block", word=f"{number:0100}")
    (file,) = (await discord.command(room, "shaney block")).files
    assert len(file.splitlines()) == 22


async def test_a_pause_silences_it_while_learning_goes_on(discord, room, host, clock):
    await host.enable(room)
    await discord.command(room, "shaney pause", minutes=10)
    discord.say(room, f"<@{discord.bot_id}> hello")
    discord.say(room, "learned while paused")
    assert "paused" in (await discord.command(room, "babble")).text
    assert "paused" in (await discord.command(room, "shaney status")).text
    assert len(discord.posts) == 1 and (await host.stored(room))[-1] == "learned while paused"
    clock.ahead = 11 * 60 * 10**6
    await discord.ask(room)
    await discord.command(room, "shaney pause", minutes=10)
    await discord.command(room, "shaney pause", minutes=0)
    await discord.ask(room)


async def test_status_names_the_reason_for_each_silence(discord, room, host):
    async def status():
        return (await discord.command(room, "shaney status")).text

    assert "not enabled" in await status()
    await host.enable(room, [])
    assert "too little text" in await status()
    for line in CHAT:
        discord.say(room, line)
    assert "Silent" not in await status() and f"{len(CHAT)} messages" in await status()
    assert "permission" not in await status()
    discord.deny(room, attach_files=True)
    assert "Attach Files permission I can't make posters" in await status()
    discord.deny(room, add_reactions=True)
    assert "Add Reactions permission I can't add reactions" in await status()
    assert "Silent" not in await status() and "Attach Files" not in await status()
    discord.deny(room, send_messages=True)
    discord.say(room, f"<@{discord.bot_id}> this must not be tried")
    assert "Send Messages" in await status()
    discord.deny(room, view_channel=True)
    assert "View Channel" in await status()
    assert "Erased" in (await host.confirm(room, "shaney reset")).text


async def test_status_says_when_it_speaks_from_a_window(discord, room, idle_host):
    host = await idle_host.start(window_words=500)
    await host.enable(room, SECRETS + CHAT)
    assert "newest 500 words" in (await discord.command(room, "shaney status")).text
    assert "zanzibar" not in await host.says(room, "zanzibar")
    assert await host.stored(room) == SECRETS + CHAT
