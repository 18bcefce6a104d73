"""/guess, and consent in one press."""

import asyncio
import re

import pytest
from discord import Permissions

from shaney.bot.commands.play import guess
from shaney.bot.pacing import Turns
from shaney.engine import speaker
from shaney.engine.chains import cache
from shaney.errors import StorageError, StorageFault
from tests.loopback.interactions import buttons_of, rights_of
from tests.loopback.world import ADMIN, BOT, MEMBER, OTHER_MEMBER
from tests.shared import CHAT
from tests.voice.speaking import assert_original
from tests.waiting import until

ANN, BOB, CAT = MEMBER, OTHER_MEMBER, ADMIN
NAMES = {ANN: "Ann Lee", BOB: "Bob", CAT: "Cat"}
PET_WORDS = {ANN: "honestly", BOB: "mate", CAT: "darling"}


@pytest.fixture
def reveal(monkeypatch):
    """An event that stands in for the end of the minute."""
    is_over = asyncio.Event()

    async def wait():
        await is_over.wait()
        is_over.clear()

    monkeypatch.setattr(guess, "_wait_for_guesses", wait)
    return is_over.set


@pytest.fixture
async def friends(discord, room, host):
    """Three members, each with a pet word and a habit of naming themselves. Two allow imitation."""
    discord.nicknames = dict(NAMES)
    await host.enable(room, [])
    for number, line in enumerate(CHAT):
        author = list(NAMES)[number % 3]
        ending = f"says {NAMES[author].split()[0]}" if number % 4 == 0 else PET_WORDS[author]
        discord.say(room, f"{line.rstrip('.?!')} {ending}", author)
    for author in (ANN, BOB):
        await discord.command(room, "privacy imitation", allow=True, by=author)


def line_of(post):
    return post["content"].split("\n")[1]


def author_of(post):
    (author,) = (author for author, word in PET_WORDS.items() if word in line_of(post))
    return author


async def test_a_round_is_played_in_private_and_revealed_in_public(discord, room, friends, reveal):
    asked = await discord.command(room, "guess", by=CAT)
    post = discord.posts[-1]
    assert asked.text.startswith("[Imitation") and set(asked.buttons) == {"Ann Lee", "Bob"}
    right = NAMES[author_of(post)]
    (wrong,) = set(asked.buttons) - {right}
    assert (await discord.press(post, right, by=CAT)).is_private
    assert (await discord.press(post, wrong, by=ANN)).is_private
    assert "had your guess" in (await discord.press(post, right, by=ANN)).text
    assert "no record" in (await discord.use_menu("Sources", post)).text
    assert len(discord.posts_in(room)) == 2  # The notice, and the round.

    reveal()
    await asked.says(f"**It was {right}.** Right, 1 of 2: Cat")
    assert line_of(post) in asked.text and "over" in (await discord.press(post, right, by=BOB)).text
    await until(lambda: discord.requests["get_message"])
    assert "made of" in (await discord.use_menu("Sources", post, rights=Permissions.all())).text
    assert "Whose voice" in (await asked.press("Another round", by=BOB)).text
    assert "begun already" in (await asked.press("Another round", by=ANN)).text


async def test_lines_are_new_and_typical_and_name_nobody(discord, room, friends, reveal):
    lines = [line_of((await discord.command(room, "guess")).answers[0]) for _ in range(8)]
    assert not any(re.search(r"\b(Ann|Bob|Cat|darling)\b", line) for line in lines)
    assert sum("honestly" in line or "mate" in line for line in lines) >= 6
    written = [message["content"] for message in room.messages.values() if not message["type"]]
    for line in lines:
        assert_original(line, written)


@pytest.mark.parametrize("change", ["withdraw", "optout", "erase", "block", "pause"])
async def test_a_round_is_called_off_if_its_line_could_no_longer_be_posted(
    discord, room, host, friends, reveal, change
):
    asked = await discord.command(room, "guess")
    post = dict(discord.posts[-1])
    author = author_of(post)
    if change == "withdraw":
        await discord.command(room, "privacy imitation", allow=False, by=author)
    elif change == "optout":
        await host.confirm(room, "privacy optout", by=author)
    elif change == "erase":
        await host.confirm(room, "shaney forget", member=author)
    elif change == "block":
        await discord.command(room, "shaney block", word=PET_WORDS[author])
    else:
        await discord.command(room, "shaney pause", minutes=5)
    reveal()
    await asked.says("round is off")
    assert line_of(post) not in asked.text and NAMES[author] not in asked.text


