"""What a voice has noticed about its words, with no knowledge of any language."""

import numpy as np

from shaney.markov import BOUNDARY, MarkovChain
from shaney.voice.arrays import NOWHERE, Flags, Floats, Ints, Letters, hash_rows, ranges
from shaney.voice.index.conversation import Conversation
from shaney.voice.index.sentence_index import SentenceIndex
from shaney.voice.index.word_vectors import KINDS, WordVectors

_MAX_SAMPLE_WORDS = 600_000  # More would cost time and memory, and teach little.
_STRETCH_TURNS = 64
_BURST_TURNS = 6
_MAX_LETTERS = 12
_MIN_TIMES_ALONE = 2
_MIN_SHARE_ALONE = 0.05  # Of its uses. "the" stands alone only by a slip.
_MIN_SHARE_FIRST = 0.7
_MAX_COUNT = 2**16 - 1
_MAX_PROBES = 4  # All but one n-gram in a thousand is found within so many steps.

# Pseudo-counts, which keep a word that was seldom seen from getting an extreme value.
_PRIOR_PAIRS = 0.5
_PRIOR_ANSWERS = 0.3
_PRIOR_QUESTIONS = 0.25
_PRIOR_RETURNS = 0.3
_PRIOR_CHANCE_RETURNS = 0.6
_CHANCE_RETURNS_PER_USE = 0.04


class WordStats:
    """Statistics of each word, indexed by its state, and counts of short runs of words.

    They come from a sample of the chat, which is taken in stretches to keep neighbours together.
    """

    def __init__(self, chain: MarkovChain, sentences: SentenceIndex, chat: Conversation) -> None:
        # A sentence sent two hundred times counts once, so that floods cannot take over.
        sample = np.flatnonzero(sentences.original == np.arange(len(sentences)))
        turns = chat.turns[sentences.message[sample]]
        step = 1 + int(sentences.lengths[sample].sum()) // _MAX_SAMPLE_WORDS
        in_sample = turns // _STRETCH_TURNS % step == 0
        sample, turns = sample[in_sample], turns[in_sample]
        lengths = sentences.lengths[sample] + 1
        text = np.insert(chain.text[ranges(sentences.starts[sample], lengths)], 0, BOUNDARY)

        self.size = len(text)
        self.counts: Ints = np.bincount(text, minlength=chain.state_count).astype(np.int32)
        self.rarity: Floats = np.log1p(len(sample) / (self.counts + 2), dtype=np.float32)
        self.is_rare: Flags = 2 * self.rarity > self.rarity.max()  # The rest are mostly grammar.
        self.vividness = _vividness(text[1:], turns.repeat(lengths), self.counts)
        letters = Letters(chain.vocabulary.words[: chain.state_count])
        self.letters: Ints = letters.byte_counts().clip(max=_MAX_LETTERS).astype(np.uint8)
        self.is_filler = _fillers(chain, sentences) & (self.letters > 1)
        self.vectors = WordVectors(text, self.counts, letters.last_two())
        self.word_ngrams = {length: NgramCounts(text, length) for length in (2, 3)}
        self.in_answers, self.after_questions = _opener_shares(chain, sentences, chat)

        kinds = self.vectors.kind(text).astype(np.int32)
        self.kind_ngrams = {length: NgramCounts(kinds, length) for length in (3, 4)}
        self.kind_counts: Ints = np.bincount(kinds, minlength=KINDS)
        pairs = np.bincount(kinds[:-1] * KINDS + kinds[1:], minlength=KINDS**2).reshape(KINDS, -1)
        # Capped as n-gram counts are, which is what the judge was fitted to.
        self.kind_pairs: Floats = pairs.clip(max=_MAX_COUNT).astype(np.float32)
        by_chance = np.outer(self.kind_counts, self.kind_counts) / len(text)
        # How much more often than by chance each kind of word is followed by each other.
        ratios = (pairs + _PRIOR_PAIRS) / (by_chance + _PRIOR_PAIRS)
        self.affinity: Floats = np.log(ratios, dtype=np.float32)


