"""A rough guess at the judge's verdict, for a fiftieth of the work. It picks what the judge sees.

Each word of the table has three fitted scores: as a punchline, as an opener, and as any word. One
small hidden layer weighs those with a few facts about the seam.
"""

from functools import cache
from pathlib import Path

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Floats, Ints
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices

WEIGHTS = Path(__file__).with_name("rough.npz")


def rough_scores(splices: Splices, prompt: Prompt) -> Floats:
    """Score splices on the scale of the judge's chances, as a reply weights them."""
    weights, rows = _weights(), table_rows(splices)
    punchlines, openers, any_words = weights["words"]
    is_word = splices.words.T != BOUNDARY
    of_words = [
        (punchlines.take(rows) * is_word).max(axis=0, initial=0),
        openers.take(rows[0]),
        (any_words.take(rows) * is_word).sum(axis=0) / splices.length,
    ]
    hidden = np.vstack([of_words, measure(splices, prompt)], dtype=np.float32).T @ weights["hidden"]
    return np.maximum(hidden + weights["hidden_bias"], 0) @ weights["output"]


def table_rows(splices: Splices) -> Ints:
    """Return a column for each splice, with the word table's row for each of its words."""
    lexicon = splices.voice.lexicon
    rows: Ints = lexicon.rows.take(splices.words.T) * lexicon.is_covered
    return rows


def measure(splices: Splices, prompt: Prompt) -> Floats:
    """Return a column of features for each splice."""
    voice = splices.voice
    text, stats, sentences = voice.chain.text, voice.word_stats, voice.sentences
    leaves, enters, overlap = splices.leaves, splices.enters, splices.overlap
    before, after = stats.vectors.similarity(
        text[np.array([leaves - overlap, leaves + 1])],
        text[np.array([enters - overlap, enters + 1])],
    )
    opener, last = text[splices.start], text[splices.end]
    features = [
        before,
        after,
        overlap,
        splices.length,
        leaves - splices.start,
        sentences.lengths[splices.head],
        sentences.lengths[splices.tail],
        sentences.asks[splices.head],
        sentences.asks[splices.tail],
        stats.rarity[text[leaves]],
        stats.rarity[last],
        stats.vividness[last],
        stats.after_questions[opener] * prompt.asks,
        stats.in_answers[opener] * (not prompt.is_empty),
        prompt.answers.openings[opener],
        prompt.answers.fit_of(splices.head),
        prompt.coverage(splices.words),
    ]
    return np.array(features, np.float32)


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as file:
        return {name: values.astype(np.float32) for name, values in file.items()}
