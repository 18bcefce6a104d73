"""Killing the bot under load, for the suite and for the longer soak."""

import asyncio
import signal
import time
from itertools import count, islice

from shaney.clock import DAY, SECOND, time_of
from shaney.config import Settings
from shaney.models import Message, Selection
from shaney.store.messages import erasures, gate, selections
from shaney.store.opening import open_store
from tests.loopback.process import Process
from tests.loopback.world import MEMBER
from tests.shared import SECRETS
from tests.waiting import until


async def kill_under_load(discord, room, folder, kills, rng):
    """Returns, for each kill, the age in seconds of the oldest message that it cost."""
    authors, erased_authors, ages = count(1000), set(), []

    def expected():
        people = {key: m["author"] for key, m in room.messages.items() if not m["author"]["bot"]}
        return {key for key, author in people.items() if int(author["id"]) not in erased_authors}

    def kept():
        with store.reading() as session:
            return {row.id for row in selections.oldest_first(session, Selection([room.id]))}

    async def chatter(passer_by):
        while True:
            for author in [MEMBER] * 9 + [passer_by]:
                discord.say(room, f"message number {rng.random()}", author)
            await asyncio.sleep(0.01)

    for round_number in range(kills + 1):
        bot = await (await Process.start(discord, folder)).ready()
        try:
            if round_number == 0:
                await discord.command(room, "shaney enable")
            with open_store(Settings(data_dir=folder / "data")) as store:
                await until(lambda: kept() == expected(), seconds=60)
            if round_number == kills:
                break
            load = asyncio.create_task(chatter(passer_by := next(authors)))
            await asyncio.sleep(rng.uniform(0.2, 1.5))
            await (await discord.command(room, "privacy optout", by=passer_by)).press()
            erased_authors.add(passer_by)
            await asyncio.sleep(rng.uniform(0, 0.1) * (round_number % 2))
            load.cancel()
        finally:
            killed_at = time.time()
            await bot.stop(signal.SIGKILL)
        with open_store(Settings(data_dir=folder / "data")) as store:
            store.database.verify()
            assert kept() <= expected(), "a confirmed erasure was not durable"
            lost = expected() - kept()
        ages.append(killed_at - time_of(min(lost)) / SECOND if lost else 0)
        assert ages[-1] < 1
    return ages


ERASURES = ["reset", "opt-out", "forget", "forget phrase", "retention", "thread", "channel"]


async def kill_during_erasures(discord, folder, kinds, size, rng):
    """Each kill lands just after an erasure began. Returns how many rows each one left behind."""
    left_behind, bot = [], await (await Process.start(discord, folder)).ready()
    try:
        with open_store(Settings(data_dir=folder / "data")) as store:
            for author, kind in enumerate(kinds, 5000):
                room = discord.add_channel(discord.add_guild())
                thread, doomed = discord.add_thread(room), Selection([room.id])
                await discord.command(room, "shaney enable", history=0)
                _store_old_messages(discord, store, thread, author, size)
                await _begin_erasure(discord, kind, thread, author)
                if kind in ("thread", "channel"):  # Discord's event gets no answer to wait for.
                    await until(lambda: store.read(erasures.under_way))
                await asyncio.sleep(rng.uniform(0, 0.02))
                await bot.stop(signal.SIGKILL)
                left_behind.append(store.read(selections.count_by_channel, doomed).total())
                bot = await (await Process.start(discord, folder)).ready()
                if kind != "channel":
                    assert "zanzibar" not in await discord.ask(room, "zanzibar")
                await until(lambda: not store.read(erasures.under_way), seconds=120, pause=0.05)
                # The question is learned too, and goes a moment after its deletion.
                await until(lambda doomed=doomed: not store.read(selections.exists, doomed))
            store.database.verify()
    finally:
        await bot.stop(signal.SIGKILL)
    return left_behind


def _store_old_messages(discord, store, thread, author, size):
    def old_message(number):
        said = discord.say(thread, SECRETS[number % 6], author, seconds_ago=2 * DAY / SECOND)
        place = thread.guild_id, thread.parent.id, thread.id
        return Message(int(said["id"]), *place, author, time_of(int(said["id"])), said["content"])

    sessions, discord.gateway.sessions = discord.gateway.sessions, {}  # They are history.
    messages = map(old_message, range(size))
    while batch := list(islice(messages, gate.MAX_BATCH)):
        store.write(gate.admit, batch, asked=True)
    discord.gateway.sessions = sessions


async def _begin_erasure(discord, kind, thread, author):
    if kind in ("thread", "channel"):
        discord.delete_channel(thread if kind == "thread" else thread.parent)
        return
    name, options = {
        "reset": ("shaney reset", {}),
        "opt-out": ("privacy optout", {"by": author}),
        "forget": ("shaney forget", {"member": author}),
        "forget phrase": ("shaney forget", {"phrase": "zanzibar"}),
        "retention": ("shaney settings", {"retention": 1}),
    }[kind]
    press = (await discord.command(thread.parent, name, **options)).click()
    await until(lambda: press.callback)
