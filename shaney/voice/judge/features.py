"""The judge's inputs: what can be measured of a splice without knowing its language.

Every column has a name, which the weight files repeat. After any change here, fit the weights
again with `python -m benchmarks.fitting`.
"""

from typing import Any, NamedTuple

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import NOWHERE, Floats
from shaney.voice.index.word_vectors import HABITS
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import LONGEST, STRETCHES, Seam, Splices

# One name goes with a value for each splice, or with one number for them all.
# A tuple of names goes with an array that has such a row for each name.
Features = dict[str | tuple[str, ...], Any]

_COMMON = 3.2  # Words less rare than this are mostly grammar.
_NOTICEABLE = 4  # Words rarer than this draw attention away from the topic.
_DULLEST = -3  # The vividness given where there is no word.
_SMOOTHING = 0.5  # Added to both sides of a ratio of counts.
_LEAST_SHARE = 0.01  # Keeps the logarithm of a share finite.
_WORDS_COMPARED = 4

_SIDES = ("heads", "tails")
_NOTABLE_WORDS = (
    "first word",
    "first shared word",
    "last shared word",
    "last word",
    *(f"nearest word of {stretch}" for stretch in STRETCHES),
)


def _each(feature: str, subjects: tuple[object, ...]) -> tuple[str, ...]:
    return tuple(f"{feature}: {subject}" for subject in subjects)


_STEPS = tuple(range(1, _WORDS_COMPARED + 1))
_HEADS_ALIKE = _each("heads alike, words from the seam", _STEPS)
_TAILS_ALIKE = _each("tails alike, words from the seam", _STEPS)
_APART = _each("apart", _SIDES)
_LENGTHS = _each("length", STRETCHES)
_LENGTHS_DIFFER = _each("lengths differ", _SIDES)
_COMMON_WORDS = _each("common words", STRETCHES)
_RARITIES = _each("rarity", _NOTABLE_WORDS)
_HABITS = tuple(name for word in _NOTABLE_WORDS for name in _each(f"habit of {word}", HABITS))
_ECHO_HABITS = _each("habit of rarest echo", HABITS)
# Here a to e are the five words across the seam, of which c is the shared one.
_KIND_NGRAMS = _each("kinds seen", ("bc", "cd", "abc", "bcd", "cde", "abcd", "bcde"))
_WORD_PAIRS = _each("words seen", ("bc", "cd"))
_WORD_TRIPLES = _each(
    "words seen",
    ("bcd", "cd opening", "de opening", "bc closing", "first two opening", "last two closing"),
)


class FeatureTable(NamedTuple):
    """The features of some splices, with a row for each splice and a column for each name."""

    names: list[str]
    values: Floats


def of_replies(splices: Splices, prompt: Prompt) -> FeatureTable:
    """Measure every feature, for splices that are to answer a prompt."""
    seam = Seam(splices)
    groups = [
        _similarity(splices, seam),
        _shape(splices, seam),
        _pairs(splices, seam),
        _triples(splices, seam),
        _grammar(splices, seam),
        _content(splices, seam),
        _answering(splices, prompt),
        _topic(splices, prompt),
    ]
    return _as_table(groups, len(splices))


def of_remarks(splices: Splices) -> FeatureTable:
    """Measure the features that need no prompt, and that tell the most for their cost."""
    seam = Seam(splices)
    groups = [group(splices, seam) for group in (_similarity, _shape, _triples, _content)]
    return _as_table(groups, len(splices))


def _as_table(groups: list[Features], splice_count: int) -> FeatureTable:
    names: list[str] = []
    blocks = []
    for group in groups:
        for key, values in group.items():
            first = len(names)
            names += [key] if isinstance(key, str) else key
            blocks.append((first, len(names), values))
    columns = np.empty((len(names), splice_count), np.float32)
    for first, end, values in blocks:
        columns[first:end] = values
    return FeatureTable(names, columns.T)


def _similarity(splices: Splices, seam: Seam) -> Features:
    """Measure how like the words that a splice keeps are to those that it drops."""
    text, vectors = splices.voice.chain.text, splices.voice.word_stats.vectors
    kept, dropped = seam.words[::2], seam.words[1::2]
    alike = vectors.similarity(kept[..., :_WORDS_COMPARED], dropped[..., :_WORDS_COMPARED])
    apart = np.log1p(vectors.distance(kept, dropped))
    ends_alike = vectors.similarity(text[seam.farthest[::2]], text[seam.farthest[1::2]])
    return {
        _HEADS_ALIKE: alike[0].T,
        _TAILS_ALIKE: alike[1].T,
        "more alike": np.maximum(*alike.mean(axis=2)),
        _APART: apart,
        "less apart": np.minimum(*apart),
        ("first words alike", "last words alike"): ends_alike,
    }


