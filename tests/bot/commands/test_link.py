"""Imported friends: /shaney link, and what it makes a member's."""

import json

import pytest
from sqlalchemy import delete, select, update

from shaney.models import FIRST_MADE_UP_ID
from shaney.store.cipher import Cipher, new_key
from shaney.store.messages import gate, senders
from shaney.store.rekey import reseal
from shaney.store.schema import messages
from shaney.store.schema import senders as sender_rows
from shaney.store.store import Store
from tests.helpers import CHANNEL, enable, erase, message
from tests.loopback.world import BOT, MEMBER, OTHER_MEMBER
from tests.shared import CHAT, SECRETS

ANN, BOB = MEMBER, OTHER_MEMBER
HALF = len(CHAT) // 2
SAID = [("Ann *Lee*", f"{line} honestly") for line in CHAT[:HALF]]
SAID += [("Bob", f"{line} mate") for line in CHAT[HALF:]]
LATER = [("Ann *Lee*", line) for line in SECRETS]


async def upload(discord, room, said):
    lines = (f"1/2/24, 9:{n % 60:02} - {name}: {text}" for n, (name, text) in enumerate(said))
    file = ("WhatsApp Chat with Friends.txt", "\n".join(lines).encode())
    question = await discord.command(room, "shaney import", file=file)
    return (await question.click("Import").says("Learned")).text


async def look(discord, room, name, member):
    await discord.command(room, "shaney link", name=name, member=member)
    return await discord.press(discord.posts[-1], "Have a look", by=member)


async def link(discord, room, name, member):
    return await (await look(discord, room, name, member)).press("They are mine")


async def kept_of(discord, room, member):
    return int((await discord.command(room, "privacy status", by=member)).text.split()[2])


def names(host, room):
    return [each.name for each in host.store.read(senders.in_channel, room.id)]


@pytest.fixture
async def imported(discord, room, host):
    await host.enable(room, [])
    return await upload(discord, room, SAID)


async def test_imported_friends_can_play_once_they_accept(discord, room, host, imported):
    assert "/shaney link" in imported
    assert (
        "You have said too little" in (await discord.command(room, "babble", like=ANN, by=ANN)).text
    )
    await discord.command(room, "shaney link", name="ann *lee*", member=ANN)
    offer = discord.posts[-1]
    assert "Lee" not in offer["content"] and offer["request"]["allowed_mentions"] == {"parse": []}
    await host.restart()
    assert "not for you" in (await discord.press(offer, "Have a look", by=BOB)).text
    shown = await discord.press(offer, "Have a look", by=ANN)
    assert shown.is_private and f"{HALF} messages" in shown.text and r"Ann \*Lee\*" in shown.text
    assert shown.text.count("honestly") == 5 and await kept_of(discord, room, ANN) == 0
    assert "yours now" in (await shown.press("They are mine")).text
    await link(discord, room, "Bob", BOB)

    assert await kept_of(discord, room, ANN) == HALF
    (export,) = (await discord.command(room, "privacy export", by=ANN)).files
    assert [json.loads(line)["text"] for line in export.splitlines()] == [t for _, t in SAID[:HALF]]
    assert "Yet to allow" in (await discord.command(room, "babble", like=ANN)).text
    for member in (ANN, BOB):
        await discord.command(room, "privacy imitation", allow=True, by=member)
    for command, cast in [("babble", {"like": ANN}), ("scene", {"first": ANN, "second": BOB})]:
        assert (await discord.command(room, command, **cast)).text.startswith("[Imitation")
    assert "Whose voice" in (await discord.command(room, "guess")).text


async def test_what_a_linked_member_erased_stays_out_with_all_that_they_wrote_later(
    discord, room, host, imported
):
    await link(discord, room, "Ann *Lee*", ANN)
    await host.confirm(room, "privacy optout", by=ANN)
    assert "Learned 0" in await upload(discord, room, SAID + LATER)
    assert await host.stored(room) and names(host, room) == ["Bob"]
    await discord.command(room, "privacy optin", by=ANN)
    assert "Learned 0" in await upload(discord, room, SAID)
    assert "honestly" not in " ".join(await host.stored(room))


async def test_one_who_has_opted_out_erases_what_they_accept(discord, room, host, imported):
    await host.confirm(room, "privacy optout", by=ANN)
    await (await link(discord, room, "Ann *Lee*", ANN)).says(f"Erased {HALF}")


async def test_an_upload_that_a_member_was_not_shown_is_never_imitated(discord, room, imported):
    async def imitation():
        return (await discord.command(room, "babble", like=ANN, by=ANN, about="zanzibar")).text

    shown = await look(discord, room, "Ann *Lee*", ANN)
    await upload(discord, room, LATER[:3])
    await shown.press("They are mine")
    await upload(discord, room, LATER)
    assert await kept_of(discord, room, ANN) == HALF + len(LATER)
    for _ in range(3):
        await imitation()
        assert "zanzibar" not in discord.posts[-1]["content"]
    await link(discord, room, "Ann *Lee*", ANN)
    assert "zanzibar" in await imitation()


