"""Speaking up by chance: in a reply, or with an emoji alone."""

import pytest

from shaney.bot import speaking
from tests.loopback.world import MEMBER

NEWS = "my cake came out perfectly"


async def chime_in(discord, room, host, emoji, members):
    """Have some members answer good news with an emoji, and return the next such news."""
    for number in range(6):
        discord.say(room, f"{NEWS} on day {number}", MEMBER)
        discord.say(room, f"well done {emoji}", MEMBER + 10 + number % members)
    await host.heard_everything()
    await discord.command(room, "shaney settings", chance=100)
    await host.restart()  # So that its chain has all of them.
    await host.caught_up(room)
    news = discord.say(room, NEWS)
    await host.finished_responding()
    return news


@pytest.fixture(autouse=True)
def reacts_if_it_can(monkeypatch):
    monkeypatch.setattr(speaking, "_SHARE_OF_CHIMES_AS_EMOJI", 1)


@pytest.mark.parametrize("is_custom", [False, True])
async def test_it_adds_the_emoji_that_three_members_used(discord, room, host, is_custom):
    await host.enable(room)
    emoji = discord.add_emoji(room.guild_id, "party") if is_custom else "🎉"
    news = await chime_in(discord, room, host, emoji, members=3)
    (reaction,) = news["reactions"]
    assert reaction["me"] and reaction["emoji"]["name"] in emoji
    assert len(discord.posts) == 1


@pytest.mark.parametrize("case", ["two members", "blocked", "foreign", "no right"])
async def test_otherwise_it_replies_without_a_ping(discord, room, host, case):
    await host.enable(room)
    if case == "blocked":
        await discord.command(room, "shaney block", word="tada")
    if case == "no right":
        discord.deny(room, add_reactions=True)
    emoji = "<:party:123>" if case == "foreign" else "🎉"
    news = await chime_in(discord, room, host, emoji, 2 if case == "two members" else 3)
    request = discord.posts[-1]["request"]
    assert "reactions" not in news and not discord.refused
    assert str(request["message_reference"]["message_id"]) == news["id"]
    assert request["allowed_mentions"] == {"parse": []}
