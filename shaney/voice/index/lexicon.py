"""A chain's words as the word table knows them: their language, their forms and their meanings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shaney.markov import MarkovChain
from shaney.text.word_table import MISSING, stems, without_accents, word_table
from shaney.voice.arrays import Ints, best, lazy

_BATCH = 5000
_MIN_SHARE_KNOWN = 0.8  # Of the words in running text. Unrelated languages share far fewer.
_PREFIX_CHARS = 3
_MIN_COSINE = 0.8


class Lexicon:
    """The table's row for each of a chain's states. A missing word is looked up by its stem."""

    def __init__(self, chain: MarkovChain) -> None:
        table = word_table()
        self._counts = chain.counts
        self._words = chain.vocabulary.words[: chain.state_count]
        # A call on every word at once would hold the interpreter's lock, and delay other replies.
        self._batches = [self._words[at : at + _BATCH] for at in range(0, len(self._words), _BATCH)]
        self.rows = np.concatenate(list(map(table.rows, self._batches)))
        common = best(chain.counts * (self.rows != MISSING), limit=2000)  # These tell the language.
        common = common[self.rows[common] != MISSING]
        uses = np.bincount(table.language_of(self.rows[common]), chain.counts[common], minlength=1)
        self.language = table.languages[uses.argmax()]

        is_alphabetic = np.fromiter(map(str.isalpha, self._words), bool, len(self._words))
        missing = np.flatnonzero(is_alphabetic & (self.rows == MISSING))
        for states in np.array_split(missing, 1 + len(missing) // _BATCH):
            words = [self._words[state] for state in states.tolist()]
            self.rows[states] = table.rows_by_stem(words, self.language)
        is_known = self.rows[is_alphabetic] != MISSING
        uses = chain.counts[is_alphabetic]
        # If too few words are known, the table lacks this language, and any match is a coincidence.
        self.is_covered = bool(uses @ is_known > _MIN_SHARE_KNOWN * uses.sum())
        self.language_if_covered = self.language if self.is_covered else None

    @lazy
    def prefixes(self) -> NDArray[np.str_]:
        """Each word's first letters, which rule out most words without stemming them."""
        plain = (without_accents("\n".join(words)).split("\n") for words in self._batches)
        return np.concatenate([np.array(words, f"<U{_PREFIX_CHARS}") for words in plain])

    def rows_of(self, words: Sequence[str]) -> Ints:
        table = word_table()
        rows = table.rows(words)
        return np.where(rows == MISSING, table.rows_by_stem(words, self.language), rows)

    def forms_of(self, word: str) -> list[int]:
        """Return the states of the words with a folded word's stem, commonest first."""
        # Cyrillic words have their own endings, even among words in another script.
        language = "ru" if "а" <= word[0] <= "ё" else self.language
        (stem,) = stems([word], language)
        states = np.flatnonzero(self.prefixes == stem[:_PREFIX_CHARS])
        theirs = stems([self._words[state] for state in states], language)
        forms = [state for state, own in zip(states.tolist(), theirs, strict=True) if own == stem]
        return sorted(forms, key=lambda state: -self._counts[state])

    def synonyms_of(self, word: str) -> list[int]:
        """Return the states of the words that mean much the same as a word, closest first."""
        table = word_table()
        row = self.rows_of([word])
        if row == MISSING:
            return []
        (vector,) = table.vectors(row)
        known = np.flatnonzero(self.rows)
        near = known[best(table.project(self.rows[known], vector), limit=5)]
        vectors = table.vectors(self.rows[near])
        # Quantising shortens some vectors more than others.
        cosines = vectors @ vector / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(vector))
        return list(map(int, near[cosines >= _MIN_COSINE]))
