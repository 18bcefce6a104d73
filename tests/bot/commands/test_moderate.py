"""What a large community needs: secrets kept, words filtered, raids held back, and a log."""

import pytest
from discord import Permissions

from shaney.clock import DAY, MINUTE
from shaney.models import Message
from shaney.store.messages import gate
from tests.loopback.world import ADMIN, MEMBER, OTHER_MEMBER, iso_now
from tests.shared import CHAT, SECRETS
from tests.waiting import until

MODERATOR = {"by": OTHER_MEMBER, "rights": Permissions(manage_messages=True)}


def with_word(word):
    return [line.replace("zanzibar", f"zanzibar {word}") for line in SECRETS]


@pytest.mark.parametrize("word", ["Tr0ub4dor&3", "Wallaby 42"])
async def test_what_could_be_a_secret_takes_two_members(discord, room, host, word):
    await host.enable(room, CHAT + with_word(word))
    assert word.split()[-1].lower() not in await host.says(room, f"zanzibar {word}")
    vouching = discord.say(room, f"it is {word} then", OTHER_MEMBER)
    assert word.lower() in await host.says(room, "zanzibar")
    discord.delete(vouching)
    assert word.split()[-1].lower() not in await host.says(room, "zanzibar")


async def test_text_stored_by_an_earlier_version_obeys_todays_rules(discord, room, host):
    await host.enable(room)
    texts = [*with_word("4111 1111 1111 1234"), *(f"pk;edit {line}" for line in SECRETS)]
    old = [
        Message(discord.new_id(), room.guild_id, room.id, None, author, 0, text, imported=True)
        for author, text in enumerate(texts, 1)
    ]
    host.store.write(gate.admit, old, asked=True)
    said = await host.says(room, "zanzibar 1111 pk;edit")
    assert "zanzibar" in said and "11" not in said and "pk;" not in said
    assert "Erased 6" in (await host.confirm(room, "shaney forget", phrase="4111 1111")).text


@pytest.mark.parametrize(
    ("level", "said"), [(None, {"shit"}), ("strict", set()), ("off", {"shit", "retard"})]
)
async def test_the_filter(discord, room, host, level, said):
    words = {"shit", "retard"}
    await host.enable(room, CHAT + [s.replace("zanzibar", w) for s in SECRETS for w in words])
    if level:
        await discord.command(room, "shaney server", filter=level)
        await host.restart()
    assert {word for word in words if word in await host.says(room, word, 3)} == said


async def test_a_block_takes_a_list_and_shows_what_it_understood(discord, room, host):
    await host.enable(room, CHAT + SECRETS)
    answer = await discord.command(room, "shaney block", word="Piano, goose,zanz*")
    assert "“piano”, “goose”, words that start with “zanz”" in answer.text
    for word in ("piano", "goose", "zanzibar"):
        assert word not in await host.says(room, word, 3)
    await discord.command(room, "shaney unblock", word="zanz*, goose")
    assert (await discord.command(room, "shaney block")).text.endswith(":\npiano")
    too_many = ",".join(map(chr, range(0x4E00, 0x4E00 + 2000)))
    assert "can block 2,000" in (await discord.command(room, "shaney block", word=too_many)).text


@pytest.mark.parametrize(
    ("members", "setting", "is_held"),
    [(51, None, True), (50, None, False), (51, 0, False), (5, 30, True)],
)
async def test_what_newcomers_write_is_held_back(
    discord, room, idle_host, clock, members, setting, is_held
):
    discord.member_count = members
    host = await idle_host.start()
    await host.enable(room)
    if setting is not None:
        await discord.command(room, "shaney server", newcomers=setting)
    discord.joined_at[OTHER_MEMBER] = iso_now()
    for line in SECRETS:
        discord.say(room, line, OTHER_MEMBER)
    assert await host.stored(room) == CHAT + SECRETS
    await host.restart()
    clock.ahead = 29 * MINUTE
    assert ("zanzibar" not in await host.says(room, "zanzibar", 3)) == is_held
    clock.ahead = 61 * MINUTE
    assert "zanzibar" in await host.says(room, "zanzibar", 3)


async def test_newcomers_cannot_use_up_the_cap_and_each_limit_is_named(discord, room, idle_host):
    async def refusal(by):
        return (await discord.command(room, "babble", by=by)).text

    discord.member_count = 500
    host = await idle_host.start(cooldown_seconds=60)
    await host.enable(room)
    discord.joined_at |= dict.fromkeys(range(1000, 1030), iso_now())
    for raider in range(1000, 1030):
        discord.say(room, f"<@{discord.bot_id}>", raider)
    await until(lambda: len(discord.posts) == 1 + 5)
    assert "New members" in await refusal(1029)
    await discord.ask(room, author=MEMBER)
    assert "you have just had" in await refusal(MEMBER)
    for member in range(2000, 2014):
        await discord.ask(room, author=member)
    assert "This channel" in await refusal(OTHER_MEMBER)


