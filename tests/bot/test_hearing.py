"""What the bot makes of the things that it is told."""

import json

from shaney.bot.commands import status
from shaney.engine.chains import cache
from shaney.engine.chains.cache import ChainCache
from shaney.translation import verbatim
from tests.bot.test_own_exports import upload
from tests.imports.reading import saved
from tests.loopback.world import BOT, MEMBER, OTHER_MEMBER
from tests.shared import CHAT, SECRETS
from tests.waiting import until

LONG_AGO = 86_400  # Seconds, and so before the store's upgrade.


async def test_it_learns_what_it_is_told_less_its_name_but_not_for_that_reply(discord, room, host):
    await host.enable(room)
    await discord.ask(room)
    before = host.snapshot(room)
    told = [f"<@{BOT}> wobbles is the king", "wobbles rules the server, shaney", "Shaney help"]
    for count, text in enumerate(told, 3):
        discord.say(room, text)
        await until(lambda count=count: len(discord.posts) == count)
        if count == 3:
            assert "wobbles" not in discord.posts[-1]["content"].lower()
            assert host.snapshot(room) is before, "the prompt alone cost a snapshot"
    assert await host.stored(room) == [*CHAT, "wobbles is the king", "wobbles rules the server"]


async def test_nothing_that_it_was_told_before_the_upgrade_is_learned(discord, room, host):
    await host.stop()
    early = [
        discord.say(room, text, seconds_ago=LONG_AGO)
        for text in (f"<@{BOT}> a secret", "shaney, a secret", "plain talk", "more talk")
    ]
    await host.start()
    await discord.command(room, "shaney enable")
    await host.comes_to_store(room, ["plain talk", "more talk"])
    discord.edit(early[0], f"<@{BOT}> a newer secret")
    discord.edit(early[3], "more talk, shaney")
    await host.comes_to_store(room, ["plain talk"])
    await host.stop()
    discord.say(room, "shaney, this one counts")
    await host.start()
    await (await discord.command(room, "shaney backfill")).says("finished")
    await host.comes_to_store(room, ["plain talk", "this one counts"])


async def test_nor_does_an_export_bring_it_in(discord, room, idle_host, shaney, tmp_path):
    discord.nickname = "Mark"
    host = await idle_host.start()
    await host.enable(room, [])

    def said(content, seconds_ago=LONG_AGO, **more):
        message_id = str(discord.new_id(seconds_ago))
        return {"id": message_id, "content": content, "author": {"id": str(MEMBER)}} | more

    post = said("a post", author={"id": str(BOT), "isBot": True})
    messages = [
        post,
        said("a secret reply", reference={"messageId": post["id"]}),
        said("a @Old Name secret", mentions=[{"id": str(BOT), "nickname": "Old Name"}]),
        said("a secret for the @Shaney role"),
        said("mark, a secret"),
        said("plain talk"),
        said("Mark, this one counts", 0),
    ]
    export = json.dumps({"channel": {"id": str(room.id)}, "messages": messages})
    discord.deny(room, read_message_history=True)  # Or a recheck may find that none is there.
    await upload(discord, room, export)
    await host.stop()

    texts = ["a @Mark secret", "a secret, shaney", "more talk"]
    csv = "".join(f'5,ann,2024-03-14T09:05:00Z,"{text}"\n' for text in texts)
    txt = "".join(f"[14.03.2024 09:05] ann\n{text}\n\n" for text in texts)
    html = "a <span class=chatlog__markdown-mention>@Mark</span> secret"
    files = {
        "chat.json": export,
        "chat.csv": f"AuthorID,Author,Date,Content\n{csv}",
        "chat.txt": f"{'=' * 62}\nGuild: Office\nChannel: lunch\n\n{txt}",
        "chat.html": f"<div data-message-id=7><div class=chatlog__content>{html}</div></div>",
        f"package/messages/c{room.id}/messages.json": json.dumps(
            [{"ID": 8, "Contents": f"a <@&{room.guild_id + 1}> secret"}]
        ),
    }
    paths = [saved(tmp_path, name, text) for name, text in files.items()]
    where = {"SHANEY_DATA_DIR": str(host.folder)}
    shaney("import", *paths, "--guild", room.guild_id, "--channel", room.id, **where)
    exported = shaney("export", "--channel", room.id, **where).stdout
    learned = {json.loads(line)["text"] for line in exported.splitlines()}
    assert learned == {"plain talk", "more talk", "this one counts"}


async def test_a_large_chain_knows_a_new_word_at_once_until_it_is_erased(
    discord, room, idle_host, monkeypatch
):
    async def never(self):
        pass

    monkeypatch.setattr(cache, "SMALL_WORDS", 0)
    monkeypatch.setattr(ChainCache, "refresh_changed", never)
    host = await idle_host.start()
    await host.enable(room)
    discord.say(room, "zanzibar?")
    await host.heard_everything()
    await discord.ask(room)
    stale = host.snapshot(room)
    said = [discord.say(room, line) for line in SECRETS]
    assert "zanzibar" in (await discord.command(room, "babble", about="zanzibar")).text.lower()
    assert "zanzibar" in (await discord.ask(room, "zanzibar")).lower()
    discord.delete(*said)
    assert "zanzibar" not in await host.says(room, "zanzibar", 2)
    assert host.snapshot(room) is stale


async def test_a_mentioned_member_is_a_topic_whether_or_not_they_opted_out(discord, room, host):
    discord.nicknames[OTHER_MEMBER] = "Zanzibar"
    await host.enable(room, [*CHAT, *SECRETS])
    mention = f"<@{OTHER_MEMBER}>"
    assert "zanzibar" in (await discord.command(room, "babble", about=mention)).text.lower()
    discord.say(room, f"<@{BOT}> what about {mention}")
    await until(lambda: len(discord.posts) == 3)
    assert "zanzibar" in discord.posts[-1]["content"].lower()
    assert (await host.stored(room))[-1] == "what about"

    await host.confirm(room, "privacy optout", by=OTHER_MEMBER)
    assert "zanzibar" in (await discord.command(room, "babble", about=mention)).text.lower()
    discord.nicknames[MEMBER] = "Timbuktu"
    await discord.invoke(room, "babble", about=f"<@{MEMBER}>").says("I have nothing on that")


async def test_recent_posts_stay_within_their_share_of_memory(discord, room, host, monkeypatch):
    other = discord.add_channel(room.guild_id)
    chains = host.engine._chains
    await host.enable(room)
    await discord.ask(room)
    assert chains.posts.maxsize == host.engine.config.memory_mb * 1e6 / 8
    monkeypatch.setattr(chains.posts, "_Cache__maxsize", 1.5 * chains.posts.currsize)
    await host.enable(other)
    await discord.ask(other)
    assert list(chains.posts) == [other.id]


async def test_a_long_status_still_fits(discord, room, host, monkeypatch):
    monkeypatch.setattr(status, "_troubles", lambda *_: [verbatim("A chore is failing now.")] * 100)
    answer = await discord.command(room, "shaney status")
    assert "not enabled" in answer.text and "The file has all" in answer.text
