"""Ways to finish someone else's opening. Each is the positions of the words that follow it."""

from collections.abc import Iterator, Sequence

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Ints, best, ranges
from shaney.voice.judge import Taste, judge
from shaney.voice.pool import Pool
from shaney.voice.prompt import Prompt
from shaney.voice.splices import LONGEST, Splices
from shaney.voice.walks import walk_on

_TASTE = Taste(whole=3, answers=0, funny=2)
_LONGEST_CONTEXT = 3
_PLACES = 40
_WORDS_BEFORE_THE_SEAM = 5
_JUDGED = 600
_TRIED = 60


def endings(pool: Pool, prompt: Prompt, opening: Sequence[int]) -> Iterator[list[int]]:
    """Those that go on from more of the opening's last words come first."""
    text = pool.voice.chain.text
    places: Ints = np.empty(0, np.int32)
    for length in range(min(_LONGEST_CONTEXT, len(opening)), 0, -1):
        places = pool.places_of(opening[-length:], _PLACES)
        places = places[text[places + 1] != BOUNDARY]
        yield from _spliced(pool, prompt, places + 1)
    for place in pool.rng.choice(places, _TRIED).tolist() if len(places) else ():
        if walk := walk_on(pool, place + 1, order=1):
            yield walk


def _spliced(pool: Pool, prompt: Prompt, firsts: Ints) -> Iterator[list[int]]:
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
    for index in best(scores + 0.1 * pool.rng.gumbel(size=len(splices)), _TRIED):
        leaves, enters = splices.leaves[index], splices.enters[index]
        yield [
            *range(firsts[firsts <= leaves].max(), leaves),
            *range(enters, splices.end[index] + 1),
        ]
