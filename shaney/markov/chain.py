"""An immutable Markov chain of every order at once.

The text is one flat array of states, a number for each word, with a boundary on each side of
every sentence:

    | the frog pond | the frog prince |

Its positions are sorted by the words that start there, so the occurrences of "the frog" lie
side by side. A uniform pick among them is a weighted draw: the word after the pick walks
forward, and the word before it walks backward.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property
from random import Random
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from shaney.markov.distribution import Distribution

BOUNDARY: Final = 0  # The id, and the state, of the gap between two sentences.
UNKNOWN: Final = -1  # The state of a word that was never learned.
_DEPTH = 4  # How many words deep the positions are sorted.
_PACKED_BITS = 63  # What a signed 64-bit integer holds.
_BATCH = 16_384  # Positions. So few stay in the processor's cache.


class Vocabulary(dict[str, int]):
    """An id for each spelling, given on first use. Spellings that fold alike share one state.

    It only grows, so a builder and its snapshots can share one.
    """

    def __init__(self, fold: Callable[[str], str]) -> None:
        self.fold = fold
        self.spellings = [""]  # By id.
        self.state_of = array("i", [BOUNDARY])  # By id.
        self.states: dict[str, int] = {}  # By folded word.
        self.words = [""]  # By state.

    def __missing__(self, spelling: str) -> int:
        folded = self.fold(spelling)
        word = spelling if folded == spelling else folded  # One string, not two.
        self.state_of.append(state := self.states.setdefault(word, len(self.words)))
        if state == len(self.words):
            self.words.append(word)
        self[spelling] = new_id = len(self.spellings)
        self.spellings.append(spelling)
        return new_id


class End(Enum):
    """The outcome that ends a sentence. It is no string, so no word can collide with it."""

    END = "END"

    def __repr__(self) -> str:
        return self.name


END: Final = End.END


class MarkovChain:
    """What a `MarkovBuilder` knew at one moment. Make one with `MarkovBuilder.snapshot`."""

    def __init__(
        self, spelled: NDArray[np.int32], keys: NDArray[np.int64], vocabulary: Vocabulary
    ) -> None:
        # The builder goes on adding to the vocabulary. Later words are ignored here.
        self.vocabulary = vocabulary
        self.state_count = len(vocabulary.words)
        self.spelled = spelled  # The text again, as spellings' ids.
        padded = self._padded = np.zeros(len(self.spelled) + _DEPTH, np.int32)
        self.text = padded[:-_DEPTH]
        self.text[:] = np.array(vocabulary.state_of)[self.spelled]
        self.keys = keys  # One per sentence.
        self.counts = np.bincount(self.text, minlength=self.state_count)
        self.sorted = _sort_positions(padded, self.state_count)
        self.first_of = np.append(0, self.counts.cumsum())  # Where each state starts in `sorted`.
        for shared in (self.spelled, self.text, keys, self.sorted):
            shared.flags.writeable = False

    @cached_property
    def _state_at_offset(self) -> list[Callable[[int], int]]:
        # Memoryviews hand out plain ints, several times faster than NumPy's indexing.
        return [self._padded[offset:].data.__getitem__ for offset in range(_DEPTH)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_state_at_offset"}

    def initial(self) -> Distribution[str]:
        """The words that open a sentence."""
        openers = self._next_counts([BOUNDARY])
        return Distribution({self.vocabulary.words[state]: n for state, n in openers.items()})

    def following(self, context: Sequence[str]) -> Distribution[str | End]:
        """What comes after these words. Empty for an unknown context."""
        if isinstance(context, str):
            raise TypeError("a context is a list of words, not one string")
        counts = self._next_counts(self.states(context) or [BOUNDARY])
        words = self.vocabulary.words
        return Distribution({END if s == BOUNDARY else words[s]: n for s, n in counts.items()})

    def sample(self, rng: Random, order: int = 1, max_words: int = 10_000) -> list[str]:
        """One plain walk, in which each word depends on the `order` words before it."""
        if order < 1:
            raise ValueError("order must be 1 or more")
        walk = [BOUNDARY]
        state_at = self._state_at_offset[0]
        positions: list[int] = []
        while len(self.keys) and len(positions) < max_words:
            context = walk[-order:]
            position = rng.choice(self.occurrences(context)) + len(context)
            if state_at(position) == BOUNDARY:
                break
            walk.append(state_at(position))
            positions.append(position)
        return self.spell(positions)

    def states(self, words: Iterable[str]) -> list[int]:
        """Each word's state, or `UNKNOWN`."""
        folded = map(self.vocabulary.fold, words)
        found = (self.vocabulary.states.get(word, UNKNOWN) for word in folded)
        return [state if state < self.state_count else UNKNOWN for state in found]

    def spell(self, positions: Iterable[int]) -> list[str]:
        """The words at some positions, as they were written there."""
        spellings, ids = self.vocabulary.spellings, self.spelled.data
        return [spellings[ids[position]] for position in positions]

    def occurrences(self, states: Sequence[int]) -> Sequence[int]:
        """Every position in `text` where this run of states starts."""
        if UNKNOWN in states:
            return self.sorted.data[:0]
        low, high = self.first_of.data[states[0] : states[0] + 2]
        if states[0] == BOUNDARY:
            low += 1  # The last boundary opens no sentence, and sorts first.
        found = self.sorted.data[low:high]
        for state, state_at in zip(states[1:], self._state_at_offset[1:], strict=False):
            low = bisect_left(found, state, key=state_at)
            found = found[low : bisect_right(found, state, low, key=state_at)]
        # The sort goes no deeper, so any further states are checked one by one.
        for offset in range(_DEPTH, len(states)):
            if not found:
                break
            positions = np.asarray(found)
            state_there = self.text.take(positions + offset, mode="clip")
            found = positions[state_there == states[offset]].data
        return found

    def _next_counts(self, states: Sequence[int]) -> dict[int, int]:
        positions = np.asarray(self.occurrences(states))
        following, counts = np.unique(self.text[positions + len(states)], return_counts=True)
        return dict(zip(following.tolist(), counts.tolist(), strict=True))


def _sort_positions(padded: NDArray[np.int32], state_count: int) -> NDArray[np.int32]:
    """Sort positions by their next words, last words first, as a radix sort does.

    Each pass packs some words above each position's rank so far. Sorting such plain numbers
    takes a third of the time of an `argsort`, and less memory.
    """
    length = len(padded) - _DEPTH
    rank_bits = length.bit_length()
    state_bits = state_count.bit_length()
    words_per_pass = (_PACKED_BITS - rank_bits) // state_bits
    order = np.arange(length, dtype=np.int32)
    packed = np.empty(length, np.int64)
    for end in range(_DEPTH, 0, -words_per_pass):
        for start in range(0, length, _BATCH):
            positions = order[start : start + _BATCH].astype(np.intp)
            words = np.zeros(len(positions), np.int64)
            for offset in range(max(end - words_per_pass, 0), end):
                words = words << state_bits | padded[offset:].take(positions)
            packed[start : start + _BATCH] = words << rank_bits | start + np.arange(len(words))
        packed.sort()
        packed &= 2**rank_bits - 1
        order = packed.astype(np.int32) if end == _DEPTH else order.take(packed)
    return order
