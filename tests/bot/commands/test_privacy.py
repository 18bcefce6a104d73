import json

from shaney.engine import members
from tests.loopback.world import MEMBER, OTHER_MEMBER
from tests.shared import CHAT, SECRETS


async def test_status_and_export_are_private_and_hold_only_ones_own(
    discord, room, host, monkeypatch
):
    await host.enable(room)
    mine = [discord.say(room, line, OTHER_MEMBER) for line in SECRETS]
    status = await discord.command(None, "privacy status", by=OTHER_MEMBER)
    assert status.is_private and "6 messages" in status.text and "policy" in status.text
    monkeypatch.setattr(members, "BYTES_PER_FILE", 700)
    export = await discord.command(room, "privacy export", by=OTHER_MEMBER)
    await export.says("file 2 of 2")
    rows = [json.loads(line) for file in export.files for line in file.splitlines()]
    assert export.is_private
    assert [(row["id"], row["text"]) for row in rows] == [(m["id"], m["content"]) for m in mine]


async def test_an_opt_out_erases_everywhere_and_holds_until_opt_in(discord, room, host):
    elsewhere = discord.add_channel(discord.add_guild())
    for channel in (room, elsewhere):
        await host.enable(channel)
        for line in SECRETS:
            discord.say(channel, line, OTHER_MEMBER)
    assert "zanzibar" in await host.says(elsewhere, "zanzibar")
    assert "Erased 12" in (await host.confirm(None, "privacy optout", by=OTHER_MEMBER)).text
    assert "zanzibar" not in await host.says(elsewhere, "zanzibar")
    discord.say(room, "said while out", OTHER_MEMBER)
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == CHAT
    await discord.command(room, "privacy optin", by=OTHER_MEMBER)
    discord.say(room, "said when back", OTHER_MEMBER)
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == [*CHAT, "said when back"]


async def test_a_nickname_cannot_pass_for_another_member(discord, room, host):
    discord.nicknames = {MEMBER: "user1", OTHER_MEMBER: "USER1"}
    await host.enable(room)
    for line in CHAT:
        discord.say(room, line, OTHER_MEMBER)
    for author, label in ((MEMBER, "user0 (user1)"), (OTHER_MEMBER, "USER1")):
        imitation = await discord.command(room, "babble", by=author, like=author)
        opening = await discord.command(room, "babble", by=author, start="the cat is")
        assert imitation.text.startswith(f"[Imitation of {label}]")
        assert opening.text.startswith(f"[Opening by {label}]")


async def test_imitation_waits_until_a_member_has_said_enough(discord, room, host):
    await host.enable(room)
    for lines, is_enough in ((CHAT[:12] * 4, False), (CHAT[12:40], True)):
        for line in lines:
            discord.say(room, line, OTHER_MEMBER)
        answer = await discord.command(room, "babble", by=OTHER_MEMBER, like=OTHER_MEMBER)
        assert ("too little" not in answer.text) == is_enough


async def test_imitation_needs_consent_is_labelled_and_stays_in_its_room(discord, room, host):
    theirs = [line.upper() for line in CHAT[::-1] if "piano" not in line]
    next_door = discord.add_channel(room.guild_id)
    await host.enable(room)
    await host.enable(next_door)
    for line in theirs:
        discord.say(room, line, OTHER_MEMBER)
    refusal = await discord.command(room, "babble", by=MEMBER, like=OTHER_MEMBER)
    assert refusal.is_private and "/privacy imitation" in refusal.text
    own = await discord.command(room, "babble", by=OTHER_MEMBER, like=OTHER_MEMBER)
    await discord.command(None, "privacy imitation", by=OTHER_MEMBER, allow=True)
    allowed = await discord.command(room, "babble", by=MEMBER, like=OTHER_MEMBER, about="piano")
    for answer in (own, allowed):
        label, sentence = answer.answers[0]["content"].split("\n")
        assert label == "[Imitation of user1]" and sentence.isupper()
    assert "too little" in (await discord.command(next_door, "babble", like=OTHER_MEMBER)).text
