"""The one test of whether something repeats around a text's lines."""

from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

RULED = "-=_*%"  # What a line between messages is drawn with.
NEARLY_ALL = 0.8


class Enough(NamedTuple):
    """How many lines must have something. The likelier anyone is to type it, the more."""

    lines: int
    share: float
    is_spread: bool = False  # Whether they must span half of the text, as a paste seldom does.

    def of_lines(self, framed: Container[str], lines: list[str]) -> bool:
        filled = list(filter(None, lines))
        places = [at for at, line in enumerate(filled) if line in framed]
        if len(places) < max(self.lines, self.share * len(filled)):
            return False
        return not self.is_spread or places[-1] - places[0] >= len(filled) / 2

    def of_entries(self, framed: Container[str], lines: list[str]) -> bool:
        """Whether enough lines have it or, since an entry may be long, most lines or blocks do."""
        most = Enough(min(self.lines, 4), max(self.share, 0.5), is_spread=True)
        in_most = most.of_lines(framed, lines) or most.of_lines(framed, block_openings(lines))
        return in_most or self.of_lines(framed, lines)


def block_openings(lines: list[str]) -> list[str]:
    """Return the lines that have a blank or ruled one above them and more text below."""
    pairs = pairwise(pairwise(["", *lines]))
    return [
        line for (above, line), (_, below) in pairs if line and below and not above.strip(RULED)
    ]
