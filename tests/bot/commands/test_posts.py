"""Looking back at posts: Sources and /best."""

import asyncio
import re
from dataclasses import replace

import pytest
from discord import Permissions

from shaney.bot.commands.play import posts
from shaney.clock import DAY
from shaney.engine.speaker import Request
from shaney.models import Erasure, Message
from shaney.store.messages import erasures, gate
from tests.loopback.world import ADMIN, MEMBER, OTHER_MEMBER, PRIVATE_THREAD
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
    assert "Erase 1 message" in question.text and "2 identical copies" in question.text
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


def quoted(answer):
    """Map the id of each post in a list of the best to its quote, as a reader sees that."""
    entries = re.findall(r"/(\d+)> with .*((?:\n> .*)*)", answer.text)
    return {key: shown(quote.replace("\n> ", "\n").strip()) for key, quote in entries}


def shown(text):
    return re.sub(r"\\(.)", r"\1", text)


async def liked_post(discord, room, **options):
    await discord.command(room, "babble", **options)
    discord.react(discord.posts[-1])
    return discord.posts[-1]


async def quote_of(discord, room, post, **options):
    return quoted(await discord.command(room, "best", **READER | options))[post["id"]]


async def first_source(discord, room, post):
    (_, key), *_ = traced(await discord.use_menu("Sources", post, **READER))
    return room.messages[int(key)]


async def test_sources_name_the_channel_and_author_but_none_from_a_file(discord, room, host):
    await host.enable(room)
    forged = [
        Message(n, room.guild_id, room.id, None, OTHER_MEMBER, 0, t, imported=True, uploaded=True)
        for n, t in enumerate(SECRETS, 1)
    ]
    host.store.write(gate.admit, forged, asked=True)
    await host.heard_everything()  # Or it might speak before it has caught up on the members.
    await host.restart()
    await host.caught_up(room)
    post = await liked_post(discord, room, about="zanzibar", sentences=5)
    answer = await discord.use_menu("Sources", post, **READER)
    endings = {re.sub(r".*” from (<\S+> )?", "", line) for line in answer.text.split("\n")[1:]}
    assert endings == {f"in <#{room.id}> by <@{MEMBER}>", f"an imported file in <#{room.id}>"}
    assert answer.answers[-1]["allowed_mentions"] == {"parse": []}
    (notice, *_) = discord.posts
    assert "`/guess` has none" in (await discord.use_menu("Sources", notice, **READER)).text


async def test_best_quotes_a_liked_post_for_a_year_to_those_who_can_read_it(
    discord, room, host, clock
):
    await host.enable(room)
    post = await liked_post(discord, room)
    await host.heard_everything()
    clock.ahead = 364 * DAY
    await host.sweep()
    assert await quote_of(discord, room, post, days=365) == shown(post["content"])
    assert not await quote_of(discord, room, post, days=365, rights=Permissions(view_channel=True))
    clock.ahead = 366 * DAY
    assert "no record" in (await discord.use_menu("Sources", post, **READER)).text


@pytest.mark.parametrize("change", ["delete", "edit", "optout", "block", "unfinished erasure"])
async def test_best_gives_only_the_link_once_a_post_could_not_be_said(discord, room, host, change):
    await host.enable(room)
    post = await liked_post(discord, room)
    source = await first_source(discord, room, post)
    assert await quote_of(discord, room, post)
    if change == "delete":
        discord.delete(source)
    elif change == "edit":
        discord.edit(source, "something else")
    elif change == "optout":
        await host.confirm(room, "privacy optout", by=MEMBER)
    elif change == "block":
        await discord.command(room, "shaney block", word=max(words(post["content"]), key=len))
    else:
        host.store.write(erasures.begin, Erasure.of_member(MEMBER))
    assert not await quote_of(discord, room, post)


@pytest.mark.parametrize("change", ["none", "delete", "edit", "Discord fails"])
async def test_best_asks_about_sources_that_could_have_changed_while_it_was_down(
    discord, room, host, change
):
    await host.enable(room)
    post = await liked_post(discord, room)
    source = await first_source(discord, room, post)
    await host.stop()
    release = asyncio.Event()
    discord.before["list_messages"] = release.wait  # So that no catch-up gets there first.
    if change == "delete":
        discord.delete(source)
    elif change == "edit":
        discord.edit(source, "something else")
    elif change == "Discord fails":

        async def fail_after_the_post():
            discord.fail("get_message", 403)

        discord.before["get_message"] = fail_after_the_post
    await host.start()
    assert bool(await quote_of(discord, room, post)) == (change == "none")
    release.set()


async def test_best_does_not_quote_what_an_erased_message_vouched_for(discord, room, host):
    await host.enable(room)
    witness = discord.say(room, "I say so too", OTHER_MEMBER)
    await host.heard_everything()
    channel = host.engine.settings.enabled(room.id)
    said = (await host.engine.speak(channel, frozenset([room.id]), Request())).utterance
    post = discord.say(room, said.text, discord.bot_id)
    said = replace(said, source_ids=(*said.source_ids, int(witness["id"])))
    host.engine.posts.add(int(post["id"]), channel.place, said, None)
    discord.react(post)
    assert await quote_of(discord, room, post)
    discord.edit(witness, "I take that back")
    assert not await quote_of(discord, room, post)


