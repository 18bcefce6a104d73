"""Talking as the room does. Each utterance takes the shape of a member's message, drawn at random.

So it opens with a filler, runs to two sentences, asks, or has an emoji as often as members do.
"""

from typing import NamedTuple

import numpy as np

from shaney.voice.arrays import Floats, Ints
from shaney.voice.rules import FEWEST_WORDS
from shaney.voice.search.pool import Pool
from shaney.voice.search.splices import LONGEST, Splices

_DRAWN = 30
_DRAWN_FOR_EXAMPLES = 1500
_EXAMPLES = 40
_LENGTHS_SOUGHT = (8, 12)  # The judge leans to short sentences, so what is said is shorter.
_COST_OF_A_MISSING_WORD = 0.2
_COST_OF_AN_ADDED_FILLER = 1.5  # A missing one costs nothing, since reactions bring enough.
_COST_OF_ANOTHER_HABIT = 2.0


class Shape(NamedTuple):
    """The habits that one message shows."""

    length: int = _LENGTHS_SOUGHT[0]
    opens_with_filler: bool = False
    has_two_sentences: bool = False
    asks: bool = False
    has_emoji: bool = False

    def misfit(self, splices: Splices) -> Floats:
        """Return what each splice loses for being shorter than this, or for its other habits."""
        stats, sentences = splices.voice.word_stats, splices.voice.sentences
        opens_with_filler = stats.is_filler[splices.words[:, 0]]
        has_emoji = stats.has_emoji.take(splices.words.T).any(axis=0)
        # It is the head that makes a question. A statement with a question's tail is neither.
        asks = sentences.asks[splices.head]
        is_misfit = (asks != self.asks) | (sentences.asks[splices.tail] & ~asks)
        differences = (
            _COST_OF_AN_ADDED_FILLER * (opens_with_filler > self.opens_with_filler)
            + _COST_OF_ANOTHER_HABIT * is_misfit
            + _COST_OF_ANOTHER_HABIT * (has_emoji != self.has_emoji)
        )
        missing = np.maximum(np.clip(self.length, *_LENGTHS_SOUGHT) - splices.length, 0)
        cost: Floats = differences + _COST_OF_A_MISSING_WORD * missing
        return cost

    def examples(self, pool: Pool) -> Ints:
        """Draw sentences with this shape's habits, which few others would have by luck."""
        if not (self.asks or self.has_emoji):
            return np.empty(0, np.intp)
        voice = pool.voice
        drawn = pool.random_sentences(_DRAWN_FOR_EXAMPLES)
        drawn = drawn[voice.sentences.lengths[drawn] >= FEWEST_WORDS]
        words = voice.sentences.words(drawn, LONGEST)
        wanted = [
            (self.asks, voice.sentences.asks[drawn]),
            (self.has_emoji, voice.word_stats.has_emoji[words].any(axis=1)),
        ]
        return np.concatenate([drawn[has][:_EXAMPLES] for is_wanted, has in wanted if is_wanted])


def draw_shape(pool: Pool) -> Shape:
    """Return the shape of a random message that is long enough to stand for a new sentence."""
    voice, sentences = pool.voice, pool.voice.sentences
    for first in pool.random_sentences(_DRAWN):
        message = sentences.message[first]
        length = int(voice.conversation.lengths[message])
        if sentences.first_in[message] == first and length >= FEWEST_WORDS:
            own = first + np.arange(sentences.count_in[message])
            words = sentences.words(own, length)
            return Shape(
                length,
                opens_with_filler=bool(voice.word_stats.is_filler[words[0, 0]]),
                has_two_sentences=len(own) > 1,
                asks=bool(sentences.asks[own].any()),
                has_emoji=bool(voice.word_stats.has_emoji[words].any()),
            )
    return Shape()
