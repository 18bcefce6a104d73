"""A real process on a disk that is really full, and one that is frozen while another takes over."""

import asyncio
import os
import signal
import subprocess
from contextlib import suppress

import pytest

from shaney.config import Settings, Shards
from shaney.store import locks
from shaney.store.cipher import new_key
from shaney.store.opening import open_store
from shaney.store.settings import all_servers, find_channel, find_member
from tests.helpers import stored
from tests.loopback.world import OTHER_MEMBER
from tests.shared import CHAT, SECRETS
from tests.waiting import until


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", folder]).returncode:
        pytest.skip("mounting a small file system takes root, on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**16))


async def test_choices_survive_a_full_disk_a_stop_and_a_start(discord, room, disk, spawn):
    disabled = discord.add_channel(room.guild_id)
    bot = await (await spawn(SHANEY_DATA_DIR=disk)).ready()
    for channel in (room, disabled):
        await discord.command(channel, "shaney enable")
    deleted, *_ = [discord.say(room, line) for line in CHAT]
    for line in SECRETS:
        discord.say(room, line, OTHER_MEMBER)
    assert "zanzibar" in await discord.ask(room, "zanzibar")
    fill(disk)
    later = [f"{line} {number}" for number, line in enumerate(CHAT * 3)]
    for line in later:
        discord.say(room, line)
    await until(lambda: "Storage is failing" in bot.output)
    discord.delete(deleted)
    erased = await (await discord.command(room, "privacy optout", by=OTHER_MEMBER)).press()
    assert "Erased 6" in erased.text
    fill(disk)  # Whatever filled it is still at work.
    assert "not yet saved" not in (await discord.command(disabled, "shaney disable")).text
    assert await bot.stop() == 0
    with open_store(Settings(data_dir=disk)) as store:
        assert stored(store, room.id) == CHAT[1:]

    fill(disk)
    bot = await (await spawn(SHANEY_DATA_DIR=disk)).ready()
    assert "not yet saved" not in (await discord.command(room, "shaney block", word="piano")).text
    assert "it is full" in (await discord.command(room, "shaney status")).text
    with open_store(Settings(data_dir=disk)) as store:
        assert store.read(find_member, OTHER_MEMBER).opted_out
        assert not store.read(find_channel, disabled.id).enabled
        assert store.read(all_servers)[0].blocked == {"piano"}
        (disk / "filler").unlink()
        await until(lambda: stored(store, room.id) == CHAT[1:] + later, pause=0.05)


async def test_a_frozen_shard_that_wakes_after_a_takeover_writes_and_posts_nothing(
    discord, room, spawn, postgres, monkeypatch
):
    settings = Settings(database_url=postgres.new_database(), key=new_key())
    bot = await spawn(SHANEY_DATABASE_URL=settings.database_url, SHANEY_KEY=settings.key)
    await bot.ready()
    await discord.command(room, "shaney enable")
    for line in CHAT:
        discord.say(room, line)
    await discord.ask(room)
    await (await discord.command(room, "privacy optout", by=OTHER_MEMBER)).press()
    monkeypatch.setattr(locks, "SILENT_SECONDS", 0.1)
    monkeypatch.setattr(locks, "HEARTBEAT_SECONDS", 0.1)
    with open_store(settings) as store:
        with store.database.writing():  # So that it is not frozen in the middle of its own turn.
            os.kill(bot.child.pid, signal.SIGSTOP)
        seen = len(discord.posts)
        commands = [
            discord.invoke(room, "privacy optin", by=OTHER_MEMBER),
            discord.invoke(room, "shaney block", word="piano"),
            discord.invoke(room, "babble"),
        ]
        discord.say(room, f"<@{discord.bot_id}> hello")
        discord.say(room, "never learned")
        await asyncio.sleep(0.05)  # For the events to reach its socket.
        with locks.lock_shards(store.database, Shards()):
            os.kill(bot.child.pid, signal.SIGCONT)
            assert await bot.exit_code() == 1 and "took over" in bot.output
        assert store.read(find_member, OTHER_MEMBER).opted_out
        assert not store.read(all_servers)[0].blocked and stored(store, room.id) == CHAT
    assert len(discord.posts) == seen and not any(command.callback for command in commands)