async def test_a_pause_without_learning(discord, room, host):
    await host.enable(room, ["before"])
    await discord.command(room, "shaney pause", minutes=10, learn=False)
    discord.say(room, "during")
    assert "not learning" in (await discord.command(room, "shaney status")).text
    await discord.command(room, "shaney pause", minutes=0)
    discord.say(room, "after")
    await host.heard_everything()
    await host.stop()
    discord.say(room, "while down")
    await host.start()
    await host.comes_to_store(room, ["before", "after", "while down"])
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == ["before", "after", "while down"]


async def test_the_server_scope_and_the_log_reach_only_where_the_caller_has_the_right(
    discord, room, host
):
    next_door, staff = (discord.add_channel(room.guild_id) for _ in range(2))
    discord.add_role(room.guild_id, OTHER_MEMBER, manage_messages=True)
    discord.overwrite(staff, room.guild_id, view_channel=False)
    said = {
        channel.id: await host.enable(channel, ["a raid"]) for channel in (room, next_door, staff)
    }
    paused = await discord.command(room, "shaney pause", minutes=5, scope="server", **MODERATOR)
    assert "2 channels" in paused.text
    assert [host.engine.settings.may_speak(key) for key in said] == [False, False, True]
    question = await discord.command(
        room, "shaney forget", phrase="raid", scope="server", **MODERATOR
    )
    linked = [f"/{key}/{messages[0]['id']}>" in question.text for key, messages in said.items()]
    assert "2 messages" in question.text and linked == [True, True, False]
    await question.press(**MODERATOR)
    assert [await host.stored(each) for each in (room, next_door, staff)] == [[], [], ["a raid"]]
    assert str(staff.id) not in (await discord.command(room, "shaney log", **MODERATOR)).text
    assert str(staff.id) in (await discord.command(room, "shaney log")).text


@pytest.mark.parametrize("kind", ["member", "role"])
async def test_the_ignored_are_neither_learned_from_nor_answered(discord, room, host, kind):
    who = discord.add_role(room.guild_id, OTHER_MEMBER) if kind == "role" else OTHER_MEMBER
    for number in range(3):
        discord.say(room, f"their history {number}", OTHER_MEMBER)
    await host.enable(room)
    kept, edited = (discord.say(room, text, OTHER_MEMBER) for text in ("theirs", "to be edited"))
    answer = await discord.command(room, "shaney ignore", who=who)
    assert "already learned" in answer.text and "forget" in answer.text
    assert str(who) in (await discord.command(room, "shaney ignore")).text
    discord.say(room, "while ignored", OTHER_MEMBER)
    discord.say(room, f"<@{discord.bot_id}> answer me", OTHER_MEMBER)
    discord.edit(edited, "edited while ignored")
    discord.announce("MESSAGE_UPDATE", kept | {"pinned": True})
    assert (await discord.command(room, "babble", by=OTHER_MEMBER)).is_private
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert await host.stored(room) == [*CHAT, "theirs"] and len(discord.posts) == 1
    assert discord.requests["get_member"] == 2 * (kind == "role")
    if kind == "member":
        assert "Erased 1" in (await answer.press()).text
    await discord.command(room, "shaney unignore", who=who)
    await (await discord.command(room, "shaney backfill")).says("finished")
    assert "while ignored" not in " ".join(await host.stored(room))
    await discord.ask(room, author=OTHER_MEMBER)


async def test_the_log_says_who_did_what_and_keeps_no_secrets(discord, room, host, clock, caplog):
    await host.enable(room, CHAT + SECRETS)
    await discord.command(room, "shaney block", word="turnip")
    await host.confirm(room, "shaney forget", phrase="zanzibar")
    await host.confirm(room, "privacy optout", by=OTHER_MEMBER)
    await host.restart()
    log = await discord.command(room, "shaney log")
    _, forget, block, enable = log.text.split("\n")
    assert log.is_private and all(f"<@{ADMIN}>" in line for line in (forget, block, enable))
    assert "6 messages" in forget and "turnip" in block and "zanzibar" not in log.text
    assert f"User {ADMIN} ran forget in server {room.guild_id}, channel {room.id}" in caplog.text
    on_disk = b"".join(path.read_bytes() for path in host.folder.glob("*.db*") if path.is_file())
    assert "turnip" not in caplog.text and b"turnip" not in on_disk
    clock.ahead = 91 * DAY
    await host.sweep()
    clock.ahead = 0
    assert "Nothing" in (await discord.command(room, "shaney log")).text


