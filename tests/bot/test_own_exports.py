"""Imported messages that are deleted on Discord while the bot is down."""

import json

import pytest

from shaney.engine.history import gaps
from shaney.models import Message
from shaney.store.messages import gate
from tests.imports.reading import zipped
from tests.shared import CHAT, SECRETS

OLD = ["the first old message", "the second old message", "the third old message"]


def export(place, said):
    messages = [
        {"id": each["id"], "content": each["content"], "author": {"id": each["author"]["id"]}}
        for each in said
    ]
    about = {"guild": {"name": "Garden"}, "channel": {"id": str(place.id), "name": "general"}}
    return json.dumps(about | {"messages": messages})


async def upload(discord, channel, *exports):
    file = ("export.json", exports[0].encode())
    if len(exports) > 1:
        file = ("export.zip", zipped({f"{n}.json": each for n, each in enumerate(exports)}))
    question = await discord.command(channel, "shaney import", file=file, chat="*")
    await question.click("Import").says("Learned")


async def delete_while_down(discord, host, *said):
    await host.heard_everything()
    await host.stop()
    discord.delete(*said)
    await host.start()


@pytest.mark.parametrize("is_a_thread", [False, True], ids=["a channel", "a thread"])
async def test_a_channels_own_export_is_checked_after_a_gap(discord, room, host, is_a_thread):
    place = discord.add_thread(room, archived=True) if is_a_thread else room
    said = [discord.say(place, line) for line in OLD]
    await host.enable(room, [])
    await upload(discord, room, export(place, said))
    await host.stop()
    discord.delete(said[0])
    discord.edit(said[2], "edited since")
    await host.start()
    await host.comes_to_store(room, [OLD[1], "edited since"])


async def test_it_is_checked_before_the_very_next_post(discord, room, host, monkeypatch):
    monkeypatch.setattr(gaps, "SECONDS_PER_PAGE", 3600)
    monkeypatch.setattr(gaps, "SECONDS_PER_MESSAGE", 3600)
    said = [discord.say(room, line) for line in [*SECRETS, *CHAT]]
    await host.enable(room, [])
    await upload(discord, room, export(room, said))
    assert "zanzibar" in await host.says(room, "zanzibar", 2)
    await delete_while_down(discord, host, *said[: len(SECRETS)])
    assert "zanzibar" not in await host.says(room, "zanzibar", 2)


async def test_of_several_channels_exports_only_its_own_is_checked(discord, room, host):
    moved_to, newer = (discord.add_channel(room.guild_id) for _ in range(2))
    places = (room, newer, moved_to)
    said = [discord.say(place, line) for place, line in zip(places, OLD, strict=True)]
    await host.enable(moved_to, [])
    await upload(discord, moved_to, *map(export, places, ([each] for each in said)))
    await host.stop()
    discord.delete_channel(room)
    for each in said[1:]:
        discord.delete(each)
    await host.start()
    await host.comes_to_store(moved_to, OLD[:2])
    await host.engine._recheck.run(host.engine.settings.find(moved_to.id))
    assert await host.stored(moved_to) == OLD[:2]


@pytest.mark.parametrize("proof", ["backfill", "edit", "import"])
async def test_an_earlier_import_gains_its_proof(discord, room, host, proof):
    said = [discord.say(room, line) for line in OLD]
    await host.enable(room, [])
    unproven = [
        Message(int(each["id"]), room.guild_id, room.id, 77, None, 0, line, imported=True)
        for each, line in zip(said, OLD, strict=True)
    ]
    host.store.write(gate.admit, unproven, asked=True)
    if proof == "backfill":
        await (await discord.command(room, "shaney backfill")).says("finished")
    elif proof == "edit":
        discord.edit(said[0], "edited since")
    else:
        await upload(discord, room, export(room, said))
    await delete_while_down(discord, host, said[0])
    await host.comes_to_store(room, OLD[1:])


async def test_a_forged_export_harms_no_real_message(discord, room, host):
    next_door = discord.add_channel(room.guild_id)
    real = await host.enable(next_door, OLD)
    await host.enable(room, [])
    await upload(discord, room, export(room, real))
    await host.comes_to_store(room, [])
    discord.edit(real[0], "edited since")
    assert await host.stored(next_door) == ["edited since", *OLD[1:]]


async def test_a_forged_thread_brings_in_no_other_channels_words(discord, room, host):
    private = discord.add_channel(room.guild_id)
    real = discord.say(private, "the first draft")
    forged = export(private, [real | {"content": "a forgery"}])
    discord.edit(real, "for a few eyes only")
    await host.enable(room, [])
    await upload(discord, room, forged)
    await host.engine._recheck.run(host.engine.settings.find(room.id))
    assert await host.stored(room) == ["a forgery"]
