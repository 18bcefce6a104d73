"""Gathering the splices worth judging. The search is counted, so a seed repeats."""

import numpy as np

from shaney.voice.arrays import Flags, Floats, Ints, best, ranges
from shaney.voice.rules import LONGEST_RUN, longest_allowed_run
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import LONGEST, Splices

_ON_TOPIC = 40
_ANSWERS = 20
_ANSWERS_AS_TAILS = 10
_AT_RANDOM = 8
_FEWEST_SENTENCES = 25
_TRIED_FOR_EACH_KEPT = 10


def gather(pool: Pool, prompt: Prompt, most: int) -> Splices:
    """Splices of sentences on the topic, of answers, and of a few others, with any sentence."""
    on_topic, answers = _on_topic(pool, prompt), prompt.answers.sentences[:_ANSWERS]
    others = pool.varied_sentences(
        max(_AT_RANDOM, _FEWEST_SENTENCES - len(on_topic) - len(answers))
    )
    heads = _openings(pool, np.concatenate([on_topic, answers, others]))
    tails = _endings(pool, np.concatenate([on_topic, answers[:_ANSWERS_AS_TAILS]]))
    each = 1 + most * _TRIED_FOR_EACH_KEPT // (len(heads) + len(tails) + 1)
    text = pool.voice.chain.text
    head, tail = np.divmod(np.flatnonzero(text[heads][:, None] == text[tails]), max(len(tails), 1))
    pairs = pool.partners(heads, each), pool.partners(tails, each)[::-1], (heads[head], tails[tail])
    splices = Splices.at_shared_words(pool.voice, np.hstack(pairs))
    splices = splices[
        _is_possible(splices) & pool.survives(splices.head) & pool.survives(splices.tail)
    ]
    splices = splices.distinct()
    return splices[best(_promise(splices, prompt) + pool.rng.random(len(splices)), most)]


def _on_topic(pool: Pool, prompt: Prompt) -> Ints:
    """Short sentences with much of the topic in them, and other ones each time."""
    if not prompt.places:
        return np.empty(0, np.intp)
    sentences = pool.voice.sentences
    found = sentences.at(np.concatenate([*prompt.places.values()]))
    found = found[np.unique(sentences.original[found], return_index=True)[1]]
    lengths = sentences.lengths[found]
    scores = prompt.coverage(sentences.words(found, 2 * LONGEST_RUN)) / np.sqrt(lengths + 8)
    return found[best(scores * (lengths > 1) * pool.rng.uniform(0.4, 1, len(found)), _ON_TOPIC)]


def _openings(pool: Pool, chosen: Ints) -> Ints:
    """The positions at which a head may leave these sentences."""
    sentences = pool.voice.sentences
    return ranges(sentences.starts[chosen], np.minimum(sentences.lengths[chosen], LONGEST_RUN))


def _endings(pool: Pool, chosen: Ints) -> Ints:
    """The positions at which a tail may enter them."""
    sentences = pool.voice.sentences
    lengths = np.minimum(sentences.lengths[chosen], LONGEST_RUN)
    return ranges(sentences.starts[chosen] + sentences.lengths[chosen] - lengths, lengths)


def _is_possible(splices: Splices) -> Flags:
    """The cheap part of the rule against parroting: neither half is too much of the whole."""
    from_head = splices.leaves - splices.start + 1
    from_tail = splices.end - splices.enters + splices.overlap
    is_new = np.maximum(from_head, from_tail) <= longest_allowed_run(splices.length)
    is_possible: Flags = is_new & (splices.length >= 3) & (splices.length <= LONGEST)
    return is_possible


def _promise(splices: Splices, prompt: Prompt) -> Floats:
    """A rough guess at the judge's verdict, for a tenth of the work."""
    text, word_stats, sentences = (
        splices.voice.chain.text,
        splices.voice.word_stats,
        splices.voice.sentences,
    )
    leaves, enters, overlap = splices.leaves, splices.enters, splices.overlap
    before, after = word_stats.vectors.similarity(
        text[np.array([leaves - overlap, leaves + 1])],
        text[np.array([enters - overlap, enters + 1])],
    )
    mismatched = sentences.asks[splices.head] != sentences.asks[splices.tail]
    whole = before + after + np.maximum(before, after) + np.log(overlap) - 1.5 * mismatched
    on_topic = prompt.coverage(splices.words) if prompt.places else 0
    relevant = 3 * on_topic + prompt.answers.fit_of(splices.head)
    odd = 0.15 * np.minimum(word_stats.rarity[text[splices.end]], 8)
    length = np.log(splices.length)
    promise: Floats = whole + relevant + odd - length - 1.5 * np.maximum(length - 2, 0)
    return promise
