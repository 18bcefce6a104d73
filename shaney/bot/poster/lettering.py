"""Setting a sentence in a box: the typeface, balanced lines, the size and the signature."""

import unicodedata
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from icu4py.breakers import LineBreaker

from shaney.bot.poster.fonts import FALLBACKS, SANS, Typeface
from shaney.text.patterns import Pattern

LEFT, CENTRE = 0.0, 0.5

_SIGNATURE = "MARK V. SHANEY"
_SIGNATURE_HEIGHT = 66
_MAX_LINES = 7
_LINE_PENALTY = 0.93  # Each line scales a layout's score, so one more must earn larger letters.
_PUNCTUATION = tuple(",.;:!?…—，。、！？")
# How much unevenness is accepted to end a line at punctuation, or not at a word of one letter.
_GOOD_ENDING_BONUS = 0.12
_APOSTROPHE = Pattern(r"(?<=\p{L})'(?=\p{L})")


class Box(NamedTuple):
    """The room for some letters on the poster, which is 1,000 units square."""

    left: float
    top: float
    width: float
    height: float
    max_size: float = 190
    align: float = CENTRE


def tidy(text: str) -> str:
    """Join accents to their letters, curl apostrophes, and leave one space between words."""
    return _APOSTROPHE.sub("’", " ".join(unicodedata.normalize("NFC", text).split()))


def pieces(text: str) -> list[str]:
    """Split the text where a line may end. Each piece keeps the space that follows it."""
    found: list[str] = []
    for piece in LineBreaker(text, "en"):
        # Only unspaced scripts break without a space: Korean, "and/or" and ":-)" stay whole.
        if not found or found[-1][-1] == " " or any(map(_is_unspaced, found[-1][-1] + piece[0])):
            found.append(piece)
        else:
            found[-1] += piece
    return found


def quotation(text: str, face: Typeface, box: Box, ink: str, accent: str, shadow: str = "") -> str:
    """Return SVG for the sentence in `ink` above the signature in `accent`, filling the box."""
    face = next(each for each in (face, *FALLBACKS) if each.covers(text))
    box = box._replace(height=box.height - _SIGNATURE_HEIGHT)
    lines, size = _fit(text, face, box)
    step = size * face.leading
    top = box.top + (box.height - step * len(lines)) * box.align
    letters = ""
    for row, line in enumerate(lines):
        x = box.left + (box.width - face.width(line) * size) * box.align
        letters += face.outline(line, x, top + step * (row + 0.5) + size * 0.32, size)
    drawn = f'<g fill="{ink}">{letters}</g>'
    if shadow:
        drop = size * 0.05
        drawn = f'<g fill="{shadow}" transform="translate({drop} {drop})">{letters}</g>{drawn}'
    foot = box._replace(top=top + step * len(lines), height=_SIGNATURE_HEIGHT, max_size=28)
    return drawn + heading(_SIGNATURE, SANS, foot, accent, tracking=0.22)


def heading(text: str, face: Typeface, box: Box, ink: str, tracking: float) -> str:
    """Return SVG for one line of spaced letters that stands on the bottom of the box."""
    width = face.width(text) + tracking * (len(text) - 1)
    size = min(box.max_size, box.width / width)
    x = box.left + (box.width - width * size) * box.align
    return f'<g fill="{ink}">{face.outline(text, x, box.top + box.height, size, tracking)}</g>'


def _is_unspaced(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF" and not "가" <= letter <= "힣"


def _fit(text: str, typeface: Typeface, box: Box) -> tuple[list[str], float]:
    parts = pieces(text)
    widths = [typeface.width(part) for part in parts]
    choices = []
    for count in range(1, min(len(parts), _MAX_LINES) + 1):
        lines = _balance(parts, widths, count)
        across = box.width / max(map(typeface.width, lines))
        choices.append((lines, min(box.max_size, across, box.height / count / typeface.leading)))
    return max(choices, key=lambda choice: choice[1] * _LINE_PENALTY ** len(choice[0]))


def _balance(parts: list[str], widths: list[float], count: int) -> list[str]:
    """Join the parts into `count` lines of even width, preferring to end them at punctuation."""
    edges = [0, *accumulate(widths)]
    even = edges[-1] / count

    def cost(start: int, end: int) -> float:
        last = parts[end - 1]
        ending = last.rstrip().endswith(_PUNCTUATION) - (last[0].isalpha() and last[1:] == " ")
        return ((edges[end] - edges[start]) / even - 1) ** 2 - _GOOD_ENDING_BONUS * ending

    @cache
    def best(start: int, lines: int) -> tuple[float, tuple[int, ...]]:
        if lines == 1:
            return cost(start, len(parts)), (start, len(parts))
        rests = {end: best(end, lines - 1) for end in range(start + 1, len(parts) - lines + 2)}
        return min((cost(start, end) + rest, (start, *cuts)) for end, (rest, cuts) in rests.items())

    return ["".join(parts[start:end]).strip() for start, end in pairwise(best(0, count)[1])]
