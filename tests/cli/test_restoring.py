"""`shaney restore`, around a real bot."""

import shutil

import pytest

from shaney.config import Settings
from shaney.store.opening import open_store
from shaney.store.settings import all_servers, find_channel, find_member
from tests.helpers import stored
from tests.loopback.world import OTHER_MEMBER
from tests.waiting import until


async def test_a_restore_keeps_every_later_choice_and_erasure(
    discord, room, spawn, shaney, settings
):
    where = {"SHANEY_DATABASE_URL": settings.database_url or "", "SHANEY_KEY": settings.key or ""}
    disabled, reset = (discord.add_channel(room.guild_id) for _ in range(2))
    bot = await (await spawn(**where)).ready()
    for channel in (room, disabled, reset):
        await discord.command(channel, "shaney enable")
    _, deleted, edited, _ = (discord.say(room, text) for text in ("kept", "gone", "typo", "a cat"))
    discord.say(room, "theirs", OTHER_MEMBER)
    discord.say(reset, "before the reset")
    await discord.command(room, "shaney status")
    assert shaney("backup", "old.db", **where).returncode == 0

    discord.delete(deleted)
    discord.edit(edited, "no typo")
    await (await discord.command(room, "shaney forget", phrase="cat")).press()
    await (await discord.command(room, "privacy optout", by=OTHER_MEMBER)).press()
    await (await discord.command(reset, "shaney reset")).press()
    await discord.command(room, "shaney block", word="piano")
    await discord.command(disabled, "shaney disable")
    discord.say(disabled, "while disabled")
    discord.say(room, "after the opt-out", OTHER_MEMBER)
    discord.say(room, "after the backup")
    refused = shaney("restore", "old.db", "--yes", **where)
    assert refused.returncode == 2 and "already running" in refused.stderr
    await bot.stop()

    unconfirmed = shaney("restore", "old.db", **where)
    assert unconfirmed.returncode == 2 and "--yes" in unconfirmed.stderr
    assert shaney("restore", "old.db", "--yes", **where).returncode == 0
    with open_store(settings) as store:
        assert stored(store, room.id) == ["kept", "no typo"]
        assert store.read(find_member, OTHER_MEMBER).opted_out
        assert store.read(all_servers)[0].blocked == {"piano"}
        assert not store.read(find_channel, disabled.id).enabled
        await (await spawn(**where)).ready()
        await until(lambda: stored(store, room.id) == ["kept", "no typo", "after the backup"])
        assert stored(store, disabled.id) == stored(store, reset.id) == []


@pytest.mark.parametrize("present", ["damaged", "replaced by hand"])
async def test_with_no_store_to_ask_it_learns_nothing_since_the_backup(
    discord, room, spawn, shaney, tmp_path, present
):
    bot = await (await spawn()).ready()
    await discord.command(room, "shaney enable")
    discord.say(room, "before the backup")
    await discord.command(room, "shaney status")
    shaney("backup", "old.db")
    discord.say(room, "perhaps opted out since")
    await bot.stop()
    if present == "damaged":
        (tmp_path / "data/shaney.db").write_bytes(b"not a database" * 1000)
        restore = shaney("restore", "old.db", "--yes")
        assert restore.returncode == 0 and "cannot know" in restore.stderr
    else:
        shutil.copy(tmp_path / "old.db", tmp_path / "data/shaney.db")
    bot = await (await spawn()).ready()
    discord.say(room, "after the restore")
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert "cannot know" in bot.output
    with open_store(Settings(data_dir=tmp_path / "data")) as store:
        assert stored(store, room.id) == ["before the backup", "after the restore"]


@pytest.mark.parametrize("content", [None, b"", b"some text" * 500], ids=["none", "empty", "text"])
def test_what_is_no_backup_changes_nothing(shaney, tmp_path, content):
    (tmp_path / "chat.txt").write_text("some words")
    shaney("import", "chat.txt", "--guild", 1, "--channel", 10)
    if content is not None:
        (tmp_path / "old.db").write_bytes(content)
    result = shaney("restore", "old.db", "--yes")
    assert result.returncode == 2 and "old.db" in result.stderr
    assert "some words" in shaney("export", "--channel", 10).stdout
