import asyncio
import time


async def until(condition, seconds=20, pause=0.003):
    """Wait for something to become true, and return it. The limit only ends a failing test."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(pause)
    return value
