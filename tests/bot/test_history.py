import asyncio

import pytest

from shaney.bot.commands.setup import reading
from shaney.engine.health import backfill_of, history_of
from shaney.errors import StorageError, StorageFault
from shaney.models import Message
from shaney.store import progress
from shaney.store.messages import gate
from tests.loopback.world import FORUM, PRIVATE_THREAD
from tests.shared import CHAT
from tests.waiting import until


def fill(discord, channel, count, label="old"):
    return [discord.say(channel, f"{label} message {n}") for n in range(count)]


def texts(messages):
    return [message["content"] for message in messages]


def hold_page(discord, number):
    """Keep the answer to one request for history back until the returned event is set."""
    release, target = asyncio.Event(), discord.requests["list_messages"] + number

    async def hold():
        if discord.requests["list_messages"] == target:
            await release.wait()

    discord.before["list_messages"] = hold
    return release, until(lambda: discord.requests["list_messages"] == target)


@pytest.mark.parametrize(
    ("options", "kept"), [({}, 1000), ({"history": 150}, 150), ({"history": 0}, 0)]
)
async def test_the_first_enable_reads_the_latest_messages(discord, room, idle_host, options, kept):
    old = fill(discord, room, 1100)
    host = await idle_host.start()
    await discord.command(room, "shaney enable", **options)
    await until(lambda: not host.engine.backfills.running(room.id))
    assert await host.stored(room) == texts(old[1100 - kept :])
    await discord.command(room, "shaney disable")
    await discord.command(room, "shaney enable")
    await host.caught_up(room)
    assert len(await host.stored(room)) == kept


async def test_it_talks_at_once_after_the_first_enable(discord, room, host):
    for line in CHAT:
        discord.say(room, line)
    await discord.command(room, "shaney enable")
    assert "piano" in await discord.ask(room, "piano")


@pytest.mark.parametrize("kind", [0, FORUM])
async def test_a_backfill_reads_public_threads_too_and_doubles_nothing(discord, room, host, kind):
    home = discord.add_channel(room.guild_id, kind)
    threads = [discord.add_thread(home, archived=number > 0) for number in range(6)]
    old = [message for thread in threads for message in fill(discord, thread, 101, thread.id % 999)]
    if kind != FORUM:
        old += fill(discord, home, 200)
        fill(discord, discord.add_thread(home, PRIVATE_THREAD), 5, "private")
    here = threads[0] if kind == FORUM else home
    await host.enable(here, [])
    discord.fail("list_messages", 429)
    for learned in (len(old), 0):
        await (await discord.command(here, "shaney backfill")).says(f" {learned} newly learned")
        assert await host.stored(home) == texts(old)


async def test_a_backfill_takes_in_edits_and_deletes_that_were_missed(discord, room, host):
    old = fill(discord, room, 350)
    await discord.command(room, "shaney enable")
    await host.stop()
    discord.delete(old[0], old[120])
    discord.edit(old[1], "edited long after")
    await host.start()
    await (await discord.command(room, "shaney backfill")).says("finished")
    await host.comes_to_store(room, ["edited long after", *texts(old[2:120] + old[121:])])


async def test_a_backfill_resumes_after_a_restart_and_reports_in_the_channel(discord, room, host):
    old = fill(discord, room, 950)
    await host.enable(room, [])
    release, held = hold_page(discord, 8)
    await discord.command(room, "shaney backfill")
    await held
    assert "700 messages read" in (await discord.command(room, "shaney status")).text
    await host.stop()
    release.set()
    await host.start()
    await until(lambda: "finished. 951 messages read" in discord.posts[-1]["content"])
    assert await host.stored(room) == texts(old)


async def test_a_backfill_outlives_its_token(discord, room, host, monkeypatch):
    monkeypatch.setattr(reading, "WATCH_SECONDS", 0)
    fill(discord, room, 150)
    await host.enable(room, [])
    release, held = hold_page(discord, 2)
    answer = await (await discord.command(room, "shaney backfill")).says("Still reading")
    await held
    answer.created -= 16 * 60
    release.set()
    await until(lambda: "150 newly learned" in discord.posts[-1]["content"])


