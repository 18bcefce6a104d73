"""`shaney run` as a process, with the real store, against the loopback Discord."""

import asyncio
import gc
import random
import re
import sqlite3
import sys
import time
from collections import deque
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.common import parser, percentile, print_table, read_chat
from benchmarks.stores import endless_chat, fill
from shaney.text.cleaning import clean
from tests.loopback.process import Process, environment
from tests.loopback.server import Discord
from tests.waiting import until

EMPTY_HANDLER = """
import os, discord
intents = discord.Intents(guilds=True, guild_messages=True, message_content=True)
client = discord.Client(intents=intents, max_messages=None)
@client.event
async def on_message(message): pass
client.run(os.environ["DISCORD_TOKEN"], log_handler=None)
"""


@asynccontextmanager
async def running(discord, folder, **variables):
    started = time.perf_counter()
    bot = await (await Process.start(discord, folder, forks=False, **variables)).ready()
    bot.start_up = time.perf_counter() - started
    try:
        yield bot
    finally:
        assert await bot.stop() == 0 and "Traceback" not in bot.output, bot.output
        discord.gateway.sessions.clear()


def megabytes(bot, field="VmHWM"):
    """Peak memory, or with `VmRSS` the present."""
    status = Path(f"/proc/{bot.child.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


async def timed(awaitable):
    started = time.perf_counter()
    await awaitable
    return time.perf_counter() - started


async def intake(discord, folder, chat, texts):
    """Messages a second, beside discord.py doing nothing with them."""
    room, count = discord.add_channel(discord.add_guild()), 200_000
    learnable = [text for text in texts if clean(text)]

    def flood():
        for number in range(count):
            discord.say(room, learnable[number % len(learnable)], 1000 + number % 997)
        room.messages.clear()  # With no history to catch up from, whatever is shed stays lost.

    peer = await asyncio.create_subprocess_exec(
        sys.executable, "-c", EMPTY_HANDLER, env=environment(discord)
    )
    await until(lambda: discord.gateway.sessions)
    flood()
    theirs = await timed(discord.gateway.ping())
    peer.kill()
    discord.gateway.sessions.clear()
    async with running(discord, folder) as bot:
        await discord.command(room, "shaney enable", history=0)
        flood()
        started = time.perf_counter()
        await discord.gateway.ping()
        assert await bot.stop() == 0
        ours = time.perf_counter() - started
    with closing(sqlite3.connect(folder / "data" / "shaney.db")) as database:
        lost = count - database.execute("SELECT count(*) FROM messages").fetchone()[0]
    yield "intake, discord.py with an empty handler", f"{count / theirs:,.0f} a second"
    yield f"intake, Shaney, for {ours:.0f} s", f"{count / ours:,.0f} a second, {lost} lost"


async def large(discord, folder, chat, texts):
    """Three million messages in one channel, which keeps talking, beside a small one."""
    big, small = (discord.add_channel(discord.add_guild()) for _ in range(2))
    fill(folder, discord, [(big, 3_000_000), (small, 3000)], chat)
    for settings in ({}, {"SHANEY_MEMORY_MB": 40}):
        async for what, measured in _talk_beside(discord, folder, chat, big, small, settings):
            yield f"{what} {settings or ''}", measured


async def _talk_beside(discord, folder, chat, big, small, settings):
    stalls, elsewhere, rng = [], [], random.Random(1)

    async def talk():
        """Sixty messages a second. One in twenty is then edited, and one in fifty deleted."""
        recent = deque(maxlen=200)
        while True:
            stalls.append(await timed(discord.gateway.ping()))
            for channel in (big, big, small):
                recent.append(discord.say(channel, next(chat)))
                if (draw := rng.random()) < 0.07:
                    recent.remove(message := rng.choice(recent))
                    discord.delete(message) if draw < 0.02 else discord.edit(message, next(chat))
            await asyncio.sleep(0.05)

    async def mentions(seconds):
        replies, deadline = [], time.monotonic() + seconds
        while time.monotonic() < deadline:
            replies.append(await timed(discord.ask(big, next(chat))))
            if len(replies) % 10 == 0:
                elsewhere.append(await timed(discord.ask(small, next(chat))))
            await asyncio.sleep(0.1)
        return replies

    async with running(discord, folder, **settings) as bot:
        talking = asyncio.create_task(talk())
        first = await timed(discord.ask(big, next(chat)))
        await discord.ask(small)  # Its own load is no fault of its neighbour's.
        growing, grown = await mentions(seconds=40), await mentions(seconds=100)
        status = (await discord.command(big, "shaney status")).text
        yield "window", re.search(r"newest ([\d,]+ words)", status)[1]
        with_posters, unmapped = await _peak_while_drawing(discord, big, bot)
        talking.cancel()
        yield "3,000,000 stored: start-up, first mention", f"{bot.start_up:.1f} s, {first:.2f} s"
        for when, replies in {"the first 40 s": growing, "the next 100 s": grown}.items():
            yield (
                f"{len(replies):,} mentions in {when}: median, 99th percentile",
                ", ".join(f"{percentile(replies, share) * 1000:.0f} ms" for share in (50, 99)),
            )
        yield "slowest answer in another channel meanwhile", f"{max(elsewhere) * 1000:.0f} ms"
        yield "longest stall of the event loop", f"{max(stalls) * 1000:.0f} ms"
        yield "peak memory", f"{megabytes(bot):.0f} MB"
        yield "the same while it draws posters, with their renderer", f"{with_posters:.0f} MB"
        yield "the same, less the files that the system can drop from memory", f"{unmapped:.0f} MB"
        yield (
            "written to disk",
            f"{psutil.Process(bot.child.pid).io_counters().write_bytes / 1e6:.0f} MB",
        )


async def _peak_while_drawing(discord, room, bot):
    """The most that the bot holds, with all that its renderer does not share with it."""

    async def draw():
        for _ in range(20):
            await discord.command(room, "poster")

    drawing, peak, unmapped = asyncio.create_task(draw()), 0, 0
    while not drawing.done():
        with suppress(psutil.Error):
            parent = psutil.Process(bot.child.pid)
            # Until it has started its own program, a child reports its parent's memory as its own.
            renderers = [each for each in parent.children() if each.cmdline() != parent.cmdline()]
            own = sum(each.memory_full_info().uss for each in renderers) / 1e6
            peak = max(peak, megabytes(bot, "VmRSS") + own)
            unmapped = max(unmapped, megabytes(bot, "RssAnon") + own)
        await asyncio.sleep(0.01)
    await drawing
    return peak, unmapped


async def neighbours(discord, folder, chat, texts):
    """A small channel's slowest answer, while other servers ask for something costly."""
    cold = [discord.add_channel(discord.add_guild()) for _ in range(10)]
    huge, small = (discord.add_channel(discord.add_guild()) for _ in range(2))
    fill(folder, discord, [*((room, 50_000) for room in cold), (small, 1000)], chat)
    fill(folder, discord, [(huge, 500_000)], chat, authors=5)

    async def meanwhile(what, work):
        work, replies, started = asyncio.ensure_future(work), [], time.perf_counter()
        while not work.done():
            replies.append(await timed(discord.ask(small, next(chat))))
            await asyncio.sleep(0.05)
        await work
        took = time.perf_counter() - started
        return (
            f"slowest answer elsewhere during {what}",
            f"{max(replies) * 1000:.0f} ms (for {took:.0f} s)",
        )

    async def erase(name, **options):
        question = await discord.invoke(huge, name, **options).answered(seconds=120)
        assert "Erased" in (await question.click().answered(seconds=120)).text

    async with running(discord, folder):
        await discord.ask(small)
        loads = asyncio.gather(*map(discord.ask, cold), asyncio.sleep(20))
        yield await meanwhile("ten cold channels asked at once", loads)
        yield await meanwhile("`forget phrase` in 500,000", erase("shaney forget", phrase="ubuntu"))
        yield await meanwhile("an opt-out of 100,000", erase("privacy optout", by=1000))


async def shared(discord, folder, chat, texts):
    """Fifty shared channels, and one with as many messages: the median of three turns each."""
    servers = {}
    for count in (1, 50):
        guild_id = discord.add_guild()
        servers[count] = [discord.add_channel(guild_id) for _ in range(count)]
        sizes = [(room, 200_000 // count) for room in servers[count]]
        fill(folder / str(count), discord, sizes, chat, shared=True)
    runs = {count: [] for count in servers}
    for count, rooms in [*servers.items()] * 3:
        async with running(discord, folder / str(count)) as bot:
            before, first = megabytes(bot, "VmRSS"), await timed(discord.ask(rooms[0]))
            await asyncio.sleep(25)
            replies = [await timed(discord.ask(rooms[n % count], next(chat))) for n in range(300)]
            runs[count].append((first, median(replies) * 1000, megabytes(bot) - before))
    for count, measured in runs.items():
        first, reply, peak = map(median, zip(*measured, strict=True))
        yield (
            f"200,000 messages in {count} channel(s): first and median reply, added peak",
            f"{first:.2f} s, {reply:.1f} ms, {peak:.0f} MB",
        )


async def budget(discord, folder, chat, texts):
    """What loads and snapshots add to the process, as the system counts it."""
    room = discord.add_channel(discord.add_guild())
    fill(folder, discord, [(room, 350_000)], chat)
    for allowed in (32, 64):
        async with running(
            discord, folder, SHANEY_MEMORY_MB=allowed, SHANEY_SNAPSHOT_SECONDS=1
        ) as bot:
            before, deadline = megabytes(bot, "VmRSS"), time.monotonic() + 30
            while time.monotonic() < deadline:
                discord.say(room, next(chat))
                await discord.ask(room, next(chat))
                await asyncio.sleep(0.2)
            status = (await discord.command(room, "shaney status")).text
            window = re.search(r"newest ([\d,]+) words", status)[1]
            yield (
                f"350,000 stored, on a budget of {allowed} MB: added peak, window",
                f"{megabytes(bot) - before:.0f} MB, {window} words",
            )


async def many(discord, folder, chat, texts):
    """More channels than the memory budget holds, all of them spoken in."""
    guilds = [discord.add_guild() for _ in range(1000)]
    rooms = [discord.add_channel(guild) for guild in guilds for _ in range(5)]
    fill(folder, discord, [(room, 300) for room in rooms], chat)
    async with running(discord, folder, SHANEY_MEMORY_MB=128) as bot:
        before = megabytes(bot)
        for room in rooms:
            discord.say(room, next(chat))
        await asyncio.sleep(20)
        yield "5,000 channels in 1,000 servers: start-up", f"{bot.start_up:.1f} s"
        yield "added memory, after learning in each", f"{megabytes(bot) - before:.0f} MB"
        before = megabytes(bot)
        for room in rooms:
            await discord.ask(room)
        yield (
            "further peak, after speaking in each, on a budget of 128 MB",
            f"{megabytes(bot) - before:.0f} MB",
        )


async def downtime(discord, folder, chat, texts):
    """Thousands of channels to catch up on and recheck, which all wait their turn."""
    guilds = [discord.add_guild() for _ in range(400)]
    rooms = [discord.add_channel(guild) for guild in guilds for _ in range(5)]
    fill(folder, discord, [(room, 0) for room in rooms], chat)
    for room in rooms:
        for _ in range(90):
            discord.say(room, next(chat))
    async with running(discord, folder) as bot:
        before = megabytes(bot)
        await asyncio.sleep(300)
        yield "2,000 channels with 90 missed each: added peak", f"{megabytes(bot) - before:.0f} MB"


async def idle(discord, folder, chat, texts):
    """A small channel, loaded, and nobody talking."""
    room = discord.add_channel(discord.add_guild())
    fill(folder, discord, [(room, 1000)], chat)
    async with running(discord, folder) as bot:
        await discord.ask(room)
        process = psutil.Process(bot.child.pid)
        before = sum(process.cpu_times()[:2])
        await asyncio.sleep(65)
        share = (sum(process.cpu_times()[:2]) - before) / 65
        yield "1,000 stored: start-up", f"{bot.start_up:.1f} s"
        yield "idle", f"{megabytes(bot, 'VmRSS'):.0f} MB, {share:.2%} of one core"


async def main():
    scenarios = {
        scenario.__name__: scenario
        for scenario in (intake, large, neighbours, shared, budget, many, downtime, idle)
    }
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=scenarios, action="append")
    options = arguments.parse_args()
    texts = [message["text"] for message in read_chat(*options.corpora)]
    chat = endless_chat(list(filter(None, map(clean, texts))), random.Random(1))
    gc.disable()  # The loopback's own pauses would count against the bot.
    for name in options.only or scenarios:
        async with Discord(checks_spec=False).running() as discord:
            with TemporaryDirectory() as folder:
                rows = [row async for row in scenarios[name](discord, Path(folder), chat, texts)]
        print_table([name, "measured"], rows)
        gc.collect()


if __name__ == "__main__":
    asyncio.run(main())
