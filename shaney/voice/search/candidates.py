"""Gathering the splices worth judging.

The search is bounded by counts and never by time, so the same seed gives the same result.
"""

from typing import NamedTuple

import numpy as np

from shaney.voice.arrays import Flags, Floats, Ints, best, ranges
from shaney.voice.rules import FEWEST_WORDS, LONGEST_RUN, longest_allowed_run
from shaney.voice.search.habits import Shape
from shaney.voice.search.phrases import Phrase
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import LONGEST, Splices

_ON_TOPIC = 40
_ANSWERS = 20
_ANSWERS_AS_TAILS = 10
_AT_RANDOM = 8
_KEPT_FOR_EACH_JOKE = 3
_WORDS_IN_A_JOKE = 5
_PLACES_OF_A_PHRASE = 100
_MEETINGS_FOR_EACH_KEPT = 4
_LEFT_OF_RESTING = 0.2  # Of a sentence's claim to be on the topic.
_FEWEST_SENTENCES = 25
_TRIED_FOR_EACH_KEPT = 8
_LENGTH_PADDING = 8  # Added to each length, so that very short sentences do not always win.
_LEAST_LUCK = 0.4  # Each score is scaled by a random factor between this and 1.

# These are on the scale of the judge's marks, as a taste weighs them.
_WORTH_OF_A_LAUGH = 1.0
_COST_OF_RESTING = 1

# The weights of the rough guess that decides which splices the judge sees.
_COST_OF_HALF_A_QUESTION = 1.5
_WORTH_OF_THE_TOPIC = 3
_WORTH_OF_THE_PHRASE = 4
_WEIGHT_OF_APPEAL = 1.2
_WORTH_OF_A_RARE_END = 0.15
_MOST_RARITY = 8
_COST_OF_RAMBLING = 1.5
_RAMBLING_LOG_LENGTH = 2.4  # About eleven words.


class Aim(NamedTuple):
    """What a search is after, beside a whole sentence that bears on the prompt."""

    shape: Shape = Shape()
    phrase: Phrase = ()  # Words that it should have in a row.


