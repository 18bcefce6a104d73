"""The count of laughing reactions, from events, history and files to the voice."""

import json

import pytest

from shaney.engine import speaker
from shaney.engine.chains import cache
from shaney.store.messages import laughs
from tests.loopback.world import MEMBER, OTHER_MEMBER
from tests.shared import CHAT
from tests.waiting import until


def counts(host, room, said):
    stored = host.store.read(laughs.newest, [room.id])
    return [stored.get(int(each["id"]), 0) for each in said]


@pytest.mark.parametrize("small_words", [cache.SMALL_WORDS, 0], ids=["small", "large"])
async def test_laughs_are_counted_as_they_come_and_go(
    discord, room, host, monkeypatch, small_words
):
    monkeypatch.setattr(cache, "SMALL_WORDS", small_words)
    said = await host.enable(room)
    kekw = discord.add_emoji(room.guild_id, "KEKW")
    for message in said[:6]:
        discord.react(message, 2)
        discord.react(message, 1, kekw, by=OTHER_MEMBER)
        discord.react(message, 4, "👍")
        discord.react(message, 1, "🤣", by=discord.bot_id)
    discord.react(said[1], -1)
    discord.clear_reactions(said[2])
    discord.clear_reactions(said[3], "😂")
    discord.delete(said[4])
    discord.edit(said[5], "worded better")
    await until(lambda: counts(host, room, said[:7]) == [3, 2, 0, 1, 0, 3, 0], pause=0.02)

    given = []
    rules = speaker.Rules
    monkeypatch.setattr(speaker, "Rules", lambda **all: given.append(all) or rules(**all))
    await discord.ask(room)
    assert given[0]["laughs"] == {
        int(said[n]["id"]): c for n, c in {0: 3, 1: 2, 3: 1, 5: 3}.items()
    }


async def test_history_gives_counts_and_mends_them_after_a_gap(discord, room, host):
    said = [discord.say(room, line) for line in CHAT[:3]]
    discord.react(said[0], 2)
    discord.react(said[1], 1, by=discord.bot_id)
    await discord.command(room, "shaney enable")
    await host.comes_to_store(room, CHAT[:3])
    assert counts(host, room, said) == [2, 0, 0]
    await host.stop()
    discord.react(said[0], -2)
    discord.react(said[2], 5, "💀")
    await host.start()
    await until(lambda: counts(host, room, said) == [0, 0, 5], pause=0.02)


def test_an_export_keeps_its_counts(shaney, tmp_path):
    reactions = [{"emoji": {"name": "😂"}, "count": 3}, {"emoji": {"name": "👍"}, "count": 9}]
    messages = [
        {"id": "11", "author": {"id": "5"}, "content": "a joke", "reactions": reactions},
        {"id": "12", "author": {"id": "5"}, "content": "no joke", "reactions": []},
    ]
    exported = json.dumps({"messages": messages})
    for channel in (2, 3):
        (tmp_path / "chat.json").write_text(exported)
        shaney("import", "chat.json", "--guild", channel, "--channel", channel)
        exported = shaney("export", "--channel", channel).stdout
        lines = map(json.loads, exported.splitlines())
        assert [line.get("reactions") for line in lines] == [{"😂": 3}, None]


async def test_no_laugh_counts_from_its_author_or_from_the_ignored_or_opted_out(
    discord, room, host
):
    said = await host.enable(room, CHAT[:2])
    by_role, by_name, opted_out = range(1000, 1003)
    await discord.command(room, "shaney ignore", who=discord.add_role(room.guild_id, by_role))
    await discord.command(room, "shaney ignore", who=by_name)
    await host.confirm(room, "privacy optout", by=opted_out)
    for message in said:
        discord.react(message, by=OTHER_MEMBER)
    for user_id in (MEMBER, by_role, by_name, opted_out):
        for message in said:
            discord.react(message, by=user_id)
        discord.react(said[1], -1, by=user_id)
    await host.heard_everything()
    assert counts(host, room, said) == [1, 1]
