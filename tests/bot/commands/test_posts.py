"""Looking back at posts: Sources and /best."""

import re

import pytest
from discord import Permissions

from shaney.clock import DAY
from shaney.models import Message
from shaney.store.messages import gate
from tests.loopback.world import ADMIN, MEMBER, PRIVATE_THREAD
from tests.shared import CHAT, SECRETS
from tests.voice.speaking import words

READER = {"by": MEMBER, "rights": Permissions(view_channel=True, read_message_history=True)}
MODERATOR = {"by": ADMIN, "rights": Permissions.all()}


def traced(answer):
    return re.findall(r"“(.*)” from <https://discord.com/channels/\d+/\d+/(\d+)>", answer.text)


@pytest.mark.parametrize("by", ["mention", "command"])
async def test_sources_trace_every_word_after_a_restart_for_thirty_days(
    discord, room, host, clock, by
):
    await host.enable(room, [f"{a}. {b}" for a, b in zip(CHAT[::2], CHAT[1::2], strict=False)])
    await (
        discord.ask(room, "piano")
        if by == "mention"
        else discord.command(room, "babble", sentences=3)
    )
    post = discord.posts[-1]
    await discord.command(room, "shaney status")
    await host.restart()
    answer = await discord.use_menu("Sources", post, **READER)
    found = [(text.replace("\\", ""), int(key)) for text, key in traced(answer)]
    assert answer.is_private and not answer.buttons
    assert words(" ".join(text for text, _ in found)) == words(post["content"])
    assert all(text in room.messages[key]["content"] for text, key in found)
    discord.edit(room.messages[found[0][1]], "something else")
    assert str(found[0][1]) not in (await discord.use_menu("Sources", post, **READER)).text
    clock.ahead = 31 * DAY
    assert "30 days" in (await discord.use_menu("Sources", post, **READER)).text


async def test_sources_show_nothing_that_the_caller_cannot_read(discord, room, host):
    source = discord.add_channel(room.guild_id)
    await (await discord.command(room, "shaney enable", scope="server")).press("Enable")
    imported = [
        Message(n, room.guild_id, room.id, None, None, 0, t, imported=True)
        for n, t in enumerate(CHAT, 1)
    ]
    host.store.write(gate.admit, imported, asked=True)
    for line in SECRETS:
        discord.say(source, line)
    await discord.command(room, "babble", about="zanzibar", sentences=5)
    assert "zanzibar" in (await discord.use_menu("Sources", discord.posts[-1], **READER)).text
    discord.overwrite(source, MEMBER, view_channel=False)
    text = (await discord.use_menu("Sources", discord.posts[-1], **READER)).text
    assert "an imported file" in text and "zanzibar" not in text and str(source.id) not in text


async def test_a_moderator_erases_the_guilty_their_copies_and_the_post(discord, room, host):
    await host.enable(room, CHAT + SECRETS * 3)
    await discord.ask(room, "zanzibar")
    post = discord.posts[-1]
    answer = await discord.use_menu("Sources", post, **MODERATOR)
    (option,) = [o for o in answer.buttons["menu"]["options"] if "zanzibar" in o["label"]][:1]
    guilty = room.messages[int(traced(answer)[int(option["value"])][1])]["content"]
    question = await answer.press("menu", values=[option["value"]])
    assert "1 message and 2 identical copies" in question.text
    assert "Erased 3 messages" in (await question.press()).text
    assert await host.stored(room) == [text for text in CHAT + SECRETS * 3 if text != guilty]
    assert int(post["id"]) not in room.messages
    assert "Sources" in (await discord.command(room, "shaney log")).text


async def test_best_links_the_most_reacted_to_posts_here(discord, room, host):
    await host.enable(room)
    assert "None of my posts" in (await discord.command(room, "best", by=MEMBER)).text
    private = discord.add_thread(room, PRIVATE_THREAD)
    for place in (room, room, room, room, private):
        await discord.ask(place)
    await discord.command(room, "shaney status")
    liked, loved, deleted, _, hidden = discord.posts[-5:]
    for post, count in [(liked, 3), (loved, 4), (deleted, 9), (hidden, 9), (liked, -1)]:
        discord.react(post, count)
    await host.heard_everything()
    await host.stop()
    discord.delete(deleted)
    await host.start()
    text = (await discord.command(room, "best", by=MEMBER)).text
    assert re.findall(r"/(\d+)> with (\d)", text) == [(loved["id"], "4"), (liked["id"], "2")]
