"""Posts about a member, and posters of posts."""

import pytest
from discord import Permissions

from shaney.bot.commands.play import posters
from shaney.engine.speaker import Request
from tests.loopback.interactions import rights_of
from tests.loopback.world import ADMIN, MEMBER, OTHER_MEMBER, iso_now
from tests.shared import CHAT
from tests.waiting import until

CLEO = OTHER_MEMBER
QUESTION = f"what do you think of <@{CLEO}>?"
READER = {"by": MEMBER, "rights": Permissions.all()}


@pytest.fixture
async def cleo(discord, room, host):
    discord.nicknames[CLEO] = "Cleo"
    await host.enable(room)
    await discord.command(room, "privacy imitation", allow=True, by=CLEO)


async def test_it_talks_about_one_who_allows_it_or_asks(discord, room, cleo):
    assert (await discord.ask(room, QUESTION)).startswith("Cleo is ")
    assert discord.posts[-1]["request"]["allowed_mentions"] == {"parse": []}
    assert "made of" in (await discord.use_menu("Sources", discord.posts[-1], **READER)).text
    assert (await discord.command(room, "babble", about=f"<@{CLEO}>")).text.startswith("Cleo is ")
    assert "Cleo" not in await discord.ask(room, f"{QUESTION} or of <@{ADMIN}>?")
    await discord.command(room, "babble", about=f"<@{CLEO}>", like=MEMBER, by=MEMBER)
    assert "Cleo" not in discord.posts[-1]["content"]
    await discord.command(room, "privacy imitation", allow=False, by=CLEO)
    assert "Cleo" not in await discord.ask(room, QUESTION)
    for question in (QUESTION, "what do you think of me?", "was hältst du von mir"):
        assert (await discord.ask(room, question, CLEO)).startswith("Cleo is ")
    assert "Cleo is " in await discord.ask(room, f"thinking of me, <@{discord.bot_id}>?", CLEO)
    for text in ("tell me about the piano", "stop making fun of me", "don't talk about me"):
        assert "Cleo" not in await discord.ask(room, text, CLEO)


@pytest.mark.parametrize("case", ["blocked", "a link", "invisible", "a newcomer", "markup"])
async def test_her_name_passes_the_checks_on_an_opening(discord, room, cleo, case):
    if case == "blocked":
        await discord.command(room, "shaney block", word="cleo")
    elif case == "a newcomer":
        await discord.command(room, "shaney server", newcomers=60)
        discord.joined_at[CLEO] = iso_now()
    else:
        nicknames = {"a link": "cleo.com/x", "invisible": "\u3164", "markup": "# Cleo_ @everyone"}
        discord.nicknames[CLEO] = nicknames[case]
    said = await discord.ask(room, QUESTION)
    assert said.startswith("Cleo\\_ is ") if case == "markup" else "cleo" not in said.lower()
    assert not said.lstrip("\u3164 ").startswith("is ")


async def test_where_the_chat_has_no_such_form_the_name_stands_alone(discord, room, host):
    discord.nicknames[CLEO] = "Cleo"
    await host.enable(room, [line.replace(" is ", " was ") for line in CHAT])
    said = await discord.ask(room, QUESTION, CLEO)
    assert said.startswith("Cleo, ") and " is " not in said


async def test_a_post_about_her_needs_her_consent_to_the_last(discord, room, host, cleo):
    await discord.ask(room, QUESTION)
    discord.react(discord.posts[-1])
    assert "Cleo is" in (await discord.command(room, "best", **READER)).text
    discord.retry_after = 0.2
    discord.fail("create_message", *[429] * 99)
    sent, posts = discord.requests["create_message"], len(discord.posts)
    discord.say(room, f"<@{discord.bot_id}> {QUESTION}")
    await until(lambda: discord.requests["create_message"] > sent)
    await discord.command(room, "privacy imitation", allow=False, by=CLEO)
    discord.fail("create_message")
    await host.finished_responding()
    assert len(discord.posts) == posts
    assert "Cleo" not in (await discord.command(room, "best", **READER)).text


async def test_a_post_can_be_framed_without_its_emoji(discord, room, host):
    emoji = discord.add_emoji(room.guild_id, "party")
    await host.enable(room, [f"{line.rstrip('.?!')} 👩🏽‍🚀❤️ {emoji}" for line in CHAT])
    await host.heard_everything()
    request = Request(accepts=lambda text: emoji in text)
    await host.bot.posting.speak_in(host.bot.gateway.clients[0].get_channel(room.id), request)
    post = discord.posts[-1]
    assert emoji in post["content"]
    await host.restart()
    framed = await discord.use_menu("Poster", post, by=MEMBER)
    assert not framed.is_private and framed.files[0].startswith(b"\x89PNG"), framed.text
    caption = discord.posts[-1]["attachments"][0]["description"]
    assert caption.isascii() and post["content"].startswith(f"{caption} 👩")
    assert "made of" in (await discord.use_menu("Sources", discord.posts[-1], **READER)).text


def test_an_emoji_leaves_no_gap_before_a_mark():
    assert posters._without_emoji("nice 😂😂, hi❤you 🇩🇪!") == "nice, hi you!"


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("babble", {"like": MEMBER}),
        ("babble", {"start": "the"}),
        ("babble", {"about": f"<@{CLEO}>"}),
        ("scene", {"first": MEMBER, "second": CLEO}),
    ],
)
async def test_nobody_is_put_on_a_poster(discord, room, cleo, command, options):
    for line in CHAT:
        discord.say(room, line, CLEO)
    assert not (await discord.command(room, command, by=MEMBER, **options)).is_private
    refusal = await discord.use_menu("Poster", discord.posts[-1], by=MEMBER)
    assert refusal.is_private and "I draw no" in refusal.text


@pytest.mark.parametrize(
    "case", ["not its own", "a notice", "erased", "blocked", "paused", "muted", "erased meanwhile"]
)
async def test_only_what_could_be_said_now_is_framed(discord, room, host, monkeypatch, case):
    said = await host.enable(room)
    await discord.ask(room, "piano")
    post = {"not its own": said[0], "a notice": discord.posts[0]}.get(case, discord.posts[-1])
    rights, draw = rights_of(MEMBER), posters.poster.draw

    async def erase_and_draw(*arguments):
        discord.delete(*said)
        await host.heard_everything()
        return await draw(*arguments)

    if case == "erased":
        discord.delete(*said)
    elif case == "blocked":
        await discord.command(room, "shaney block", word="piano")
    elif case == "paused":
        await discord.command(room, "shaney pause", minutes=5)
    elif case == "muted":
        rights.send_messages = False
    elif case == "erased meanwhile":
        monkeypatch.setattr(posters.poster, "draw", erase_and_draw)
    refusal = await discord.use_menu("Poster", post, by=MEMBER, rights=rights)
    assert refusal.is_private and not refusal.files and len(discord.posts) == 2
