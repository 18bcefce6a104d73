"""Secrets that are in full-width letters, or that touch a script which puts no space around them.

To a pattern, the は and です of "IPは2001:db8::17です" are part of the same word as the address. So
each stretch of Latin text is lifted out, and shown to the rules for links and shapes on its own.
"""

import re
from string import ascii_letters, digits

from shaney.text.patterns import UNSPACED, Match, Pattern
from shaney.text.secrets.links import without_leaks
from shaney.text.secrets.shapes import drop_shapes

_FULL_WIDTH = {ord(each) + 0xFEE0: each for each in ascii_letters + digits + "@.:/-_+=()"}
_LETTER_OR_DIGIT = re.compile(r"[a-zA-Z0-9０-９ａ-ｚＡ-Ｚ]")
_MAY_BE_GLUED = re.compile(r"[\u0e00-\u17ff\u2e80-\ufdff\uff00-\uffef\U00020000-\U0003ffff]")
_STRETCH = Pattern(rf"[^{UNSPACED}\p{{Hangul}}、。]++")
# `tidy` takes the host out of ann＠example.com, and leaves the name.
_HALF_AN_ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]++＠(?![\w.-])")


def drop_glued(text: str) -> str:
    """Put a space for each link, address, key and number that its neighbours or width disguise."""
    if not text.isascii() and _LETTER_OR_DIGIT.search(text) and _MAY_BE_GLUED.search(text):
        return _STRETCH.sub(_safe_part, text)
    return text


def _safe_part(stretch: Match) -> str:
    if not _LETTER_OR_DIGIT.search(stretch[0]):
        return stretch[0]
    narrow = stretch[0].translate(_FULL_WIDTH)
    safe = _HALF_AN_ADDRESS.sub(" ", stretch[0]).translate(_FULL_WIDTH)
    safe = drop_shapes("\n".join(map(without_leaks, safe.split("\n"))))
    return stretch[0] if safe.split() == narrow.split() else f" {safe} "
