"""A guess at how a reader would mark a sentence, from small tables of fitted weights.

`python -m benchmarks.fitting` makes them. They hold no words, and serve every language.
"""

import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from shaney.voice import features
from shaney.voice.arrays import Floats
from shaney.voice.prompt import Prompt
from shaney.voice.splices import Splices


class Taste(NamedTuple):
    """How much each mark counts."""

    whole: float
    answers: float
    funny: float


class _Weights:
    def __init__(self, name: str) -> None:
        layers = json.loads(files("shaney.voice").joinpath("weights", f"{name}.json").read_bytes())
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
