"""A guess at how a reader would mark a sentence, from small tables of fitted weights.

`python -m benchmarks.fitting` makes them. They hold no words, and serve every language.
"""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from shaney.voice.arrays import Floats, best
from shaney.voice.judge import features
from shaney.voice.search.candidates import gather
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices


class Taste(NamedTuple):
    """How much each mark counts."""

    whole: float
    answers: float
    funny: float


class _Weights:
    def __init__(self, name: str) -> None:
        layers = json.loads(
            files("shaney.voice.judge").joinpath("weights", f"{name}.json").read_bytes()
        )
        # The last row of each is its constants.
        self._hidden = np.array(layers["hidden"], np.float32)
        self._output = np.array(layers["output"], np.float32)

    def chances(self, table: Floats) -> Floats:
        hidden = np.maximum(table @ self._hidden[:-1] + self._hidden[-1], 0)
        chances: Floats = (1 + np.tanh((hidden @ self._output[:-1] + self._output[-1]) / 2)) / 2
        return chances


_REPLIES, _REMARKS = _Weights("replies"), _Weights("remarks")


def judge(splices: Splices, prompt: Prompt) -> Floats:
    """A row for each splice: its chance of each mark, in the order of `Taste`."""
    if prompt.is_empty:
        return _REMARKS.chances(features.of_remarks(splices))
    return _REPLIES.chances(features.of_replies(splices, prompt))


# Choosing among judged splices, by taste.

_TRIED = 120
_COST_OF_A_MISSING_WORD = 0.1
_COST_OF_A_REPEAT = 0.04
_WORTH_OF_THE_TOPIC = 0.5
_WHIM = 0.04


class Ranking:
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
