"""Which sentences come out right in every look, and drawing them without holding up the bot."""

import asyncio
import random
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto

from shaney.bot.poster.fonts import EAST_ASIAN, FALLBACKS
from shaney.bot.poster.lettering import pieces, tidy
from shaney.bot.poster.looks import LOOKS
from shaney.errors import ShaneyError, UnavailableError
from shaney.text.patterns import CUSTOM_EMOJI, Pattern

SUFFIX = ".png"

_MAX_COLUMNS = 140
_MAX_COLUMNS_UNBROKEN = 24

_CUSTOM_EMOJI = Pattern(CUSTOM_EMOJI)
_EAST_ASIAN = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u30ff\uff01-\uff65"
_EAST_ASIAN_LETTER = Pattern(f"[{_EAST_ASIAN}]")
# These scripts run from left to right and need no reordering.
_OTHER_SCRIPT = Pattern(rf"[^\p{{Latin}}\p{{Greek}}\p{{Cyrillic}}\p{{Common}}{_EAST_ASIAN}]")
_UNPRINTABLE = Pattern(
    r"[\p{M}\p{C}\p{Default_Ignorable_Code_Point}\p{Emoji_Presentation}\ufffc\ufffd]"
)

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


class Obstacle(Enum):
    NEEDS_EXTRA = auto()  # It has Chinese, Japanese or Korean, and the extra is not installed.
    SCRIPT = auto()  # It has letters that no poster can show.
    UNSUITED = auto()  # It has no word, is too long, or has emoji, marks or rare symbols.


def can_draw(text: str) -> bool:
    return obstacle(text) is None


def obstacle(text: str) -> Obstacle | None:
    text = tidy(text)
    if _OTHER_SCRIPT.search("".join(filter(str.isalpha, text))):
        return Obstacle.SCRIPT
    if _OTHER_SCRIPT.search(text) or _UNPRINTABLE.search(text) or _CUSTOM_EMOJI.search(text):
        return Obstacle.UNSUITED
    if not any(map(str.isalnum, text)) or _columns(text) > _MAX_COLUMNS:
        return Obstacle.UNSUITED
    if any(_columns(piece.strip()) > _MAX_COLUMNS_UNBROKEN for piece in pieces(text)):
        return Obstacle.UNSUITED
    if any(typeface.covers(text) for typeface in FALLBACKS):
        return None
    if _EAST_ASIAN_LETTER.search(text) and EAST_ASIAN.font is None:
        return Obstacle.NEEDS_EXTRA
    return Obstacle.UNSUITED


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


async def draw(text: str, rng: random.Random) -> bytes:
    """Draw what `can_draw` accepts, or raise `UnavailableError` if the renderer fails or hangs."""
    own_rng = random.Random(rng.getrandbits(64))  # No generator is shared between threads.
    return await asyncio.get_running_loop().run_in_executor(_executor, _draw, text, own_rng)


def _draw(text: str, rng: random.Random) -> bytes:
    if not can_draw(text):
        raise ShaneyError("That sentence cannot be drawn on a poster.")
    look = rng.choice(LOOKS)
    return render("".join(look(tidy(text), rng)))


def render(shapes: str) -> bytes:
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