async def test_the_log_keeps_a_deleted_channel_and_gives_one_command_one_line(discord, room, host):
    doomed = discord.add_channel(room.guild_id)
    await host.confirm(room, "shaney reset")
    await (await discord.command(room, "shaney enable", scope="server")).press("Enable")
    await host.confirm(doomed, "shaney reset")
    discord.delete_channel(doomed)
    log = await discord.command(room, "shaney log", rights=Permissions.all())
    _, reset, enable, _ = log.text.split("\n")
    assert f"`reset` <#{doomed.id}>" in reset and f"<#{room.id}>, <#{doomed.id}>" in enable


async def test_a_pause_of_the_server_loosens_no_channel_s_own(discord, room, host, clock):
    next_door = discord.add_channel(room.guild_id)
    for channel in (room, next_door):
        await host.enable(channel, [])
    await discord.command(room, "shaney pause", minutes=600, learn=False)
    answer = await discord.command(next_door, "shaney pause", minutes=1, scope="server")
    discord.say(room, "a raid")
    clock.ahead = 2 * MINUTE
    assert "stays in 1 channel" in answer.text and await host.stored(room) == []
    assert [host.engine.settings.may_speak(each.id) for each in (room, next_door)] == [False, True]


async def test_a_newcomer_gets_round_the_hold_by_neither_an_edit_nor_an_opening(
    discord, room, idle_host, clock
):
    discord.member_count = 500
    host = await idle_host.start()
    await host.enable(room)
    discord.joined_at[OTHER_MEMBER] = iso_now()
    assert (await discord.command(room, "babble", by=OTHER_MEMBER, start="join the")).is_private
    now, here = clock(), (room.guild_id, room.id, None, OTHER_MEMBER)
    edits = [
        Message(discord.new_id(), *here, now, line, now + 59 * MINUTE, imported=True, tenure=0)
        for line in SECRETS
    ]
    host.store.write(gate.admit, edits, asked=True)
    clock.ahead = 61 * MINUTE
    assert "zanzibar" not in await host.says(room, "zanzibar", 3)
    clock.ahead = 120 * MINUTE
    assert "zanzibar" in await host.says(room, "zanzibar", 3)


async def test_unignore_says_when_a_role_still_counts(discord, room, host):
    for who in (discord.add_role(room.guild_id, OTHER_MEMBER), OTHER_MEMBER):
        await discord.command(room, "shaney ignore", who=who)
    assert "still ignore" in (await discord.command(room, "shaney unignore", who=OTHER_MEMBER)).text


@pytest.mark.parametrize("has_left", [False, True])
async def test_what_a_newcomer_wrote_during_an_outage_is_held_back_too(
    discord, room, idle_host, clock, has_left
):
    discord.member_count = 500
    host = await idle_host.start()
    await host.enable(room, [])
    await host.stop()
    discord.joined_at[OTHER_MEMBER] = iso_now()
    discord.departed = {OTHER_MEMBER} if has_left else set()
    for author, lines in [(MEMBER, CHAT), (OTHER_MEMBER, SECRETS)]:
        for line in lines:
            discord.say(room, line, author)
    await host.start()
    await host.comes_to_store(room, CHAT + SECRETS)
    assert discord.requests["get_member"] == 2
    assert "piano" in await discord.ask(room, "piano")
    assert "zanzibar" not in await host.says(room, "zanzibar", 3)
    clock.ahead = 61 * MINUTE
    assert "zanzibar" in await host.says(room, "zanzibar", 3)


@pytest.mark.parametrize("where", ["channel", "archived thread", "during an outage"])
@pytest.mark.parametrize(
    ("stop", "resume"),
    [
        (("pause", {"minutes": 5, "learn": False}), ("pause", {"minutes": 0})),
        (("settings", {"mode": "talk"}), ("settings", {"mode": "both"})),
        (("disable", {}), ("enable", {})),
    ],
    ids=["paused", "only talking", "disabled"],
)
async def test_an_edit_while_nothing_is_learned_only_erases(
    discord, room, host, stop, resume, where
):
    place = discord.add_thread(room) if where == "archived thread" else room
    await host.enable(room, ["untouched"])
    old, later = (discord.say(place, text) for text in ("old text", "another"))
    await discord.command(room, f"shaney {stop[0]}", **stop[1])
    if where == "archived thread":
        discord.archive(place)
    if where == "during an outage":
        await host.stop()
    discord.edit(old, "new text")
    if where == "during an outage":
        await host.start()
    await host.comes_to_store(room, ["untouched", "another"])
    await discord.command(room, f"shaney {resume[0]}", **resume[1])
    discord.edit(later, "another, edited")
    await discord.invoke(room, "shaney backfill").says("finished")
    await host.comes_to_store(room, ["untouched", "another, edited"])