def gather(pool: Pool, prompt: Prompt, most: int, aim: Aim) -> Splices:
    """Splice sentences on the topic, answers, jokes and a few others with any. Keep the best."""
    on_topic = _on_topic(pool, prompt, aim.phrase)
    answers = prompt.answers.sentences
    answers = answers[~pool.is_resting(answers)][:_ANSWERS]
    examples = aim.shape.examples(pool)
    others = pool.varied_sentences(
        max(_AT_RANDOM, _FEWEST_SENTENCES - len(on_topic) - len(answers))
    )
    heads = _openings(pool, np.concatenate([on_topic, answers, examples, others]))
    tails = _endings(pool, np.concatenate([on_topic, answers[:_ANSWERS_AS_TAILS], examples]))
    each = 1 + most * _TRIED_FOR_EACH_KEPT // (len(heads) + len(tails) + 1)
    funny = pool.funny_sentences(most // _KEPT_FOR_EACH_JOKE)
    meetings = most * _MEETINGS_FOR_EACH_KEPT
    pairs = (
        pool.partners(heads, each),  # A chosen head with any tail.
        pool.partners(tails, each)[::-1],  # Any head with a chosen tail.
        _meetings(pool, heads, np.append(tails, _endings(pool, funny)), meetings),
        _meetings(pool, _openings(pool, funny), tails, meetings),
    )
    splices = Splices.at_shared_words(pool.voice, np.hstack(pairs))
    splices = splices[
        _is_possible(splices) & pool.survives(splices.head) & pool.survives(splices.tail)
    ]
    splices = splices.distinct()
    promise = _promise(splices, prompt) + _WEIGHT_OF_APPEAL * appeal(pool, splices, aim.shape)
    if aim.phrase:
        promise += _WORTH_OF_THE_PHRASE * splices.contain(aim.phrase)
    return splices[best(promise + pool.rng.random(len(splices)), most)]


def appeal(pool: Pool, splices: Splices, shape: Shape) -> Floats:
    """Score what the judge cannot see: a laugh drawn, material that rests, the room's habits."""
    # Two words of a joke are no joke.
    kept = np.array([splices.leaves - splices.start, splices.end - splices.enters]) + 1
    shares = np.minimum(kept / _WORDS_IN_A_JOKE, 1) ** 2
    laughs = pool.laughter(np.array([splices.head, splices.tail]))
    laughter = _WORTH_OF_A_LAUGH * (shares * laughs).max(axis=0)
    resting = np.add(pool.is_resting(splices.head), pool.is_resting(splices.tail), dtype=int)
    scores: Floats = laughter - _COST_OF_RESTING * resting - shape.misfit(splices)
    return scores


def _meetings(pool: Pool, heads: Ints, tails: Ints, most: int) -> tuple[Ints, Ints]:
    """Pair the positions in some heads with those in some tails that have the same word."""
    text = pool.voice.chain.text
    tails = tails[text[tails].argsort(kind="stable")]
    firsts = text[tails].searchsorted(text[heads], "left")
    counts = text[tails].searchsorted(text[heads], "right") - firsts
    step = 1 + counts.sum() // most
    return heads.repeat(counts)[::step], tails[ranges(firsts, counts)[::step]]


def _on_topic(pool: Pool, prompt: Prompt, phrase: Phrase) -> Ints:
    """Pick short sentences that cover much of the topic, and different ones each time."""
    places = [*prompt.places.values()]
    if phrase:
        places.append(pool.places_of(phrase, _PLACES_OF_A_PHRASE))
    if not places:
        return np.empty(0, np.intp)
    sentences = pool.voice.sentences
    found = sentences.at(np.concatenate(places))
    found = found[np.unique(sentences.original[found], return_index=True)[1]]
    lengths = sentences.lengths[found]
    coverage = prompt.coverage(sentences.words(found, 2 * LONGEST_RUN))
    if phrase:
        with_phrase = sentences.original[sentences.at(places[-1])]
        coverage = coverage + np.isin(sentences.original[found], with_phrase)
    claim = coverage * (1 + pool.laughter(found))
    claim[pool.is_resting(found)] *= _LEFT_OF_RESTING
    scores = np.where(lengths > 1, claim / np.sqrt(lengths + _LENGTH_PADDING), 0)
    luck = pool.rng.uniform(_LEAST_LUCK, 1, len(found))
    return found[best(scores * luck, _ON_TOPIC)]


def _openings(pool: Pool, chosen: Ints) -> Ints:
    """Return the positions at which a head may leave these sentences."""
    sentences = pool.voice.sentences
    return ranges(sentences.starts[chosen], np.minimum(sentences.lengths[chosen], LONGEST_RUN))


def _endings(pool: Pool, chosen: Ints) -> Ints:
    """Return the positions at which a tail may enter these sentences."""
    sentences = pool.voice.sentences
    lengths = np.minimum(sentences.lengths[chosen], LONGEST_RUN)
    return ranges(sentences.starts[chosen] + sentences.lengths[chosen] - lengths, lengths)


def _is_possible(splices: Splices) -> Flags:
    """Apply the cheap part of the rule against parroting: neither half may be most of the whole."""
    from_head = splices.leaves - splices.start + 1
    from_tail = splices.end - splices.enters + splices.overlap
    is_new = np.maximum(from_head, from_tail) <= longest_allowed_run(splices.length)
    is_possible: Flags = is_new & (splices.length >= FEWEST_WORDS) & (splices.length <= LONGEST)
    return is_possible


def _promise(splices: Splices, prompt: Prompt) -> Floats:
    """Guess roughly at the judge's verdict, for a tenth of the work."""
    voice = splices.voice
    text, word_stats, sentences = voice.chain.text, voice.word_stats, voice.sentences
    leaves, enters, overlap = splices.leaves, splices.enters, splices.overlap
    before, after = word_stats.vectors.similarity(
        text[np.array([leaves - overlap, leaves + 1])],
        text[np.array([enters - overlap, enters + 1])],
    )
    mismatched = sentences.asks[splices.head] != sentences.asks[splices.tail]
    alike = before + after + np.maximum(before, after)
    whole = alike + np.log(overlap) - _COST_OF_HALF_A_QUESTION * mismatched
    on_topic = prompt.coverage(splices.words) if prompt.places else 0
    relevant = _WORTH_OF_THE_TOPIC * on_topic + prompt.answers.fit_of(splices.head)
    odd = _WORTH_OF_A_RARE_END * np.minimum(word_stats.rarity[text[splices.end]], _MOST_RARITY)
    log_length = np.log(splices.length)
    rambling = _COST_OF_RAMBLING * np.maximum(log_length - _RAMBLING_LOG_LENGTH, 0)
    promise: Floats = whole + relevant + odd - log_length - rambling
    return promise
