"""What can be seen of a splice without knowing its language. The judge weighs these."""

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import NOWHERE, Features, Floats
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import LONGEST, Seam, Splices

_COMMON = 3.2  # Words less rare than this are mostly grammar.


def of_replies(splices: Splices, prompt: Prompt) -> Floats:
    """A row for each splice."""
    seam = Seam(splices)
    groups = [
        group(splices, seam) for group in (_likeness, _shape, _pairs, _triples, _grammar, _content)
    ]
    groups += answering(splices, prompt), topic(splices, prompt)
    return _as_table(groups, len(splices))


def of_remarks(splices: Splices) -> Floats:
    """Only those that need no prompt, and that tell the most for their cost."""
    seam = Seam(splices)
    groups = [group(splices, seam) for group in (_likeness, _shape, _triples, _content)]
    return _as_table(groups, len(splices))


def _likeness(splices: Splices, seam: Seam) -> Features:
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


def _shape(splices: Splices, seam: Seam) -> Features:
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


def _pairs(splices: Splices, seam: Seam) -> Features:
    """How often the shared word has stood beside each of its new neighbours."""
    before, shared, after = seam.across[1:4]
    seen = splices.voice.traits.runs_of_words[2].of((before, shared), (shared, after))
    return {"pairs of words": np.log1p(seen).T}


def _triples(splices: Splices, seam: Seam) -> Features:
    """How often three words have stood together, across the seam and at a sentence's edges."""
    text, (_, before, shared, after, later) = splices.voice.chain.text, seam.across
    edge = np.zeros_like(shared)
    seen = splices.voice.traits.runs_of_words[3].of(
        (before, shared, after),
        (edge, shared, after),
        (edge, after, later),
        (before, shared, edge),
        (edge, text[splices.start], text[splices.start + 1]),
        (text[splices.end - 1], text[splices.end], edge),
    )
    return {"triples of words": np.log1p(seen).T, "three words seen": seen[0] > 0}


def _grammar(splices: Splices, seam: Seam) -> Features:
    """Whether its words, or words of their kinds, usually follow each other."""
    traits = splices.voice.traits
    kinds, kind = traits.runs_of_kinds, traits.likeness.kind
    a, b, c, d, e = kind(seam.across)
    bc, cd = traits.pairs_of_kinds[b, c], traits.pairs_of_kinds[c, d]
    abc, bcd, cde = kinds[3].of((a, b, c), (b, c, d), (c, d, e))
    abcd, bcde = kinds[4].of((a, b, c, d), (b, c, d, e))

    framed = np.zeros((len(splices), LONGEST + 2), np.intp)
    framed[:, 1:-1] = splices.words
    framed_kinds = kind(framed)
    steps = traits.affinity[framed_kinds[:, :-2], framed_kinds[:, 1:-1]]
    middles, flat = np.flatnonzero(framed), framed.ravel()
    (triples,) = traits.runs_of_words[3].of((flat[middles - 1], flat[middles], flat[middles + 1]))
    return {
        "unusual triples": np.bincount(middles // (LONGEST + 2), triples <= 1, len(splices)),
        "runs of kinds": np.log1p([bc, cd, abc, bcd, cde, abcd, bcde]).T,
        "kinds lead across": np.log((bcd + 0.5) / (bc * cd / (traits.kind_counts[c] + 1) + 0.5)),
        "oddest step": (steps * (np.arange(LONGEST) <= splices.length[:, None])).min(axis=1),
        "kinds lead on": np.log((abcd + 0.5) / (abc * bcd / (bc + 1) + 0.5)),
        "kinds lead back": np.log((bcde + 0.5) / (bcd * cde / (cd + 1) + 0.5)),
    }


def _content(splices: Splices, seam: Seam) -> Features:
    text, traits, words = splices.voice.chain.text, splices.voice.traits, splices.words
    places = np.array([splices.start, seam.nearest[0] + 1, splices.leaves, splices.end])
    notable = np.concatenate([text[places], seam.words[..., 0]]).T
    habits, last = traits.likeness.habits(notable), notable[:, 3]
    is_word = words != BOUNDARY
    in_head = (np.arange(LONGEST)[:, None] <= splices.leaves - splices.start).T
    rarity, vividness = traits.rarity[words], np.where(is_word, traits.vividness[words], -3)
    in_order = np.sort(words, axis=1)
    repeats = in_order[:, 1:] * (in_order[:, 1:] == in_order[:, :-1])
    is_common = (traits.rarity[seam.words] < _COMMON) & (seam.words != BOUNDARY)
    return {
        "habits": habits.reshape(len(words), habits.shape[1] * habits.shape[2]),
        "rarity": traits.rarity[notable],
        "common words": is_common.sum(axis=2).T,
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


def _as_table(groups: list[Features], rows: int) -> Floats:
    features = [each for group in groups for each in group.values()]
    widths = [each.shape[1] if getattr(each, "ndim", 0) == 2 else 1 for each in features]
    columns, first = np.empty((sum(widths), rows), np.float32), 0
    for each, width in zip(features, widths, strict=True):
        columns[first : first + width] = getattr(each, "T", each)
        first += width
    return columns.T


# The features that say how a splice bears on its prompt.


def answering(splices: Splices, prompt: Prompt) -> Features:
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


def topic(splices: Splices, prompt: Prompt) -> Features:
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
