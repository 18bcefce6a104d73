"""Phrases: collocations such as "soup jail", and among them the running jokes."""

from collections.abc import Sequence
from itertools import pairwise

from shaney.markov import UNKNOWN, MarkovChain
from shaney.voice.search.pool import Pool

Phrase = tuple[int, ...]  # The states of one word or more.

MAX_PHRASE_WORDS = 3  # A longer one leaves no room for a seam in a sentence of usual length.
_MIN_USES = 3
_MIN_LIFT = 50  # Pointwise mutual information, before the logarithm.
_MIN_DICE = 0.08
_MIN_JOKE_MEMBERS = 2
_MIN_JOKE_DAYS = 3


def phrase_around(chain: MarkovChain, states: Sequence[int], word: int) -> Phrase:
    """Extend a word of some text with the neighbours that it usually occurs with."""
    start = states.index(word)
    end = start + 1
    while end - start < MAX_PHRASE_WORDS:
        if end < len(states) and _is_collocation(chain, states[end - 1], states[end]):
            end += 1
        elif start > 0 and _is_collocation(chain, states[start - 1], states[start]):
            start -= 1
        else:
            break
    return tuple(states[start:end])


def draw_running_joke(pool: Pool) -> Phrase:
    """Return a random sentence's running joke, if any, so each comes up as often as it is used."""
    chain, sentences, stats = pool.voice.chain, pool.voice.sentences, pool.voice.word_stats
    for sentence in pool.random_sentences(1):
        states = chain.text[sentences.positions(sentence)].tolist()
        # "would be" is a collocation too, but is only grammar.
        pairs = [
            (first, second)
            for first, second in pairwise(states)
            if stats.is_rare[first]
            and stats.is_rare[second]
            and _is_collocation(chain, first, second)
        ]
        if pairs and _is_running_joke(pool, pair := pairs[pool.rng.integers(len(pairs))]):
            return pair
    return ()


def _is_collocation(chain: MarkovChain, first: int, second: int) -> bool:
    """Tell whether two words meet far more often than by chance, and in many of their uses."""
    if UNKNOWN in (first, second) or first == second:
        return False
    together = len(chain.occurrences([first, second]))
    apart = int(chain.counts[first]), int(chain.counts[second])
    return (
        together >= _MIN_USES
        and together * len(chain.text) >= _MIN_LIFT * apart[0] * apart[1]
        and 2 * together >= _MIN_DICE * sum(apart)
    )


def _is_running_joke(pool: Pool, phrase: Phrase) -> bool:
    """Tell whether several members have used a phrase on several days, in messages that survive."""
    conversation = pool.voice.conversation
    _, messages = pool.uses(phrase)
    return (
        len(set(conversation.authors[messages].tolist())) >= _MIN_JOKE_MEMBERS
        and len(set(conversation.days(messages).tolist())) >= _MIN_JOKE_DAYS
    )