def _shape(splices: Splices, seam: Seam) -> Features:
    """Measure lengths and punctuation, and where the two sentences stood in their chat."""
    sentences, conversation = splices.voice.sentences, splices.voice.conversation
    head_asks, tail_asks = sentences.asks[splices.head], sentences.asks[splices.tail]
    leaving, entering, before_leaving, before_entering, dangles = sentences.pauses_at(
        np.array([splices.leaves, splices.enters, *seam.nearest[:2], splices.end])
    )
    message = sentences.message[splices.head]
    is_empty = seam.lengths == 0
    return {
        "length": np.log(splices.length),
        "overlap": np.log(splices.overlap),
        _LENGTHS: np.log1p(seam.lengths),
        ("empty: kept head", "empty: dropped head"): is_empty[:2],
        "empty: dropped tail": is_empty[3],
        _LENGTHS_DIFFER: np.log1p(abs(seam.lengths[::2] - seam.lengths[1::2])),
        "head asks": head_asks,
        "tail asks": tail_asks,
        "only one asks": head_asks != tail_asks,
        "pause at the seam": entering,
        "pauses differ at the seam": leaving != entering,
        "pauses differ before the seam": before_leaving != before_entering,
        "full stop": sentences.stops_at(splices.end),
        "capital": sentences.is_capital_at(splices.start),
        "dangles": dangles,
        "opens a message": sentences.first_in[message] == splices.head,
        "is a message": sentences.count_in[message] == 1,
        "opens a turn": conversation.answered[message] != NOWHERE,
        "ends a turn": conversation.answer[sentences.message[splices.tail]] != NOWHERE,
        "head copies": np.log(sentences.copies[splices.head]),
        "text known": np.log(splices.voice.word_stats.size),
    }


def _pairs(splices: Splices, seam: Seam) -> Features:
    """Count how often the shared word has stood beside each of its new neighbours."""
    before, shared, after = seam.across[1:4]
    seen = splices.voice.word_stats.word_ngrams[2].of((before, shared), (shared, after))
    return {_WORD_PAIRS: np.log1p(seen)}


def _triples(splices: Splices, seam: Seam) -> Features:
    """Count how often three words have stood together, across the seam and at the edges."""
    text = splices.voice.chain.text
    _, before, shared, after, later = seam.across
    edge = np.zeros_like(shared)
    seen = splices.voice.word_stats.word_ngrams[3].of(
        (before, shared, after),
        (edge, shared, after),
        (edge, after, later),
        (before, shared, edge),
        (edge, text[splices.start], text[splices.start + 1]),
        (text[splices.end - 1], text[splices.end], edge),
    )
    return {_WORD_TRIPLES: np.log1p(seen), "words ever seen: bcd": seen[0] > 0}


