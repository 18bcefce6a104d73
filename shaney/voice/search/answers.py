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
        voice, sentences = pool.voice, pool.voice.sentences
        self._message_of = sentences.message
        similar = _roughly_similar(pool, asked[:_MAX_WORDS])
        fits = _similarity(pool, similar, asked, weights) * _relevance(pool, similar, asks)
        kept = best(fits, limit=60)
        self.fits: Floats = fits[kept]
        self.votes: Floats = (self.fits / self.fits.max(initial=1e-9)) ** _VOTE_EXPONENT
        self.messages: Ints = voice.conversation.answer[sentences.message[similar[kept]]]
        self.sentences: Ints = sentences.first_in[self.messages]
        self.openers: Ints = voice.chain.text[sentences.starts[self.sentences]]
        self.openings: Floats = np.zeros(voice.chain.state_count, np.float32)  # Each word's share.
        np.add.at(self.openings, self.openers, self.votes / max(self.votes.sum(), 1))

    def fit_of(self, sentences: Ints) -> Floats:
        return np.append(self.fits, 0)[find(self._message_of[sentences], self.messages)]


def _relevance(pool: Pool, similar: Ints, asks: bool) -> Floats:
    """Guess how far the answer to each sentence's message is an answer to that sentence."""
    sentences, conversation = pool.voice.sentences, pool.voice.conversation
    message = sentences.message[similar]
    # People answer a message's last sentence, or its question.
    if_earlier = np.where(sentences.asks[similar], _EARLY_QUESTION_FACTOR, _EARLY_STATEMENT_FACTOR)
    factors = np.where(sentences.last_in(message) == similar, 1, if_earlier)
    if conversation.is_linked[message].any():
        factors *= np.where(conversation.is_linked[message], 1, _UNLINKED_FACTOR)
    return np.where(sentences.asks[similar] == asks, factors, _MISMATCH_FACTOR * factors)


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