async def test_a_link_or_an_offer_can_be_undone_but_not_taken_over(discord, room, imported):
    discord.say(room, "something of my own", ANN)
    await link(discord, room, "Ann *Lee*", ANN)
    shown = await look(discord, room, "Bob", ANN)
    for member, why in [(BOB, "belong to"), (BOT, "bots")]:
        refusal = await discord.command(room, "shaney link", name="Ann *Lee*", member=member)
        assert refusal.is_private and why in refusal.text
    for name in ("Ann *Lee*", "Bob"):
        assert "linked to nobody" in (await discord.command(room, "shaney link", name=name)).text
    assert "no longer open" in (await shown.press("They are mine")).text
    assert await kept_of(discord, room, ANN) == 1
    assert "too little" in (await discord.command(room, "babble", like=ANN, by=ANN)).text
    await link(discord, room, "Ann *Lee*", BOB)
    assert await kept_of(discord, room, BOB) == HALF


async def test_names_are_suggested_to_admins_and_listed_for_an_unknown_one(discord, room, imported):
    assert await discord.suggest(room, "shaney link", name="") == ["Ann *Lee*", "Bob"]
    assert await discord.suggest(room, "shaney link", name="LEE") == ["Ann *Lee*"]
    assert await discord.suggest(room, "shaney link", by=ANN, name="") == []
    assert await discord.suggest(discord.add_channel(room.guild_id), "shaney link", name="") == []
    refusal = await discord.command(room, "shaney link", name="Cleo", member=ANN)
    assert refusal.is_private and refusal.text.endswith("\nAnn \\*Lee\\*\nBob")


async def test_names_are_encrypted_and_go_with_their_messages(discord, room, host, imported):
    assert not any(b"Lee" in file.read_bytes() for file in host.folder.glob("shaney.db*"))
    await host.confirm(room, "shaney forget", phrase="mate")
    assert names(host, room) == ["Ann *Lee*"]
    await host.confirm(room, "shaney reset")
    assert host.store.read(lambda session: session.sql.execute(select(sender_rows)).all()) == []


async def test_names_survive_a_new_key(room, host, imported):
    cipher = Cipher(new_key(), "A new key")
    host.store.write(reseal, cipher, lambda _: None)
    rekeyed = Store(host.store.database, cipher, host.store.clock)
    assert len(rekeyed.read(senders.in_channel, room.id)) == 2


@pytest.mark.parametrize("was_hashed", [True, False])
async def test_an_import_without_names_links_by_its_hash_or_after_importing_again(
    discord, room, host, imported, was_hashed
):
    host.store.write(lambda session: session.sql.execute(delete(sender_rows)))
    if not was_hashed:
        nobody = update(messages).values(author_id=None)
        host.store.write(lambda session: session.sql.execute(nobody))
        assert "Nothing here" in (await discord.command(room, "shaney link", name="Bob")).text
        assert "Learned 0" in await upload(discord, room, SAID)
    await link(discord, room, "Bob", BOB)
    assert await kept_of(discord, room, BOB) == len(CHAT) - HALF


async def test_an_upload_with_discord_ids_is_offered_to_their_owner_alone(discord, room, host):
    await host.enable(room, [])
    author = {"id": str(ANN), "name": "ann"}
    exported = [{"id": str(n), "author": author, "content": t} for n, t in enumerate(CHAT, 1)]
    file = ("old.json", json.dumps({"messages": exported}).encode())
    await (await discord.command(room, "shaney import", file=file)).click("Import").says("Learned")
    assert "belong to" in (await discord.command(room, "shaney link", name="ann", member=BOB)).text
    await link(discord, room, "ann", ANN)
    assert "[Imitation" in (await discord.command(room, "babble", like=ANN, by=ANN)).text


async def test_a_copy_in_another_channel_needs_no_link(discord, room, host, imported):
    await host.enable(other := discord.add_channel(room.guild_id), [])
    await upload(discord, other, SAID)
    await link(discord, thread := discord.add_thread(room), "Bob", BOB)
    assert "[Imitation" in (await discord.command(thread, "babble", like=BOB, by=BOB)).text
    assert "too little" in (await discord.command(other, "babble", like=BOB, by=BOB)).text


async def test_a_later_import_skips_a_linked_member_who_is_ignored(discord, room, imported):
    await link(discord, room, "Ann *Lee*", ANN)
    await discord.command(room, "shaney ignore", who=ANN)
    assert "Learned 1 " in await upload(discord, room, [*LATER, ("Bob", "still here")])


def test_every_sender_can_be_told_apart_and_linked(store):
    enable(store)
    written = ["Al", "Al (2)", "Al", " ", "half \ud83d"]
    batch = [
        message(n, author=FIRST_MADE_UP_ID + n, imported=True, sender=name)
        for n, name in enumerate(written)
    ]
    store.write(gate.admit, batch, asked=True)
    found = store.read(senders.in_channel, CHANNEL)
    assert [each.name for each in found] == ["?", "Al", "Al (2)", "Al (3)", "half ?"]
    store.write(senders.offer, found[0], ANN)
    shown = store.read(senders.preview, found[0])
    assert store.write(senders.accept, found[0]._replace(offered_to=ANN), shown.last_sequence)
    erase(store, author_id=ANN)
    assert store.read(senders.in_channel, CHANNEL) == found[1:]