def _grammar(splices: Splices, seam: Seam) -> Features:
    """Measure whether a splice's words, or words of their kinds, usually follow each other."""
    stats = splices.voice.word_stats
    a, b, c, d, e = stats.vectors.kind(seam.across)
    bc, cd = stats.kind_pairs[b, c], stats.kind_pairs[c, d]
    abc, bcd, cde = stats.kind_ngrams[3].of((a, b, c), (b, c, d), (c, d, e))
    abcd, bcde = stats.kind_ngrams[4].of((a, b, c, d), (b, c, d, e))

    width = LONGEST + 2
    framed = np.zeros((len(splices), width), np.intp)  # Each sentence between two boundaries.
    framed[:, 1:-1] = splices.words
    kinds = stats.vectors.kind(framed)
    steps = stats.affinity[kinds[:, :-2], kinds[:, 1:-1]]
    middles = np.flatnonzero(framed)
    flat = framed.ravel()
    (triples,) = stats.word_ngrams[3].of((flat[middles - 1], flat[middles], flat[middles + 1]))
    return {
        "unusual triples": np.bincount(middles // width, triples <= 1, len(splices)),
        _KIND_NGRAMS: np.log1p([bc, cd, abc, bcd, cde, abcd, bcde]),
        "kinds lead across": _log_ratio(bcd, bc * cd / (stats.kind_counts[c] + 1)),
        "oddest step": (steps * (np.arange(LONGEST) <= splices.length[:, None])).min(axis=1),
        "kinds lead on": _log_ratio(abcd, abc * bcd / (bc + 1)),
        "kinds lead back": _log_ratio(bcde, bcd * cde / (cd + 1)),
    }


def _log_ratio(seen: Floats, expected: Floats) -> Floats:
    ratios: Floats = np.log((seen + _SMOOTHING) / (expected + _SMOOTHING))
    return ratios


def _content(splices: Splices, seam: Seam) -> Features:
    """Measure how rare and vivid a splice's words are, and how they are usually used."""
    text, stats, words = splices.voice.chain.text, splices.voice.word_stats, splices.words
    places = np.array([splices.start, seam.nearest[0] + 1, splices.leaves, splices.end])
    notable = np.concatenate([text[places], seam.words[..., 0]]).T  # As in `_NOTABLE_WORDS`.
    last = text[splices.end]
    is_word = words != BOUNDARY
    in_head = (np.arange(LONGEST)[:, None] <= splices.leaves - splices.start).T
    rarity = stats.rarity[words]
    vividness = np.where(is_word, stats.vividness[words], _DULLEST)
    in_order = np.sort(words, axis=1)
    repeats = in_order[:, 1:] * (in_order[:, 1:] == in_order[:, :-1])
    is_common = (stats.rarity[seam.words] < _COMMON) & (seam.words != BOUNDARY)
    return {
        _HABITS: stats.vectors.habits(notable).reshape(len(words), len(_HABITS)).T,
        _RARITIES: stats.rarity[notable].T,
        _COMMON_WORDS: is_common.sum(axis=2),
        "letters a word": stats.letters[words].sum(axis=1) / splices.length,
        "last word vivid": stats.vividness[last],
        "rarest in head": (rarity * in_head).max(axis=1),
        "rarest in tail": (rarity * ~in_head).max(axis=1),
        "most vivid in head": np.where(in_head, vividness, _DULLEST).max(axis=1),
        "most vivid in tail": np.where(in_head, _DULLEST, vividness).max(axis=1),
        "last word seen once": stats.counts[last] <= 1,
        "words seen once": ((stats.counts[words] <= 1) & is_word).sum(axis=1),
        "rarest repeat": stats.rarity[repeats].max(axis=1),
    }


def _answering(splices: Splices, prompt: Prompt) -> Features:
    """Measure how like a splice is to what members said after messages like the prompt."""
    stats, words, answers = splices.voice.word_stats, splices.words, prompt.answers
    expected = answers.expected[words] * (1 - prompt.mentions[words])
    opener = words[:, 0]
    after_questions = stats.after_questions[opener]
    return {
        "head answers": answers.fit_of(splices.head),
        "tail answers": answers.fit_of(splices.tail),
        "best answer": answers.fits.max(initial=0),
        "opens as these answers do": np.log(answers.openings[opener] + _LEAST_SHARE),
        "opens as any answer does": np.log(stats.in_answers[opener]),
        "opener suits": np.log(after_questions if prompt.asks else 1 - after_questions),
        "opener answers a question": after_questions if prompt.asks else 0,
        "words of answers": expected.sum(axis=1) / np.sqrt(splices.length),
        "prompt asks": prompt.asks,
        "both ask": prompt.asks & splices.voice.sentences.asks[splices.tail],
    }


def _topic(splices: Splices, prompt: Prompt) -> Features:
    """Measure which of the prompt's words a splice echoes, and how far it strays from them."""
    stats, words = splices.voice.word_stats, splices.words
    mentioned = prompt.mentions[words]
    rarity = stats.rarity[words]
    echoes = mentioned * rarity
    rarest_echo = (words * (mentioned > 0))[np.arange(len(words)), echoes.argmax(axis=1)]
    pairs = (echoes[:, 1:] + echoes[:, :-1]) * (mentioned[:, 1:] * mentioned[:, :-1])
    strays = (mentioned == 0) & (words != BOUNDARY)
    return {
        "prompt tells": prompt.strength,
        "prompt vivid": stats.vividness[prompt.known].max(initial=_DULLEST),
        "topic covered": prompt.coverage(words),
        "echoes": echoes.sum(axis=1),
        "echoes a pair": pairs.max(axis=1),
        "echoes at the end": prompt.mentions[splices.voice.chain.text[splices.end]],
        "rarest echo": echoes.max(axis=1),
        _ECHO_HABITS: stats.vectors.habits(rarest_echo).T,
        "rarest echo vivid": stats.vividness[rarest_echo] * (rarest_echo != BOUNDARY),
        "strays": (strays * np.maximum(rarity - _NOTICEABLE, 0)).sum(axis=1),
        "rarest stray": (strays * rarity).max(axis=1),
        "most vivid stray": np.where(strays, stats.vividness[words], _DULLEST).max(axis=1),
    }
