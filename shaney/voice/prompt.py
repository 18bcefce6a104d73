"""What is to be spoken to: its telling words, and what members said after messages like it."""

from collections.abc import Sequence

import numpy as np

from shaney.markov import UNKNOWN
from shaney.text.blocklist import Blocklist
from shaney.text.sentences import sentences
from shaney.text.words import has_question_mark
from shaney.voice.answers import Answers
from shaney.voice.arrays import Floats, Ints, best
from shaney.voice.pool import Pool

_MOST_WORDS_READ = 200
_MOST_TOPIC_WORDS = 8
_PLACES_OF_A_WORD = 200
_LONG_WORD = 6  # Bytes, which weighs dense scripts about right.
_MOST_OF_THE_TOPIC = 0.5
_FADING = 0.4  # How much each turn of an exchange counts, beside the one after it.


class Prompt:
    """`exchange` is cleaned messages, oldest first. The last is the one to answer."""

    def __init__(self, pool: Pool, exchange: Sequence[str], blocked: Blocklist) -> None:
        chain, traits = pool.voice.chain, pool.voice.traits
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
        telling = traits.rarity[known] ** 2 * np.exp(traits.vividness[known] * 0.8)
        telling *= np.minimum(traits.letters[known], _LONG_WORD) * self.mentions[known]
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
        is_rare = self.subject and 2 * traits.rarity[self.subject] > traits.rarest
        is_vivid = self.subject and (traits.vividness[self.subject] > 0 or len(self.places) == 1)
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
