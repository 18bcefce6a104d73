"""A dialogue between members, each line in one's own words and in answer to the last."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from random import Random

from shaney.voice.draft import Utterance
from shaney.voice.rules import Rules
from shaney.voice.speech import remark, reply
from shaney.voice.voice import Voice

_LONGEST_LINE = 120  # Six of them fit in a post, whatever must be escaped.
_TRIES = 4


def scene(
    voice: Voice, rng: Random, cast: Sequence[Collection[int]], about: str, rules: Rules
) -> Utterance | None:
    """Each of the cast is their messages' ids. They speak in turn, for four to six lines."""
    lines: list[Utterance] = []
    for theirs in islice(cycle(cast), rng.randint(len(cast) + 2, 6)):
        so_far = [line.text for line in lines]
        own = replace(rules, only=theirs, posts=[*rules.posts, *so_far])
        tries = (
            reply(voice, rng, [about, *so_far], own) if lines else remark(voice, rng, about, own)
            for _ in range(_TRIES)
        )
        if not (line := next((t for t in tries if t and len(t.text) <= _LONGEST_LINE), None)):
            return None
        lines.append(line)
    return Utterance(
        "\n".join(line.text.replace("\n", " ") for line in lines),
        tuple(dict.fromkeys(chain.from_iterable(line.sources for line in lines))),
        tuple(chain.from_iterable(line.parts for line in lines)),
        lines[0].is_on_topic,
    )
