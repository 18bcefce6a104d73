"""What is to be spoken to: its telling words, and what members said after messages like it."""

from collections.abc import Mapping, Sequence

import numpy as np

from shaney.markov import BOUNDARY, UNKNOWN
from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.sentences import sentences
from shaney.text.words import has_question_mark
from shaney.voice.arrays import NOWHERE, Floats, Ints, best, find
from shaney.voice.search.pool import Pool

_MOST_WORDS_READ = 200
_MOST_TOPIC_WORDS = 8
_PLACES_OF_A_WORD = 200
_LONG_WORD = 6  # Bytes, which weighs dense scripts about right.
_MOST_OF_THE_TOPIC = 0.5
_FADING = 0.4  # How much each turn of an exchange counts, beside the one after it.


class Prompt:
    """`exchange` is cleaned messages, oldest first. The last is the one to answer."""

    def __init__(self, pool: Pool, exchange: Sequence[str], blocked: Blocklist) -> None:
        chain, word_stats = pool.voice.chain, pool.voice.word_stats
        turns = [sentences(text) for text in exchange] or [[]]
        self.is_empty = not any(turns)
        self.length = sum(map(len, turns[-1]))
        questions = [words for words in turns[-1] if any(map(has_question_mark, words[-2:]))]
        self.asks = any(words in questions for words in turns[-1][-2:])

        weights: dict[int, float] = {}
        for age, turn in reversed(list(enumerate(reversed(turns)))):
            states = chain.states([word for words in turn for word in words][:_MOST_WORDS_READ])
            weights |= {state: _FADING**age for state in states if state != UNKNOWN}
        self.known = known = np.array(sorted(weights), np.int32)
        self.mentions: Floats = np.zeros(chain.state_count, np.float32)  # By state, from 0 to 1.
        self.mentions[list(weights)] = list(weights.values())

        # Rarity does the work of a stop list, in any language. Length helps where there is too
        # little text to tell what is rare.
        telling = word_stats.rarity[known] ** 2 * np.exp(word_stats.vividness[known] * 0.8)
        telling *= np.minimum(word_stats.letters[known], _LONG_WORD) * self.mentions[known]
        self.places: dict[int, Ints] = {}  # Of the topic's words, the most telling first.
        for word in known[best(telling, 2 * _MOST_TOPIC_WORDS)].tolist():
            is_allowed = not blocked.found_in(chain.vocabulary.words[word])
            if is_allowed and len(self.places) < _MOST_TOPIC_WORDS:
                places = pool.places_of([word], _PLACES_OF_A_WORD)
                self.places |= {word: places} if len(places) else {}
        telling = telling[known.searchsorted(list(self.places))]
        shares = telling / max(telling.sum(), 1e-9)
        # Each of the topic's words has a bit, and each set of bits the sum of their shares.
        bits = 1 << np.arange(len(self.places))
        self._bits = np.zeros(chain.state_count, np.uint8)
        self._bits[list(self.places)] = bits
        self._worth: Floats = (np.arange(2 ** len(bits))[:, None] & bits > 0) @ shares
        self.strength = float(np.log1p(telling.max(initial=0)))

        self.subject = next(iter(self.places), None)
        is_rare = self.subject and 2 * word_stats.rarity[self.subject] > word_stats.rarest
        is_vivid = self.subject and (
            word_stats.vividness[self.subject] > 0 or len(self.places) == 1
        )
        # Whether it is about one thing above all, as "what about the piano?" is.
        self.is_pointed = bool(is_rare and shares[0] > _MOST_OF_THE_TOPIC and is_vivid)
        if not is_rare and not set(states) <= self.places.keys():
            self.subject = None  # "the" is no subject in "the zyzzyva", though it is on its own.

        main = (questions or turns[-1] or [[]])[-1]
        self.answers = Answers(pool, chain.states(main), weights, self.asks)

    def coverage(self, rows_of_words: Ints) -> Floats:
        """How much of the topic each row touches on, from 0 to 1."""
        touched: Ints = np.bitwise_or.reduce(self._bits.take(rows_of_words.T))
        return self._worth.take(touched)


# Finding the learned sentences most like a prompt, and what another member said to them.

_WIDTH = 24  # How many words of a sentence are compared.
_WEIGHT_BY_LENGTH = {1: 1, 2: 0.6, 3: 0.4}
_MOST_PLACES_OF_A_RUN = 800
_MOST_PLACES = 6000
_COMPARED = 300
_KEPT = 60


class Answers:
    """`sentences` open those answers, and `fits` says how like the prompt each one's was, to 1."""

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
        self.votes: Floats = (self.fits / self.fits.max(initial=1e-9)) ** 3

        # By state: the share of these answers that a word opens, and how much they favour it.
        self.openings: Floats = np.zeros(voice.chain.state_count, np.float32)
        self.expected: Floats = np.zeros(voice.chain.state_count, np.float32)
        if len(self.fits):
            words = voice.sentences.words(self.sentences, _WIDTH)
            np.add.at(self.openings, words[:, 0], self.votes / max(self.votes.sum(), 1))
            used, which = np.unique(words, return_inverse=True)
            votes = np.bincount(which.ravel(), self.votes.repeat(_WIDTH)) * (used != BOUNDARY)
            by_chance = votes.sum() * voice.word_stats.counts[used] / voice.word_stats.size
            favour = np.maximum((votes + 0.3) / (by_chance + 0.3), 1)
            self.expected[used] = np.log(favour) * self.fits.max()

    def fit_of(self, sentences: Ints) -> Floats:
        """How well the message of each sentence fits as an answer. 0 for most."""
        if not len(self.fits):
            return np.zeros(len(sentences))
        return np.append(self.fits, 0)[find(self._message_of[sentences], self.messages)]


def _best_answers(
    pool: Pool, asked: Sequence[int], mentions: Mapping[int, float], asks: bool
) -> tuple[Ints, Floats]:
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
    return conversation.answer[message[kept]], fits[kept]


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


def _similarity(
    pool: Pool, similar: Ints, asked: Sequence[int], mentions: Mapping[int, float]
) -> Floats:
    """A blend of the words in common, weighed by rarity, and the pairs of words in common."""
    rarity, sentences = pool.voice.word_stats.rarity, pool.voice.sentences
    words = sentences.words(similar, _WIDTH)
    known, stress = list(mentions), np.zeros(len(rarity), np.float32)
    stress[known] = [1 if word in asked else 0.4 * weight for word, weight in mentions.items()]
    theirs = (rarity[words] * (words != BOUNDARY)) ** 2
    mine = np.square(rarity[known] * stress[known]).sum() + 30 * asked.count(UNKNOWN)
    cosine = (theirs * stress[words]).sum(axis=1) / np.sqrt(theirs.sum(axis=1) * mine + 1e-9)

    framed = np.array([BOUNDARY, *asked, BOUNDARY], np.int64)
    words = np.insert(words, 0, BOUNDARY, axis=1).astype(np.int64)
    shared = np.isin((words[:, :-1] << 32) + words[:, 1:], (framed[:-1] << 32) + framed[1:])
    dice = 2 * shared.sum(axis=1) / (len(asked) + sentences.lengths[similar] + 2)
    blend: Floats = 0.6 * np.minimum(cosine, 1) + 0.4 * np.minimum(dice, 1)
    return blend
