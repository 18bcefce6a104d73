import asyncio
import time

_MAX_PAUSE = 0.03  # Looking often would take the processor from the work that is awaited.


async def until(condition, seconds=20, pause=0.003):
    """Wait for something to become true, and return it. The limit only ends a failing test."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "it never happened"
        await asyncio.sleep(max(pause, min(waited / 10, _MAX_PAUSE)))
    return value
