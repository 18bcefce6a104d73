import asyncio
import json
from types import SimpleNamespace

import pytest
from aiohttp import web

from shaney.bot.commands import buttons
from shaney.engine import uploads as uploading
from shaney.imports import child
from shaney.store.messages import selections, uploads
from tests.imports.reading import zipped
from tests.imports.samples import ANSWERED, ASKED, TELEGRAM_ACCOUNT
from tests.loopback.world import OTHER_MEMBER
from tests.shared import CHAT, SECRETS
from tests.waiting import until


async def test_an_upload_takes_a_choice_and_a_button_and_posts_a_notice(
    discord, room, host, tmp_path
):
    await host.enable(room, [])
    file = ("account.zip", zipped({"result.json": TELEGRAM_ACCOUNT}))
    listing = await discord.command(room, "shaney import", file=file)
    assert listing.is_private and "Lunch" in listing.text and not listing.buttons
    question = await discord.command(room, "shaney import", file=file, chat="Lunch")
    assert "never saw" in question.text and "Lunch" in question.text and not await host.stored(room)
    assert "Learned 2 messages" in (await question.press("Import")).text
    assert await host.stored(room) == [ASKED, ANSWERED]
    assert "imported 2 messages" in discord.posts_in(room)[1]
    again = await discord.command(room, "shaney import", file=file, chat="Lunch")
    assert "Learned 0" in (await again.press("Import")).text and len(discord.posts) == 2
    assert all(path.name.startswith("shaney.") for path in host.folder.iterdir())


async def test_an_uploads_authors_serve_for_opt_outs_and_never_for_imitation(discord, room, host):
    next_door = discord.add_channel(room.guild_id)
    await (await discord.command(room, "shaney enable", scope="server")).press("Enable")
    real = [discord.say(next_door, line, OTHER_MEMBER) for line in CHAT]
    ids = [message["id"] for message in real[:6]] + [None] * 6
    forged = [
        {"id": key, "author": OTHER_MEMBER, "text": t}
        for key, t in zip(ids, SECRETS * 2, strict=True)
    ]
    file = ("forged.json", json.dumps(forged).encode())
    await (await discord.command(room, "shaney import", file=file)).press("Import")
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    for _ in range(3):
        await discord.command(room, "babble", by=OTHER_MEMBER, like=OTHER_MEMBER, about="zanzibar")
        assert "zanzibar" not in discord.posts[-1]["content"]
    await host.confirm(room, "privacy optout", by=OTHER_MEMBER)
    assert await host.stored(room) == []


@pytest.mark.parametrize(
    ("limit", "value", "why"),
    [
        ("QUOTA_MESSAGES", 100, "quota"),
        ("QUOTA_BYTES", 6000, "quota"),
        ("MAX_FILE_BYTES", 5000, "up to"),
    ],
)
async def test_a_server_has_a_quota(discord, room, host, monkeypatch, limit, value, why):
    monkeypatch.setattr(uploading, limit, value)
    next_door = discord.add_channel(room.guild_id)
    for channel in (room, next_door):
        await host.enable(channel, [])
    first, second = (("a.txt", "\n".join(lines).encode()) for lines in (CHAT[:60], CHAT * 2))
    await (await discord.command(room, "shaney import", file=first)).press("Import")
    refusal = await discord.command(next_door, "shaney import", file=second)
    assert why in refusal.text and not refusal.buttons


async def test_a_bad_upload_is_named_as_text(discord, room, host):
    await host.enable(room, [])
    refusal = await discord.command(room, "shaney import", file=("**x**.json", b'{"text": "cut'))
    assert refusal.is_private and r"\*\*x\*\*" in refusal.text and "cut off" in refusal.text


WRONG_CHAT = ("wrong.txt", "\n".join(f"{line} {n}" for n, line in enumerate(SECRETS * 5)).encode())


@pytest.fixture
async def halfway(discord, room, host, monkeypatch):
    """An upload that has written its first messages, and goes on when `go_on` is set."""
    monkeypatch.setattr(uploading, "_MESSAGES_PER_WRITE", 10)
    monkeypatch.setattr(buttons, "_SECONDS_BEFORE_ACKNOWLEDGING", 0)
    await host.enable(room)
    runtime = host.engine._runtime
    write, go_on = runtime.write, asyncio.Event()

    async def hold(written):
        verdicts = await written
        await go_on.wait()
        return verdicts

    def write_slowly(query, *arguments):
        written = write(query, *arguments)
        return hold(written) if query is uploads.write else written

    runtime.write = write_slowly
    press = (await discord.command(room, "shaney import", file=WRONG_CHAT)).click("Import")
    await until(lambda: press.callback and rows(host, room) > len(CHAT))
    return SimpleNamespace(press=press, go_on=go_on)


