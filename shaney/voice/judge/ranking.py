"""Finding the best splices for a prompt.

    gather ─ rough guess ─ judge ─ vary the best ─ rough guess ─ judge ─ rank them all

The second round gives a good tail the chance of a better head, and a good head a better tail.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from shaney.voice.arrays import Floats, best
from shaney.voice.judge.network import WHOLE, judge
from shaney.voice.judge.rough import rough_scores
from shaney.voice.search.candidates import gather, vary
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Phrase, Prompt
from shaney.voice.search.splices import Splices

_PHRASE_SHARE = 0.8  # Of a shortlist. The rest is there in case none with the phrase will do.
_MIN_LEADERS = 8
_MAX_OPENER_SHARE = 1 / 6
_MIN_JOKE_WORDS = 5
_SETUP_WEIGHT = 0.5  # A joke's head counts for less than its tail, which has the punchline.
_GREETING_WORDS = 4
_TARGET_WORDS = 11  # The judge leans to short sentences, which have less room to derail.
# The less the judge knows of a language, the less a joke is worth the risk of derailing.
# These scale the weights of the marks. None stands for a language that the word table lacks.
_CAUTION = {"en": (1, 1, 1, 1), "de": (1.2, 1.1, 1, 1.2), None: (4, 4, 1, 8)}
_DEFAULT_CAUTION = (2.2, 1.5, 1, 2.2)

# These are on the scale of the judge's weighted chances.
_PHRASE_BONUS = 100
_TOPIC_BONUS = 1
_FILLER_PENALTY = 0.6  # "yeah" makes anything sound like an answer.
_RARITY_BONUS = 0.15  # For the rarest word, since the judge does not know a room's slang.
_LAUGH_BONUS = 1.8
_LENGTH_PENALTY = 0.2  # For each word too few or too many.
_REUSE_PENALTY = 2
_DOUBT_PENALTY = 5
_NOISE = 0.1  # So that the same prompt does not always get the same sentence.
_ROUGH_NOISE = 0.3


class MarkWeights(NamedTuple):
    whole: float
    answers: float
    funny: float
    hurtful: float = -32


class Goal(NamedTuple):
    """A search's weights, and how many splices it tries and judges in each round."""

    weights: MarkWeights
    tries: int
    judged: int
    rounds: int = 1
    variants: int = 1666  # Its tries in each round after the first.
    width: int = 25  # How many sentences it starts from.
    wanted: int = 1  # How many unrelated splices it is to find.
    is_motto: bool = False  # It must neither ask, nor open as an answer does.


