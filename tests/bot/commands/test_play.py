"""Scenes, openings, styles, its name, and help."""

import re

import pytest
from discord import Permissions

from shaney.bot.commands import answers
from tests.loopback.world import ADMIN, MEMBER, OTHER_MEMBER
from tests.shared import CHAT
from tests.voice.speaking import assert_original
from tests.waiting import until


async def test_a_scene_needs_consent_and_keeps_each_to_their_own_words(discord, room, host):
    await host.enable(room)
    for line in CHAT:
        discord.say(room, line.upper(), OTHER_MEMBER)
    cast = {"by": MEMBER, "first": MEMBER, "second": OTHER_MEMBER}
    refusal = await discord.command(room, "scene", **cast)
    assert refusal.is_private and f"Yet to allow it: <@{OTHER_MEMBER}>." in refusal.text
    for who in (OTHER_MEMBER, ADMIN):
        await discord.command(room, "privacy imitation", by=who, allow=True)
    assert "too little" in (await discord.command(room, "scene", **cast, third=ADMIN)).text
    label, *lines = (await discord.command(room, "scene", **cast, about="piano")).text.split("\n")
    assert "Imitation" in label and 4 <= len(lines) <= 6 and "piano" in lines[0]
    for number, line in enumerate(lines):
        name, said = line.split(":** ")
        assert (name, said.isupper()) == (f"**user{number % 2}", number % 2 == 1)


async def test_babble_finishes_an_opening(discord, room, host):
    await host.enable(room)
    answer = await discord.command(
        room, "babble", by=MEMBER, start="Behold https://example.com the"
    )
    label, line = answer.text.split("\n")
    assert label == "[Opening by user0]" and line.startswith("**Behold the** ")
    assert_original(line.removeprefix("**Behold the** "), CHAT)
    whole = await discord.command(room, "babble", start="Where is the cat?")
    first_word = whole.text.partition("**Where is the cat?** ")[2].split()[0]
    assert first_word in {line.split()[0] for line in CHAT}
    await discord.command(room, "shaney block", word="turnip")
    for options, why in [
        ({"start": "a zyzzyva"}, "can follow"),
        ({"start": "túrnips and the"}, "can't say"),
        ({"start": "!ban the"}, "can't say"),
        ({"start": "the", "like": ADMIN}, "someone's mouth"),
        ({"like": ADMIN}, "too little"),
    ]:
        refusal = await discord.command(room, "babble", **options)
        assert refusal.is_private and why in refusal.text


@pytest.mark.parametrize("style", ["classic", "wild"])
async def test_a_style_rambles_for_a_paragraph_and_parrots_nobody(discord, room, host, style):
    await host.enable(room)
    await host.heard_everything()  # A paragraph needs all of the chat.
    text = (await discord.command(room, "babble", style=style)).text
    assert 45 <= len(text.split()) <= 75
    for sentence in re.split(r"(?<=[.!?])\s", text):
        assert_original(sentence, CHAT)


async def test_its_name_at_either_end_is_a_mention(discord, room, idle_host):
    discord.nickname = "Mark V."
    host = await idle_host.start()
    await host.enable(room)
    chat = [
        "I think shaney is odd",
        "shaney's odd",
        "shaneyville is far",
        "see o'shaney",
        "shaney.py is odd",
    ]
    calls = ["shaney, piano", "the soup, SHANEY?", "mark v. pizza", "Shaney", "**shaney** hi"]
    calls += ["hi,shaney", "thanks shaney <3", "thanks shaney :D", "hi shaney <:wave:12>"]
    for text in ["!ban shaney", *chat]:
        discord.say(room, text)
    for count, text in enumerate(calls, 1):
        discord.say(room, text)
        await until(lambda count=count: len(discord.posts) == 1 + count)
    told = ["piano", "the soup?", "pizza", "hi", "hi", "thanks <3", "thanks :D", "hi <:wave:12>"]
    assert await host.stored(room) == CHAT + chat + told
    assert len(discord.posts) == 1 + len(calls)
    for topic, post in zip(["piano", "soup", "pizza"], discord.posts_in(room)[1:], strict=False):
        assert topic in post


async def test_a_burst_of_mentions_gets_different_answers(discord, room, host):
    await host.enable(room)
    for _ in range(4):
        discord.say(room, f"<@{discord.bot_id}> what about the soup?")
    await until(lambda: len(discord.posts) == 5)
    assert len(set(discord.posts_in(room))) == 5


async def test_a_poster_is_a_picture_of_a_new_sentence(discord, room, host):
    await host.enable(room)
    answer = await discord.command(room, "poster", about="soup, written by the caller")
    (attachment,) = discord.posts[-1]["attachments"]
    assert not answer.is_private and answer.files[0].startswith(b"\x89PNG")
    assert "soup" in attachment["description"] and "caller" not in attachment["description"]
    assert_original(attachment["description"], CHAT)
    sources = await discord.use_menu("Sources", discord.posts[-1], rights=Permissions.all())
    assert "soup" in sources.text


async def test_a_slow_upload_cannot_miss_discords_deadline(discord, room, host, monkeypatch):
    monkeypatch.setattr(answers, "_SECONDS_BEFORE_DEFERRING", 600)
    await host.enable(room)
    answer = await discord.command(room, "poster")
    assert answer.files and not answer.callback.get("data", {}).get("attachments")


async def test_a_poster_passes_over_what_cannot_be_drawn(discord, room, host):
    await host.enable(room, [*CHAT[:45], *(f"{line} שלום" for line in CHAT[45:])])
    await discord.command(room, "poster", about="שלום")
    assert discord.posts[-1]["attachments"][0]["description"].isascii()


async def test_a_poster_says_in_private_what_is_missing(discord, room, host):
    await host.enable(room, [f"{line} שלום" for line in CHAT])
    answer = await discord.command(room, "poster")
    assert answer.is_private and "no font for the letters" in answer.text
    discord.deny(room, attach_files=True)
    answer = await discord.command(room, "poster")
    assert answer.is_private and "Attach Files" in answer.text
    assert not (await discord.command(room, "babble")).is_private


async def test_help_shows_what_the_caller_can_do(discord, room, host):
    await host.enable(room, [])
    assert "`/help`" in await discord.ask(room, "Help!")
    for_member, for_admin = [
        (await discord.command(room, "help", by=by)).text for by in (MEMBER, ADMIN)
    ]
    assert "/babble" in for_member and "/shaney" not in for_member
    (shaney,) = (command for command in discord.commands if command["name"] == "shaney")
    assert all(option["name"] in for_admin for option in shaney["options"])
    assert len(for_admin) < 1000
