"""What a poster costs in time, stalls and memory. Run `python -m benchmarks.poster`."""

import asyncio
import random
import statistics
import sys
import time
from contextlib import suppress

import psutil

from shaney import process
from shaney.bot.poster import can_draw, draw

POSTERS = 64
# Model-written.
SENTENCES = [
    "never trust soup",
    "Η ζωή είναι ωραία, αλλά ο καφές τελείωσε.",
    "Завтра я точно начну бегать, если кот разрешит.",
    "My dad is Ron Swanson, and the dishwasher has been plotting against all of us since Tuesday.",
]


def megabytes(*processes: psutil.Process) -> float:
    total = 0
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 1e6


async def timed_poster(seed: int) -> tuple[float, int]:
    start = time.perf_counter()
    picture = await draw(SENTENCES[seed % len(SENTENCES)], random.Random(seed))
    return time.perf_counter() - start, len(picture)


async def one_by_one() -> list[tuple[float, int]]:
    return [await timed_poster(seed) for seed in range(POSTERS)]


async def main() -> None:
    assert "numpy" not in sys.modules, "set_up() comes too late to keep NumPy to one thread"
    process.set_up()
    process.tune_for_serving()
    bot = psutil.Process()
    idle = megabytes(bot)

    for label, rounds in (("first", 1), ("later", 250)):
        start = time.perf_counter()
        assert all(map(can_draw, SENTENCES * rounds))
        each = (time.perf_counter() - start) / rounds / len(SENTENCES)
        print(f"can_draw, {label} calls: {each * 1000:.2f} ms each")

    posters = asyncio.create_task(one_by_one())
    stall = 0.0
    while not posters.done():
        start = time.perf_counter()
        await asyncio.sleep(0.002)
        stall = max(stall, time.perf_counter() - start - 0.002)
    seconds, sizes = zip(*await posters, strict=True)
    print(f"Seconds: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}")
    print(f"Kilobytes: median {statistics.median(sizes) / 1000:.0f}, most {max(sizes) / 1000:.0f}")
    print(f"The loop's longest stall: {stall * 1000:.0f} ms")

    crowd = asyncio.gather(*map(timed_poster, range(16)))
    peak = 0.0
    while not crowd.done():
        await asyncio.sleep(0.002)
        # Until it has started its own program, a child counts its parent's memory as its own.
        renderers = []
        for child in bot.children():
            with suppress(psutil.NoSuchProcess):
                renderers += [child] * ("-P" in child.cmdline())
        peak = max(peak, megabytes(bot, *renderers))
    print(f"Added with 16 asked for at once, renderer included: {peak - idle:.0f} MB")
    print(f"Still resident afterwards: {megabytes(bot) - idle:.0f} MB")


if __name__ == "__main__":
    asyncio.run(main())