class Ranking:
    """Judged splices for a prompt. Those with the `phrase` are sought first."""

    def __init__(self, pool: Pool, prompt: Prompt, goal: Goal, phrase: Phrase = ()) -> None:
        self._pool, self._prompt, self._goal, self._phrase = pool, prompt, goal, phrase
        self.splices = self._shortlist(gather(pool, prompt, phrase, goal.tries, goal.width))
        self.chances = judge(self.splices, prompt)
        self.scores = score(pool, prompt, self.splices, self.chances, goal.weights)
        for _ in range(goal.rounds - 1):
            variants = vary(pool, self.leaders(), goal.variants)
            variants = self._shortlist(variants.without(self.splices))
            chances = judge(variants, prompt)
            self.splices += variants
            self.chances = np.vstack([self.chances, chances])
            scores = score(pool, prompt, variants, chances, goal.weights)
            self.scores = np.append(self.scores, scores)

    def ranked(self, phrase: Phrase = (), min_whole: float = 0) -> list[list[int]]:
        """List, best first, the walks with the phrase and at least that chance of being whole."""
        allowed = (self.chances[:, WHOLE] >= min_whole) & self.splices.contain(phrase)
        return self.splices[allowed][best(self.scores[allowed], limit=120)].walks()

    def leaders(self) -> Splices:
        scores = self.scores + _PHRASE_BONUS * self.splices.contain(self._phrase)
        return self._best(self.splices, scores, max(_MIN_LEADERS, self._goal.wanted))

    def _shortlist(self, splices: Splices) -> Splices:
        pool, prompt, voice = self._pool, self._prompt, self._pool.voice
        if prompt.rejected:
            splices = splices[np.isin(splices.words, prompt.rejected).sum(axis=1) == 0]
        if self._goal.is_motto:
            asks = voice.sentences.asks[splices.head] | voice.sentences.asks[splices.tail]
            splices = splices[~asks & ~voice.word_stats.is_filler[splices.words[:, 0]]]
        scores = rough_scores(splices, prompt) + _bonus(pool, prompt, splices)
        scores -= _DOUBT_PENALTY * voice.is_doubtful.take(splices.words.T).any(axis=0)
        scores += _ROUGH_NOISE * pool.rng.random(len(splices))
        if self._phrase:
            phrase_first = scores + _PHRASE_BONUS * splices.contain(self._phrase)
            scores[best(phrase_first, int(_PHRASE_SHARE * self._goal.judged))] += _PHRASE_BONUS
        return self._best(splices, scores, self._goal.judged)

    def _best(self, splices: Splices, scores: Floats, limit: int) -> Splices:
        """Pick the best. If several are wanted, no sentence or opener may take over the list."""
        if self._goal.wanted == 1:
            return splices[best(scores, limit)]
        splices = splices[best(scores, 10 * limit)]
        original = splices.voice.sentences.original
        rows = np.transpose([original[splices.head], original[splices.tail], splices.words[:, 0]])
        max_uses, max_openers = limit // self._goal.wanted, _MAX_OPENER_SHARE * limit
        chosen, uses, openers = [], defaultdict[int, int](int), defaultdict[int, int](int)
        for index, (head, tail, opener) in enumerate(rows.tolist()):
            if uses[head] < max_uses and uses[tail] < max_uses and openers[opener] < max_openers:
                chosen.append(index)
                uses[head] += 1
                uses[tail] += 1
                openers[opener] += 1
            if len(chosen) == limit:
                break
        return splices[np.array(chosen, np.intp)]


def score(
    pool: Pool, prompt: Prompt, splices: Splices, chances: Floats, weights: MarkWeights
) -> Floats:
    caution = _CAUTION.get(pool.voice.lexicon.language_if_covered, _DEFAULT_CAUTION)
    scores: Floats = chances @ np.multiply(weights, caution) + _bonus(pool, prompt, splices)
    scores += _TOPIC_BONUS * prompt.coverage(splices.words)
    return scores + _NOISE * pool.rng.gumbel(size=len(splices))


def _bonus(pool: Pool, prompt: Prompt, splices: Splices) -> Floats:
    """Score what the judge is not asked: laughs, style, and what has been said lately."""
    stats, words = pool.voice.word_stats, splices.words.T
    halves = np.array([splices.head, splices.tail])
    # A half gets credit for its laughs only if enough of it is kept.
    kept = np.array([splices.leaves - splices.start, splices.end - splices.enters]) + 1
    shares = np.minimum(kept / _MIN_JOKE_WORDS, 1) ** 2
    shares[0] *= _SETUP_WEIGHT
    bonus: Floats = _LAUGH_BONUS * (shares * pool.laughter(halves)).max(axis=0)

    bonus += _RARITY_BONUS * stats.rarity.take(words).max(axis=0)
    is_greeting = prompt.length == 1 and not prompt.is_focused
    wanted = _GREETING_WORDS if is_greeting else _TARGET_WORDS
    bonus -= _LENGTH_PENALTY * abs(splices.length - wanted)
    bonus -= _FILLER_PENALTY * stats.is_filler[words[0]]

    bonus -= _REUSE_PENALTY * pool.was_used(halves).sum(axis=0)
    if overused := [word for word in pool.overused_words if stats.is_rare[word]]:
        bonus -= _REUSE_PENALTY * np.isin(words, overused).any(axis=0)
    return bonus
