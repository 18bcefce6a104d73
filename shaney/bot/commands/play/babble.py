"""/babble and /scene, which speak in text."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from typing import Literal

import discord
from discord.app_commands import Range

from shaney.bot import outbox
from shaney.bot.commands.context import Context, command
from shaney.bot.commands.play.performing import IMITATION, imitation_of, labelled, name_of, perform
from shaney.bot.messages import is_newcomer
from shaney.bot.names import sayable
from shaney.bot.outbox import Delivery, Guard
from shaney.engine.requests import Request
from shaney.errors import ShaneyError
from shaney.translation import Text, tr, verbatim
from shaney.voice import Utterance

_CHAIN_ORDERS = {None: None, "classic": 2, "wild": 1}
_NO_ENDING = tr(
    "Nothing that I have learned here can follow that. Try ending it on a commoner word."
)
_TOO_LITTLE = tr("They have said too little here for me to imitate. Try again after more chat.")
_TOO_LITTLE_OF_YOURS = tr(
    "You have said too little here for me to imitate. Try again after more chat."
)
_TOO_LITTLE_FOR_A_SCENE = tr(
    "One of them has said too little here for me to imitate. Try again after more chat."
)


@command(
    "Say something in this channel's voice",
    about="What to talk about",
    sentences="How many sentences",
    like="Imitate yourself, or a member who allows it",
    start="An opening for me to finish",
    style="classic: a rambling paragraph, as in 1984. wild: the same, with less sense",
)
async def babble(
    context: Context,
    about: Range[str, 1, 2000] = "",
    sentences: Range[int, 1, 5] = 1,
    like: discord.User | None = None,
    start: Range[str, 1, 200] = "",
    style: Literal["classic", "wild"] | None = None,
) -> None:
    if start and like:
        raise ShaneyError(
            tr("`start` and `like` together would put your words in someone's mouth.")
        )
    if start and is_newcomer(context.engine, context.guild_id, context.user):
        raise ShaneyError(tr("I take openings once you have been in this server a little longer."))
    opening = sayable(context.blocklist, start) if start else ""
    if start and not opening:
        raise ShaneyError(tr("I can't say that opening here. Try one in plain, allowed words."))

    def present(words: str) -> Text:
        if like:
            return labelled(imitation_of(name_of(context, like)), verbatim(words))
        if opening:
            label = tr("Opening by {name}", name=name_of(context, context.user))
            return labelled(label, verbatim(f"**{outbox.escape(opening)}** {words}"))
        return verbatim(words)

    request = Request(sentences=sentences, opening=opening, order=_CHAIN_ORDERS[style])
    if_silent = _NO_ENDING if opening else None
    if like:
        if_silent = _TOO_LITTLE_OF_YOURS if like.id == context.user.id else _TOO_LITTLE
    await _say(context, request, present, about, [like] if like else [], if_silent)


@command(
    "A short dialogue in the voices of members who allow it",
    first="Who opens",
    second="Who answers",
    third="Who else joins in",
    about="What they talk about",
)
async def scene(
    context: Context,
    first: discord.User,
    second: discord.User,
    third: discord.User | None = None,
    about: Range[str, 1, 2000] = "",
) -> None:
    cast = [person for person in (first, second, third) if person]
    if len({person.id for person in cast}) < len(cast):
        raise ShaneyError(tr("A scene needs two or three different members."))
    speakers = [name_of(context, person) for person in cast]

    def present(words: str) -> Text:
        turns = zip(cycle(speakers), words.split("\n"))
        script = [verbatim("**{name}:** {line}", name=name, line=line) for name, line in turns]
        return labelled(IMITATION, *script)

    await _say(context, Request(), present, about, cast, _TOO_LITTLE_FOR_A_SCENE)


async def _say(
    context: Context,
    request: Request,
    present: Callable[[str], Text],
    topic: str,
    cast: list[discord.User],
    if_silent: Text | None,
) -> None:
    """Perform in text, in the voices of `cast`. `present` turns the escaped words into the post."""

    async def show(utterance: Utterance, guard: Guard) -> Delivery:
        text = present(outbox.escape(utterance.text))
        return await context.respond(text, private=False, guard=guard)

    request = replace(request, like=tuple(person.id for person in cast))
    await perform(context, request, show, topic, cast, explain_silence=lambda: if_silent)
