"""Gathering splices for the judge to choose among.

The search is bounded by counts and never by time, so the same seed gives the same result.
"""

import numpy as np

from shaney.voice.arrays import Ints, best, ranges
from shaney.voice.rules import MAX_RUN, MIN_WORDS, max_shared_run
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Phrase, Prompt
from shaney.voice.search.splices import MAX_SPLICE_WORDS, Splices

Seams = tuple[Ints, Ints]  # Positions in heads, and of the same words in tails.

_MAX_RUNS = np.array([max_shared_run(length) for length in range(MAX_SPLICE_WORDS + 1)])
_MAX_ANSWERS = 20
_MAX_ANSWER_TAILS = 10
_MIN_RANDOM = 8
_TRIES_PER_JOKE = 24
_REUSE_WEIGHT = 0.2  # Scales the relevance of a sentence that a recent post used.
_LENGTH_PADDING = 8  # Added to each length, so that very short sentences do not always win.
_MIN_JITTER = 0.4  # Each score is scaled by a random factor between this and 1.


def gather(pool: Pool, prompt: Prompt, phrase: Phrase, tries: int, width: int = 25) -> Splices:
    """Splice sentences on the topic, answers, jokes, and others up to `width`, with any."""
    on_topic = _on_topic(pool, prompt, phrase)
    answers = prompt.answers.sentences
    answers = answers[~pool.was_used(answers)][:_MAX_ANSWERS]
    others = pool.varied_sentences(max(_MIN_RANDOM, width - len(on_topic) - len(answers)))
    heads = _openings(pool, np.concatenate([on_topic, answers, others]))
    tails = _endings(pool, np.concatenate([on_topic, answers[:_MAX_ANSWER_TAILS]]))
    funny = pool.funny_sentences(tries // _TRIES_PER_JOKE)
    to_jokes = _meetings(pool, heads, np.append(tails, _endings(pool, funny)), tries // 2)
    from_jokes = _meetings(pool, _openings(pool, funny), tails, tries // 2)
    return _splice(pool, heads, tails, tries, [to_jokes, from_jokes])


def vary(pool: Pool, splices: Splices, tries: int) -> Splices:
    """Give some splices' heads other tails, and their tails other heads."""
    swaps = _meetings(pool, _openings(pool, splices.head), _endings(pool, splices.tail), tries // 2)
    return _splice(pool, splices.leaves, splices.enters, tries, [swaps])


def _splice(pool: Pool, heads: Ints, tails: Ints, tries: int, seams: list[Seams]) -> Splices:
    """Splice some heads with any tails, some tails with any heads, and at the given seams."""
    each = 1 + tries // (len(heads) + len(tails) + 1)
    seams = [pool.partners(heads, each), pool.partners(tails, each)[::-1], *seams]
    return sayable(pool, Splices.at_shared_words(pool.voice, np.hstack(seams)))


def _meetings(pool: Pool, heads: Ints, tails: Ints, limit: int) -> Seams:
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
        places.append(pool.places_of(phrase, limit=100))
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
    relevance = coverage * (1 + pool.laughter(found))
    relevance[pool.was_used(found)] *= _REUSE_WEIGHT
    scores = np.where(lengths > 1, relevance / np.sqrt(lengths + _LENGTH_PADDING), 0)
    return found[best(scores * pool.rng.uniform(_MIN_JITTER, 1, len(found)), limit=40)]


def _openings(pool: Pool, chosen: Ints) -> Ints:
    """Return the positions at which a head may leave these sentences."""
    sentences = pool.voice.sentences
    return ranges(sentences.starts[chosen], np.minimum(sentences.lengths[chosen], MAX_RUN))


def _endings(pool: Pool, chosen: Ints) -> Ints:
    """Return the positions at which a tail may enter these sentences."""
    sentences = pool.voice.sentences
    lengths = np.minimum(sentences.lengths[chosen], MAX_RUN)
    return ranges(sentences.ends(chosen) + 1 - lengths, lengths)


def sayable(pool: Pool, splices: Splices) -> Splices:
    """Keep the splices that pass the cheap rules: neither half may be most of the whole."""
    from_head = splices.leaves - splices.start + 1
    from_tail = splices.end - splices.enters + splices.overlap
    is_new = np.maximum(from_head, from_tail) <= _MAX_RUNS.take(splices.length, mode="clip")
    fits = (splices.length >= MIN_WORDS) & (splices.length <= MAX_SPLICE_WORDS)
    return splices[is_new & fits & pool.may_join(splices.head, splices.tail)].distinct()
