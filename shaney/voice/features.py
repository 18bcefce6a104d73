"""What can be seen of a splice without knowing its language. The judge weighs these.

Four stretches of words lie around a seam. The splice is whole if the head that it keeps is like
the head that it drops, or the tails are alike:

    kept head     shared     dropped tail
    dropped head  shared     kept tail
"""

from typing import Any

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import NOWHERE, Floats, Ints
from shaney.voice.prompt import Prompt
from shaney.voice.splices import LONGEST, Splices

Features = dict[str, Any]  # Each is an array with a row for each splice, or one number for all.
_REACH = 8  # How many words on each side of the seam are looked at.
_OUTWARD = np.array([[-1], [-1], [1], [1]])  # Which way each stretch runs from the seam.
_COMMON = 3.2  # Words less rare than this are mostly grammar.


def measure(splices: Splices, prompt: Prompt) -> Features:
    seam = _Seam(splices)
    return {
        **_likeness(splices, seam),
        **_shape(splices, seam),
        **_familiarity(splices, seam),
        **_content(splices, seam),
        **_answering(splices, prompt),
        **_topic(splices, prompt),
    }


class _Seam:
    """The four stretches, in the order kept head, dropped head, kept tail, dropped tail."""

    def __init__(self, splices: Splices) -> None:
        sentences, text = splices.voice.sentences, splices.voice.chain.text
        leaves, enters, overlap = splices.leaves, splices.enters, splices.overlap
        other_start = sentences.starts[splices.tail]
        other_end = splices.start + sentences.lengths[splices.head] - 1
        # The position of each one's word that is nearest to the seam, and farthest.
        self.nearest = np.array([leaves - overlap, enters - overlap, enters + 1, leaves + 1])
        self.farthest = np.array([splices.start, other_start, splices.end, other_end])
        self.lengths = (self.farthest - self.nearest) * _OUTWARD + 1
        # For each stretch, a row for each splice: its words from the seam outward.
        steps = np.arange(_REACH)
        words = text.take(self.nearest[..., None] + _OUTWARD[..., None] * steps, mode="clip")
        self.words: Ints = np.multiply(words, steps < self.lengths[..., None], dtype=np.intp)


def _likeness(splices: Splices, seam: _Seam) -> Features:
    text, likeness = splices.voice.chain.text, splices.voice.traits.likeness
    kept, dropped = seam.words[::2], seam.words[1::2]
    alike = likeness.between(kept[..., :4], dropped[..., :4])
    apart = np.log1p(likeness.distance(kept, dropped))
    ends_alike = likeness.between(text[seam.farthest[::2]], text[seam.farthest[1::2]])
    return {
        "heads alike": alike[0],
        "tails alike": alike[1],
        "more alike": np.maximum(*alike.mean(axis=2)),
        "heads and tails apart": apart.T,
        "less apart": np.minimum(*apart),
        "first and last words alike": ends_alike.T,
    }


def _shape(splices: Splices, seam: _Seam) -> Features:
    sentences, conversation = splices.voice.sentences, splices.voice.conversation
    asks = sentences.asks[splices.head], sentences.asks[splices.tail]
    leaving, entering, *earlier, dangles = sentences.pauses_at(
        np.array([splices.leaves, splices.enters, *seam.nearest[:2], splices.end])
    )
    message = sentences.message[splices.head]
    return {
        "length": np.log(splices.length),
        "overlap": np.log(splices.overlap),
        "lengths": np.log1p(seam.lengths).T,
        "empty": (seam.lengths[[0, 1, 3]] == 0).T,
        "lengths differ": np.log1p(abs(seam.lengths[::2] - seam.lengths[1::2])).T,
        "questions": np.array([*asks, asks[0] != asks[1]]).T,
        "commas": np.array([entering, leaving != entering, np.not_equal(*earlier)]).T,
        "full stop": sentences.stops_at(splices.end),
        "capital": sentences.is_capital_at(splices.start),
        "dangles": dangles,
        "opens a message": sentences.first_in[message] == splices.head,
        "is a message": sentences.count_in[message] == 1,
        "opens a turn": conversation.answered[message] != NOWHERE,
        "ends a turn": conversation.answer[sentences.message[splices.tail]] != NOWHERE,
        "head copies": np.log(sentences.copies[splices.head]),
        "text known": np.log(splices.voice.traits.size),
    }


