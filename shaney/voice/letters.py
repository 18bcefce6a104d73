"""Looking at the letters of a whole vocabulary at once.

A loop over its words would hold the interpreter's lock, and so hold up replies in every channel.
"""

from collections.abc import Sequence

import numpy as np

from shaney.voice.arrays import Flags, Ints

_FIRST_OF_MORE_BYTES = (0x80, 0x800, 0x10000)  # In UTF-8.


class Letters:
    """Each result has one value for each word. A letter is its code point, and 0 is none."""

    def __init__(self, words: Sequence[str]) -> None:
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        self._ends = (lengths + 2).cumsum()
        self._starts = self._ends - lengths
        joined = "\0\0".join(["", *words, ""])
        self._all = np.frombuffer(joined.encode("utf-32-le"), "<u4")

    def end_in(self, marks: str) -> Flags:
        return np.isin(self._all[self._ends - 1], [*map(ord, marks)])

    def hold(self, marks: str) -> Flags:
        return self._count(np.isin(self._all, [*map(ord, marks)])) > 0

    def open_with_a_capital(self) -> Flags:
        return np.strings.isupper(self._all[self._starts].view("<U1"))

    def last_two(self) -> Ints:
        pairs: Ints = self._all[self._ends - 2].astype(np.int64) << 32 | self._all[self._ends - 1]
        return pairs

    def byte_counts(self) -> Ints:
        more = sum(self._count(self._all >= first) for first in _FIRST_OF_MORE_BYTES)
        counts: Ints = self._ends - self._starts + more
        return counts

    def _count(self, chosen: Flags) -> Ints:
        words = self._ends.searchsorted(np.flatnonzero(chosen), "right")
        return np.bincount(words, minlength=len(self._ends))
