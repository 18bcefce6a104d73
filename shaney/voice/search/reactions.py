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
_DRAWN_AT_RANDOM = 200
_VOTE_OF_A_RANDOM_ONE = 0.004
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
    is_short = _could_react(pool, answers.sentences)
    usual = pool.random_sentences(_DRAWN_AT_RANDOM)
    usual = usual[_could_react(pool, usual)]
    # What the channel says to anything gets a small vote, for when nothing is like the prompt.
    short = np.append(answers.sentences[is_short], usual)
    answer_votes = answers.votes[is_short] * answers.fits[is_short]
    votes = np.append(answer_votes, np.full(len(usual), _VOTE_OF_A_RANDOM_ONE))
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


def stands_alone(pool: Pool, word: int) -> bool:
    """Tell whether a word is often a sentence on its own, as "wow" is."""
    chain = pool.voice.chain
    alone = len(chain.occurrences([BOUNDARY, word, BOUNDARY]))
    return alone >= max(_MEMBERS, _SHARE_ON_ITS_OWN / 2 * len(chain.occurrences([BOUNDARY, word])))


def _could_react(pool: Pool, among: Ints) -> Flags:
    """Tell for each sentence whether it is short, often said, and not a question."""
    sentences = pool.voice.sentences
    is_short = sentences.lengths[among] <= LONGEST_REACTION
    return is_short & (sentences.copies[among] >= _MEMBERS) & ~sentences.asks[among]