def _familiarity(splices: Splices, seam: _Seam) -> Features:
    """Whether the words across the seam, or words of their kinds, have stood together before."""
    text, traits = splices.voice.chain.text, splices.voice.traits
    words, kinds, kind = traits.runs_of_words, traits.runs_of_kinds, traits.likeness.kind
    before, shared = text[splices.leaves - 1], text[splices.leaves]
    earlier = text[splices.leaves - 2] * (before != BOUNDARY)
    after, later, edge = seam.words[2, :, 0], seam.words[2, :, 1], np.zeros_like(shared)
    pairs = words[2].of((before, shared), (shared, after))
    triples = words[3].of(
        (before, shared, after),
        (edge, shared, after),
        (edge, after, later),
        (before, shared, edge),
        (edge, text[splices.start], text[splices.start + 1]),
        (text[splices.end - 1], text[splices.end], edge),
    )
    a, b, c, d, e = kind(np.array([earlier, before, shared, after, later]))
    bc, cd = traits.pairs_of_kinds[b, c], traits.pairs_of_kinds[c, d]
    abc, bcd, cde = kinds[3].of((a, b, c), (b, c, d), (c, d, e))
    abcd, bcde = kinds[4].of((a, b, c, d), (b, c, d, e))

    framed = np.zeros((len(splices), LONGEST + 2), np.intp)
    framed[:, 1:-1] = splices.words
    framed_kinds = kind(framed)
    steps = traits.affinity[framed_kinds[:, :-2], framed_kinds[:, 1:-1]]
    middles, flat = np.flatnonzero(framed), framed.ravel()
    (all_triples,) = words[3].of((flat[middles - 1], flat[middles], flat[middles + 1]))
    return {
        "runs of words": np.log1p(np.concatenate([pairs, triples])).T,
        "three words seen": triples[0] > 0,
        "unusual triples": np.bincount(middles // (LONGEST + 2), all_triples <= 1, len(splices)),
        "runs of kinds": np.log1p([bc, cd, abc, bcd, cde, abcd, bcde]).T,
        "kinds lead across": np.log((bcd + 0.5) / (bc * cd / (traits.kind_counts[c] + 1) + 0.5)),
        "oddest step": (steps * (np.arange(LONGEST) <= splices.length[:, None])).min(axis=1),
        "kinds lead on": np.log((abcd + 0.5) / (abc * bcd / (bc + 1) + 0.5)),
        "kinds lead back": np.log((bcde + 0.5) / (bcd * cde / (cd + 1) + 0.5)),
    }


def _content(splices: Splices, seam: _Seam) -> Features:
    text, traits, words = splices.voice.chain.text, splices.voice.traits, splices.words
    places = np.array([splices.start, seam.nearest[0] + 1, splices.leaves, splices.end])
    notable = np.concatenate([text[places], seam.words[..., 0]]).T
    habits, last = traits.likeness.habits(notable), notable[:, 3]
    is_word = words != BOUNDARY
    in_head = (np.arange(LONGEST)[:, None] <= splices.leaves - splices.start).T
    rarity, vividness = traits.rarity[words], np.where(is_word, traits.vividness[words], -3)
    in_order = np.sort(words, axis=1)
    repeats = in_order[:, 1:] * (in_order[:, 1:] == in_order[:, :-1])
    is_grammar = (traits.rarity[seam.words] < _COMMON) & (seam.words != BOUNDARY)
    return {
        "habits": habits.reshape(len(words), habits.shape[1] * habits.shape[2]),
        "rarity": traits.rarity[notable],
        "grammar": is_grammar.sum(axis=2).T,
        "letters a word": traits.letters[words].sum(axis=1) / splices.length,
        "last word vivid": traits.vividness[last],
        "rarest in head": (rarity * in_head).max(axis=1),
        "rarest in tail": (rarity * ~in_head).max(axis=1),
        "most vivid in head": np.where(in_head, vividness, -3).max(axis=1),
        "most vivid in tail": np.where(in_head, -3, vividness).max(axis=1),
        "last word seen once": traits.counts[last] <= 1,
        "words seen once": ((traits.counts[words] <= 1) & is_word).sum(axis=1),
        "rarest repeat": traits.rarity[repeats].max(axis=1),
    }


def _answering(splices: Splices, prompt: Prompt) -> Features:
    traits, words, answers = splices.voice.traits, splices.words, prompt.answers
    expected = answers.expected[words] * (1 - prompt.mentions[words])
    after_questions = traits.after_questions[words[:, 0]]
    return {
        "head answers": answers.fit_of(splices.head),
        "tail answers": answers.fit_of(splices.tail),
        "best answer": answers.fits.max(initial=0),
        "opens as these answers do": np.log(answers.openings[words[:, 0]] + 0.01),
        "opens as any answer does": np.log(traits.in_answers[words[:, 0]]),
        "opener suits": np.log(after_questions if prompt.asks else 1 - after_questions),
        "opener answers a question": after_questions * prompt.asks,
        "words of answers": expected.sum(axis=1) / np.sqrt(splices.length),
        "prompt asks": prompt.asks,
        "both ask": prompt.asks & splices.voice.sentences.asks[splices.tail],
    }


def _topic(splices: Splices, prompt: Prompt) -> Features:
    """Which of the prompt's words it echoes, and how far it strays from them."""
    traits, words = splices.voice.traits, splices.words
    mentioned, rarity, vividness = (
        prompt.mentions[words],
        traits.rarity[words],
        traits.vividness[words],
    )
    echoes = mentioned * rarity
    echoed = (words * (mentioned > 0))[np.arange(len(words)), echoes.argmax(axis=1)]
    pairs = (echoes[:, 1:] + echoes[:, :-1]) * (mentioned[:, 1:] * mentioned[:, :-1])
    strays = (mentioned == 0) & (words != BOUNDARY)
    return {
        "prompt tells": prompt.strength,
        "prompt vivid": traits.vividness[prompt.known].max(initial=-3),
        "topic covered": prompt.coverage(words),
        "echoes": echoes.sum(axis=1),
        "echoes a pair": pairs.max(axis=1),
        "echoes at the end": prompt.mentions[splices.voice.chain.text[splices.end]],
        "rarest echo": echoes.max(axis=1),
        "its habits": traits.likeness.habits(echoed),
        "its vividness": traits.vividness[echoed] * (echoed != BOUNDARY),
        "strays": (strays * np.maximum(rarity - 4, 0)).sum(axis=1),
        "rarest stray": (strays * rarity).max(axis=1),
        "most vivid stray": np.where(strays, vividness, -3).max(axis=1),
    }


def as_table(features: Features, rows: int) -> Floats:
    widths = [each.shape[1] if getattr(each, "ndim", 0) == 2 else 1 for each in features.values()]
    columns, first = np.empty((sum(widths), rows), np.float32), 0
    for each, width in zip(features.values(), widths, strict=True):
        columns[first : first + width] = getattr(each, "T", each)
        first += width
    return columns.T