def rows(host, channel):
    """How many messages a channel has in the store, whether they count yet or not."""
    return host.store.read(selections.count_all)[channel.id]


async def test_an_upload_is_said_only_once_it_is_announced(discord, room, host, halfway):
    assert "zanzibar" not in await host.says(room, "zanzibar", 2)
    halfway.go_on.set()
    await halfway.press.says("Learned 30")
    assert "imported 30" in discord.posts_in(room)[-1]
    assert "zanzibar" in await host.says(room, "zanzibar", 2)


@pytest.mark.parametrize(
    ("command", "options", "left"), [("reset", {}, []), ("forget", {"phrase": "zanzibar"}, CHAT)]
)
async def test_an_erasure_cancels_an_upload(discord, room, host, halfway, command, options, left):
    await host.confirm(room, f"shaney {command}", **options)
    halfway.go_on.set()
    await halfway.press.says("cancels an upload")
    assert await host.stored(room) == left and rows(host, room) == len(left)
    assert len(discord.posts) == 1


async def test_a_restart_leaves_none_of_an_upload_and_it_can_be_repeated(
    discord, room, host, halfway
):
    await host.restart()
    assert "zanzibar" not in await host.says(room, "zanzibar", 2)
    assert await host.stored(room) == CHAT
    question = await discord.command(room, "shaney import", file=WRONG_CHAT)
    await question.click("Import").says("Learned 30")


async def test_an_upload_whose_notice_fails_is_not_kept(discord, room, host, halfway):
    discord.fail("create_message", 403)
    halfway.go_on.set()
    await halfway.press.says("could not post the notice")
    assert rows(host, room) == len(CHAT)


async def test_a_forget_that_matches_nothing_yet_still_cancels_an_upload(
    discord, room, host, halfway
):
    question = await discord.command(room, "shaney forget", phrase="29")
    assert "Erase 0 messages" in question.text and "cancels the upload" in question.text
    await question.press()
    halfway.go_on.set()
    await halfway.press.says("cancels an upload")


async def test_a_restart_clears_away_what_an_upload_had_written(room, host, halfway):
    await host.restart()
    await until(lambda: not host.store.read(uploads.unfinished))
    assert rows(host, room) == len(CHAT)


async def test_a_restart_finishes_an_upload_that_lacked_only_its_notice(
    discord, room, host, halfway
):
    (pending,) = host.store.read(uploads.unfinished)
    written = rows(host, room)
    host.store.write(uploads.note_written, pending.id, written - len(CHAT))
    await host.restart()
    await until(lambda: not host.store.read(uploads.unfinished))
    assert f"imported {written - len(CHAT)} messages" in discord.posts_in(room)[-1]
    assert len(await host.stored(room)) == written


async def test_an_upload_with_a_message_longer_than_any_chats_is_refused(discord, room, host):
    await host.enable(room, [])
    file = ("a.json", json.dumps({"text": "word " * 20_001}).encode())
    refusal = await discord.command(room, "shaney import", file=file)
    assert "over 100" in refusal.text and not refusal.buttons


async def test_one_long_paste_does_not_cost_an_upload_the_rest(discord, room, host):
    await host.enable(room, [])
    file = ("a.json", json.dumps([{"text": "word " * 4001}, {"text": CHAT[0]}]).encode())
    answer = await (await discord.command(room, "shaney import", file=file)).press("Import")
    await answer.says("1 too long")
    assert await host.stored(room) == CHAT[:1]


async def test_an_upload_that_takes_too_long_keeps_nothing_and_can_be_repeated(
    discord, room, host, monkeypatch
):
    await host.enable(room, [])
    question = await discord.command(room, "shaney import", file=WRONG_CHAT)
    with monkeypatch.context() as patch:
        patch.setattr(child, "MAX_SECONDS", 0)
        await question.click("Import").says("took too long")
    assert rows(host, room) == 0 and not host.store.read(uploads.unfinished)
    question = await discord.command(room, "shaney import", file=WRONG_CHAT)
    await question.click("Import").says("Learned 30")


@pytest.mark.parametrize("mishap", ["a stop", "a lost answer"])
async def test_an_upload_whose_notice_appeared_is_kept(discord, room, host, halfway, mishap):
    async def meet_mishap():
        del discord.before["create_message"]
        if mishap == "a stop":
            return await has_stopped.wait()
        raise web.HTTPServiceUnavailable

    has_stopped = asyncio.Event()
    discord.before["create_message"] = meet_mishap
    halfway.go_on.set()
    await until(lambda: len(discord.posts) == 2)
    if mishap == "a stop":
        await host.stop()
        has_stopped.set()
        await host.start()
    await until(lambda: not host.store.read(uploads.unfinished))
    assert len(await host.stored(room)) == len(CHAT) + 30 and len(discord.posts) == 2
