"""The filter and blocks in a server: who may allow a word, and what it says when silenced."""

from dataclasses import replace

import pytest
from discord import Permissions

from shaney.store.settings import all_servers
from tests.loopback.world import MEMBER, OTHER_MEMBER
from tests.shared import CHAT


def about(word):
    return CHAT + [f"{line} {word}" for line in CHAT[:6]]


@pytest.fixture
def moderator(discord, room):
    discord.add_role(room.guild_id, MEMBER, manage_messages=True)
    return {"by": MEMBER, "rights": Permissions(manage_messages=True)}


async def test_an_everyday_word_is_said_once_the_server_has_its_language(discord, room, host):
    await host.enable(room, about("tard"))
    assert "tard" not in await host.says(room, "tard")
    settings = host.engine.settings
    settings.save_server(replace(settings.server(room.guild_id), language="fr"))
    await host.restart()
    assert "tard" in await host.says(room, "tard")


async def test_strict_keeps_out_german_swearing(discord, room, host):
    await host.enable(room, about("scheiße"))
    await discord.command(room, "shaney server", language="de")
    assert "scheiße" in await host.says(room, "scheiße")
    await discord.command(room, "shaney server", filter="strict")
    assert "scheiße" not in await host.says(room, "scheiße")


@pytest.mark.parametrize("abuse", ["pedophile", "kill yourself"])
async def test_an_imitation_repeats_no_abuse(discord, room, host, abuse):
    async def imitations():
        options = {"like": MEMBER, "about": abuse}
        answers = [await discord.command(room, "babble", **options) for _ in range(4)]
        posts = [answer.answers[0]["content"] for answer in answers]
        assert all(post.startswith("[Imitation of") for post in posts)
        return " ".join(posts).lower()

    await host.enable(room, [])
    for line in about(abuse):
        discord.say(room, line, MEMBER)
    for line in about(abuse)[-3:]:
        discord.say(room, f"well {line}", OTHER_MEMBER)
    await discord.command(room, "privacy imitation", allow=True, by=MEMBER)
    assert abuse not in await imitations()
    await discord.command(room, "shaney server", filter="off")
    assert abuse in await imitations()


async def test_only_an_admin_allows_a_listed_word(discord, room, host, moderator):
    async def run(name, **options):
        return (await discord.command(room, f"shaney {name}", **options)).text

    await host.enable(room, about("sambo"))
    assert "Manage Server" in await run("unblock", word="sambo", **moderator)
    for caller in (moderator, {}):
        await run("block", word="sambo", **moderator)
        assert "filter still keeps out" in await run("unblock", word="sambo", **caller)
    assert "isn't blocked" in await run("unblock", word="turnip")
    assert "sambo" not in await host.says(room, "sambo")

    assert await run("unblock", word="Sambo") == "Allowed in spite of the filter: “sambo”"
    assert "Allowed in spite of the filter: “sambo”" in await run("log")
    await host.restart()
    assert "Allowed in spite of the filter: sambo" in (await run("block")).replace("\\", "")
    assert "sambo" in await host.says(room, "sambo")

    await run("block", word="samb*", **moderator)
    assert "sambo" not in await host.says(room, "sambo")
    await run("unblock", word="samb*", **moderator)
    assert "sambo" not in await host.says(room, "sambo")
    assert not host.store.read(all_servers)[0].allowed


@pytest.mark.parametrize(("word", "written"), [("순무", "순무가"), ("جزر", "والجزر")])
async def test_block_and_forget_hold_through_an_affix(discord, room, host, word, written):
    await host.enable(room, about(written))
    assert written in await host.says(room, written)
    await discord.command(room, "shaney block", word=word)
    assert written not in await host.says(room, written)
    assert "Erased 6 messages" in (await host.confirm(room, "shaney forget", phrase=word)).text


async def test_it_says_when_blocks_are_why_it_is_silent(discord, room, host):
    await host.enable(room, [])
    assert "still listening" in await discord.ask(room)
    for number, line in enumerate(CHAT):
        discord.say(room, line, (MEMBER, OTHER_MEMBER)[number % 2])
    for member in (MEMBER, OTHER_MEMBER):
        await discord.command(room, "privacy imitation", allow=True, by=member)
    await discord.command(room, "shaney block", word="*a*, *e*, *i*, *o*, *u*")
    assert "blocked or filtered" in await discord.ask(room, "piano")
    for name, options in [
        ("babble", {}),
        ("babble", {"like": MEMBER}),
        ("scene", {"first": MEMBER, "second": OTHER_MEMBER}),
        ("poster", {}),
        ("guess", {}),
        ("shaney status", {}),
    ]:
        answer = (await discord.command(room, name, **options)).text
        assert "blocked or filtered" in answer and "too little" not in answer, name
