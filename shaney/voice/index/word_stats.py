"""What a voice has noticed about its words, with no knowledge of any language."""

import numpy as np

from shaney.markov import BOUNDARY, MarkovChain
from shaney.voice import arrays
from shaney.voice.arrays import NOWHERE, Flags, Floats, Ints, Letters, best, ranges, ranks
from shaney.voice.index.conversation import Conversation
from shaney.voice.index.sentence_index import SentenceIndex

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


_CONTEXT_WORDS = 64  # The commonest words, by which all others are described.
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
        hashes, counts = np.unique(arrays.hash_rows(runs).astype(np.uint32), return_counts=True)
        self._hashes = np.append(hashes, np.uint32(2**32 - 1))
        self._counts = np.append(counts, 0).clip(max=_MAX_COUNT).astype(np.uint16)
        # A hash's top bits say where to start looking, which beats a binary search tenfold.
        self._shift = 32 - max(len(hashes).bit_length(), 1)
        sizes = np.bincount(hashes >> self._shift, minlength=2 ** (32 - self._shift))
        self._starts = (sizes.cumsum() - sizes).astype(np.int32)

    def of(self, *runs: tuple[Ints, ...]) -> Floats:
        """Return a row of counts for each run, which is given as an array for each position."""
        wanted = arrays.hash_rows(np.array(runs).swapaxes(0, 1)).astype(np.uint32)
        found = self._starts.take(wanted >> self._shift).astype(np.intp)
        for _ in range(_MAX_PROBES):
            found += self._hashes[found] < wanted
        is_match = self._hashes[found] == wanted
        counts: Floats = np.multiply(self._counts[found], is_match, dtype=np.float32)
        return counts


class WordVectors:
    """A short vector for each word, such that words with the same neighbours lie close.

    "dog" and "piano" both follow "my" and "the", whatever the language. Each common word has a row
    of its own. The rest have too few neighbours, and share one with words of the same ending.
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
