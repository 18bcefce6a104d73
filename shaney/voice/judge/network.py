"""The judge: a small neural network that guesses how a reader would mark a sentence.

`python -m benchmarks.fitting` fits its weights. They hold no words, and serve every language.
"""

import json
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import zip_longest

import numpy as np

from shaney.voice.arrays import Floats
from shaney.voice.judge import features
from shaney.voice.judge.features import FeatureTable
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices

WEIGHTS = files("shaney.voice.judge") / "weights"
WHOLE, ANSWERS, FUNNY = range(3)  # The network's outputs, one for each of a reader's marks.


class Network:
    """A neural network with one hidden layer, which accepts only the features it was fitted to."""

    def __init__(self, file: Traversable) -> None:
        fitted = json.loads(file.read_bytes())
        self._file_name = file.name
        self._feature_names: list[str] = fitted["features"]
        self._hidden_weights = np.array(fitted["hidden_weights"], np.float32)
        self._hidden_biases = np.array(fitted["hidden_biases"], np.float32)
        self._output_weights = np.array(fitted["output_weights"], np.float32)
        self._output_biases = np.array(fitted["output_biases"], np.float32)

    def chances(self, table: FeatureTable) -> Floats:
        """Return each row's chance of each mark."""
        if table.names != self._feature_names:
            raise ValueError(self._describe_mismatch(table.names))
        hidden = np.maximum(table.values @ self._hidden_weights + self._hidden_biases, 0)
        logits = hidden @ self._output_weights + self._output_biases
        chances: Floats = (1 + np.tanh(logits / 2)) / 2  # A sigmoid that cannot overflow.
        return chances

    def _describe_mismatch(self, names: list[str]) -> str:
        pairs = list(zip_longest(self._feature_names, names))
        column = next(index for index, (fitted, given) in enumerate(pairs) if fitted != given)
        fitted, given = pairs[column]
        return (
            f"The judge's weights in {self._file_name} were fitted to other features: "
            f"column {column} is {fitted!r} there, but {given!r} in the code. "
            "Fit them again with `python -m benchmarks.fitting fit CORPORA`."
        )


_REPLIES = Network(WEIGHTS / "replies.json")
_REMARKS = Network(WEIGHTS / "remarks.json")


def judge(splices: Splices, prompt: Prompt) -> Floats:
    """Return a row for each splice, with its chances of `WHOLE`, `ANSWERS` and `FUNNY`."""
    if prompt.is_empty:
        return _REMARKS.chances(features.of_remarks(splices))
    return _REPLIES.chances(features.of_replies(splices, prompt))
