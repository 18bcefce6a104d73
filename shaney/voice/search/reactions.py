"""Reactions: the short things that several members have each said, such as "lol" or "same"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from shaney.markov import BOUNDARY
from shaney.text.patterns import CUSTOM_EMOJI
from shaney.voice.arrays import Flags, Ints, best, ranges
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt

MAX_REACTION_WORDS = 3
_MEMBERS = 3
_CONSIDERED = 6
_MIN_FIT = 0.3
_MIN_FIT_FOR_EMOJI = 0.1
_MOSTLY_AN_ANSWER = 0.35  # The share of its uses that follow a question.
_MIN_JITTER = 0.4  # Each score is scaled by a random factor between this and 1.
_SHARE_ON_ITS_OWN = 0.06  # "wow" often stands alone. "the" does only by a slip of the finger.


class Reaction(NamedTuple):
    """A short sentence that may be said as it is, because several members have said it."""

    positions: range
    witnesses: list[int]  # A position in each of three members' messages that hold it.


def reactions(pool: Pool, prompt: Prompt, *, or_a_laugh: bool) -> Iterator[Reaction]:
    """Yield the reactions that suit a prompt, likeliest first. A laugh may do for a statement."""
    laughs = _laughs(pool) if or_a_laugh and not prompt.asks else []
    return _vouched_for(pool, [*_given_to_similar(pool, prompt), *laughs])


def emoji_given(pool: Pool, prompt: Prompt) -> list[tuple[str, tuple[int, ...]]]:
    """List the emoji that three members each gave to messages like a prompt, likeliest first.

    With each come the ids of three such answers.
    """
    from emoji import distinct_emoji_list  # Slow to import.

    voice, answers = pool.voice, prompt.answers
    sentences, conversation = voice.sentences, voice.conversation
    uses: dict[str, dict[int, int]] = defaultdict(dict)  # By emoji and author: a message's id.
    for message in answers.messages[answers.fits >= _MIN_FIT_FOR_EMOJI]:
        own = sentences.first_in[message] + np.arange(sentences.count_in[message])
        positions = ranges(sentences.starts[own], sentences.lengths[own])
        text = " ".join(voice.chain.spell(positions.tolist()))
        for emoji in [*sorted(distinct_emoji_list(text)), *re.findall(CUSTOM_EMOJI, text)]:
            uses[emoji].setdefault(conversation.authors[message], int(conversation.ids[message]))
    common = [emoji for emoji in uses if len(uses[emoji]) >= _MEMBERS]
    common.sort(key=lambda emoji: -len(uses[emoji]) * pool.rng.uniform(_MIN_JITTER, 1))
    return [(emoji, tuple(uses[emoji].values())[:_MEMBERS]) for emoji in common]


def is_stock_word(pool: Pool, word: int) -> bool:
    """Tell whether a word is a filler with which three members have each opened a sentence."""
    return bool(
        pool.voice.word_stats.is_filler[word] and pool.witnesses([BOUNDARY, word], _MEMBERS)
    )


def _vouched_for(pool: Pool, found: Iterable[int]) -> Iterator[Reaction]:
    """Yield those of some sentences that often stand alone, and that three members have sent."""
    sentences, chain = pool.voice.sentences, pool.voice.chain
    for sentence in found:
        start = sentences.starts[sentence]
        positions = range(start, start + sentences.lengths[sentence])
        states = chain.text[positions].tolist()
        if sentences.copies[sentence] < _SHARE_ON_ITS_OWN * len(chain.occurrences(states)):
            continue
        if witnesses := pool.witnesses([BOUNDARY, *states, BOUNDARY], _MEMBERS):
            yield Reaction(positions, witnesses)


def _given_to_similar(pool: Pool, prompt: Prompt) -> list[int]:
    """Return the short sentences that members most often gave to messages like the prompt."""
    voice, sentences, answers = pool.voice, pool.voice.sentences, prompt.answers
    openers = voice.chain.text[sentences.starts[answers.sentences]]
    # "yes" suits any question, but a greeting only what is much like the one that drew it.
    suits_any = prompt.asks & (voice.word_stats.after_questions[openers] >= _MOSTLY_AN_ANSWER)
    is_apt = _could_react(pool, answers.sentences) & (suits_any | (answers.fits >= _MIN_FIT))
    short = answers.sentences[is_apt]
    votes = answers.votes[is_apt] * answers.fits[is_apt]
    _, first, which = np.unique(sentences.original[short], return_index=True, return_inverse=True)
    scores = np.bincount(which, votes) * np.log1p(sentences.copies[short[first]])
    luck = pool.rng.uniform(_MIN_JITTER, 1, len(first))
    return list(short[first[best(scores * luck, _CONSIDERED)]])


def _laughs(pool: Pool) -> list[int]:
    written = pool.voice.written_laughs
    drawn = pool.rng.choice(written, min(len(written), _CONSIDERED), replace=False)
    found = pool.voice.sentences.first_in[drawn]
    return list(found[pool.holds(found) & _could_react(pool, found)])


def _could_react(pool: Pool, among: Ints) -> Flags:
    """Tell which sentences are short, common, and no questions."""
    sentences = pool.voice.sentences
    is_short = sentences.lengths[among] <= MAX_REACTION_WORDS
    letters = pool.voice.word_stats.letters[sentences.words(among, MAX_REACTION_WORDS)].sum(axis=1)
    is_short &= letters > sentences.lengths[among]  # A stray letter says nothing.
    return is_short & (sentences.copies[among] >= _MEMBERS) & ~sentences.asks[among]
