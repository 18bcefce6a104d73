"""Restart with many enabled channels, against Discord's rate limits in real time."""

import argparse
import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bot import running, timed
from benchmarks.common import print_table
from benchmarks.stores import fill
from shaney.config import Settings
from shaney.store import progress
from shaney.store.opening import open_store
from tests.loopback.server import Discord
from tests.shared import CHAT

_CHANNELS_IN_A_SERVER = 5


async def restart(discord, folder, count):
    """Each channel has missed a message, and every tenth an archived thread as well."""
    guilds = [discord.add_guild() for _ in range(count // _CHANNELS_IN_A_SERVER)]
    rooms = [discord.add_channel(guild) for guild in guilds for _ in range(_CHANNELS_IN_A_SERVER)]
    fill(folder, discord, [(rooms[0], len(CHAT)), *((room, 0) for room in rooms[1:])], iter(CHAT))
    for room in rooms[::10]:
        thread = discord.add_thread(room)
        discord.say(thread, "missed in a thread")
        discord.archive(thread)
    behind = {room.id: int(discord.say(room, "missed")["id"]) for room in rooms}
    answers = []
    async with running(discord, folder):
        started = time.perf_counter()
        with open_store(Settings(data_dir=folder / "data")) as store:
            while behind := await asyncio.to_thread(store.read, _still_behind, behind):
                answers.append(await timed(discord.ask(rooms[0])))
                await asyncio.sleep(2)
        seconds = time.perf_counter() - started
    return (
        f"{count:,}",
        f"{discord.requests.total():,}",
        discord.limits.exceeded.total(),
        discord.limits.busiest_second,
        f"{seconds:.0f} s",
        f"{max(answers) * 1000:.0f} ms",
    )


def _still_behind(session, newest_ids):
    return {
        key: newest for key, newest in newest_ids.items() if progress.mark(session, key) < newest
    }


async def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("channels", nargs="*", type=int, default=[500, 1500])
    rows = []
    for count in arguments.parse_args().channels:
        async with Discord(checks_spec=False, second=1).running() as discord:
            with TemporaryDirectory() as folder:
                rows.append(await restart(discord, Path(folder), count))
    header = ["channels", "requests", "429s", "busiest second", "caught up in", "slowest answer"]
    print_table(header, rows)


if __name__ == "__main__":
    asyncio.run(main())
