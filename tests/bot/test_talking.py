import weakref

import pytest
from discord import Intents

from shaney.bot.pacing import RateLimit
from shaney.models import Selection
from shaney.store.messages import selections
from tests.loopback.world import (
    FORUM,
    MEMBER,
    NEWS,
    OTHER_MEMBER,
    PRIVATE_THREAD,
    TEXT,
    VOICE,
    user,
)
from tests.shared import CHAT, SECRETS
from tests.waiting import until

OTHER_CHAT = [f"el {a} come {b} en la casa {c}" for a, b, c in ["123", "456", "789", "xyz", "uvw"]]


def is_from(text, chat):
    return set(text.split()) <= set(" ".join(chat).split())


async def test_it_asks_for_the_fewest_intents(discord, host):
    wanted = Intents(guilds=True, guild_messages=True, guild_reactions=True, message_content=True)
    wanted.expressions = True  # To know which emoji it can show.
    assert discord.gateway.identifies[0]["intents"] == wanted.value


async def test_before_enable_it_learns_nothing_and_points_the_way_once(discord, room, host):
    discord.say(room, "some early words")
    assert "/shaney enable" in await discord.ask(room)
    discord.say(room, f"<@{discord.bot_id}> again", OTHER_MEMBER)
    answer = await discord.command(room, "babble", by=MEMBER)
    assert answer.is_private and "/shaney enable" in answer.text
    assert await host.stored(room) == []
    assert len(discord.posts) == 1


async def test_enable_posts_a_notice_with_the_way_to_opt_out(discord, room, host):
    other = discord.add_channel(room.guild_id)
    await discord.command(room, "shaney enable")
    assert (await discord.command(room, "shaney enable", channel=other)).is_private
    for channel in (room, other):
        (notice,) = discord.posts_in(channel)
        assert "/privacy optout" in notice and "1,000" in notice


@pytest.mark.parametrize("kind", [TEXT, VOICE, NEWS])
async def test_what_was_just_said_counts_at_once(discord, room, host, kind):
    channel = discord.add_channel(room.guild_id, kind)
    await host.enable(channel, [])
    assert "0 messages" in await discord.ask(channel)
    for line in CHAT:
        discord.say(channel, line)
    reply = await discord.ask(channel, "what about the PIANO?")
    assert is_from(reply, CHAT) and "piano" in reply


async def test_a_post_keeps_no_old_snapshot_in_memory(discord, room, host):
    await host.enable(room)
    await discord.ask(room)
    first = weakref.ref(host.snapshot(room).voice)
    discord.say(room, "something new")
    await discord.ask(room)
    assert first() is None


async def test_with_one_message_it_is_still_listening(discord, room, host):
    await host.enable(room, ["hello there :)"])
    for text in (await discord.ask(room), (await discord.command(room, "babble")).text):
        assert "still listening" in text and "1 message" in text and "each other" in text


async def test_it_answers_its_role_and_replies_but_never_everyone(discord, room, host):
    await host.enable(room)
    discord.say(room, "@everyone look at this")
    discord.say(room, f"<@&{room.guild_id + 1}> hello")
    discord.say(room, "and you?", type=19, mentions=[user(discord.bot_id, bot=True)])
    await until(lambda: len(discord.posts) == 3)
    assert await host.stored(room) == [*CHAT, "look at this", "hello", "and you?"]
    assert len(discord.posts) == 3


async def test_threads_and_forum_posts_share_their_parents_chain(discord, room, host):
    forum = discord.add_channel(room.guild_id, FORUM)
    await host.enable(room)
    await host.enable(discord.add_thread(forum), OTHER_CHAT)
    public, private = discord.add_thread(room), discord.add_thread(room, PRIVATE_THREAD)
    discord.say(public, "said in the open")
    discord.edit(discord.say(private, "said in secret"), "edited in secret")
    assert is_from(await discord.ask(private), [*CHAT, "said in the open"])
    assert is_from(await discord.ask(discord.add_thread(forum, archived=True)), OTHER_CHAT)
    assert await host.stored(room) == [*CHAT, "said in the open"]


async def test_only_peoples_own_chat_is_learned(discord, room, host):
    await host.enable(room, ["!play something", "real words"])
    discord.say(room, "from a bot", is_bot=True)
    discord.say(room, "from a webhook", webhook_id="7")
    discord.say(room, "a thread's name", type=18)
    assert await host.stored(room) == ["real words"]


async def test_each_channel_keeps_to_its_own_voice_through_a_restart(discord, room, idle_host):
    elsewhere = discord.add_channel(discord.add_guild())
    next_door = discord.add_channel(room.guild_id)
    host = await idle_host.start()
    await host.enable(room)
    await host.enable(elsewhere, OTHER_CHAT)
    await host.enable(next_door, [])
    await host.heard_everything()
    await host.restart()
    assert is_from(await host.says(room, "casa"), [line.lower() for line in CHAT])
    assert is_from(await host.says(elsewhere, "piano"), OTHER_CHAT)
    assert "0 messages" in await discord.ask(next_door, "piano")


async def test_no_post_holds_a_mention_or_a_link(discord, room, host, caplog):
    noise = ["<@1>", "<@&1>", "@everyone", "@here", "https://example.com/x", "||hush||"]
    await host.enable(room, [f"{line} {noise[n % 6]}" for n, line in enumerate(CHAT)])
    assert await host.stored(room) == CHAT
    assert is_from(await host.says(room, " ".join(noise)), [line.lower() for line in CHAT])
    assert "piano" not in caplog.text


