"""Gathering splices for the judge to choose among.

The search is bounded by counts and never by time, so the same seed gives the same result.
"""

import numpy as np

from shaney.voice.arrays import Ints, best, ranges
from shaney.voice.rules import MAX_RUN, MIN_WORDS, max_shared_run
from shaney.voice.search.phrases import Phrase
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import MAX_SPLICE_WORDS, Splices

_ON_TOPIC = 40
_ANSWERS = 20
_ANSWERS_AS_TAILS = 10
_AT_RANDOM = 8
_MIN_SENTENCES = 25
_TRIES_PER_JOKE = 24
_PLACES_OF_A_PHRASE = 100
_RESTING_WEIGHT = 0.2  # Of a sentence's claim to be on the topic.
_LENGTH_PADDING = 8  # Added to each length, so that very short sentences do not always win.
_MIN_JITTER = 0.4  # Each score is scaled by a random factor between this and 1.


def gather(pool: Pool, prompt: Prompt, phrase: Phrase, tries: int) -> Splices:
    """Splice sentences on the topic, answers, jokes and a few others with any."""
    on_topic = _on_topic(pool, prompt, phrase)
    answers = prompt.answers.sentences
    answers = answers[~pool.is_resting(answers)][:_ANSWERS]
    others = pool.varied_sentences(max(_AT_RANDOM, _MIN_SENTENCES - len(on_topic) - len(answers)))
    heads = _openings(pool, np.concatenate([on_topic, answers, others]))
    tails = _endings(pool, np.concatenate([on_topic, answers[:_ANSWERS_AS_TAILS]]))
    funny = pool.funny_sentences(tries // _TRIES_PER_JOKE)
    seams = (
        *_with_any(pool, heads, tails, tries),
        _meetings(pool, heads, np.append(tails, _endings(pool, funny)), tries // 2),
        _meetings(pool, _openings(pool, funny), tails, tries // 2),
    )
    return sayable(pool, Splices.at_shared_words(pool.voice, np.hstack(seams)))


def vary(pool: Pool, splices: Splices, tries: int) -> Splices:
    """Give some splices' heads other tails, and their tails other heads."""
    heads, tails = _openings(pool, splices.head), _endings(pool, splices.tail)
    seams = (
        *_with_any(pool, splices.leaves, splices.enters, tries),
        _meetings(pool, heads, tails, tries // 2),
    )
    return sayable(pool, Splices.at_shared_words(pool.voice, np.hstack(seams)))


def _with_any(pool: Pool, heads: Ints, tails: Ints, tries: int) -> tuple[Ints, Ints]:
    """Pair the positions in some heads with any tails, and those in some tails with any heads."""
    each = 1 + tries // (len(heads) + len(tails) + 1)
    return np.array(pool.partners(heads, each)), np.array(pool.partners(tails, each)[::-1])


def _meetings(pool: Pool, heads: Ints, tails: Ints, limit: int) -> tuple[Ints, Ints]:
    """Pair the positions in some heads with those in some tails that have the same word."""
    text = pool.voice.chain.text
    tails = tails[text[tails].argsort(kind="stable")]
    firsts = text[tails].searchsorted(text[heads], "left")
    counts = text[tails].searchsorted(text[heads], "right") - firsts
    step = 1 + counts.sum() // limit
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
    coverage = prompt.coverage(sentences.words(found, 2 * MAX_RUN))
    if phrase:
        with_phrase = sentences.original[sentences.at(places[-1])]
        coverage = coverage + np.isin(sentences.original[found], with_phrase)
    claim = coverage * (1 + pool.laughter(found))
    claim[pool.is_resting(found)] *= _RESTING_WEIGHT
    scores = np.where(lengths > 1, claim / np.sqrt(lengths + _LENGTH_PADDING), 0)
    return found[best(scores * pool.rng.uniform(_MIN_JITTER, 1, len(found)), _ON_TOPIC)]


def _openings(pool: Pool, chosen: Ints) -> Ints:
    """Return the positions at which a head may leave these sentences."""
    sentences = pool.voice.sentences
    return ranges(sentences.starts[chosen], np.minimum(sentences.lengths[chosen], MAX_RUN))


def _endings(pool: Pool, chosen: Ints) -> Ints:
    """Return the positions at which a tail may enter these sentences."""
    sentences = pool.voice.sentences
    lengths = np.minimum(sentences.lengths[chosen], MAX_RUN)
    return ranges(sentences.starts[chosen] + sentences.lengths[chosen] - lengths, lengths)


def sayable(pool: Pool, splices: Splices) -> Splices:
    """Keep the splices that pass the cheap rules: neither half may be most of the whole."""
    from_head = splices.leaves - splices.start + 1
    from_tail = splices.end - splices.enters + splices.overlap
    is_new = np.maximum(from_head, from_tail) <= max_shared_run(splices.length)
    fits = (splices.length >= MIN_WORDS) & (splices.length <= MAX_SPLICE_WORDS)
    return splices[is_new & fits & pool.may_join(splices.head, splices.tail)].distinct()
