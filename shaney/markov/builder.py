"""The mutable side of a chain: sentences go in and out, and snapshots are taken."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from shaney.markov.chain import BOUNDARY, MarkovChain, Vocabulary

Ints = NDArray[np.int64]

_NO_KEY = -(2**63)
_MIN_SHARE_IN_USE = 0.8  # With fewer of its spellings in use, a vocabulary is rebuilt.


class MarkovBuilder:
    """A growing set of sentences, at four bytes a word. Adding and removing take constant time.

    With `fold`, words that fold alike are one word to the chain, which keeps their spellings.
    """

    def __init__(self, fold: Callable[[str], str] = str) -> None:
        self._vocabulary = Vocabulary(fold)
        # Spellings' ids with a boundary around each sentence, and a key for each sentence.
        # The latest snapshot shares these arrays, so additions go to separate buffers.
        self._text = np.array([BOUNDARY], np.int32)
        self._keys = np.empty(0, np.int64)
        self._new_text = array("i")
        self._new_keys = array("q")
        self._removed: dict[int, int] = {}  # Key -> how many sentences there were at the time.

    def add(self, words: Iterable[str], key: int | None = None) -> None:
        """Learn one sentence. `key`, a signed 64-bit integer, lets it be removed later."""
        if isinstance(words, str):
            raise TypeError("a sentence is a list of words, not one string")
        ids = list(map(self._vocabulary.__getitem__, words))
        if ids:
            self._new_keys.append(_NO_KEY if key is None else key)
            self._new_text.fromlist([*ids, BOUNDARY])

    def add_all(self, spellings: Sequence[str], words: Ints, lengths: Ints, keys: Ints) -> None:
        """Learn many sentences, none empty, given end to end as indexes into some spellings."""
        ids = np.fromiter(map(self._vocabulary.__getitem__, spellings), np.int32, len(spellings))
        self._new_text.frombytes(np.insert(ids[words], lengths.cumsum(), BOUNDARY).tobytes())
        self._new_keys.frombytes(keys.tobytes())

    def remove(self, key: int) -> None:
        """Forget every sentence added so far with this key, if there is any."""
        self._removed[key] = len(self._keys) + len(self._new_keys)

    def snapshot(self) -> MarkovChain:
        """Make an immutable chain of the sentences that are here now."""
        self.compact()
        return MarkovChain(self._text, self._keys, self._vocabulary)

    def compact(self) -> None:
        """Free the memory of what was removed."""
        self._text = np.append(self._text, self._new_text)
        self._keys = np.append(self._keys, self._new_keys)
        self._new_text = array("i")
        self._new_keys = array("q")
        if not self._removed:
            return
        kept = np.ones(len(self._keys), bool)
        for index in np.flatnonzero(np.isin(self._keys, list(self._removed))).tolist():
            kept[index] = index >= self._removed[int(self._keys[index])]
        self._removed.clear()
        if not kept.all():
            self._keep(kept)

    @property
    def spelling_count(self) -> int:
        """How many spellings the vocabulary holds, some perhaps from removed sentences."""
        return len(self._vocabulary)

    def _keep(self, sentences: NDArray[np.bool_]) -> None:
        """Keep only the marked sentences, and shrink the vocabulary if much of it is unused."""
        lengths = np.diff(np.flatnonzero(self._text == BOUNDARY))
        text = self._text[np.insert(sentences.repeat(lengths), 0, True)]
        in_use = np.zeros(len(self._vocabulary.spellings), bool)
        in_use[text] = in_use[BOUNDARY] = True
        if in_use.mean() < _MIN_SHARE_IN_USE:
            # A new vocabulary, not an edited one: snapshots share the old.
            spellings = compress(self._vocabulary, in_use[1:].tolist())
            self._vocabulary = Vocabulary(self._vocabulary.fold)
            new_ids = np.zeros(len(in_use), np.int32)
            new_ids[in_use] = [BOUNDARY, *map(self._vocabulary.__getitem__, spellings)]
            text = new_ids[text]
        self._text = text
        self._keys = self._keys[sentences]
