"""Reactions: the short things that several members have each said, such as "lol" or "same"."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Ints, best
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt

LONGEST_REACTION = 3
_MEMBERS = 3
_CONSIDERED = 6
_SHARE_ON_ITS_OWN = 0.06  # "wow" often stands alone. "the" does only by a slip of the finger.


class Reaction(NamedTuple):
    positions: range
    witnesses: list[int]  # A position in each of three members' messages that hold it.


def reactions(pool: Pool, prompt: Prompt) -> Iterator[Reaction]:
    """Those that members gave to messages like the prompt, likeliest first."""
    sentences, chain, answers = pool.voice.sentences, pool.voice.chain, prompt.answers
    is_short = _could_react(pool, answers.sentences)
    usual = pool.random_sentences(200)
    usual = usual[_could_react(pool, usual)]
    # What the channel says to anything gets a small vote, for when nothing is like the prompt.
    short = np.append(answers.sentences[is_short], usual)
    votes = np.append(answers.votes[is_short] * answers.fits[is_short], np.full(len(usual), 0.004))
    _, first, which = np.unique(sentences.original[short], return_index=True, return_inverse=True)
    scores = np.bincount(which, votes) * np.log1p(sentences.copies[short[first]])
    for sentence in short[first[best(scores * pool.rng.uniform(0.4, 1, len(first)), _CONSIDERED)]]:
        start = sentences.starts[sentence]
        positions = range(start, start + sentences.lengths[sentence])
        states = chain.text[positions].tolist()
        if sentences.copies[sentence] < _SHARE_ON_ITS_OWN * len(chain.occurrences(states)):
            continue
        if witnesses := pool.witnesses([BOUNDARY, *states, BOUNDARY], _MEMBERS):
            yield Reaction(positions, witnesses)


def stands_alone(pool: Pool, word: int) -> bool:
    """Whether a word is often a sentence on its own, as "wow" is."""
    chain = pool.voice.chain
    alone = len(chain.occurrences([BOUNDARY, word, BOUNDARY]))
    return alone >= max(_MEMBERS, _SHARE_ON_ITS_OWN / 2 * len(chain.occurrences([BOUNDARY, word])))


def _could_react(pool: Pool, among: Ints) -> Ints:
    sentences = pool.voice.sentences
    is_short = sentences.lengths[among] <= LONGEST_REACTION
    return np.flatnonzero(is_short & (sentences.copies[among] >= _MEMBERS) & ~sentences.asks[among])
