"""What can be asked of the speaker, and which of the voice's ways of speaking serves it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from random import Random

from shaney.voice import Rules, Utterance, Voice, finish, ramble, remark, reply, scene

_WORDS_IN_A_RAMBLE = 60


@dataclass(frozen=True)
class Request:
    """Its texts are cleaned."""

    about: str | None = ""  # None means whatever was said last.
    sentences: int = 1
    exchange: tuple[str, ...] = ()  # Messages to reply to, in place of a topic.
    opening: str = ""  # To be finished.
    order: int | None = None  # For a rambling paragraph.
    like: tuple[int, ...] = ()  # A member to imitate, or several for a scene.
    asked: bool = True  # Unasked, silence is better than repeating itself.


def compose(
    voice: Voice, rng: Random, request: Request, rules: Rules, cast: Sequence[Collection[int]]
) -> Utterance | None:
    """`cast` has the ids of each imitated member's messages."""
    about = "\n".join(rules.talk) if request.about is None else request.about
    if len(cast) > 1:
        return scene(voice, rng, cast, about, rules)
    if cast:
        rules = replace(rules, only=cast[0])
    if request.exchange:
        return reply(voice, rng, request.exchange, rules, may_react=request.asked)
    if request.order:
        return ramble(voice, rng, request.order, rules, _WORDS_IN_A_RAMBLE, about, request.opening)
    if request.opening:
        return finish(voice, rng, request.opening, about, rules, request.sentences)
    return remark(voice, rng, about, rules, request.sentences)
