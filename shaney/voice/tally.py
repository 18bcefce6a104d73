"""Counts of short runs, to be looked up thousands at a time."""

from collections.abc import Sequence

import numpy as np

from shaney.voice.arrays import Floats, Ints, mix


class Tally:
    """How often each run of two to `longest` values stands in a text."""

    def __init__(self, text: Ints, longest: int) -> None:
        self._tables = {}
        for length in range(2, longest + 1):
            runs = [text[offset : len(text) - length + 1 + offset] for offset in range(length)]
            hashes, counts = np.unique(np.append(_hash(runs), np.uint32(0)), return_counts=True)
            self._tables[length] = hashes, counts.astype(np.float32)

    def of(self, *columns: Ints) -> Floats:
        """For each row, the count of the run that its columns spell."""
        (hashes, counts), wanted = self._tables[len(columns)], _hash(columns)
        found = hashes.searchsorted(wanted, "right") - 1
        return np.where(hashes[found] == wanted, counts[found], 0)


def _hash(columns: Sequence[Ints]) -> Ints:
    return mix(columns).astype(np.uint32)
