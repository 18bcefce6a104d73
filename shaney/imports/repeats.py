"""The one test of whether something repeats around a text's lines."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

RULED = "-=_*%"  # What a line between messages is drawn with.
NEARLY_ALL = 0.8


class Enough(NamedTuple):
    """How many lines must have something. The likelier anyone is to type it, the more."""

    lines: int
    share: float
    is_spread: bool = False  # Whether they must span half of the text, as a paste seldom does.

    def of(self, framed: Collection[str], lines: list[str]) -> bool:
        """Whether enough lines have it or, since an entry may be long, most lines or blocks do."""
        most = Enough(min(self.lines, 4), max(self.share, 0.5), is_spread=True)
        return bool(framed) and (
            self._is_met(framed, lines)
            or most._is_met(framed, lines)
            or most._is_met(framed, block_openings(lines))
        )

    def _is_met(self, framed: Collection[str], lines: list[str]) -> bool:
        filled = list(filter(None, lines))
        places = [at for at, line in enumerate(filled) if line in framed]
        if len(places) < max(self.lines, self.share * len(filled)):
            return False
        return not self.is_spread or places[-1] - places[0] >= len(filled) / 2


def matches(pattern: re.Pattern[str], lines: Iterable[str]) -> list[re.Match[str]]:
    return list(filter(None, map(pattern.match, lines)))


def recurring(keys: Iterable[str]) -> frozenset[str]:
    return frozenset(key for key, count in Counter(keys).items() if count > 1)


def block_openings(lines: list[str]) -> list[str]:
    """Return the lines that have a blank or ruled one above them and more text below."""
    triples = zip(["", *lines], lines, lines[1:], strict=False)
    return [line for above, line, below in triples if line and below and not above.strip(RULED)]
