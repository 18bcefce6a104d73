"""Turning a sentence into a PNG, one poster at a time, without holding up the bot."""

import asyncio
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from shaney.bot.poster.lettering import tidy
from shaney.bot.poster.looks import LOOKS
from shaney.bot.poster.suitability import can_draw
from shaney.errors import ShaneyError, UnavailableError

SUFFIX = ".png"

_PIXELS = 1200
_MAX_SECONDS = 15.0
# The renderer holds the GIL while it works. In a process of its own it stalls nothing, can be
# stopped if it hangs, and gives all of its memory back.
_RENDERER = """
import sys
from resvg_py import svg_to_bytes
sys.stdout.buffer.write(svg_to_bytes(sys.stdin.read(), skip_system_fonts=True))
"""

# One thread, started by the first poster, so that posters queue and their memory never adds up.
_executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="poster")


async def draw(text: str, rng: random.Random) -> bytes:
    """Return a poster of a sentence that `can_draw` accepts, in a look that `rng` chooses.

    Raises `UnavailableError` if the renderer fails or hangs.
    """
    own_rng = random.Random(rng.getrandbits(64))  # No generator is shared between threads.
    return await asyncio.get_running_loop().run_in_executor(_executor, _draw, text, own_rng)


def _draw(text: str, rng: random.Random) -> bytes:
    if not can_draw(text):
        raise ShaneyError("That sentence cannot be drawn on a poster.")
    return render(rng.choice(LOOKS)(tidy(text), rng))


def render(shapes: str) -> bytes:
    """Return a PNG of the SVG shapes."""
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_PIXELS}" height="{_PIXELS}" '
        f'viewBox="0 0 1000 1000">{shapes}</svg>'
    )
    try:
        return subprocess.run(
            [sys.executable, "-P", "-c", _RENDERER],  # -P keeps the working folder off the path.
            input=svg.encode("ascii"),
            capture_output=True,
            timeout=_MAX_SECONDS,
            check=True,
        ).stdout
    except subprocess.TimeoutExpired:
        raise UnavailableError("The poster's renderer took too long, and was stopped.") from None
    except subprocess.CalledProcessError as error:
        last_line = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line or f"it ended with status {error.returncode}"
        raise UnavailableError(f"The poster's renderer failed: {cause}") from None
    except OSError as error:
        raise UnavailableError(f"The poster's renderer could not start: {error}") from None
