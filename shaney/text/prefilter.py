"""Finding, among many texts at once, the few that need a closer look.

Most chat needs no cleaning and no careful splitting. Looking at each text costs microseconds in
Python, but looking at every pair of bytes in a batch costs nanoseconds in NumPy.

Each rule has a `Trigger` beside it, and a `Prefilter` is made of the triggers of the rules that
it stands in front of. A trigger may catch too much, but never too little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_letters, digits

import numpy as np

EDGE = "\n"  # Stands before and after each text. A line break within a text always needs a look.
LETTERS = ascii_letters
DIGITS = digits
ANY = "".join(map(chr, range(256)))
_MIN_BATCH = 16  # Fewer texts are quicker to look at one by one.


@dataclass(frozen=True)
class Trigger:
    """Signs in one line of ASCII, at least one of which is there whenever a rule applies."""

    characters: str = ""
    pairs: Sequence[tuple[str, str]] = ()  # Any of the first characters, then any of the second.
    words: Sequence[str] = ()  # Two letters or more, in lower case. Found in any case, anywhere.
    run: int | None = None  # At least this many characters without a space.


class Prefilter:
    """Picks out the texts of a batch that set off any of some triggers."""

    def __init__(self, *triggers: Trigger) -> None:
        self._words = _Trie({word.encode() for trigger in triggers for word in trigger.words})
        self._run = min((trigger.run for trigger in triggers if trigger.run), default=None)
        self._pairs = np.zeros((256, 256), bool)  # By second byte, then first: little-endian.
        for trigger in triggers:
            for first, second in [(ANY, trigger.characters), *trigger.pairs]:
                self._pairs[np.ix_(list(map(ord, second)), list(map(ord, first)))] = True

    def caught(self, texts: Sequence[str]) -> Sequence[int]:
        """The indexes of the texts that set off a trigger, or are not one line of ASCII."""
        if len(texts) < _MIN_BATCH:
            return range(len(texts))
        is_caught = ~np.frombuffer(bytes(map(str.isascii, texts)), bool)
        if is_caught.all():
            return range(len(texts))
        joined = f"{EDGE}{EDGE.join(texts)}{EDGE}"
        data = joined.encode("ascii", "replace")  # One byte for each character.
        ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
        positions = np.concatenate(
            [
                self._pairs_in(data),
                self._words.positions_in(data),
                self._runs_in(data),
                _breaks_in(data, ends),
            ]
        )
        is_caught[ends.searchsorted(positions, "right")] = True
        caught: list[int] = np.flatnonzero(is_caught).tolist()
        return caught

    def _pairs_in(self, data: bytes) -> np.ndarray:
        return np.flatnonzero(self._pairs.take(_overlapping_pairs(data)))

    def _runs_in(self, data: bytes) -> np.ndarray:
        if self._run is None:
            return np.empty(0, np.intp)
        gaps = np.flatnonzero(np.frombuffer(data, np.uint8) <= ord(" "))
        return gaps[:-1][np.diff(gaps) > self._run]


class _Trie:
    """Finds hundreds of words at once, by walking down from every position in step."""

    def __init__(self, words: set[bytes]) -> None:
        # A word that contains another would only be found twice.
        words = {word for word in words if sum(other in word for other in words) == 1}
        prefixes = sorted({word[:end] for word in words for end in range(2, len(word) + 1)})
        nodes = {prefix: node for node, prefix in enumerate(prefixes, 1)}  # 0 is a dead end.
        self._by_pair = np.zeros(256 * 256, np.uint16)
        self._children = np.zeros((len(nodes) + 1, 128), np.uint16)
        self._is_word = np.array([False, *(prefix in words for prefix in prefixes)])
        for prefix, node in nodes.items():
            for first, last in product(*zip(prefix[-2:], prefix[-2:].upper(), strict=True)):
                if len(prefix) == 2:
                    self._by_pair[first + 256 * last] = node
                else:
                    self._children[nodes[prefix[:-1]], last] = node

    def positions_in(self, data: bytes) -> np.ndarray:
        """Where each word ends in some ASCII, whose last byte must be in no word."""
        found = [np.empty(0, np.intp)]
        if len(self._is_word) == 1:
            return found[0]
        letters = np.frombuffer(data, np.uint8)
        nodes = self._by_pair.take(_overlapping_pairs(data))
        positions = np.flatnonzero(nodes > 0) + 1
        nodes = nodes.take(positions - 1)
        while len(nodes):
            found.append(positions[self._is_word.take(nodes)])
            nodes = self._children[nodes, letters.take(positions + 1)]
            alive = np.flatnonzero(nodes > 0)
            nodes, positions = nodes.take(alive), positions.take(alive) + 1
        return np.concatenate(found)


def other_than(characters: str) -> str:
    return "".join(each for each in ANY if each not in characters)


def _overlapping_pairs(data: bytes) -> np.ndarray:
    return np.ndarray(len(data) - 1, "<u2", data, strides=(1,))


def _breaks_in(data: bytes, ends: np.ndarray) -> np.ndarray:
    """The positions of line breaks within texts, as opposed to the edges between them."""
    is_break = np.frombuffer(data, np.uint8) == ord(EDGE)
    is_break[0] = is_break[ends] = False
    return np.flatnonzero(is_break)
