"""A guess at how a reader would mark a sentence, from a small table of fitted weights.

`python -m benchmarks.fitting` makes the table. It holds no words, and serves every language.
"""

import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from shaney.voice import features
from shaney.voice.arrays import Floats
from shaney.voice.prompt import Prompt
from shaney.voice.splices import Splices

_TABLE = json.loads(files("shaney.voice").joinpath("weights.json").read_bytes())
_HIDDEN, _OUTPUT = (np.array(_TABLE[layer], np.float32) for layer in ("hidden", "output"))


class Taste(NamedTuple):
    """How much each mark counts."""

    whole: float
    answers: float
    funny: float


def judge(splices: Splices, prompt: Prompt) -> Floats:
    """A row for each splice: its chance of each mark, in the order of `Taste`."""
    table = features.as_table(features.measure(splices, prompt), len(splices))
    hidden = np.maximum(table @ _HIDDEN[:-1] + _HIDDEN[-1], 0)
    chances: Floats = (1 + np.tanh((hidden @ _OUTPUT[:-1] + _OUTPUT[-1]) / 2)) / 2
    return chances