@pytest.mark.parametrize("interruption", ["stop", "reset", "delete", "edit"])
async def test_a_page_in_flight_cannot_undo_what_happened_meanwhile(
    discord, room, host, interruption
):
    old = fill(discord, room, 150)
    await host.enable(room, [])
    release, held = hold_page(discord, 3)  # The second, which is short, is asked for twice.
    answer = await discord.command(room, "shaney backfill")
    await held
    if interruption == "stop":
        await discord.command(room, "shaney backfill", stop=True)
    elif interruption == "reset":
        await host.confirm(room, "shaney reset")
    elif interruption == "edit":
        old[0] = discord.edit(old[0], "edited meanwhile")
    else:
        discord.delete(*old[:10])
    await host.heard_everything()
    release.set()
    await answer.says("The backfill is")
    expected = {"stop": old[51:], "reset": [], "delete": old[10:], "edit": old}[interruption]
    assert await host.stored(room) == texts(expected)


async def test_a_backfill_without_the_permission_says_so_and_erases_nothing(discord, room, host):
    await host.enable(room)
    discord.deny(room, read_message_history=True)
    assert "Read Message History" in (await discord.command(room, "shaney backfill")).text
    await discord.ask(room)
    assert await host.stored(room) == CHAT


async def test_after_downtime_it_learns_what_it_missed_and_rechecks(discord, room, host):
    said = await host.enable(room)
    imported = Message(
        discord.new_id(), room.guild_id, room.id, None, None, 0, "from a file", imported=True
    )
    host.store.write(gate.admit, [imported], asked=True)
    await host.heard_everything()
    await host.stop()
    discord.delete(said[0], said[-1])
    discord.edit(said[1], "edited while off")
    missed = fill(discord, room, 330, "missed")
    missed += fill(discord, discord.add_thread(room, archived=True), 3, "in a thread")
    await host.start()
    await host.comes_to_store(
        room, ["from a file", "edited while off", *CHAT[2:-1], *texts(missed)]
    )


@pytest.mark.parametrize("obstacle", ["denied", "silently denied", "failing"])
async def test_history_that_cannot_be_read_erases_nothing_and_moves_no_mark(
    discord, room, host, obstacle
):
    await host.enable(room)
    await host.heard_everything()
    mark = host.store.read(progress.mark, room.id)
    await host.stop()
    missed = fill(discord, room, 250, "missed")
    if obstacle == "denied":
        discord.deny(room, read_message_history=True)
    elif obstacle == "failing":
        discord.fail("list_messages", *[403] * 99)
    elif obstacle == "silently denied":
        discord._list_messages = lambda *args, **kwargs: []
    await host.start()
    missed += fill(discord, room, 1, "live")
    if obstacle == "denied":
        assert "Read Message History" in (await discord.command(room, "shaney status")).text
    else:
        await until(lambda: history_of(room.id) in host.engine.health.faults)
    assert (await host.stored(room))[: len(CHAT)] == CHAT
    assert host.store.read(progress.mark, room.id) == mark
    discord.fail("list_messages")
    vars(discord).pop("_list_messages", None)
    discord.deny(room)
    await host.caught_up(room)
    assert await host.stored(room) == CHAT + texts(missed)


async def test_a_held_up_backfill_names_none_of_the_hosts_machines(
    discord, room, host, monkeypatch
):
    async def unreachable(*_, **__):
        raise StorageError(StorageFault.UNREACHABLE, "no route to db.internal")

    await host.enable(room)
    monkeypatch.setattr("shaney.engine.history.pages.PageReader.take_page", unreachable)
    await discord.command(room, "shaney backfill")
    await until(lambda: backfill_of(room.id) in host.engine.health.faults)
    status = (await discord.command(room, "shaney status")).text
    assert "keep trying. Storage is failing." in status and "db.internal" not in status


async def test_an_old_thread_that_woke_and_was_archived_during_a_gap_is_read(discord, room, host):
    old = discord.add_thread(room)
    discord.add_thread(room, archived=True)
    await asyncio.sleep(0.002)  # An id tells the time only to the millisecond.
    await host.enable(room, ["said before"])
    await host.heard_everything()
    await host.stop()
    discord.say(old, "said in the old thread")
    discord.archive(old)
    await host.start()
    await host.caught_up(room)
    assert await host.stored(room) == ["said before", "said in the old thread"]
