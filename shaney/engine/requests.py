"""A request for an utterance, and the way of speaking that answers it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, NamedTuple

from shaney.voice import Rules, Utterance, Voice, speech
from shaney.voice.imitation import can_imitate, portrait, scene, typical_line

_RAMBLE_WORDS = 60


class Subject(NamedTuple):
    id: int
    name: str
    is_asker: bool  # Anyone else has to allow imitation.


@dataclass(frozen=True)
class Request:
    """What kind of utterance is wanted. Its texts are already cleaned."""

    about: str | None = ""  # None means whatever was said last.
    sentences: int = 1
    exchange: tuple[str, ...] = ()  # Messages to reply to, in place of a topic.
    opening: str = ""  # To be finished.
    subject: Subject | None = None
    order: int | None = None  # For a rambling paragraph.
    like: tuple[int, ...] = ()  # A member to imitate, or several for a scene.
    asked: bool = True  # Unasked, silence is better than repeating itself.
    emoji_ids: frozenset[int] | None = None  # The custom emoji that can be shown, if not all.
    answering: int = 0  # The id of the message that it answers, which is no material for that.
    form: Literal["motto", "typical", "emoji"] | None = None  # For a poster, /guess or a reaction.
    accepts: Callable[[str], bool] | None = None  # A test that each sentence must pass.
    is_trial: bool = False  # Only to find out if it can speak, so nothing is confirmed or kept.

    @property
    def topic(self) -> str:
        return "\n".join([self.about or "", self.opening, *self.exchange[-1:]])


def utter(
    voice: Voice, rng: Random, request: Request, rules: Rules, cast: Sequence[Collection[int]]
) -> Utterance | None:
    about = "\n".join(rules.talk) if request.about is None else request.about
    if not all(can_imitate(voice, message_ids) for message_ids in cast):
        return None
    if len(cast) > 1:
        return scene(voice, rng, cast, about, rules)
    if request.subject:
        return portrait(voice, rng, request.subject.name, rules)
    if cast:
        rules = replace(rules, only=cast[0])
    if request.form == "motto":
        return speech.motto(voice, rng, about, rules)
    if request.form == "typical":
        return typical_line(voice, rng, rules)
    if request.form == "emoji":
        return speech.emoji_reaction(voice, rng, request.exchange[-1], rules)
    if request.exchange:
        return speech.reply(voice, rng, request.exchange, rules, may_react=request.asked)
    if request.order:
        return speech.ramble(
            voice, rng, request.order, rules, _RAMBLE_WORDS, about, request.opening
        )
    if request.opening:
        return speech.finish(voice, rng, request.opening, about, rules, request.sentences)
    return speech.remark(voice, rng, about, rules, request.sentences)
