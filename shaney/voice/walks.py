"""Where one splice will not do: plain walks, longer splices and endings, as chain positions."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from shaney.markov import BOUNDARY, MarkovChain
from shaney.voice.arrays import Flags, Ints, best, ranges
from shaney.voice.judge.network import WHOLE, judge
from shaney.voice.judge.ranking import MarkWeights, score
from shaney.voice.judge.rough import rough_scores
from shaney.voice.search.candidates import sayable
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import MAX_SPLICE_WORDS, Splices

_MAX_WALK_WORDS = 60

# For walks through a word.
_MAX_CUT_DISTANCE = 4  # How far from the word its sentence may be cut.
_MAX_END_WORDS = 7

# For endings.
_ENDING_WEIGHTS = MarkWeights(whole=10, answers=0, funny=5)
WORD_PENALTY = 0.25  # With the opening, a sentence is long enough already.
_MAX_CONTEXT_WORDS = 3
_MAX_OPENING_WORDS = 8
_MAX_WORDS_BEFORE_SEAM = 5
_MAX_SPLICES = 4000
_MAX_ENDINGS = 60


def plain_walks(pool: Pool, order: int, tries: int) -> Iterator[list[int]]:
    """Yield walks in which each word depends only on the `order` words before it, as in 1984."""
    for _ in range(tries):
        for start in pool.voice.sentences.starts[pool.varied_sentences(1)].tolist():
            if walk := _walk_from(pool, start, order):
                yield walk


def _walk_from(pool: Pool, start: int, order: int) -> list[int] | None:
    """Walk from a position to the end of a sentence. Return None if that takes too many words."""
    chain = pool.voice.chain
    walk = [start]
    context = [int(chain.text[start - 1])]
    while len(walk) <= _MAX_WALK_WORDS:
        context = [*context, int(chain.text[walk[-1]])][-order:]
        if len(chain.occurrences(context)) > 1:
            walk[-1] = _take_fork(pool, walk, context)
        if chain.text[walk[-1] + 1] == BOUNDARY:
            return walk
        walk.append(walk[-1] + 1)
    return None


def _take_fork(pool: Pool, walk: list[int], context: list[int]) -> int:
    """Draw a position with the same context and spelling as a walk's last."""
    spelled, sentences = pool.voice.chain.spelled, pool.voice.sentences
    picks = pool.places_of(context, limit=12)
    picks = picks[spelled[picks] == spelled[walk[-1]]]
    around = sentences.at(picks)
    # A sentence sent two hundred times counts about as much as one sent once.
    draws = pool.rng.random(len(picks)) * sentences.copies[around]
    if len(walk) > 1:
        left = sentences.at(np.array(walk[-2:-1]))
        is_allowed = (picks == walk[-1]) | pool.may_join(left, around)
        picks, draws = picks[is_allowed], draws[is_allowed]
    return int(picks[draws.argmin()]) if len(picks) else walk[-1]


def walks_through(pool: Pool, prompt: Prompt, position: int) -> Iterator[list[int]]:
    """Yield a word from deep in a long sentence, with a new opening and ending. Best first."""
    voice, sentences = pool.voice, pool.voice.sentences
    whole = np.array(sentences.positions(sentences.of(position)))
    near = whole[abs(whole - position) <= _MAX_CUT_DISTANCE]

    def most_whole(splices: Splices, is_short: Flags) -> Splices:
        splices = splices[is_short & pool.may_join(splices.head, splices.tail)]
        return splices[best(judge(splices, prompt)[:, WHOLE], limit=6)]

    openings = Splices(voice, *pool.partners(near[near <= position], each=60)[::-1])
    openings = most_whole(openings, openings.leaves - openings.start < _MAX_END_WORDS)
    endings = Splices(voice, *pool.partners(near[near >= position], each=60))
    endings = most_whole(endings, endings.end - endings.enters < _MAX_END_WORDS)
    for first, last in sorted(product(range(len(openings)), range(len(endings))), key=sum):
        yield [
            *range(openings.start[first], openings.leaves[first]),
            *range(openings.enters[first], endings.leaves[last]),
            *range(endings.enters[last], endings.end[last] + 1),
        ]


def endings(pool: Pool, prompt: Prompt, opening: Sequence[int]) -> Iterator[list[int]]:
    """Yield ways to finish someone's opening, starting with those that match most of its end."""
    chain = pool.voice.chain
    context = as_positions(chain, opening[-_MAX_OPENING_WORDS:])
    places: Ints = np.empty(0, np.int32)
    for length in range(min(_MAX_CONTEXT_WORDS, len(opening)), 0, -1):
        places = pool.places_of(opening[-length:], limit=100)
        splices = spliced_endings(pool, prompt, places)
        scores = score(pool, prompt, splices, judge(splices, prompt, context), _ENDING_WEIGHTS)
        yield from splices[best(scores - WORD_PENALTY * splices.length, _MAX_ENDINGS)].walks()
    for place in pool.rng.choice(places, _MAX_ENDINGS).tolist() if len(places) else ():
        if chain.text[place + 1] != BOUNDARY and (walk := _walk_from(pool, place + 1, order=1)):
            yield walk


def as_positions(chain: MarkovChain, states: Sequence[int]) -> Ints:
    """Find each word somewhere, for the judge to read. Position 0 stands for an unknown one."""
    return np.array([(chain.occurrences([state]) or [0])[0] for state in states], np.intp)


def spliced_endings(pool: Pool, prompt: Prompt, places: Ints) -> Splices:
    """Shortlist endings that start after one of some places and soon cross to another sentence."""
    sentences = pool.voice.sentences
    firsts = np.unique(places[pool.voice.chain.text[places + 1] != BOUNDARY] + 1)
    left = sentences.ends(sentences.at(firsts)) + 1 - firsts
    seams = np.unique(ranges(firsts, np.minimum(left, _MAX_WORDS_BEFORE_SEAM)))
    leaves, enters = pool.partners(seams, 1 + _MAX_SPLICES // (len(seams) + 1))
    splices = Splices(pool.voice, leaves, enters, firsts[firsts.searchsorted(leaves, "right") - 1])
    splices = sayable(pool, splices[splices.end - splices.enters < MAX_SPLICE_WORDS / 2])
    return splices[best(rough_scores(splices, prompt), limit=300)]
