"""Putting judged splices in order, by how much each of the judge's marks matters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shaney.voice.arrays import best
from shaney.voice.judge.network import WHOLE, judge
from shaney.voice.search.candidates import Aim, appeal, gather
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt

_MOST_RANKED = 120
_COST_OF_A_REPEAT = 0.04
_WORTH_OF_THE_TOPIC = 1.2
_WORTH_OF_SOMETHING_NEW = 0.5  # Without a rare word of its own, a reply is only an echo.
_NOISE = 0.04  # So that the same prompt does not always get the same sentence.


class Taste(NamedTuple):
    """A taste says how much each mark counts, in the order of the judge's outputs."""

    whole: float
    answers: float
    funny: float


class Ranking:
    """Up to `size` splices for a prompt, which are judged once and can be ranked many ways."""

    def __init__(self, pool: Pool, prompt: Prompt, size: int, aim: Aim) -> None:
        self._pool = pool
        self._prompt = prompt
        self._splices = gather(pool, prompt, size, aim)
        self._chances = judge(self._splices, prompt)

    def ranked(
        self, taste: Taste, aim: Aim, *, after: Sequence[int] = (), whole: float = 0
    ) -> Iterator[list[int]]:
        """Yield the positions of each sentence's words, best sentence first.

        A sentence loses points for repeating the words that it comes `after`. It must have the
        aim's phrase, and that chance of being `whole`.
        """
        splices = self._splices
        noise = _NOISE * self._pool.rng.gumbel(size=len(splices))
        scores = self._chances @ np.array(taste) + appeal(self._pool, splices, aim.shape) + noise
        if after:
            rarity = self._pool.voice.word_stats.rarity[splices.words]
            repeats = np.isin(splices.words, after) * rarity
            scores -= _COST_OF_A_REPEAT * repeats.sum(axis=1)
        else:
            scores += _WORTH_OF_THE_TOPIC * self._prompt.coverage(splices.words)
        is_new = self._pool.voice.word_stats.is_rare[splices.words]
        is_new &= self._prompt.mentions[splices.words] == 0
        scores += _WORTH_OF_SOMETHING_NEW * is_new.any(axis=1)
        allowed = self._chances[:, WHOLE] >= whole
        allowed &= ~np.isin(splices.words, self._prompt.passed_over).any(axis=1)
        if aim.phrase:
            allowed &= splices.contain(aim.phrase)
        in_order = np.flatnonzero(allowed)[best(scores[allowed], _MOST_RANKED)]
        return map(splices.positions, in_order)
