"""Which words are used alike, going only by the words beside them.

"dog" and "piano" both follow "my" and "the", so they come out close, whatever the language.
Rare words have too few neighbours to go by, and lean on others with the same last letters.
"""

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Floats, Ints, best, ranks

_CONTEXT_WORDS = 64  # The commonest words, by which all others are own_rows.
_MAX_OWN_ROWS = 6000  # Rarer words share a row with those that have the same ending.
_MAX_ENDINGS = 400
_RARE_USES = 20  # Words with fewer uses than this make up their ending's statistics.
_ENDING_WEIGHT = 2  # An ending counts as this many uses of the word itself.
_MAX_USES_WEIGHED = 50
_MIN_SHARE = 0.004  # Keeps the logarithm of a share finite.
_DIMENSIONS = 16
_CLUSTERS = 32
_K_MEANS_ROUNDS = 6
_SEED_WORDS = 400  # The clusters start out evenly spread over this many of the commonest words.
_SINGLETONS = 20  # Each of the commonest words is a kind of its own.
KINDS = _CLUSTERS + _SINGLETONS
HABITS = ("opens a sentence", "closes a sentence", "follows a rare word", "precedes a rare word")


class WordVectors:
    """A short vector for each word, such that words with the same neighbours lie close.

    Each common word has a row of its own, and the rest share one with words of the same ending.
    """

    def __init__(self, text: Ints, counts: Ints, last_letters: Ints) -> None:
        rank = _rank_by_count(counts)
        own_rows = min(_MAX_OWN_ROWS, int(np.count_nonzero(counts)))
        ending = _endings(last_letters, np.where(counts < _RARE_USES, counts, 0))
        self._row: Ints = np.where(rank < own_rows, rank, own_rows + ending).astype(np.int16)
        ending_of_row = np.append(ending[best(-rank, own_rows)], np.arange(ending.max() + 1))
        column = np.minimum(rank, _CONTEXT_WORDS)

        def neighbours(words: Ints, beside: Ints) -> Floats:
            """Return, for each row, the share of the time that each context word is beside it."""
            own = _cooccurrences(self._row[words], column[beside], len(ending_of_row))
            rare = counts[words] < _RARE_USES
            alike = _cooccurrences(ending[words[rare]], column[beside[rare]], ending.max() + 1)
            own += (_ENDING_WEIGHT * _shares(alike))[ending_of_row]
            return _shares(own)

        sides = np.hstack([neighbours(text[1:], text[:-1]), neighbours(text[:-1], text[1:])])
        before, after = np.hsplit(sides, 2)
        at_edges = [side[:, column[BOUNDARY]] for side in (before, after)]
        log_at_edges = np.log(np.add(at_edges, _MIN_SHARE))
        self._habits = np.column_stack([*log_at_edges, before[:, -1], after[:, -1]])

        uses = np.bincount(self._row, counts, len(before))
        weights = np.sqrt(np.minimum(uses, _MAX_USES_WEIGHED))[:, None].astype(np.float32)
        self._vectors = _pca(np.sqrt(sides, out=sides), weights)
        self._vectors[self._row[BOUNDARY]] = 0
        self._kind = _k_means(self._vectors, weights).astype(np.uint8)
        singletons = np.arange(min(_SINGLETONS, own_rows))
        self._kind[singletons] = _CLUSTERS + singletons

    def similarity(self, words: Ints, others: Ints) -> Floats:
        """Return each pair's cosine, from -1 to 1. A boundary matches only a boundary."""
        cosines = np.einsum("...i,...i", self._vector(words), self._vector(others))
        return np.where(words == others, 1, cosines)

    def distance(self, rows: Ints, others: Ints) -> Floats:
        """Return how far apart two rows of words are, whatever the order of their words."""
        gap = np.einsum("...wi->...i", self._vector(rows) - self._vector(others))
        distances: Floats = np.linalg.norm(gap, axis=-1)
        return distances

    def kind(self, words: Ints) -> Ints:
        """Return each word's cluster, which is something like its part of speech."""
        return self._kind.take(self._row.take(words))

    def habits(self, words: Ints) -> Floats:
        return self._habits.take(self._row.take(words), axis=0)

    def _vector(self, words: Ints) -> Floats:
        return self._vectors.take(self._row.take(words), axis=0)


def _rank_by_count(counts: Ints | Floats) -> Ints:
    """Rank some counts: 0 for the commonest, 1 for the next, and so on."""
    return ranks(np.argsort(-counts, kind="stable"))


def _endings(last_letters: Ints, counts: Ints) -> Ints:
    """Number each word by its last two letters. The least common endings share one."""
    _, firsts, which = np.unique(last_letters, return_index=True, return_inverse=True)
    ending = _rank_by_count(-firsts)[which]
    rank: Ints = _rank_by_count(np.bincount(ending, counts))[ending]
    return rank.clip(max=_MAX_ENDINGS)


def _cooccurrences(rows: Ints, columns: Ints, row_count: int) -> Floats:
    counts = np.zeros((row_count, _CONTEXT_WORDS + 1), np.float32)
    np.add.at(counts.ravel(), rows.astype(np.int32) * counts.shape[1] + columns, np.float32(1))
    return counts


def _shares(counts: Floats) -> Floats:
    shares: Floats = counts / (counts.sum(axis=1, keepdims=True) + 1e-6)
    return shares


def _normalize(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return units


def _pca(rows: Floats, weights: Floats) -> Floats:
    """Project rows on their principal components. To save memory, this centres `rows` in place."""
    rows -= (rows * weights).sum(axis=0) / weights.sum()
    weighted = rows * weights
    _, axes = np.linalg.eigh(weighted.T @ weighted)
    return _normalize(rows @ axes[:, -_DIMENSIONS:])


def _k_means(vectors: Floats, weights: Floats) -> Ints:
    centres = vectors[np.linspace(0, min(len(vectors), _SEED_WORDS) - 1, _CLUSTERS).astype(int)]
    for _ in range(_K_MEANS_ROUNDS):
        nearest: Ints = (vectors @ centres.T).argmax(axis=1)
        centres = _normalize((np.eye(_CLUSTERS, dtype=np.float32)[nearest] * weights).T @ vectors)
    return nearest