async def test_a_round_is_called_off_if_storage_fails(
    discord, room, host, friends, reveal, monkeypatch
):
    def fail(*_):
        raise StorageError(StorageFault.UNREACHABLE, "It is down.")

    asked = await discord.command(room, "guess")
    with monkeypatch.context() as outage:
        outage.setattr(type(host.store), "read", fail)
        reveal()
        await until(lambda: len(asked.answers) > 1)
    assert "round is off" in asked.text


async def test_a_deleted_round_is_no_fault(discord, room, friends, reveal):
    await discord.command(room, "guess")
    discord.fail("update_original_webhook_message", 404, code=10008)
    reveal()
    await until(lambda: discord.requests["update_original_webhook_message"])
    assert "failed" not in (await discord.command(room, "shaney status")).text


async def test_a_round_over_the_limit_costs_no_requests(discord, room, host, friends):
    host.bot.turns = Turns(cooldown=600)
    assert "Whose voice" in (await discord.command(room, "guess")).text
    before = discord.requests["get_member"]
    assert "Not so fast" in (await discord.command(room, "guess")).text
    assert discord.requests["get_member"] == before


async def test_the_reveal_tells_namesakes_apart(discord, room, friends, reveal):
    discord.nicknames = {ANN: "Twin", BOB: "Twin"}
    for _ in range(20):
        asked = await discord.command(room, "guess")
        (username,) = set(asked.buttons) - {"Twin"}
        await asked.press(username)
        reveal()
        if "Right" in (await asked.says("It was")).text:
            break
    assert f"It was {username}." in asked.text


async def test_a_line_has_no_short_name_of_its_member(discord, room, friends):
    discord.nicknames = {ANN: "My Ann", BOB: "My Bob"}
    lines = [line_of((await discord.command(room, "guess")).answers[0]) for _ in range(6)]
    assert not any("my" in line.lower().split() for line in lines)


async def test_after_a_restart_the_round_is_over(discord, room, host, friends):
    await discord.command(room, "guess")
    await host.restart()
    answer = await discord.press(discord.posts[-1], "Bob")
    assert answer.is_private and "round is over" in answer.text


@pytest.mark.parametrize("case", ["left", "said too little", "said it elsewhere"])
async def test_only_members_who_could_be_imitated_here_are_choices(
    discord, room, host, friends, case
):
    other = CAT if case == "left" else CAT + 1
    await discord.command(room, "privacy imitation", allow=True, by=other)
    if case == "left":
        discord.departed.add(other)
    elif case == "said too little":
        discord.say(room, "hello there everyone", other)
    else:
        elsewhere = discord.add_channel(room.guild_id)
        await host.enable(elsewhere, [])
        for line in CHAT:
            discord.say(elsewhere, line, other)
    assert set((await discord.command(room, "guess")).buttons) == {"Ann Lee", "Bob"}


async def test_names_on_buttons_are_filtered_and_told_apart(discord, room, friends):
    await discord.command(room, "privacy imitation", allow=True, by=CAT)
    await discord.command(room, "shaney block", word="turnip")
    discord.nicknames = {ANN: "Twin", BOB: "Twin", CAT: "Turnip"}
    labels = set((await discord.command(room, "guess")).buttons)
    assert labels in ({"Twin", "user0", "user2"}, {"Twin", "user1", "user2"})


@pytest.mark.parametrize(
    ("command", "options"),
    [("guess", {}), ("babble", {"like": CAT}), ("scene", {"first": ANN, "second": CAT})],
)
async def test_an_invitation_gets_consent_in_one_press(
    discord, room, host, friends, command, options
):
    await discord.command(room, "privacy imitation", allow=False, by=BOB)
    refusal = await discord.command(room, command, by=ANN, **options)
    assert refusal.is_private
    assert "is posted" in (await refusal.press("Post an invitation")).text
    invitation = discord.posts[-1]
    assert "every server" in invitation["content"] and "allow:False" in invitation["content"]
    assert "<@" not in invitation["content"]
    await host.restart()
    pressed = await discord.press(invitation, "Allow imitation", by=CAT)
    assert pressed.is_private and buttons_of(room.messages[int(invitation["id"])])
    assert not await host.engine.members.allows_imitation(BOB)
    await host.caught_up(room)
    assert (await discord.command(room, command, by=ANN, **options)).text.startswith("[Imitation")


