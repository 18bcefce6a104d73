"""Finding the learned sentences most like a prompt, and what another member said to them."""

from collections.abc import Sequence

import numpy as np

from shaney.markov import BOUNDARY, UNKNOWN
from shaney.voice.arrays import NOWHERE, Floats, Ints, best, find
from shaney.voice.pool import Pool

_WIDTH = 24  # How many words of a sentence are compared.
_WEIGHT_BY_LENGTH = {1: 1, 2: 0.6, 3: 0.4}
_MOST_PLACES_OF_A_RUN = 800
_MOST_PLACES = 6000
_COMPARED = 300
_KEPT = 60


class Answers:
    """`sentences` open those answers, and `fits` says how like the prompt each one's was, to 1."""

    def __init__(self, pool: Pool, asked: Sequence[int], mentions: Floats, asks: bool) -> None:
        sentences, conversation = pool.voice.sentences, pool.voice.conversation
        similar = _roughly_similar(pool, asked[:_WIDTH])
        message = sentences.message[similar]
        fits = _similarity(pool, similar, asked, mentions)
        fits *= np.where(sentences.asks[similar] == asks, 1, 0.75)
        # People answer a message's last sentence, or its question.
        is_last = sentences.first_in[message] + sentences.count_in[message] - 1 == similar
        fits *= np.where(is_last, 1, np.where(sentences.asks[similar], 0.9, 0.6))
        if conversation.is_linked[message].any():
            fits *= np.where(conversation.is_linked[message], 1, 0.7)
        kept = best(fits, _KEPT)
        self.messages: Ints = conversation.answer[message[kept]]
        self.fits: Floats = fits[kept]
        self.sentences: Ints = sentences.first_in[self.messages]
        self.votes: Floats = (self.fits / max(self.fits.max(initial=0), 1e-9)) ** 3

        # By state: the share of these answers that a word opens, and how much they favour it.
        traits, words = pool.voice.traits, sentences.words(self.sentences, _WIDTH)
        self.openings = np.bincount(
            words[:, 0], self.votes / max(self.votes.sum(), 1), len(mentions)
        )
        used, which = np.unique(words, return_inverse=True)
        votes = np.bincount(which.ravel(), self.votes.repeat(_WIDTH)) * (used != BOUNDARY)
        favour = (votes + 0.3) / (votes.sum() * traits.counts[used] / traits.size + 0.3)
        self.expected: Floats = np.zeros(len(mentions), np.float32)
        self.expected[used] = np.log(np.maximum(favour, 1)) * self.fits.max(initial=0)
        self._message_of = sentences.message

    def fit_of(self, sentences: Ints) -> Floats:
        """How well the message of each sentence fits as an answer. 0 for most."""
        return np.append(self.fits, 0)[find(self._message_of[sentences], self.messages)]


def _roughly_similar(pool: Pool, asked: Sequence[int]) -> Ints:
    """Answered sentences that share rare runs of words with the prompt."""
    chain, sentences = pool.voice.chain, pool.voice.sentences
    framed = [BOUNDARY, *asked, BOUNDARY]
    runs = {
        tuple(framed[start : start + length])
        for length in _WEIGHT_BY_LENGTH
        for start in range(len(framed) - length + 1)
    }
    found = {run: chain.occurrences(run) for run in sorted(runs) if any(run)}
    places, weights, room = [np.empty(0, np.int32)], [np.empty(0)], _MOST_PLACES
    for run, starts in sorted(found.items(), key=lambda item: len(item[1])):
        if room > 0:
            some = np.asarray(starts[:: 1 + len(starts) // _MOST_PLACES_OF_A_RUN])
            rarity = np.log1p(len(sentences) / (len(starts) + 2))
            places.append(some + (run[0] == BOUNDARY))
            weights.append(np.full(len(some), rarity * _WEIGHT_BY_LENGTH[len(run)]))
            room -= len(some)
    similar, which = np.unique(sentences.at(np.concatenate(places)), return_inverse=True)
    scores = np.bincount(which, np.concatenate(weights)) / np.sqrt(sentences.lengths[similar] + 2)
    answer = pool.voice.conversation.answer[sentences.message[similar]]
    opening = sentences.first_in[answer]
    usable = (answer != NOWHERE) & (opening != NOWHERE)
    usable &= pool.survives(similar) & pool.holds(opening)
    return np.asarray(similar[usable][best(scores[usable], _COMPARED)])


def _similarity(pool: Pool, similar: Ints, asked: Sequence[int], mentions: Floats) -> Floats:
    """A blend of the words in common, weighed by rarity, and the pairs of words in common."""
    rarity, sentences = pool.voice.traits.rarity, pool.voice.sentences
    words = sentences.words(similar, _WIDTH)
    stress = 0.4 * mentions
    stress[[word for word in asked if word != UNKNOWN]] = 1
    theirs = (rarity[words] * (words != BOUNDARY)) ** 2
    mine = np.square(rarity * stress).sum() + 30 * asked.count(UNKNOWN)
    cosine = (theirs * stress[words]).sum(axis=1) / np.sqrt(theirs.sum(axis=1) * mine + 1e-9)

    framed = np.array([BOUNDARY, *asked, BOUNDARY], np.int64)
    words = np.insert(words, 0, BOUNDARY, axis=1).astype(np.int64)
    shared = np.isin((words[:, :-1] << 32) + words[:, 1:], (framed[:-1] << 32) + framed[1:])
    dice = 2 * shared.sum(axis=1) / (len(asked) + sentences.lengths[similar] + 2)
    blend: Floats = 0.6 * np.minimum(cosine, 1) + 0.4 * np.minimum(dice, 1)
    return blend
