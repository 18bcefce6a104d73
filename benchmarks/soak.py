"""Kill the bot at random moments under load, and check the store each time."""

import argparse
import asyncio
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.killing import ERASURES, kill_during_erasures, kill_under_load
from tests.loopback.server import Discord


async def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--kills", type=int, default=20)
    arguments.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    async with Discord(checks_spec=False).running() as discord:
        room = discord.add_channel(discord.add_guild())
        with TemporaryDirectory() as folder:
            ages = await kill_under_load(
                discord, room, Path(folder), options.kills, Random(options.seed)
            )
        with TemporaryDirectory() as folder:
            left_behind = await kill_during_erasures(
                discord, Path(folder), ERASURES * 2, 20_000, Random(options.seed)
            )
    print(
        f"{len(ages)} kills over {len(room.messages):,} messages. The oldest message missing at a "
        f"kill was {max(ages) * 1000:.0f} ms old, and none was missing after catching up.\n"
        f"{len(left_behind)} kills during erasures of 20,000 messages left {min(left_behind):,} to "
        f"{max(left_behind):,} behind. None of those was said, and every erasure finished."
    )


if __name__ == "__main__":
    asyncio.run(main())