async def test_an_invitation_that_came_too_soon_can_be_tried_again(discord, room, host, friends):
    host.bot.turns = Turns(cooldown=600)
    await discord.command(room, "babble", by=ANN)
    refusal = await discord.command(room, "babble", like=CAT, by=ANN)
    too_soon = await refusal.press("Post an invitation")
    assert "Not so fast" in too_soon.text
    host.bot.turns = Turns(cooldown=0)
    assert "is posted" in (await too_soon.press("Post an invitation")).text


async def test_no_invitation_is_posted_during_a_pause(discord, room, friends):
    refusal = await discord.command(room, "babble", like=CAT, by=ANN)
    await discord.command(room, "shaney pause", minutes=5)
    assert "paused" in (await refusal.press("Post an invitation")).text
    assert len(discord.posts_in(room)) == 1


async def test_a_scene_with_a_bot_is_refused_as_such(discord, room, friends):
    refusal = await discord.command(room, "scene", first=CAT, second=BOT, by=ANN)
    assert "nothing from bots" in refusal.text and not refusal.buttons


@pytest.mark.parametrize("resumable", [True, False])
@pytest.mark.parametrize("is_deleted", [False, True])
async def test_a_brief_disconnect_calls_a_round_off_only_if_its_sources_went(
    discord, room, host, friends, reveal, resumable, is_deleted
):
    asked = await discord.command(room, "guess")
    await discord.gateway.drop(resumable)
    await until(lambda: not host.bot.gateway.connected, pause=0)
    if is_deleted:
        discord.delete(*(message for message in room.messages.values() if not message["type"]))
    reveal()
    await asked.says("round is off" if is_deleted else "It was")


@pytest.mark.parametrize("right", ["use_application_commands", "send_messages"])
async def test_a_button_is_only_for_one_who_could_type_a_command(
    discord, room, friends, reveal, right
):
    rights = rights_of(BOB)
    rights.update(**{right: False})
    asked = await discord.command(room, "guess")
    refusals = [await asked.press("Bob", by=BOB, rights=rights)]
    reveal()
    refusals.append(await (await asked.says("Nobody")).press("Another round", rights=rights))
    offer = await discord.command(room, "babble", like=CAT, by=BOB)
    refusals.append(await offer.press("Post an invitation", rights=rights))
    assert all(each.is_private and "You need the" in each.text for each in refusals)
    assert len(discord.posts) == 2


@pytest.mark.parametrize("blank", ["\u3164", "\u2800\u2800", "\u200b \uffa0", "\u034f"])
async def test_an_invisible_nickname_gives_way_to_the_username(discord, room, friends, blank):
    discord.nicknames[ANN] = blank
    assert set((await discord.command(room, "guess")).buttons) == {"user0", "Bob"}


@pytest.mark.parametrize(
    ("command", "options"),
    [("guess", {}), ("babble", {"like": ANN}), ("scene", {"first": ANN, "second": BOB})],
)
async def test_a_growing_chain_is_waited_for_or_said_to_be_loading(
    discord, room, host, friends, monkeypatch, command, options
):
    async def load_when_told(*arguments):
        await may_load.wait()
        await load(*arguments)

    may_load, load = asyncio.Event(), cache.ChainCache._load_large
    monkeypatch.setattr(cache.ChainCache, "_load_large", load_when_told)
    monkeypatch.setattr(cache, "SMALL_WORDS", 100)
    monkeypatch.setattr(cache, "SECONDS_TO_WAIT_FOR_LOADING", 0)
    await host.heard_everything()
    await host.restart()
    await host.caught_up(room)
    with monkeypatch.context() as impatient:
        impatient.setattr(speaker, "SECONDS_TO_WAIT_FOR_MORE", 0)
        assert "still loading" in (await discord.command(room, command, **options)).text
    asked = discord.invoke(room, command, **options)
    await until(lambda: asked.callback)
    may_load.set()
    await asked.says("[Imitation")
