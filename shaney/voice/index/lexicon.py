"""A chain's words as the word table knows them: their language, their forms and their meanings."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from shaney.markov import MarkovChain
from shaney.text.word_table import MISSING, stems, without_accents, word_table
from shaney.voice.arrays import Ints, best

_WORDS_SAMPLED = 2000  # The commonest, which tell the language.
_MIN_SHARE_KNOWN = 0.8  # Of the words in running text. Unrelated languages share far fewer.
_PREFIX_CHARS = 3
_MIN_SIMILARITY = 0.75
_MAX_SYNONYMS = 3


class Lexicon:
    """The table's row for each of a chain's states. A word that it lacks may go by its stem."""

    def __init__(self, chain: MarkovChain) -> None:
        table = word_table()
        self._counts = chain.counts
        self._words = chain.vocabulary.words[: chain.state_count]
        self.rows = table.rows(self._words)
        common = best(chain.counts * (self.rows != MISSING), _WORDS_SAMPLED)
        common = common[self.rows[common] != MISSING]
        uses = np.bincount(table.language_of(self.rows[common]), chain.counts[common], minlength=1)
        self.language = table.languages[uses.argmax()]

        is_alphabetic = np.fromiter(map(str.isalpha, self._words), bool, len(self._words))
        is_missing = is_alphabetic & (self.rows == MISSING)
        missing = list(compress(self._words, is_missing.tolist()))
        self.rows[is_missing] = table.rows_by_stem(missing, self.language)
        is_known = self.rows[is_alphabetic] != MISSING
        uses = chain.counts[is_alphabetic]
        # Otherwise the table lacks this language, and a word that it has is a false friend.
        self.is_covered = bool(uses @ is_known > _MIN_SHARE_KNOWN * uses.sum())

    def rows_of(self, words: Sequence[str]) -> Ints:
        """Return the table's row for each of any folded words."""
        table = word_table()
        rows = table.rows(words)
        return np.where(rows == MISSING, table.rows_by_stem(words, self.language), rows)

    def forms_of(self, word: str) -> list[int]:
        """Return the states of the words with a folded word's stem, commonest first."""
        # Cyrillic words have their own endings, even among words in another script.
        is_foreign = "а" <= word[0] <= "я" and self.language != "uk"
        language = "ru" if is_foreign else self.language
        (stem,) = stems([word], language)
        prefix = stem[: max(len(stem) - 1, _PREFIX_CHARS)]  # The stem of "city" is "citi".
        states = np.flatnonzero(np.strings.startswith(self._openings, prefix[:_PREFIX_CHARS]))
        theirs = stems([self._words[state] for state in states], language)
        forms = [state for state, own in zip(states.tolist(), theirs, strict=True) if own == stem]
        return sorted(forms, key=lambda state: -self._counts[state])

    def synonyms_of(self, word: str) -> list[int]:
        """Return the states of the words that mean much the same as a folded word, closest first."""
        table = word_table()
        (vector,) = table.vectors(self.rows_of([word]))
        known = np.flatnonzero(self.rows)
        similarities = table.project(self.rows[known], vector)
        closest = best(similarities, _MAX_SYNONYMS)
        return list(map(int, known[closest[similarities[closest] >= _MIN_SIMILARITY]]))

    @cached_property
    def _openings(self) -> np.ndarray:
        plain = without_accents("\n".join(self._words)).split("\n")
        return np.array(plain, f"<U{_PREFIX_CHARS}")
