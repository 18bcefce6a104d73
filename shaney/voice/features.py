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
    """The four stretches: their lengths, and their words from the seam outward."""

    def __init__(self, splices: Splices) -> None:
        sentences, self._text = splices.voice.sentences, splices.voice.chain.text
        self.other_start = sentences.starts[splices.tail]
        self.other_end = splices.start + sentences.lengths[splices.head] - 1
        self.kept_head = self._outward(splices.leaves - splices.overlap, -1)
        self.dropped_head = self._outward(splices.enters - splices.overlap, -1)
        self.kept_tail = self._outward(splices.enters + 1, 1)
        self.dropped_tail = self._outward(splices.leaves + 1, 1)
        self.lengths = np.column_stack(
            [
                splices.leaves - splices.overlap - splices.start + 1,
                splices.enters - splices.overlap - self.other_start + 1,
                splices.end - splices.enters,
                self.other_end - splices.leaves,
            ]
        )

    def _outward(self, nearest: Ints, step: int) -> Ints:
        words = self._text.take(nearest[:, None] + step * np.arange(_REACH), mode="clip")
        return words * np.logical_and.accumulate(words != BOUNDARY, axis=1)


def _likeness(splices: Splices, seam: _Seam) -> Features:
    text, likeness = splices.voice.chain.text, splices.voice.traits.likeness
    heads = likeness.between(seam.kept_head[:, :4], seam.dropped_head[:, :4])
    tails = likeness.between(seam.kept_tail[:, :4], seam.dropped_tail[:, :4])
    heads_apart = np.log1p(likeness.distance(seam.kept_head, seam.dropped_head))
    tails_apart = np.log1p(likeness.distance(seam.kept_tail, seam.dropped_tail))
    return {
        "heads alike": heads,
        "tails alike": tails,
        "more alike": np.maximum(heads.mean(axis=1), tails.mean(axis=1)),
        "heads apart": heads_apart,
        "tails apart": tails_apart,
        "less apart": np.minimum(heads_apart, tails_apart),
        "first words alike": likeness.between(text[splices.start], text[seam.other_start]),
        "last words alike": likeness.between(text[splices.end], text[seam.other_end]),
    }


def _shape(splices: Splices, seam: _Seam) -> Features:
    sentences, conversation = splices.voice.sentences, splices.voice.conversation
    asks = sentences.asks[splices.head], sentences.asks[splices.tail]
    pauses = sentences.pauses_at(splices.leaves), sentences.pauses_at(splices.enters)
    earlier = (sentences.pauses_at(at - splices.overlap) for at in (splices.leaves, splices.enters))
    message = sentences.message[splices.head]
    return {
        "length": np.log(splices.length),
        "overlap": np.log(splices.overlap),
        "lengths": np.log1p(seam.lengths),
        "empty": seam.lengths[:, [0, 1, 3]] == 0,
        "lengths differ": np.log1p(abs(seam.lengths[:, ::2] - seam.lengths[:, 1::2])),
        "questions": np.column_stack([*asks, asks[0] != asks[1]]),
        "commas": np.column_stack([pauses[1], pauses[0] != pauses[1], np.not_equal(*earlier)]),
        "full stop": sentences.stops_at(splices.end),
        "capital": sentences.is_capital_at(splices.start),
        "dangles": sentences.pauses_at(splices.end),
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
    after, later, edge = seam.kept_tail[:, 0], seam.kept_tail[:, 1], np.zeros_like(shared)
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
    bc, cd = kinds[2].of((b, c), (c, d))
    abc, bcd, cde = kinds[3].of((a, b, c), (b, c, d), (c, d, e))
    abcd, bcde = kinds[4].of((a, b, c, d), (b, c, d, e))

    framed = np.zeros((len(splices), LONGEST + 2), np.int32)
    framed[:, 1:-1] = splices.words
    steps = traits.affinity[kind(framed[:, :-2]), kind(splices.words)]
    row, column = np.nonzero(splices.words)
    (all_triples,) = words[3].of(tuple(framed[row, column + offset] for offset in range(3)))
    return {
        "runs of words": np.log1p(np.vstack([pairs, triples]).T),
        "three words seen": triples[0] > 0,
        "unusual triples": np.bincount(row, all_triples <= 1, len(splices)),
        "runs of kinds": np.log1p([bc, cd, abc, bcd, cde, abcd, bcde]).T,
        "kinds lead across": np.log((bcd + 0.5) / (bc * cd / (traits.kind_counts[c] + 1) + 0.5)),
        "oddest step": (steps * (np.arange(LONGEST) <= splices.length[:, None])).min(axis=1),
        "kinds lead on": np.log((abcd + 0.5) / (abc * bcd / (bc + 1) + 0.5)),
        "kinds lead back": np.log((bcde + 0.5) / (bcd * cde / (cd + 1) + 0.5)),
    }


def _content(splices: Splices, seam: _Seam) -> Features:
    text, traits, words = splices.voice.chain.text, splices.voice.traits, splices.words
    stretches = seam.kept_head, seam.dropped_head, seam.kept_tail, seam.dropped_tail
    places = splices.start, splices.leaves - splices.overlap + 1, splices.leaves, splices.end
    notable = np.column_stack([*(text[at] for at in places), *(each[:, 0] for each in stretches)])
    habits = traits.likeness.habits(notable)
    is_word = words != BOUNDARY
    in_head = np.arange(LONGEST) <= (splices.leaves - splices.start)[:, None]
    rarity, vividness = traits.rarity[words], np.where(is_word, traits.vividness[words], -3)
    in_order = np.sort(words, axis=1)
    repeats = in_order[:, 1:] * (in_order[:, 1:] == in_order[:, :-1])
    return {
        "habits": habits.reshape(len(words), habits.shape[1] * habits.shape[2]),
        "rarity": traits.rarity[notable],
        "grammar": np.column_stack(
            [
                ((traits.rarity[each] < _COMMON) & (each != BOUNDARY)).sum(axis=1)
                for each in stretches
            ]
        ),
        "letters a word": traits.letters[words].sum(axis=1) / splices.length,
        "last word vivid": traits.vividness[text[splices.end]],
        "rarest in head": (rarity * in_head).max(axis=1),
        "rarest in tail": (rarity * ~in_head).max(axis=1),
        "most vivid in head": np.where(in_head, vividness, -3).max(axis=1),
        "most vivid in tail": np.where(in_head, -3, vividness).max(axis=1),
        "last word seen once": traits.counts[text[splices.end]] <= 1,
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
