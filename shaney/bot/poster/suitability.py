"""Which sentences would come out right on a poster, in every look."""

import unicodedata
from enum import Enum, auto

from shaney.bot.poster.fonts import EAST_ASIAN, FALLBACKS
from shaney.bot.poster.lettering import pieces, tidy
from shaney.text.patterns import CUSTOM_EMOJI, Pattern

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


class Obstacle(Enum):
    """Why a sentence cannot be drawn."""

    NEEDS_EXTRA = auto()  # It has Chinese, Japanese or Korean, and the extra is not installed.
    SCRIPT = auto()  # It has letters that no poster can show.
    UNSUITED = auto()  # It has no word, is too long, or has emoji, marks or rare symbols.


def can_draw(text: str) -> bool:
    return obstacle(text) is None


def obstacle(text: str) -> Obstacle | None:
    """Return what keeps the sentence from being drawn, if anything does."""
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
    if _EAST_ASIAN_LETTER.search(text) and not EAST_ASIAN.installed:
        return Obstacle.NEEDS_EXTRA
    return Obstacle.UNSUITED


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
