"""Finding, among many texts at once, the few that need a closer look.

Most chat needs no cleaning and no careful splitting. Looking at each text costs microseconds in
Python, but looking at every pair of bytes in a batch costs nanoseconds in NumPy.
"""

from collections.abc import Sequence
from string import ascii_letters, digits

import numpy as np

EDGE = "\n"  # Stands before and after each text. A line break within a text always needs a look.
LETTERS, DIGITS = ascii_letters, digits
ANY = "".join(map(chr, range(256)))
_FEWEST_WORTH_IT = 16


def other_than(characters: str) -> str:
    return "".join(each for each in ANY if each not in characters)


class Prefilter:
    """Catches a text that has one of some pairs of characters, a word, or a long run of non-spaces.

    Each pair is the characters that may come first, and those that may come second.
    """

    def __init__(self, *pairs: tuple[str, str], words: Sequence[str] = (), run: int = 0) -> None:
        self._words, self._run = [word.encode() for word in words], run
        self._pairs = np.zeros((256, 256), bool)
        for first, second in pairs:
            self._pairs[np.ix_([*map(ord, second)], [*map(ord, first)])] = True

    def caught(self, texts: Sequence[str]) -> Sequence[int]:
        """Their indexes. It may catch more than it must, and catches all that is not ASCII."""
        if len(texts) < _FEWEST_WORTH_IT:
            return range(len(texts))
        joined = f"{EDGE}{EDGE.join(texts)}{EDGE}"
        data = joined.encode("ascii", "replace")  # One byte for each character.
        pairs = np.ndarray(len(data) - 1, "<u2", data, strides=(1,))
        found = [np.flatnonzero(self._pairs.take(pairs)), self._long_runs(data)]
        lowered = data.lower() if self._words else b""
        found += [np.array(_places(word, lowered), np.intp) for word in self._words]
        ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
        is_caught = ~np.fromiter(map(str.isascii, texts), bool, len(texts))
        is_break = np.frombuffer(data, np.uint8) == ord(EDGE)
        is_break[0] = is_break[ends] = False
        found.append(np.flatnonzero(is_break))
        is_caught[ends.searchsorted(np.concatenate(found), "right")] = True
        caught: list[int] = np.flatnonzero(is_caught).tolist()
        return caught

    def _long_runs(self, data: bytes) -> np.ndarray:
        if not self._run:
            return np.empty(0, np.intp)
        gaps = np.flatnonzero(np.frombuffer(data, np.uint8) <= ord(" "))
        return gaps[:-1][np.diff(gaps) > self._run]


def _places(word: bytes, data: bytes) -> list[int]:
    places = [data.find(word)]
    while places[-1] >= 0:
        places.append(data.find(word, places[-1] + 1))
    return places[:-1]
