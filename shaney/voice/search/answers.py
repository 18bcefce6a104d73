"""Finding the learned sentences most like a prompt, and what other members said to them."""

import numpy as np

from shaney.markov import BOUNDARY, UNKNOWN
from shaney.voice.arrays import NOWHERE, Floats, Ints, best, find
from shaney.voice.search.pool import Pool

_MAX_WORDS = 24  # Only this many words of a sentence are compared.
_WEIGHT_BY_LENGTH = {1: 1, 2: 0.6, 3: 0.4}
_MAX_PLACES_PER_RUN = 800
_MAX_PLACES = 6000
_VOTE_EXPONENT = 3  # The closest matches get most of the say.
_PRIOR_VOTES = 0.3

# How alike two sentences are.
_WORDS_WEIGHT = 0.6
_PAIRS_WEIGHT = 0.4
_CONTEXT_WEIGHT = 0.4  # For a word from elsewhere in the exchange.
_UNKNOWN_RARITY_SQUARED = 30

# An answer's fit is scaled by these, according to the sentence that it followed.
_MISMATCH_FACTOR = 0.75  # Either that or the prompt is a question, but not both.
_EARLY_QUESTION_FACTOR = 0.9  # It is a question, but not the end of its message.
_EARLY_STATEMENT_FACTOR = 0.6  # It is neither a question nor the end of its message.
_UNLINKED_FACTOR = 0.7  # It got no reply link, in a chat that uses them.


class Answers:
    """The messages with which members answered sentences like the one `asked`, best first.

    `sentences` has the first sentence of each. `fits` has the similarity, from 0 to 1, between
    the prompt and the sentence that each answered.
    """

    def __init__(self, pool: Pool, asked: list[int], weights: dict[int, float], asks: bool) -> None:
        voice = pool.voice
        self._message_of = voice.sentences.message
        self.messages, self.fits = _best_answers(pool, asked, weights, asks)
        self.sentences: Ints = voice.sentences.first_in[self.messages]
        self.votes: Floats = (self.fits / self.fits.max(initial=1e-9)) ** _VOTE_EXPONENT

        # By state: the share of these answers that a word opens, and its log lift in them.
        self.openings: Floats = np.zeros(voice.chain.state_count, np.float32)
        self.expected: Floats = np.zeros(voice.chain.state_count, np.float32)
        if len(self.fits):
            words = voice.sentences.words(self.sentences, _MAX_WORDS)
            np.add.at(self.openings, words[:, 0], self.votes / max(self.votes.sum(), 1))
            used, which = np.unique(words, return_inverse=True)
            votes = np.bincount(which.ravel(), self.votes.repeat(_MAX_WORDS)) * (used != BOUNDARY)
            by_chance = votes.sum() * voice.word_stats.counts[used] / voice.word_stats.size
            lift = np.maximum((votes + _PRIOR_VOTES) / (by_chance + _PRIOR_VOTES), 1)
            self.expected[used] = np.log(lift) * self.fits.max()

    def fit_of(self, sentences: Ints) -> Floats:
        return np.append(self.fits, 0)[find(self._message_of[sentences], self.messages)]


def _best_answers(
    pool: Pool, asked: list[int], weights: dict[int, float], asks: bool
) -> tuple[Ints, Floats]:
    if not asked:
        return np.empty(0, np.int32), np.empty(0)
    sentences, conversation = pool.voice.sentences, pool.voice.conversation
    similar = _roughly_similar(pool, asked[:_MAX_WORDS])
    message = sentences.message[similar]
    fits = _similarity(pool, similar, asked, weights)
    fits *= np.where(sentences.asks[similar] == asks, 1, _MISMATCH_FACTOR)
    # People answer a message's last sentence, or its question.
    is_last = sentences.last_in(message) == similar
    if_earlier = np.where(sentences.asks[similar], _EARLY_QUESTION_FACTOR, _EARLY_STATEMENT_FACTOR)
    fits *= np.where(is_last, 1, if_earlier)
    if conversation.is_linked[message].any():
        fits *= np.where(conversation.is_linked[message], 1, _UNLINKED_FACTOR)
    kept = best(fits, limit=60)
    return conversation.answer[message[kept]], fits[kept]


def _roughly_similar(pool: Pool, asked: list[int]) -> Ints:
    """Find answered sentences that share runs of words with the prompt, rarest runs first."""
    chain, sentences = pool.voice.chain, pool.voice.sentences
    framed = [BOUNDARY, *asked, BOUNDARY]
    runs = {
        tuple(framed[start : start + length])
        for length in _WEIGHT_BY_LENGTH
        for start in range(len(framed) - length + 1)
    }
    found = {run: chain.occurrences(run) for run in sorted(runs) if any(run)}
    places = [np.empty(0, np.int32)]
    weights = [np.empty(0)]
    room = _MAX_PLACES
    for run, starts in sorted(found.items(), key=lambda item: len(item[1])):
        if room <= 0:
            break
        some = np.asarray(starts[:: 1 + len(starts) // _MAX_PLACES_PER_RUN])
        rarity = np.log1p(len(sentences) / (len(starts) + 2))
        places.append(some + 1 if run[0] == BOUNDARY else some)  # A boundary is in no sentence.
        weights.append(np.full(len(some), rarity * _WEIGHT_BY_LENGTH[len(run)]))
        room -= len(some)
    similar, which = np.unique(sentences.at(np.concatenate(places)), return_inverse=True)
    scores = np.bincount(which, np.concatenate(weights)) / np.sqrt(sentences.lengths[similar] + 2)
    answer = pool.voice.conversation.answer[sentences.message[similar]]
    opening = sentences.first_in[answer]
    usable = (answer != NOWHERE) & (opening != NOWHERE)
    usable &= pool.survives(similar) & pool.holds(opening)
    return np.asarray(similar[usable][best(scores[usable], limit=300)])


def _similarity(pool: Pool, similar: Ints, asked: list[int], weights: dict[int, float]) -> Floats:
    """Blend the cosine of the words in common, by rarity, with Dice's share of common pairs."""
    rarity, sentences = pool.voice.word_stats.rarity, pool.voice.sentences
    words = sentences.words(similar, _MAX_WORDS)
    known = list(weights)
    query = np.zeros(len(rarity), np.float32)
    query[known] = [1 if word in asked else _CONTEXT_WEIGHT * weights[word] for word in known]
    theirs = (rarity[words] * (words != BOUNDARY)) ** 2
    unknown = _UNKNOWN_RARITY_SQUARED * asked.count(UNKNOWN)
    mine = np.square(rarity[known] * query[known]).sum() + unknown
    cosine = (theirs * query[words]).sum(axis=1) / np.sqrt(theirs.sum(axis=1) * mine + 1e-9)

    framed = np.array([BOUNDARY, *asked, BOUNDARY], np.int64)
    words = np.insert(words, 0, BOUNDARY, axis=1).astype(np.int64)
    shared = np.isin((words[:, :-1] << 32) + words[:, 1:], (framed[:-1] << 32) + framed[1:])
    dice = 2 * shared.sum(axis=1) / (len(asked) + sentences.lengths[similar] + 2)
    blend: Floats = _WORDS_WEIGHT * np.minimum(cosine, 1) + _PAIRS_WEIGHT * np.minimum(dice, 1)
    return blend
