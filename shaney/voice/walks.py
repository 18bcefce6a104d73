"""Sentences for where one splice will not do: plain walks, longer splices, and endings.

Each is given as the positions of its words in the chain.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Flags, Ints, best, ranges
from shaney.voice.judge.network import WHOLE, judge
from shaney.voice.judge.ranking import Taste
from shaney.voice.search.candidates import appeal
from shaney.voice.search.habits import Shape
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import LONGEST, Splices

_MOST_WORDS = 60
_PICKS_A_STEP = 12

# For walks through a word.
_NEAR = 4  # How far from the word its sentence may be cut.
_LONGEST_END = 7
_PARTNERS_OF_A_CUT = 100
_ENDS_KEPT = 6

# For endings.
_TASTE = Taste(whole=3, answers=0, funny=2)
_NOISE = 0.1
_LONGEST_CONTEXT = 3
_PLACES = 40
_WORDS_BEFORE_THE_SEAM = 5
_JUDGED = 600
_ENDINGS_TRIED = 60


def plain_walks(pool: Pool, order: int, tries: int) -> Iterator[list[int]]:
    """Yield walks in which each word depends only on the `order` words before it, as in 1984."""
    for _ in range(tries):
        for start in pool.voice.sentences.starts[pool.varied_sentences(1)].tolist():
            if walk := walk_on(pool, start, order):
                yield walk


def walk_on(pool: Pool, start: int, order: int) -> list[int] | None:
    """Walk from a position to the end of a sentence. Return None if that takes too many words."""
    chain, sentences = pool.voice.chain, pool.voice.sentences
    walk = [start]
    context = [int(chain.text[start - 1])]
    while len(walk) <= _MOST_WORDS:
        context = [*context, int(chain.text[walk[-1]])][-order:]
        picks = pool.places_of(context, _PICKS_A_STEP)
        picks = picks[chain.spelled[picks] == chain.spelled[walk[-1]]]
        if len(picks) > 1:
            # A sentence sent two hundred times counts about as much as one sent once.
            draws = pool.rng.random(len(picks)) * sentences.copies[sentences.at(picks)]
            walk[-1] = int(picks[draws.argmin()])
        if chain.text[walk[-1] + 1] == BOUNDARY:
            return walk
        walk.append(walk[-1] + 1)
    return None


def walks_through(pool: Pool, prompt: Prompt, position: int) -> Iterator[list[int]]:
    """Yield a word from deep in a long sentence, with a new opening and ending. Best first."""
    voice, sentences = pool.voice, pool.voice.sentences
    (sentence,) = sentences.at(np.array([position]))
    whole = sentences.starts[sentence] + np.arange(sentences.lengths[sentence])
    near = whole[abs(whole - position) <= _NEAR]

    def most_whole(splices: Splices, is_short: Flags) -> Splices:
        splices = splices[is_short & pool.survives(splices.head) & pool.survives(splices.tail)]
        return splices[best(judge(splices, prompt)[:, WHOLE], _ENDS_KEPT)]

    openings = Splices(voice, *pool.partners(near[near <= position], _PARTNERS_OF_A_CUT)[::-1])
    openings = most_whole(openings, openings.leaves - openings.start < _LONGEST_END)
    endings = Splices(voice, *pool.partners(near[near >= position], _PARTNERS_OF_A_CUT))
    endings = most_whole(endings, endings.end - endings.enters < _LONGEST_END)
    for first, last in sorted(product(range(len(openings)), range(len(endings))), key=sum):
        yield [
            *range(openings.start[first], openings.leaves[first]),
            *range(openings.enters[first], endings.leaves[last]),
            *range(endings.enters[last], endings.end[last] + 1),
        ]


def endings(pool: Pool, prompt: Prompt, opening: Sequence[int]) -> Iterator[list[int]]:
    """Yield ways to finish someone's opening, starting with those that match most of its end."""
    text = pool.voice.chain.text
    places: Ints = np.empty(0, np.int32)
    for length in range(min(_LONGEST_CONTEXT, len(opening)), 0, -1):
        places = pool.places_of(opening[-length:], _PLACES)
        places = places[text[places + 1] != BOUNDARY]
        yield from _spliced(pool, prompt, places + 1)
    if not len(places):
        return
    for place in pool.rng.choice(places, _ENDINGS_TRIED).tolist():
        if walk := walk_on(pool, place + 1, order=1):
            yield walk


def _spliced(pool: Pool, prompt: Prompt, firsts: Ints) -> Iterator[list[int]]:
    """Yield endings that start at one of some positions and soon cross to another sentence."""
    sentences = pool.voice.sentences
    around = sentences.at(firsts)
    left = sentences.starts[around] + sentences.lengths[around] - firsts
    seams = np.unique(ranges(firsts, np.minimum(left, _WORDS_BEFORE_THE_SEAM)))
    splices = Splices(pool.voice, *pool.partners(seams, 1 + _JUDGED // (len(seams) + 1)))
    is_short = (splices.end - splices.enters < LONGEST / 2) & (splices.head != splices.tail)
    splices = splices[is_short & pool.survives(splices.tail)]
    if not len(splices):
        return
    scores = judge(splices, prompt) @ np.array(_TASTE) + prompt.coverage(splices.words)
    scores += appeal(pool, splices, Shape())
    for index in best(scores + _NOISE * pool.rng.gumbel(size=len(splices)), _ENDINGS_TRIED):
        leaves, enters = splices.leaves[index], splices.enters[index]
        yield [
            *range(firsts[firsts <= leaves].max(), leaves),
            *range(enters, splices.end[index] + 1),
        ]
