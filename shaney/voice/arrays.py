"""Names for the arrays that the voice works on, and the few operations that NumPy lacks."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
T = TypeVar("T")

NOWHERE = -1
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HASH_SHIFT = np.uint64(31)
_UTF8_STEPS = (0x80, 0x800, 0x10000)  # From each of these code points on, UTF-8 needs a byte more.
_GAP = "\0\0"  # Between words, so that even an empty word has two last letters.


class lazy(Generic[T]):  # noqa: N801
    """A `cached_property` with no lock. In Python 3.11, every instance would wait for the same."""

    def __init__(self, build: Callable[[Any], T]) -> None:
        self._build = build

    def __get__(self, instance: object, owner: type) -> T:
        value: T = vars(instance).setdefault(self._build.__name__, self._build(instance))
        return value


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Join ranges end to end: starts 5 and 20 with lengths 2 and 3 give 5 6 20 21 22."""
    shifts: Ints = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts))


def find(wanted: Ints, among: Ints) -> Ints:
    """Return the index in `among` of each wanted value, or `NOWHERE` if it is missing."""
    if not len(among):
        return np.full(len(wanted), NOWHERE)
    order = among.argsort(kind="stable")
    found = order.take(among[order].searchsorted(wanted), mode="clip")
    return np.where(among[found] == wanted, found, NOWHERE)


def best(scores: Floats | Ints, limit: int) -> Ints:
    costs = -scores
    top = costs.argpartition(limit)[:limit] if limit < len(costs) else np.arange(len(costs))
    return top[costs[top].argsort(kind="stable")]


def ranks(in_order: Ints) -> Ints:
    """Invert a permutation, to give each index's place in the order: 2 0 1 gives 1 2 0."""
    places = np.empty(len(in_order), np.int32)
    places[in_order] = np.arange(len(in_order))
    return places


def hash_rows(columns: Sequence[Ints] | Ints) -> NDArray[np.uint64]:
    """Hash each row of some columns, with the same result in every process."""
    hashes = np.ones(columns[0].shape, np.uint64)
    for column in columns:
        hashes += column.astype(np.uint64)
        hashes *= _HASH_MULTIPLIER
        hashes ^= hashes >> _HASH_SHIFT
    return hashes


class Letters:
    """The letters of a whole vocabulary, for asking one question of every word at once.

    A loop over the words would hold the interpreter's lock, and delay replies in every channel.
    Each method returns one value for each word.
    """

    def __init__(self, words: Sequence[str]) -> None:
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        self._ends = (lengths + len(_GAP)).cumsum()
        self._starts = self._ends - lengths
        joined = _GAP.join(["", *words, ""])
        self._all = np.frombuffer(joined.encode("utf-32-le"), "<u4")

    def end_with(self, marks: str) -> Flags:
        return np.isin(self._all[self._ends - 1], [*map(ord, marks)])

    def contain(self, marks: str) -> Flags:
        return self._count(np.any([self._all == ord(mark) for mark in marks], axis=0)) > 0

    def start_with_capital(self) -> Flags:
        return np.strings.isupper(self._all[self._starts].view("<U1"))

    def last_two(self) -> Ints:
        pairs: Ints = self._all[self._ends - 2].astype(np.int64) << 32 | self._all[self._ends - 1]
        return pairs

    def byte_counts(self) -> Ints:
        more = sum(self._count(self._all >= first) for first in _UTF8_STEPS)
        counts: Ints = self._ends - self._starts + more
        return counts

    def _count(self, chosen: Flags) -> Ints:
        words = self._ends.searchsorted(np.flatnonzero(chosen), "right")
        return np.bincount(words, minlength=len(self._ends))
