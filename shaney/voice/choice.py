"""Choosing among judged splices, by taste."""

from collections.abc import Iterator, Sequence

import numpy as np

from shaney.voice.arrays import best
from shaney.voice.judge import Taste, judge
from shaney.voice.pool import Pool
from shaney.voice.prompt import Prompt
from shaney.voice.search import gather

_TRIED = 120
_COST_OF_A_MISSING_WORD = 0.1
_COST_OF_A_REPEAT = 0.04
_WORTH_OF_THE_TOPIC = 0.5
_WHIM = 0.04


class Choice:
    def __init__(self, pool: Pool, prompt: Prompt, size: int) -> None:
        self._pool = pool
        self._prompt = prompt
        self._splices = gather(pool, prompt, size)
        self._chances = judge(self._splices, prompt)

    def ranked(
        self,
        taste: Taste,
        length: float,
        *,
        after: Sequence[int] = (),
        with_word: int | None = None,
        whole: float = 0,
    ) -> Iterator[list[int]]:
        """Sentences to follow the words `after`, best first.

        Each has `with_word` in it, and at least that chance of being `whole`.
        """
        voice, splices = self._pool.voice, self._splices
        scores = self._chances @ np.array(taste) + _WHIM * self._pool.rng.gumbel(size=len(splices))
        scores -= _COST_OF_A_MISSING_WORD * np.maximum(length - splices.length, 0)
        if not after:
            scores += _WORTH_OF_THE_TOPIC * self._prompt.coverage(splices.words)
        else:
            repeats = np.isin(splices.words, after) * voice.traits.rarity[splices.words]
            scores -= _COST_OF_A_REPEAT * repeats.sum(axis=1)
        allowed = self._chances[:, 0] >= whole
        if with_word:
            allowed &= (splices.words == with_word).any(axis=1)
        return map(splices.positions, np.flatnonzero(allowed)[best(scores[allowed], _TRIED)])
