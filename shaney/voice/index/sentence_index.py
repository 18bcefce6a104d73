"""Where each of a chain's sentences lies, which message it is from, and how it is punctuated."""

from bisect import bisect
from collections.abc import Callable

import numpy as np

from shaney.markov import BOUNDARY, MarkovChain
from shaney.text.words import QUESTION_MARKS
from shaney.voice.arrays import NOWHERE, Flags, Ints, Letters, find, hash_rows

_BATCH = 20_000  # Sentences.
_FEW = 32  # Positions. For fewer, a binary search is quicker than counting bits.
_MAX_KEYWORD_SHARE = 1 / 2000  # Of all words.
_MAX_KEYWORD_USES = 5  # In a small chat, where that share would be less.
_PAUSES = ",;:-—、，"
_STOPS = ".!?…。！？؟"


class SentenceIndex:
    """Facts about each of a chain's sentences, and a quick way from a word to its sentence.

    A sentence is known by its number in the chain, and a message by its row in the conversation.
    """

    def __init__(self, chain: MarkovChain, message_keys: Ints) -> None:
        self._chain = chain
        boundaries = np.flatnonzero(chain.text == BOUNDARY).astype(np.int32)
        self.starts: Ints = boundaries[:-1] + 1
        self.lengths: Ints = np.diff(boundaries) - 1
        self.message: Ints = find(chain.keys, message_keys).astype(np.int32)

        # A bit for each position that opens a sentence. Counting them finds a position's sentence.
        opens = np.zeros(64 * (len(chain.text) // 64 + 1), bool)
        opens[self.starts] = True
        self._opening_bits = np.packbits(opens, bitorder="little").view("<u8")
        in_blocks = np.bitwise_count(self._opening_bits).astype(np.int32)
        self._opened_before: Ints = in_blocks.cumsum(dtype=np.int32) - in_blocks

        # For each message, how many sentences it has, and which is the first.
        counts = np.bincount(self.message, minlength=len(message_keys))
        self.count_in: Ints = counts.astype(np.int32)
        self.first_in: Ints = np.full(len(message_keys), NOWHERE, np.int32)
        firsts = np.flatnonzero(np.diff(self.message, prepend=NOWHERE))
        self.first_in[self.message[firsts]] = firsts

        # A sentence's fingerprint is the sum of a hash of each pair of its words.
        fingerprints = self._reduce(np.add, lambda words: hash_rows([words[:-1], words[1:]]))
        distinct, group = np.unique(fingerprints, return_inverse=True)
        originals = np.full(len(distinct), len(self))
        np.minimum.at(originals, group, np.arange(len(self)))
        self.original: Ints = originals.astype(np.int32)[group]  # The first with the same words.
        self.copies: Ints = np.bincount(group).astype(np.int32)[group]

        letters = Letters(chain.vocabulary.spellings)
        self.has_pause = letters.end_with(_PAUSES)  # These three are by the id of a spelling.
        self.has_stop = letters.end_with(_STOPS)
        self.has_capital = letters.start_with_capital()
        question = letters.contain(QUESTION_MARKS)
        ends = boundaries[1:]
        # An emoticon or a "lol" often follows the question mark.
        self.asks: Flags = question[chain.spelled[ends - 1]] | question[chain.spelled[ends - 2]]

    def __len__(self) -> int:
        return len(self.starts)

    def of(self, position: int) -> int:
        return bisect(self.starts.data, position) - 1

    def at(self, positions: Ints) -> Ints:
        if positions.size < _FEW:
            return self.starts.searchsorted(positions.astype(np.int32), "right") - 1
        block = positions >> 6  # A block is 64 bits.
        place = (positions & 63).astype(np.uint64)
        in_block = np.bitwise_count(self._opening_bits.take(block) << (63 - place))
        sentences: Ints = np.add(self._opened_before.take(block), in_block, dtype=np.intp) - 1
        return sentences

    def positions(self, sentence: int) -> range:
        start = self.starts.data[sentence]
        return range(start, start + self.lengths.data[sentence])

    def span_of(self, message: int) -> range:
        """Return the positions from a message's first word to its last, boundaries included."""
        first = self.first_in.data[message]
        return range(self.starts[first], self.positions(first + self.count_in[message] - 1).stop)

    def ends(self, sentences: Ints) -> Ints:
        return self.starts[sentences] + self.lengths[sentences] - 1

    def last_in(self, messages: Ints) -> Ints:
        return self.first_in[messages] + self.count_in[messages] - 1

    def words(self, sentences: Ints, width: int) -> Ints:
        """Return a row for each sentence, with its first words' states, padded with boundaries."""
        found = self._chain.text.take(self.starts[sentences, None] + np.arange(width), mode="clip")
        return np.where(np.arange(width) < self.lengths[sentences, None], found, BOUNDARY)

    def by_message(self) -> tuple[Ints, Flags]:
        """Return each message's rare words as a 64-bit Bloom filter, and whether it asks."""
        chain = self._chain
        is_rare = chain.counts <= max(len(chain.text) * _MAX_KEYWORD_SHARE, _MAX_KEYWORD_USES)
        bits = np.where(is_rare, np.uint64(1) << hash_rows([np.arange(chain.state_count)]) % 64, 0)
        keywords = np.zeros(len(self.first_in), np.uint64)
        np.bitwise_or.at(keywords, self.message, self._reduce(np.bitwise_or, bits.take))
        asks = np.zeros(len(self.first_in), bool)
        asks[self.message[self.asks]] = True
        return keywords, asks

    def _reduce(self, ufunc: np.ufunc, values_of: Callable[[Ints], Ints]) -> Ints:
        """Reduce its words' values to one for each sentence, in batches to save memory."""
        results = np.empty(len(self), np.uint64)
        for first in range(0, len(self), _BATCH):
            some = slice(first, first + _BATCH)
            starts = self.starts[some]
            words = self._chain.text[starts[0] - 1 : starts[-1] + self.lengths[some][-1] + 1]
            results[some] = ufunc.reduceat(values_of(words), starts - starts[0])
        return results
