"""The judge's inputs: what is known of each word, of each place in a splice, and of each splice.

Only the word table's rows depend on the language. All the rest is counted in the chat itself.

Every column has a name, which the weights repeat. After any change here, fit them again with
`python -m benchmarks.judge`.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from shaney.markov import BOUNDARY
from shaney.text.word_table import word_table
from shaney.voice.arrays import NOWHERE, Floats, Ints
from shaney.voice.index.word_stats import HABITS
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import STRETCHES, Seam, Splices

# A name maps to one column, or to a constant. A tuple of names maps to a column for each.
Features = dict[str | tuple[str, ...], Any]

NO_OPENING = np.empty(0, np.intp)
_SMOOTHING = 0.5  # Added to both sides of a ratio of counts.
_MIN_SHARE = 0.01  # Keeps the logarithm of a share finite.
_WORDS_COMPARED = 4
_STEPS = tuple(range(1, _WORDS_COMPARED + 1))
_SIDES = ("heads", "tails")
_NEAREST_HABITS = tuple(f"habit near {each}: {habit}" for each in STRETCHES for habit in HABITS)


class Inputs(NamedTuple):
    """What the network reads of some splices. Each word is described once, however often used."""

    names: list[str]  # Of the columns of `words`, `tokens` and `splices`.
    language: str | None  # None if the word table lacks it.
    rows: Ints  # Each word's row in the table.
    words: Floats
    prompt_rows: Ints
    lengths: Ints  # Of the splices, whose tokens lie end to end.
    token_words: Ints  # Indexes into `words`.
    tokens: Floats
    splices: Floats


def measure(splices: Splices, prompt: Prompt, opening: Ints = NO_OPENING) -> Inputs:
    """Describe some splices, each as if it came after the words at the positions `opening`."""
    voice, seam = splices.voice, Seam(splices)
    positions, lengths = splices.all_positions(), splices.length + len(opening)
    if len(opening):
        firsts = splices.length.cumsum() - splices.length
        positions = np.insert(positions, firsts.repeat(len(opening)), np.tile(opening, len(firsts)))
    states, token_words = np.unique(voice.chain.text[positions], return_inverse=True)
    is_covered = voice.lexicon.is_covered
    rows = voice.lexicon.rows[states] * is_covered
    names: list[str] = []

    def table(features: Features, count: int) -> Floats:
        blocks = []
        for key, values in features.items():
            own = [key] if isinstance(key, str) else key
            names.extend(own)
            blocks.append(np.full((len(own), count), values, np.float32))
        return np.concatenate(blocks).T

    groups = _similarity(splices, seam) | _shape(splices, seam) | _grammar(splices, seam)
    return Inputs(
        names,
        voice.lexicon.language_if_covered,
        rows,
        table(_words(splices, states, rows, prompt), len(states)),
        prompt.rows * is_covered,
        lengths,
        token_words,
        table(_tokens(splices, positions, lengths), len(positions)),
        table(groups | _answering(splices, prompt), len(splices)),
    )


@cache
def _each(feature: str, subjects: tuple[object, ...]) -> tuple[str, ...]:
    return tuple(f"{feature}: {subject}" for subject in subjects)


def _words(splices: Splices, states: Ints, rows: Ints, prompt: Prompt) -> Features:
    stats = splices.voice.word_stats
    return {
        "rarity": stats.rarity[states],
        "vividness": stats.vividness[states],
        "seen once": stats.counts[states] <= 1,
        "letters": stats.letters[states],
        "filler": stats.is_filler[states],
        HABITS: stats.vectors.habits(states).T,
        "in the prompt": prompt.mentions[states],
        "share of the topic": prompt.coverage(states[:, None]),
        "near the topic": word_table().vectors(rows) @ prompt.meaning,
    }


def _tokens(splices: Splices, positions: Ints, lengths: Ints) -> Features:
    sentences, stats = splices.voice.sentences, splices.voice.word_stats
    words, spelled = splices.voice.chain.text[positions], splices.voice.chain.spelled[positions]
    ends = lengths.cumsum()
    before, after = np.roll(words, 1), np.roll(words, -1)
    before[ends - lengths] = after[ends - 1] = BOUNDARY
    seams = ends - 1 - (splices.end - splices.enters)
    past_seam = np.arange(len(words)) - seams.repeat(lengths)
    (triples,) = stats.word_ngrams[3].of((before, words, after))
    return {
        "in the tail": past_seam > 0,
        "shared": (past_seam <= 0) & (past_seam > -splices.overlap.repeat(lengths)),
        "pause": sentences.has_pause[spelled],
        "stop": sentences.has_stop[spelled],
        "capital": sentences.has_capital[spelled],
        "triple seen": np.log1p(triples),
        "kinds follow": stats.affinity[stats.vectors.kind(before), stats.vectors.kind(words)],
    }


def _similarity(splices: Splices, seam: Seam) -> Features:
    text, vectors = splices.voice.chain.text, splices.voice.word_stats.vectors
    kept, dropped = seam.words[::2], seam.words[1::2]
    alike = vectors.similarity(kept[..., :_WORDS_COMPARED], dropped[..., :_WORDS_COMPARED])
    apart = np.log1p(vectors.distance(kept, dropped))
    ends_alike = vectors.similarity(text[seam.farthest[::2]], text[seam.farthest[1::2]])
    return {
        _each("heads alike, words from the seam", _STEPS): alike[0].T,
        _each("tails alike, words from the seam", _STEPS): alike[1].T,
        "more alike": np.maximum(*alike.mean(axis=2)),
        _each("apart", _SIDES): apart,
        "less apart": np.minimum(*apart),
        ("first words alike", "last words alike"): ends_alike,
    }


def _shape(splices: Splices, seam: Seam) -> Features:
    sentences, conversation = splices.voice.sentences, splices.voice.conversation
    head_asks, tail_asks = sentences.asks[splices.head], sentences.asks[splices.tail]
    spelled = splices.voice.chain.spelled.take([splices.leaves, splices.enters, *seam.nearest[:2]])
    leaving, entering, before_leaving, before_entering = sentences.has_pause[spelled]
    message = sentences.message[splices.head]
    is_empty = seam.lengths == 0
    return {
        "length": np.log(splices.length),
        "overlap": np.log(splices.overlap),
        _each("length", STRETCHES): np.log1p(seam.lengths),
        ("empty: kept head", "empty: dropped head"): is_empty[:2],
        "empty: dropped tail": is_empty[3],
        _each("lengths differ", _SIDES): np.log1p(abs(seam.lengths[::2] - seam.lengths[1::2])),
        "head asks": head_asks,
        "tail asks": tail_asks,
        "only one asks": head_asks != tail_asks,
        "pauses differ at the seam": leaving != entering,
        "pauses differ before the seam": before_leaving != before_entering,
        "opens a message": sentences.first_in[message] == splices.head,
        "is a message": sentences.count_in[message] == 1,
        "opens a turn": conversation.answered[message] != NOWHERE,
        "ends a turn": conversation.answer[sentences.message[splices.tail]] != NOWHERE,
        "head copies": np.log(sentences.copies[splices.head]),
        "text known": np.log(splices.voice.word_stats.size),
    }


def _grammar(splices: Splices, seam: Seam) -> Features:
    stats = splices.voice.word_stats
    _, before, shared, after, later = seam.across
    edge = np.zeros_like(shared)
    pairs = stats.word_ngrams[2].of((before, shared), (shared, after))
    at_edges = (edge, shared, after), (edge, after, later), (before, shared, edge)
    triples = stats.word_ngrams[3].of(*at_edges)
    # The five words across the seam are a to e, and c is the shared one.
    a, b, c, d, e = stats.vectors.kind(seam.across)
    bc, cd = stats.kind_pairs[b, c], stats.kind_pairs[c, d]
    abc, bcd, cde = stats.kind_ngrams[3].of((a, b, c), (b, c, d), (c, d, e))
    abcd, bcde = stats.kind_ngrams[4].of((a, b, c, d), (b, c, d, e))
    nearest = seam.words[..., 0]
    return {
        _each("words seen", ("bc", "cd")): np.log1p(pairs),
        _each("words seen", ("cd opening", "de opening", "bc closing")): np.log1p(triples),
        _each("kinds seen", ("bc", "cd", "abc", "bcd", "cde")): np.log1p([bc, cd, abc, bcd, cde]),
        _each("kinds seen", ("abcd", "bcde")): np.log1p([abcd, bcde]),
        "kinds lead across": _log_ratio(bcd, bc * cd / (stats.kind_counts[c] + 1)),
        "kinds lead on": _log_ratio(abcd, abc * bcd / (bc + 1)),
        "kinds lead back": _log_ratio(bcde, bcd * cde / (cd + 1)),
        _each("rarity of the nearest word", STRETCHES): stats.rarity[nearest],
        _NEAREST_HABITS: np.concatenate(stats.vectors.habits(nearest).swapaxes(1, 2)),
    }


def _log_ratio(seen: Floats, expected: Floats) -> Floats:
    return np.log((seen + _SMOOTHING) / (expected + _SMOOTHING))


def _answering(splices: Splices, prompt: Prompt) -> Features:
    stats, answers = splices.voice.word_stats, prompt.answers
    opener = splices.words[:, 0]
    return {
        "head answers": answers.fit_of(splices.head),
        "tail answers": answers.fit_of(splices.tail),
        "best answer": answers.fits.max(initial=0),
        "opens as these answers do": np.log(answers.openings[opener] + _MIN_SHARE),
        "opens as any answer does": np.log(stats.in_answers[opener]),
        "opener follows questions": stats.after_questions[opener],
        "prompt asks": prompt.asks,
        "prompt length": np.log1p(prompt.length),
        "prompt tells": prompt.strength,
        "topic covered": prompt.coverage(splices.words),
    }
