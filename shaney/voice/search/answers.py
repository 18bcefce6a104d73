"""Finding the learned sentences most like a prompt, and what other members said to them."""

from collections.abc import Mapping, Sequence

import numpy as np

from shaney.markov import BOUNDARY, UNKNOWN
from shaney.voice.arrays import NOWHERE, Floats, Ints, best, find
from shaney.voice.search.pool import Pool

_WIDTH = 24  # How many words of a sentence are compared.
_WEIGHT_BY_LENGTH = {1: 1, 2: 0.6, 3: 0.4}
_MAX_PLACES_OF_A_RUN = 800
_MAX_PLACES = 6000
_COMPARED = 300
_KEPT = 60
_VOTE_EXPONENT = 3  # The closest matches get most of the say.
_PRIOR_VOTES = 0.3

# How alike two sentences are.
_WEIGHT_OF_WORDS = 0.6
_WEIGHT_OF_PAIRS = 0.4
_WEIGHT_OF_CONTEXT = 0.4  # For a word from elsewhere in the exchange.
_UNKNOWN_RARITY_SQUARED = 30

# What is left of an answer's fit, if the sentence that it followed...
_IF_ONLY_ONE_ASKS = 0.75  # ...is a question and the prompt is not, or the reverse.
_IF_AN_EARLIER_QUESTION = 0.9  # ...is a question, but not the end of its message.
_IF_AN_EARLIER_STATEMENT = 0.6  # ...is neither.
_IF_NOT_LINKED = 0.7  # ...got no reply link, in a chat that uses them.


class Answers:
    """The messages with which members answered sentences like the one `asked`, best first.

    `sentences` has the first sentence of each. `fits` says, from 0 to 1, how like the prompt the
    sentence that it answered is.
    """

    def __init__(
        self, pool: Pool, asked: Sequence[int], mentions: Mapping[int, float], asks: bool
    ) -> None:
        voice = pool.voice
        self._message_of = voice.sentences.message
        self.messages: Ints = np.empty(0, np.int32)
        self.fits: Floats = np.empty(0)
        if asked:
            self.messages, self.fits = _best_answers(pool, asked, mentions, asks)
        self.sentences: Ints = voice.sentences.first_in[self.messages]
        self.votes: Floats = (self.fits / self.fits.max(initial=1e-9)) ** _VOTE_EXPONENT

        # By state: the share of these answers that a word opens, and how much they favour it.
        self.openings: Floats = np.zeros(voice.chain.state_count, np.float32)
        self.expected: Floats = np.zeros(voice.chain.state_count, np.float32)
        if len(self.fits):
            words = voice.sentences.words(self.sentences, _WIDTH)
            np.add.at(self.openings, words[:, 0], self.votes / max(self.votes.sum(), 1))
            used, which = np.unique(words, return_inverse=True)
            votes = np.bincount(which.ravel(), self.votes.repeat(_WIDTH)) * (used != BOUNDARY)
            by_chance = votes.sum() * voice.word_stats.counts[used] / voice.word_stats.size
            favour = np.maximum((votes + _PRIOR_VOTES) / (by_chance + _PRIOR_VOTES), 1)
            self.expected[used] = np.log(favour) * self.fits.max()

    def fit_of(self, sentences: Ints) -> Floats:
        """Return how well each sentence's message fits as an answer, which is 0 for most."""
        if not len(self.fits):
            return np.zeros(len(sentences))
        return np.append(self.fits, 0)[find(self._message_of[sentences], self.messages)]


def _best_answers(
    pool: Pool, asked: Sequence[int], mentions: Mapping[int, float], asks: bool
) -> tuple[Ints, Floats]:
    """Return the messages that answered the sentences most like the prompt, and their fits."""
    sentences, conversation = pool.voice.sentences, pool.voice.conversation
    similar = _roughly_similar(pool, asked[:_WIDTH])
    message = sentences.message[similar]
    fits = _similarity(pool, similar, asked, mentions)
    fits *= np.where(sentences.asks[similar] == asks, 1, _IF_ONLY_ONE_ASKS)
    # People answer a message's last sentence, or its question.
    is_last = sentences.first_in[message] + sentences.count_in[message] - 1 == similar
    if_earlier = np.where(
        sentences.asks[similar], _IF_AN_EARLIER_QUESTION, _IF_AN_EARLIER_STATEMENT
    )
    fits *= np.where(is_last, 1, if_earlier)
    if conversation.is_linked[message].any():
        fits *= np.where(conversation.is_linked[message], 1, _IF_NOT_LINKED)
    kept = best(fits, _KEPT)
    return conversation.answer[message[kept]], fits[kept]


def _roughly_similar(pool: Pool, asked: Sequence[int]) -> Ints:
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
        some = np.asarray(starts[:: 1 + len(starts) // _MAX_PLACES_OF_A_RUN])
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
    return np.asarray(similar[usable][best(scores[usable], _COMPARED)])


def _similarity(
    pool: Pool, similar: Ints, asked: Sequence[int], mentions: Mapping[int, float]
) -> Floats:
    """Blend the cosine of the words in common, by rarity, with Dice's share of common pairs."""
    rarity, sentences = pool.voice.word_stats.rarity, pool.voice.sentences
    words = sentences.words(similar, _WIDTH)
    known = list(mentions)
    stress = np.zeros(len(rarity), np.float32)
    stress[known] = [
        1 if word in asked else _WEIGHT_OF_CONTEXT * weight for word, weight in mentions.items()
    ]
    theirs = (rarity[words] * (words != BOUNDARY)) ** 2
    unknown = _UNKNOWN_RARITY_SQUARED * asked.count(UNKNOWN)
    mine = np.square(rarity[known] * stress[known]).sum() + unknown
    cosine = (theirs * stress[words]).sum(axis=1) / np.sqrt(theirs.sum(axis=1) * mine + 1e-9)

    framed = np.array([BOUNDARY, *asked, BOUNDARY], np.int64)
    words = np.insert(words, 0, BOUNDARY, axis=1).astype(np.int64)
    shared = np.isin((words[:, :-1] << 32) + words[:, 1:], (framed[:-1] << 32) + framed[1:])
    dice = 2 * shared.sum(axis=1) / (len(asked) + sentences.lengths[similar] + 2)
    blend: Floats = _WEIGHT_OF_WORDS * np.minimum(cosine, 1) + _WEIGHT_OF_PAIRS * np.minimum(
        dice, 1
    )
    return blend
