"""Names for the arrays that the voice works on, and the few moves that NumPy lacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Features = dict[str, Any]  # Each is an array with a row for each splice, or one number for all.

NOWHERE = -1
_ODD_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MIXING_SHIFT = np.uint64(31)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Many ranges, end to end: starts 5 and 20 with lengths 2 and 3 give 5 6 20 21 22."""
    shifts: Ints = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts))


def find(wanted: Ints, among: Ints) -> Ints:
    """An index in `among` for each wanted value, or `NOWHERE`."""
    if not len(among):
        return np.full(len(wanted), NOWHERE)
    order = among.argsort(kind="stable")
    found = order.take(among.searchsorted(wanted, sorter=order), mode="clip")
    return np.where(among[found] == wanted, found, NOWHERE)


def best(scores: Floats | Ints, most: int) -> Ints:
    """The indexes of the highest scores, highest first."""
    costs = -scores
    top = costs.argpartition(most)[:most] if most < len(costs) else np.arange(len(costs))
    return top[costs[top].argsort(kind="stable")]


def ranks(in_order: Ints) -> Ints:
    """Where each index stands among some sorted indexes: 2 0 1 gives 1 2 0."""
    places = np.empty(len(in_order), np.int32)
    places[in_order] = np.arange(len(in_order))
    return places


def mix(columns: Sequence[Ints] | Ints) -> NDArray[np.uint64]:
    """A hash of each row of some columns, the same in every process."""
    mixed = np.ones(columns[0].shape, np.uint64)
    for column in columns:
        mixed += column.astype(np.uint64)
        mixed *= _ODD_MIXER
        mixed ^= mixed >> _MIXING_SHIFT
    return mixed
