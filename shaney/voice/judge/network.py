"""The judge: a small neural network that guesses how a reader would mark a reply.

    each word's vector and counts ─┐
                                   ├─ LSTM, both ways ─ max ─┐
    the prompt's words ─ summary ──┴─────────────────────────┼─ hidden layer ─ four chances
                               the features of the seam ─────┘

`python -m benchmarks.judge` fits its weights. Nothing is fitted while Shaney runs.
"""

from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from shaney.text.word_table import word_table
from shaney.voice.arrays import Floats, Ints, ranks
from shaney.voice.judge.features import NO_OPENING, Inputs, measure
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices

WEIGHTS = Path(__file__).with_name("weights.npz")
WHOLE, ANSWERS, FUNNY, HURTFUL = range(4)  # The outputs, one for each of a reader's marks.
# How much it knows of a language: its grammar too, only what its words mean, or nothing.
GRAMMAR, MEANINGS, NOTHING = range(3)
FITTED_LANGUAGES = ("de", "en", "ja")


class Network:
    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            self._weights: dict[str, Floats] = dict(file)
            self._names: list[str] = file["names"].tolist()
            self._tuned_rows: Ints = file["tuned_rows"]
        self._path = path

    def chances(self, inputs: Inputs) -> Floats:
        self._check_names(inputs.names)
        weights, knows = self._weights, knowledge_of(inputs.language)
        prompt = self._summary(self._embed(inputs.prompt_rows, knows))
        words = self._embed(inputs.rows, knows) + self._linear("words", inputs.words)
        words += self._linear("prompt_to_words", prompt)
        tokens = words.take(inputs.token_words, axis=0) + self._linear("tokens", inputs.tokens)
        pooled = self._lstm(tokens, inputs.lengths)
        pair = np.hstack([pooled, pooled * self._linear("prompt_gate", prompt), inputs.splices])
        hidden = self._linear("hidden", pair) + self._linear("prompt_to_hidden", prompt)
        hidden = np.maximum(hidden + weights["knowledge_to_hidden"][knows], 0)
        return sigmoid(self._linear("output", hidden))

    def _check_names(self, names: list[str]) -> None:
        for column, (fitted, given) in enumerate(zip_longest(self._names, names)):
            if fitted != given:
                raise ValueError(
                    f"{self._path.name} was fitted to other features: column {column} is "
                    f"{fitted!r} there, but {given!r} in the code. "
                    "Fit it again with `python -m benchmarks.judge`."
                )

    def _linear(self, name: str, values: Floats) -> Floats:
        return values @ self._weights[name] + self._weights[f"{name}_bias"]

    def _embed(self, rows: Ints, knows: int) -> Floats:
        """Turn the table's vectors into the network's own. Common words have a correction."""
        hidden = np.maximum(self._linear("vectors", word_table().vectors(rows)), 0)
        embedded = self._linear("embedding", hidden)
        embedded += self._weights["knowledge_to_words"][knows]
        if knows == GRAMMAR:
            at = self._tuned_rows.searchsorted(rows).clip(max=len(self._tuned_rows) - 1)
            is_tuned = self._tuned_rows[at] == rows
            embedded[is_tuned] += self._weights["corrections"][at[is_tuned]]
        return embedded

    def _summary(self, words: Floats) -> Floats:
        """Pool a prompt into one vector. Its first two words tell what kind of question it is."""
        padded = np.vstack([words, np.zeros((2, words.shape[1]), np.float32)])
        mean = padded.sum(axis=0) / max(len(words), 1)
        parts = np.concatenate([padded[0], padded[1], padded.max(axis=0), mean])
        return np.maximum(self._linear("prompt", parts), 0)

    def _lstm(self, tokens: Floats, lengths: Ints) -> Floats:
        """Run an LSTM each way along each sentence, and return each unit's highest output."""
        gates, biases = self._weights["lstm"], self._weights["lstm_bias"]
        size = gates.shape[1] // 4
        # With the longest first, each step works on a shorter slice, and nothing is padded.
        order = np.argsort(-lengths, kind="stable")
        firsts, lasts = (lengths.cumsum() - lengths)[order], lengths.cumsum()[order] - 1
        state, cell = np.zeros((2, 2, size, len(lengths)), np.float32)
        highest = np.full_like(state, -1)
        for step in range(lengths.max(initial=0)):
            count = np.count_nonzero(lengths > step)
            at = np.array([firsts[:count] + step, lasts[:count] - step])
            inputs = np.hstack([tokens.take(at, axis=0).swapaxes(1, 2), state[..., :count]])
            sums = gates @ inputs + biases
            opened = sigmoid(sums[:, size:]).reshape(2, 3, size, count)
            input_gate, forget_gate, output_gate = opened.swapaxes(0, 1)
            cell = forget_gate * cell[..., :count] + input_gate * np.tanh(sums[:, :size])
            state = output_gate * np.tanh(cell)
            np.maximum(highest[..., :count], state, out=highest[..., :count])
        pooled: Floats = highest.reshape(2 * size, len(lengths)).T[ranks(order)]
        return pooled


def knowledge_of(language: str | None) -> int:
    if language is None:
        return NOTHING
    return GRAMMAR if language in FITTED_LANGUAGES else MEANINGS


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = np.tanh(logits * 0.5)  # Unlike `exp`, this cannot overflow.
    chances += 1
    chances *= 0.5
    return chances


_network = cache(lambda: Network(WEIGHTS))


def judge(splices: Splices, prompt: Prompt, opening: Ints = NO_OPENING) -> Floats:
    """Return a row for each splice, with its chances of `WHOLE`, `ANSWERS`, `FUNNY`, `HURTFUL`."""
    return _network().chances(measure(splices, prompt, opening))
