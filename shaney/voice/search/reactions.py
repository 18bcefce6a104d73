"""Reactions: the short things that several members have each said, such as "lol" or "same"."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Flags, Ints, best
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt

LONGEST_REACTION = 3
_MEMBERS = 3
_CONSIDERED = 6
_LEAST_FIT = 0.3  # Or a greeting could follow a message that is only a little like another.
_LEAST_LUCK = 0.4  # Each score is scaled by a random factor between this and 1.
_SHARE_ON_ITS_OWN = 0.06  # "wow" often stands alone. "the" does only by a slip of the finger.


class Reaction(NamedTuple):
    """A short sentence that may be said as it is, because several members have said it."""

    positions: range
    witnesses: list[int]  # A position in each of three members' messages that hold it.


def reactions(pool: Pool, prompt: Prompt) -> Iterator[Reaction]:
    """Yield the reactions that members gave to messages like the prompt, likeliest first."""
    sentences, chain = pool.voice.sentences, pool.voice.chain
    answers = prompt.answers
    is_apt = _could_react(pool, answers.sentences) & (answers.fits >= _LEAST_FIT)
    short = answers.sentences[is_apt]
    votes = answers.votes[is_apt] * answers.fits[is_apt]
    _, first, which = np.unique(sentences.original[short], return_index=True, return_inverse=True)
    scores = np.bincount(which, votes) * np.log1p(sentences.copies[short[first]])
    luck = pool.rng.uniform(_LEAST_LUCK, 1, len(first))
    for sentence in short[first[best(scores * luck, _CONSIDERED)]]:
        start = sentences.starts[sentence]
        positions = range(start, start + sentences.lengths[sentence])
        states = chain.text[positions].tolist()
        if sentences.copies[sentence] < _SHARE_ON_ITS_OWN * len(chain.occurrences(states)):
            continue
        if witnesses := pool.witnesses([BOUNDARY, *states, BOUNDARY], _MEMBERS):
            yield Reaction(positions, witnesses)


def _could_react(pool: Pool, among: Ints) -> Flags:
    """Tell for each sentence whether it is short, often said, and not a question."""
    sentences = pool.voice.sentences
    is_short = sentences.lengths[among] <= LONGEST_REACTION
    letters = pool.voice.word_stats.letters[sentences.words(among, LONGEST_REACTION)].sum(axis=1)
    is_short &= letters > sentences.lengths[among]  # A stray letter says nothing.
    return is_short & (sentences.copies[among] >= _MEMBERS) & ~sentences.asks[among]
