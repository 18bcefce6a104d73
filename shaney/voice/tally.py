"""Counts of short runs, to be looked up thousands at a time."""

import numpy as np

from shaney.voice.arrays import Floats, Ints, mix

HIGHEST_COUNT = 2**16 - 1
_PROBES = 4  # All but one run in a thousand is found within so many steps.


class Tally:
    """How often each run of `length` values stands in a text."""

    def __init__(self, text: Ints, length: int) -> None:
        runs = [text[offset : len(text) - length + 1 + offset] for offset in range(length)]
        hashes, counts = np.unique(mix(runs).astype(np.uint32), return_counts=True)
        self._hashes = np.append(hashes, np.uint32(2**32 - 1))
        self._counts = np.append(counts, 0).clip(max=HIGHEST_COUNT).astype(np.uint16)
        # A hash's top bits say where to start looking, which beats a binary search tenfold.
        self._shift = 32 - max(len(hashes).bit_length(), 1)
        sizes = np.bincount(hashes >> self._shift, minlength=2 ** (32 - self._shift))
        self._starts = (sizes.cumsum() - sizes).astype(np.int32)

    def of(self, *runs: tuple[Ints, ...]) -> Floats:
        """Each run is an array for each of its places. The result has a row for each run."""
        wanted = mix(np.array(runs).swapaxes(0, 1)).astype(np.uint32)
        found = self._starts.take(wanted >> self._shift).astype(np.intp)
        for _ in range(_PROBES):
            found += self._hashes[found] < wanted
        counts: Floats = np.multiply(
            self._counts[found], self._hashes[found] == wanted, dtype=np.float32
        )
        return counts
