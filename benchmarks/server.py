"""Every command in a shared server, and in one with ten times the channels and messages.

Each channel has an overwrite for a role of its own, five other bots are there, and the talk goes
round the channels. A command's time includes the press of its button.
"""

import asyncio
import gc
import random
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bot import running, timed
from benchmarks.common import parser, print_table, read_chat
from benchmarks.stores import endless_chat, fill
from shaney.clock import time_of
from shaney.config import Settings
from shaney.models import Message
from shaney.store.messages import gate
from shaney.store.opening import open_store
from shaney.text.cleaning import clean
from tests.loopback.server import Discord
from tests.loopback.world import MEMBER, OTHER_MEMBER
from tests.waiting import until

MESSAGES_PER_CHANNEL = 1000
AUTHORS = range(MEMBER, MEMBER + 19)
MAX_SECONDS = 600


def build(discord, folder, chat, channel_count):
    """Make the server and its store, and return its channels."""
    guild_id = discord.add_guild()
    rooms = [discord.add_channel(guild_id) for _ in range(channel_count)]
    for room in rooms:
        discord.overwrite(room, discord.add_role(guild_id), view_channel=True)
    for bot_id in range(1, 6):
        discord.add_role(guild_id, of_bot=bot_id, view_channel=True)
    fill(folder, discord, [(room, 0) for room in rooms], chat, shared=True)
    fill(folder, discord, [(rooms[-1], 0)], chat, shared=True, timer=1)  # It is due at once.
    first, count = discord.new_id(seconds_ago=10**7), channel_count * MESSAGES_PER_CHANNEL
    keys = range(first, first + (count << 30), 2**30)
    rows = (
        Message(key, guild_id, room.id, None, author, time_of(key), text, imported=True)
        for key, room, author, text in zip(keys, cycle(rooms), cycle(AUTHORS), chat)
    )
    with open_store(Settings(data_dir=folder / "data")) as store:
        while batch := list(islice(rows, gate.MAX_BATCH)):
            store.write(gate.admit, batch, asked=True)
    return rooms


def script(discord, rooms, chat):
    """Yield the name and the action of each step. An action returns Shaney's last words."""
    room = rooms[0]

    def command(name, button=None, /, detail="", **options):
        async def run():
            answer = await discord.invoke(room, name, **options).answered(MAX_SECONDS)
            if button:
                answer = await answer.click(button).answered(MAX_SECONDS)
            return answer.text

        return f"{name} {detail}".strip(), run

    async def menu(name):
        post = {key: value for key, value in latest.items() if key != "request"}
        return (await discord.use_menu(name, post)).text

    async def change_rights():
        discord.overwrite(rooms[1], room.guild_id, view_channel=False)
        return await discord.ask(room, next(chat))

    async def timer():
        seen = len(discord.posts)
        discord.say(rooms[-1], next(chat))
        return (await until(lambda: discord.posts_in(rooms[-1], seen), MAX_SECONDS))[0]

    yield command("shaney disable", scope="server")
    yield command("shaney enable", detail="(preview)", scope="server")
    yield command("shaney enable", "Enable", scope="server")
    yield "a first mention", partial(discord.ask, room, next(chat))
    yield command("shaney status")
    yield "a mention in another channel", partial(discord.ask, rooms[1], next(chat))
    yield command("babble")
    *_, latest = (post for post in discord.posts if post["channel_id"] == str(room.id))
    discord.react(latest)
    yield "Sources", partial(menu, "Sources")
    yield "Poster", partial(menu, "Poster")
    yield command("best")
    yield command("poster")
    yield command("privacy imitation", by=MEMBER, allow=True)
    yield command("privacy imitation", detail="(another)", by=OTHER_MEMBER, allow=True)
    yield command("babble", detail="like", like=MEMBER)
    yield command("scene", first=MEMBER, second=OTHER_MEMBER)
    yield command("guess")
    yield "the timer", timer
    yield "a mention after a change of rights", change_rights
    yield command("shaney settings", retention=1000)
    yield command("help")
    yield command("shaney server", filter="strict")
    yield command("shaney block", word="turnip")
    yield command("shaney unblock", word="turnip")
    yield command("shaney pause", minutes=0, scope="server")
    yield command("shaney backfill")
    log = "\n".join(f"{name}: {next(chat)}" for name in ["Ann", "Bo"] * 50)
    yield command("shaney import", "Import", file=("a.txt", log.encode()))
    yield command("shaney link", name="Ann", member=MEMBER)
    yield command("shaney forget", "Erase", "phrase", phrase="thanks", scope="server")
    yield command("shaney ignore", "Erase", who=OTHER_MEMBER)
    yield command("shaney unignore", who=OTHER_MEMBER)
    yield command("shaney log")
    yield command("privacy status")
    yield command("privacy export")
    yield command("privacy optout", "Erase")
    yield command("privacy optin")
    yield command("shaney reset", "Erase", scope="server")


def registered(discord):
    """Yield the names of the commands and menus that the bot has given Discord."""
    for command in discord.commands:
        inner = [each["name"] for each in command.get("options", []) if each["type"] == 1]
        yield from [f"{command['name']} {name}" for name in inner] or [command["name"]]


async def slowest(work, probe):
    """The longest that a probe takes, when it is repeated until some work is done."""
    times = [await timed(probe())]
    while not work.done():
        await asyncio.sleep(0.05)
        times.append(await timed(probe()))
    return max(times)


async def measure(chat, channel_count):
    """Map each step to its time, the worst stall and wait elsewhere meanwhile, and its answer."""
    measured = {}
    async with Discord(checks_spec=False).running() as discord:
        with TemporaryDirectory() as name:
            folder, elsewhere = Path(name), discord.add_channel(discord.add_guild())
            rooms = build(discord, folder, chat, channel_count)
            fill(folder, discord, [(elsewhere, MESSAGES_PER_CHANNEL)], chat)
            probes = discord.gateway.ping, partial(discord.ask, elsewhere)
            async with running(discord, folder):
                await discord.ask(elsewhere)
                for step, action in script(discord, rooms, chat):
                    work = asyncio.create_task(action())
                    times = await asyncio.gather(timed(work), *(slowest(work, p) for p in probes))
                    measured[step] = *times, work.result()
        missed = [c for c in registered(discord) if not any(s.startswith(c) for s in measured)]
    return measured, missed


async def main():
    arguments = parser(__doc__)
    arguments.add_argument("--channels", type=int, default=20, help="in the smaller server")
    options = arguments.parse_args()
    texts = [clean(message["text"]) for message in read_chat(*options.corpora)]
    chat = endless_chat(list(filter(None, texts)), random.Random(1))
    gc.disable()  # The loopback's own pauses would count against the bot.
    small, _ = await measure(chat, options.channels)
    large, missed = await measure(chat, 10 * options.channels)
    rows = []
    for step, (took, stall, wait, answer) in large.items():
        before = small[step][0]
        times = [f"{seconds * 1000:,.0f} ms" for seconds in (before, took, stall, wait)]
        rows.append([step, *times, f"{took / before:.1f}", " ".join(answer.split()[:5])])
    rows += [[step, "not run", *[""] * 5] for step in missed]
    sizes = [f"{count} channels" for count in (options.channels, 10 * options.channels)]
    print_table(["", *sizes, "longest stall", "slowest answer elsewhere", "ratio", "answer"], rows)


if __name__ == "__main__":
    asyncio.run(main())
