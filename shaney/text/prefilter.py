"""Finding, among many texts at once, the few that need a closer look.

Most chat needs no cleaning and no careful splitting. Looking at each text costs microseconds in
Python, but looking at every pair of bytes in a batch costs nanoseconds in NumPy.

Each rule has a `Trigger` beside it, and a `Prefilter` is made of the triggers of the rules that
it stands in front of. A trigger may catch too much, but never too little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_letters, digits

import numpy as np

EDGE = "\n"  # Stands before and after each text. A line break within a text always needs a look.
LETTERS = ascii_letters
DIGITS = digits
ANY = "".join(map(chr, range(256)))
_SMALLEST_BATCH = 16  # Fewer texts are quicker to look at one by one.


@dataclass(frozen=True)
class Trigger:
    """Signs in one line of ASCII, at least one of which is there whenever a rule applies."""

    characters: str = ""
    pairs: Sequence[tuple[str, str]] = ()  # Any of the first characters, then any of the second.
    words: Sequence[str] = ()  # In lower case. They are found in any case, even within a word.
    run: int | None = None  # At least this many characters without a space.


class Prefilter:
    """Picks out the texts of a batch that set off any of some triggers."""

    def __init__(self, *triggers: Trigger) -> None:
        self._words = {word.encode() for trigger in triggers for word in trigger.words}
        self._run = min((trigger.run for trigger in triggers if trigger.run), default=None)
        self._pairs = np.zeros((256, 256), bool)  # By second byte, then first: little-endian.
        for trigger in triggers:
            for first, second in [(ANY, trigger.characters), *trigger.pairs]:
                self._pairs[np.ix_(list(map(ord, second)), list(map(ord, first)))] = True

    def caught(self, texts: Sequence[str]) -> Sequence[int]:
        """The indexes of the texts that set off a trigger, or are not one line of ASCII."""
        if len(texts) < _SMALLEST_BATCH:
            return range(len(texts))
        joined = f"{EDGE}{EDGE.join(texts)}{EDGE}"
        data = joined.encode("ascii", "replace")  # One byte for each character.
        ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
        positions = np.concatenate(
            [
                self._pairs_in(data),
                self._words_in(data),
                self._runs_in(data),
                _breaks_in(data, ends),
            ]
        )
        is_caught = ~np.fromiter(map(str.isascii, texts), bool, len(texts))
        is_caught[ends.searchsorted(positions, "right")] = True
        caught: list[int] = np.flatnonzero(is_caught).tolist()
        return caught

    def _pairs_in(self, data: bytes) -> np.ndarray:
        overlapping_pairs = np.ndarray(len(data) - 1, "<u2", data, strides=(1,))
        return np.flatnonzero(self._pairs.take(overlapping_pairs))

    def _words_in(self, data: bytes) -> np.ndarray:
        lowered = data.lower() if self._words else b""
        positions = []
        for word in self._words:
            position = lowered.find(word)
            while position >= 0:
                positions.append(position)
                position = lowered.find(word, position + 1)
        return np.array(positions, np.intp)

    def _runs_in(self, data: bytes) -> np.ndarray:
        if self._run is None:
            return np.empty(0, np.intp)
        gaps = np.flatnonzero(np.frombuffer(data, np.uint8) <= ord(" "))
        return gaps[:-1][np.diff(gaps) > self._run]


def other_than(characters: str) -> str:
    return "".join(each for each in ANY if each not in characters)


def _breaks_in(data: bytes, ends: np.ndarray) -> np.ndarray:
    """The positions of line breaks within texts, as opposed to the edges between them."""
    is_break = np.frombuffer(data, np.uint8) == ord(EDGE)
    is_break[0] = is_break[ends] = False
    return np.flatnonzero(is_break)
