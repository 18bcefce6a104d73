"""Speaking as particular members: a line that gives one away, and a scene between several."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from random import Random

import numpy as np

from shaney.voice.arrays import Ints, best
from shaney.voice.draft import Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.rules import Rules, escaped_length
from shaney.voice.search.pool import Pool
from shaney.voice.speech import motto, remark, reply

_MAX_LINES = 6
_MAX_LINE_CHARS = 140  # Once escaped. Six lines fit in a post, with the longest of names.
_MAX_TRIES = 4
_MIN_PET_WORD_USES = 2
_MIN_PET_WORD_LIFT = 1.5  # A member's rate of use, divided by everyone's.
_MIN_WORDS_TO_IMITATE = 250


def can_imitate(voice: Voice, message_ids: Collection[int]) -> bool:
    """Tell whether some messages are enough to sound like their author. Repeats count once."""
    sentences = voice.sentences
    theirs = sentences.original[voice.conversation.among(message_ids)[sentences.message]]
    return bool(sentences.lengths[np.unique(theirs)].sum() >= _MIN_WORDS_TO_IMITATE)


def typical_line(voice: Voice, rng: Random, rules: Rules) -> Utterance | None:
    """Say a sentence from the messages that the rules leave, around a pet word of their author."""
    pool = Pool(voice, rng, rules)
    for word in pool.rng.permutation(_pet_words(pool))[:_MAX_TRIES]:
        line = motto(voice, rng, voice.chain.vocabulary.words[word], rules)
        if line and line.is_on_topic:
            return line
    return motto(voice, rng, rules=rules)


def _pet_words(pool: Pool) -> Ints:
    """Return the words that a pool uses far more than the whole voice does, by Dunning's G."""
    own, everyones = pool.counts, pool.voice.chain.counts
    expected = everyones * (own.sum() / everyones[1:].sum())
    is_pet = (own >= _MIN_PET_WORD_USES) & (own >= _MIN_PET_WORD_LIFT * expected)
    words = np.flatnonzero(is_pet)
    words = words[~np.isin(words, list(pool.overused_words))]
    return words[best(own[words] * np.log(own[words] / expected[words]), limit=25)]


def scene(
    voice: Voice, rng: Random, cast: Sequence[Collection[int]], about: str, rules: Rules
) -> Utterance | None:
    """Write a dialogue of four to six lines, in which members take turns to answer each other.

    Each of the cast is given as the ids of their messages, and speaks only from those.
    """
    lines: list[Utterance] = []
    for message_ids in islice(cycle(cast), rng.randint(len(cast) + 2, _MAX_LINES)):
        so_far = [line.text for line in lines]
        line = _next_line(voice, rng, about, so_far, replace(rules, only=message_ids))
        if line is None:
            return None
        lines.append(line)
        rules = replace(rules, posts=line.after(rules.posts))
    return Utterance(
        "\n".join(line.text.replace("\n", " ") for line in lines),
        tuple(dict.fromkeys(chain.from_iterable(line.source_ids for line in lines))),
        tuple(chain.from_iterable(line.parts for line in lines)),
        lines[0].is_on_topic,
    )


def _next_line(
    voice: Voice, rng: Random, about: str, so_far: Sequence[str], rules: Rules
) -> Utterance | None:
    for _ in range(_MAX_TRIES):
        if so_far:
            line = reply(voice, rng, [about, *so_far], rules)
        else:
            line = remark(voice, rng, about, rules)
        if line and escaped_length(line.text) <= _MAX_LINE_CHARS:
            return line
    return None