async def test_babble_takes_a_topic_and_a_number_of_sentences(discord, room, host):
    await host.enable(room)
    answer = await discord.command(room, "babble", by=MEMBER, about="piano", sentences=5)
    lines = answer.text.split("\n")
    assert not answer.is_private and len(set(lines)) == 5 and "piano" in lines[0]


async def test_the_timer_posts_only_after_a_person_and_not_after_a_restart(
    discord, room, idle_host
):
    host = await idle_host.start(timer_seconds=0.1)
    await host.enable(room)
    await until(lambda: len(discord.posts) == 2)
    discord.say(room, "a webhook is no person", webhook_id="7")
    await host.timer_is_idle(room)
    assert "waits" in (await discord.command(room, "shaney status")).text
    await host.restart()
    await host.timer_is_idle(room)
    assert len(discord.posts) == 2
    for line in ("piano", "piano?", "piano!", "piano."):
        discord.say(room, line)
    await until(lambda: len(discord.posts) == 3)
    assert "piano" in discord.posts[2]["content"]


@pytest.mark.parametrize("real_one", [None, "before", "after"])
async def test_the_timer_posts_only_if_a_message_still_stands(discord, room, idle_host, real_one):
    for line in CHAT:
        discord.say(room, line)
    host = await idle_host.start(timer_seconds=0.5)
    await discord.command(room, "shaney enable")
    spam = [discord.say(room, "buy my coins") for _ in range(60)]
    discord.delete(
        *spam[{None: slice(None), "before": slice(1, None), "after": slice(-1)}[real_one]]
    )
    await host.timer_is_idle(room)
    if real_one:
        await until(lambda: len(discord.posts) == 2)
    assert "waits" in (await discord.command(room, "shaney status")).text
    assert len(discord.posts) == 1 + bool(real_one)


async def test_the_timer_can_be_set_and_turned_off(discord, room, idle_host):
    host = await idle_host.start(timer_seconds=0.05)
    await host.enable(room, [])
    assert "every 5 min" in (await discord.command(room, "shaney settings", timer=5)).text
    assert "Timer: off" in (await discord.command(room, "shaney settings", timer=0)).text
    for line in CHAT:
        discord.say(room, line)
    await host.timer_is_idle(room)
    assert len(discord.posts) == 1


async def test_a_chance_of_a_tenth_of_a_percent_is_honoured(discord, room, host):
    await host.enable(room)
    assert "0.1%" in (await discord.command(room, "shaney settings", chance=0.1)).text
    for number in range(5000):
        discord.say(room, CHAT[number % len(CHAT)])
    await until(lambda: len(discord.posts) > 1)
    await discord.command(room, "shaney status")
    assert len(discord.posts) < 15


async def test_nobody_can_make_it_flood(discord, room, idle_host):
    host = await idle_host.start(cooldown_seconds=60)
    await host.enable(room)
    await discord.ask(room)
    refusal = await discord.command(room, "babble", by=MEMBER)
    assert refusal.is_private and "again in" in refusal.text
    for author in range(1000, 1040):
        discord.say(room, f"<@{discord.bot_id}>", author)
    await until(lambda: len(discord.posts) == 1 + 20)
    assert (await discord.command(room, "babble", by=OTHER_MEMBER)).is_private
    await discord.command(room, "shaney status")
    assert len(discord.posts) == 1 + 20


def test_a_limit_slides(clock):
    limit = RateLimit(2, 60, lambda: clock.ahead)
    allowed = []
    for clock.ahead in (0, 50, 59, 61, 62, 111):
        allowed.append(limit.allows("key"))
    assert allowed == [True, True, False, True, False, True]


async def test_babble_says_privately_when_it_has_nothing_on_a_topic(discord, room, host):
    await host.enable(room)
    await discord.command(room, "shaney block", word="piano")
    for about in ("zyzzyva", "piano", "https://example.com"):
        answer = await (await discord.command(room, "babble", about=about)).says("nothing on that")
        assert answer.is_private and about not in answer.text
        assert is_from(discord.posts[-1]["content"], CHAT)


async def test_a_shrug_is_escaped_and_an_emoji_is_not(discord, room, host):
    emoji = discord.add_emoji(room.guild_id, "so_what")
    ending = f"¯\\_(ツ)_/¯ {emoji}"
    await host.enable(room, CHAT + [line.replace("zanzibar", ending) for line in SECRETS])
    reply = await discord.ask(room, "¯\\_(ツ)_/¯")
    assert reply.endswith(rf"¯\\\_(ツ)\_/¯ {emoji}")


async def test_a_reply_to_its_post_keeps_to_the_exchange(discord, room, host):
    await host.enable(room, CHAT + SECRETS)
    await discord.ask(room, "zanzibar")
    first = discord.posts[-1] | {"content": "zyzzyva"}
    discord.reply(first, "zyzzyva")
    await until(lambda: len(discord.posts) == 3)
    assert "zanzibar" in discord.posts[-1]["content"]


async def test_reply_links_are_stored(discord, room, host):
    (question,) = await host.enable(room, ["anyone there?"])
    discord.reply(question, "only me", OTHER_MEMBER)
    await host.heard_everything()
    kept = host.store.read(lambda s: [*selections.oldest_first(s, Selection([room.id]))])
    assert [message.reply_to for message in kept] == [None, int(question["id"])]