async def test_best_quotes_an_imitation_only_while_it_is_allowed(discord, room, host):
    await host.enable(room)
    await discord.command(room, "privacy imitation", by=MEMBER, allow=True)
    post = await liked_post(discord, room, like=MEMBER)
    assert await quote_of(discord, room, post, by=OTHER_MEMBER) == shown(post["content"])
    await discord.command(room, "privacy imitation", by=MEMBER, allow=False)
    assert not await quote_of(discord, room, post, by=OTHER_MEMBER)
    assert await quote_of(discord, room, post, by=MEMBER)


async def test_best_does_not_quote_from_a_channel_that_has_become_private(discord, room, host):
    source = discord.add_channel(room.guild_id)
    await (await discord.command(room, "shaney enable", scope="server")).press("Enable")
    for line in CHAT:
        discord.say(source, line)
    post = await liked_post(discord, room)
    assert await quote_of(discord, room, post)
    discord.overwrite(source, MEMBER, view_channel=False)
    assert not await quote_of(discord, room, post)


async def test_five_long_posts_fit_and_stay_text(discord, room, host):
    await host.enable(room)
    liked = [room.messages[int((await liked_post(discord, room))["id"])] for _ in range(5)]
    short, poster, *long = liked
    short["content"] = r"**Ann:** # \*hi\* @everyone <:wave:12> [c](d)"
    picture = {"id": "1", "filename": "a.png", "size": 1, "url": "", "proxy_url": ""}
    poster |= {"content": "", "attachments": [picture | {"description": "so *very* wise"}]}
    for post, word in zip(long, ["word ", r"\_", "<:wave:12>"], strict=True):
        post["content"] = word * 190
    answer = await discord.command(room, "best", **READER)
    found = quoted(answer)
    assert answer.is_private and answer.answers[-1]["allowed_mentions"] == {"parse": []}
    assert r"> Ann\: \# \*hi\* \@everyone <:wave:12> \[c\]\(d\)" in answer.text
    assert found[poster["id"]] == "so *very* wise"
    for post, whole in zip(
        long, ["[word ]{300,}…", "_{150,}…?", "(<:wave:12>){30,}…"], strict=True
    ):
        assert re.fullmatch(whole, found[post["id"]])


async def test_best_answers_with_links_while_discord_is_slow(discord, room, host, monkeypatch):
    monkeypatch.setattr(posts, "SECONDS_TO_ANSWER", 0.01)
    await host.enable(room)
    post = await liked_post(discord, room)
    release = asyncio.Event()
    discord.before["get_message"] = release.wait
    answer = await discord.command(room, "best", **READER)
    assert quoted(answer) == {post["id"]: ""} and "still checking" in answer.text
    release.set()
    await answer.says("\n> ")
    assert "still checking" not in answer.text


async def test_best_recounts_the_runners_up_once_after_a_gap(discord, room, host):
    await host.enable(room)
    oldest, *_ = [await liked_post(discord, room) for _ in range(7)]
    await host.heard_everything()
    await host.stop()
    discord.react(oldest, 5)
    await host.start()
    await host.caught_up(room)
    await (await discord.command(room, "best", **READER)).says(f"{oldest['id']}> with 6")
    before = discord.requests["get_message"]
    assert all(quoted(await discord.command(room, "best", **READER)).values())
    assert discord.requests["get_message"] == before + 5


async def test_best_counts_no_hostile_emoji(discord, room, host):
    await host.enable(room)
    for _ in range(2):
        await discord.ask(room)
    loved, hated = discord.posts[-2:]
    discord.react(loved)
    for emoji in ("👎", "👎🏽", "🤮", discord.add_emoji(room.guild_id, "Downvote")):
        discord.react(hated, 3, emoji)
        discord.react(loved, 1, emoji)
    discord.react(loved, -1, "👎")
    await host.heard_everything()
    ranked = await host.engine.posts.best([room.id], 0, 5)
    assert [(str(post.id), post.reactions) for post in ranked] == [(loved["id"], 1)]
    answer = await discord.command(room, "best", **READER)  # This counts them again.
    assert "with 1 reaction" in answer.text and hated["id"] not in answer.text


async def test_best_only_links_the_opening_of_one_who_has_since_opted_out(discord, room, host):
    await host.enable(room)
    await discord.command(room, "babble", by=OTHER_MEMBER, start="my zebra likes the")
    discord.react(post := discord.posts[-1])
    assert "zebra" in (await discord.command(room, "best", **READER)).text
    await host.confirm(room, "privacy optout", by=OTHER_MEMBER)
    for _ in range(2):
        answer = await discord.command(room, "best", **READER)
        assert post["id"] in answer.text and "zebra" not in answer.text
        await discord.command(room, "privacy optin", by=OTHER_MEMBER)
