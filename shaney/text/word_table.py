"""The word table: a fixed vector for each common word, such that words of like meaning lie close.

    word --CRC-32--> keys.npy --row--> codes.npy --codebooks.npy--> vector

Its languages share one space, so "katzen" lies by "cats". The vectors are product-quantised: each
byte of a row picks a few dimensions from a codebook. The files are mapped, so a chat in one
language loads little of the others. `python -m benchmarks.word_table` makes them.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

Rows = NDArray[np.integer[Any]]

FOLDER = Path(__file__).with_name("table")
MISSING = 0  # The row of every word that the table lacks. Its vector is zero.

_NEAREST_STEMMER = {"ja": "en", "uk": "ru"}  # English rules leave Japanese words as they are.
_ACCENT = re.compile("[\u0300-\u036f]")


class WordTable:
    def __init__(self, folder: Path) -> None:
        self._keys, self._rows = np.asarray(np.load(folder / "keys.npy", mmap_mode="r"))
        self._codes = np.asarray(np.load(folder / "codes.npy", mmap_mode="r"))
        codebooks = np.load(folder / "codebooks.npy")
        self._centroids = codebooks.reshape(-1, codebooks.shape[-1])
        self._offsets = codebooks.shape[1] * np.arange(len(codebooks))
        self.dimensions = len(codebooks) * codebooks.shape[-1]
        # A word belongs to the language that uses it most. Each language's rows lie together.
        first_rows = json.loads((folder / "languages.json").read_bytes())
        self.languages: list[str] = list(first_rows)
        self._first_rows = np.array(list(first_rows.values()))

    def __len__(self) -> int:
        return len(self._codes)

    def rows(self, words: Sequence[str]) -> NDArray[np.int32]:
        keys = keys_of(words)
        at = self._keys[:-1].searchsorted(keys)
        return np.where(self._keys[at] == keys, self._rows[at], MISSING).astype(np.int32)

    def rows_by_stem(self, words: Sequence[str], language: str) -> NDArray[np.int32]:
        """Return the row of the commonest form of each word, or `MISSING`."""
        return self.rows(stem_entries(words, language))

    def language_of(self, rows: Rows) -> NDArray[np.intp]:
        """Return an index into `languages` for each row that is not `MISSING`."""
        return self._first_rows.searchsorted(rows, "right") - 1

    def ranks(self, rows: Rows) -> Rows:
        """Return each row's rank by frequency in its language, which for `MISSING` is negative."""
        ranks: Rows = rows - self._first_rows[self.language_of(rows)]
        return ranks

    def vectors(self, rows: Rows) -> NDArray[np.float32]:
        """Return each row's vector, of about unit length."""
        parts = self._centroids.take(self._codes.take(rows, axis=0) + self._offsets, axis=0)
        vectors: NDArray[np.float32] = parts.reshape(len(rows), self.dimensions)
        vectors[rows == MISSING] = 0
        return vectors

    def project(self, rows: Rows, direction: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return `vectors(rows) @ direction`, without the memory for so many vectors."""
        codebooks = self._centroids.reshape(len(self._offsets), -1, self._centroids.shape[1])
        products = np.einsum("bcd,bd->bc", codebooks, direction.reshape(len(codebooks), -1))
        total = np.zeros(len(rows), np.float32)
        for partial, codes in zip(products, self._codes.take(rows, axis=0).T, strict=True):
            total += partial.take(codes)
        total[rows == MISSING] = 0
        return total


@cache
def word_table() -> WordTable:
    return WordTable(FOLDER)


def keys_of(words: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint32, len(words))


def stems(words: Sequence[str], language: str) -> list[str]:
    """Return the stem of each folded word, without accents."""
    stemmer = Stemmer(_NEAREST_STEMMER.get(language, language), 0)
    return without_accents("\n".join(stemmer.stemWords(words))).split("\n") if words else []


def stem_entries(words: Sequence[str], language: str) -> list[str]:
    return [f"{language} {stem}" for stem in stems(words, language)]


def without_accents(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", text))