def _opener_shares(
    chain: MarkovChain, sentences: SentenceIndex, chat: Conversation
) -> tuple[Floats, Floats]:
    """Return how often each word opens an answer, and how often that answer is to a question."""
    answers = np.flatnonzero((chat.answered != NOWHERE) & (sentences.count_in > 0))
    asked = sentences.asks[sentences.last_in(chat.answered[answers])]
    openers = chain.text[sentences.starts[sentences.first_in[answers]]]
    anywhere, in_answers, after_questions = (
        np.bincount(words, minlength=chain.state_count).astype(np.float32)
        for words in (chain.text[sentences.starts], openers, openers[asked])
    )
    answer_shares = (in_answers + _PRIOR_ANSWERS) / (anywhere + 1)
    return answer_shares, (after_questions + _PRIOR_QUESTIONS) / (in_answers + 1)


def _fillers(chain: MarkovChain, sentences: SentenceIndex) -> Flags:
    """Tell which words often stand alone or before a comma, as "lol" and "well" do."""
    openers = chain.text[sentences.starts]
    has_comma = sentences.has_pause[chain.spelled[sentences.starts]]
    is_alone = np.where(sentences.lengths == 1, ~sentences.asks, has_comma)
    alone = np.bincount(openers[is_alone], minlength=chain.state_count)
    opening = np.bincount(openers, minlength=chain.state_count)
    is_often_alone = (alone >= _MIN_TIMES_ALONE) & (alone >= _MIN_SHARE_ALONE * chain.counts)
    # A small chat may have "oh" alone only once, but hardly ever has it within a sentence.
    is_mostly_first = (opening > _MIN_TIMES_ALONE) & (opening >= _MIN_SHARE_FIRST * chain.counts)
    return is_often_alone | (is_mostly_first & (alone >= _MIN_SHARE_ALONE / 2 * chain.counts))


def _vividness(text: Ints, turns: Ints, counts: Ints) -> Floats:
    """Measure burstiness: how much more often than by chance a word recurs soon afterwards.

    People stay on a subject, so this is high for "pizza" and "Batman", and low for "however".
    """
    uses = np.sort(text.astype(np.int64) << 32 | turns)  # By word, and then by turn.
    gaps = np.diff(uses)
    is_soon = (gaps > 0) & (gaps <= _BURST_TURNS)
    returns = np.bincount(uses[1:][is_soon] >> 32, minlength=len(counts))
    by_chance = counts * -np.expm1(-_BURST_TURNS * counts / (counts[BOUNDARY] + 1))
    expected = by_chance + _CHANCE_RETURNS_PER_USE * counts + _PRIOR_CHANCE_RETURNS
    vividness: Floats = np.log((returns + _PRIOR_RETURNS) / expected, dtype=np.float32)
    return vividness


class NgramCounts:
    """A hash table of how often each run of `length` values occurs, for look-ups in bulk."""

    def __init__(self, text: Ints, length: int) -> None:
        runs = [text[offset : len(text) - length + 1 + offset] for offset in range(length)]
        hashes, counts = np.unique(hash_rows(runs).astype(np.uint32), return_counts=True)
        self._hashes = np.append(hashes, np.uint32(2**32 - 1))
        self._counts = np.append(counts, 0).clip(max=_MAX_COUNT).astype(np.uint16)
        # A hash's top bits say where to start looking, which beats a binary search tenfold.
        self._shift = 32 - max(len(hashes).bit_length(), 1)
        sizes = np.bincount(hashes >> self._shift, minlength=2 ** (32 - self._shift))
        self._starts = (sizes.cumsum() - sizes).astype(np.int32)

    def of(self, *runs: tuple[Ints, ...]) -> Floats:
        """Return a row of counts for each run, which is given as an array for each position."""
        wanted = hash_rows(np.array(runs).swapaxes(0, 1)).astype(np.uint32)
        found = self._starts.take(wanted >> self._shift).astype(np.intp)
        for _ in range(_MAX_PROBES):
            found += self._hashes[found] < wanted
        is_match = self._hashes[found] == wanted
        counts: Floats = np.multiply(self._counts[found], is_match, dtype=np.float32)
        return counts
