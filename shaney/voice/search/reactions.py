"""Reactions: the short things that several members have each said, such as "lol" or "same"."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from shaney.markov import BOUNDARY
from shaney.text.patterns import CUSTOM_EMOJI
from shaney.voice.arrays import Flags, Ints, best
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt

MAX_REACTION_WORDS = 3
_MIN_MEMBERS = 3
_MIN_FIT = 0.3
_MIN_EMOJI_FIT = 0.1
_MIN_ANSWER_SHARE = 0.35  # A word suits any question if this share of its uses follow one.
_MIN_JITTER = 0.4  # Each score is scaled by a random factor between this and 1.
_MIN_SHARE_ALONE = 0.06  # "wow" often stands alone. "the" does only by a slip of the finger.


def reactions(pool: Pool, prompt: Prompt) -> Iterator[tuple[range, list[int]]]:
    """Yield the positions of each apt reaction, likeliest first, and of three members' copies."""
    sentences, chain = pool.voice.sentences, pool.voice.chain
    for sentence in _given_to_similar(pool, prompt):
        positions = sentences.positions(sentence)
        states = chain.text[positions].tolist()
        if sentences.copies[sentence] < _MIN_SHARE_ALONE * len(chain.occurrences(states)):
            continue
        if witnesses := pool.witnesses([BOUNDARY, *states, BOUNDARY], _MIN_MEMBERS):
            yield positions, witnesses


def emoji_given(pool: Pool, prompt: Prompt) -> list[tuple[str, tuple[int, ...]]]:
    """List the emoji that three members gave to like messages, likeliest first, with their ids."""
    from emoji import distinct_emoji_list  # Slow to import.

    voice, answers = pool.voice, prompt.answers
    sentences, conversation = voice.sentences, voice.conversation
    uses: dict[str, dict[int, int]] = defaultdict(dict)  # By emoji and author: a message's id.
    for message in answers.messages[answers.fits >= _MIN_EMOJI_FIT]:
        text = " ".join(voice.chain.spell(sentences.span_of(message)))
        for emoji in [*sorted(distinct_emoji_list(text)), *re.findall(CUSTOM_EMOJI, text)]:
            uses[emoji].setdefault(conversation.authors[message], int(conversation.ids[message]))
    common = [emoji for emoji in uses if len(uses[emoji]) >= _MIN_MEMBERS]
    common.sort(key=lambda emoji: -len(uses[emoji]) * pool.rng.uniform(_MIN_JITTER, 1))
    return [(emoji, tuple(uses[emoji].values())[:_MIN_MEMBERS]) for emoji in common]


def is_stock_word(pool: Pool, word: int) -> bool:
    """Tell whether a word is a filler with which three members have each opened a sentence."""
    is_filler = pool.voice.word_stats.is_filler[word]
    return bool(is_filler and pool.witnesses([BOUNDARY, word], _MIN_MEMBERS))


def _given_to_similar(pool: Pool, prompt: Prompt) -> list[int]:
    """Return the short sentences that members most often gave to messages like the prompt."""
    stats, sentences, answers = pool.voice.word_stats, pool.voice.sentences, prompt.answers
    # "yes" suits any question, but a greeting only what is much like the one that drew it.
    suits_any = prompt.asks & (stats.after_questions[answers.openers] >= _MIN_ANSWER_SHARE)
    is_apt = _could_react(pool, answers.sentences) & (suits_any | (answers.fits >= _MIN_FIT))
    short = answers.sentences[is_apt]
    votes = answers.votes[is_apt] * answers.fits[is_apt]
    _, first, which = np.unique(sentences.original[short], return_index=True, return_inverse=True)
    scores = np.bincount(which, votes) * np.log1p(sentences.copies[short[first]])
    jitter = pool.rng.uniform(_MIN_JITTER, 1, len(first))
    return list(short[first[best(scores * jitter, limit=6)]])


def _could_react(pool: Pool, among: Ints) -> Flags:
    sentences = pool.voice.sentences
    is_short = sentences.lengths[among] <= MAX_REACTION_WORDS
    letters = pool.voice.word_stats.letters[sentences.words(among, MAX_REACTION_WORDS)].sum(axis=1)
    is_short &= letters > sentences.lengths[among]  # A stray letter says nothing.
    return is_short & (sentences.copies[among] >= _MIN_MEMBERS) & ~sentences.asks[among]
