"""The commands that anyone can play with: /babble, /scene and /poster."""

import io
import logging
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from typing import Literal

import discord
from discord.app_commands import Range

from shaney.bot import outbox, places, poster
from shaney.bot.commands.context import Context, command
from shaney.bot.commands.play.performing import (
    NOBODY_SAID_THIS,
    imitation_of,
    labelled,
    name_of,
    perform,
    sayable,
)
from shaney.bot.messages import is_newcomer
from shaney.bot.outbox import Delivery, Guard
from shaney.engine.requests import Request
from shaney.errors import ShaneyError, UnavailableError
from shaney.translation import Text, tr, verbatim
from shaney.voice import Utterance

log = logging.getLogger(__name__)

_CHAIN_ORDERS = {None: None, "classic": 2, "wild": 1}
_NO_ENDING = tr(
    "Nothing that I have learned here can follow that. Try ending it on a commoner word."
)
_TOO_LITTLE = tr("They have said too little here for me to imitate. Try again after more chat.")
_TOO_LITTLE_FOR_A_SCENE = tr(
    "One of them has said too little here for me to imitate. Try again after more chat."
)
_UNDRAWABLE = {
    poster.Obstacle.NEEDS_EXTRA: tr(
        "I have no font for Chinese, Japanese or Korean. Whoever hosts me can add one, by "
        "installing `{extra}`.",
        extra=poster.EXTRA,
    ),
    poster.Obstacle.SCRIPT: tr("I have no font for the letters that this channel is written in."),
    poster.Obstacle.UNSUITED: tr(
        "All that I could think of was too long for a poster, or had emoji or signs that I have no "
        "font for. Try again after more chat."
    ),
}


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
    opening = sayable(context, start) if start else ""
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
        if_silent = _TOO_LITTLE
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
        return labelled(NOBODY_SAID_THIS, *script)

    await _say(context, Request(), present, about, cast, _TOO_LITTLE_FOR_A_SCENE)


@command("A new saying of mine, as a motivational poster", about="What it should be about")
async def poster_command(context: Context, about: Range[str, 1, 2000] = "") -> None:
    if refusal := context.bot.refusal(context.place, context.user):
        raise ShaneyError(refusal)
    if missing := places.missing_to_attach(context.place):
        raise ShaneyError(
            tr("I need the {permission} permission here, to post a picture.", permission=missing)
        )
    obstacles: set[poster.Obstacle] = set()

    def can_be_drawn(sentence: str) -> bool:
        if obstacle := poster.obstacle(sentence):
            obstacles.add(obstacle)
        return not obstacle

    def explain_silence() -> Text | None:
        return next((why for each, why in _UNDRAWABLE.items() if each in obstacles), None)

    async def show(saying: Utterance, guard: Guard) -> Delivery:
        try:
            picture = io.BytesIO(await poster.draw(saying.text, context.engine.rng))
        except UnavailableError as error:
            log.warning("%s", error)
            raise ShaneyError(
                tr("I couldn't draw that. The host's log has the details.")
            ) from error
        file = discord.File(picture, f"poster{poster.SUFFIX}", description=saying.text)
        return await context.respond(verbatim(""), private=False, guard=guard, file=file)

    request = Request(form="motto", accepts=can_be_drawn)
    await perform(context, request, show, about, explain_silence=explain_silence)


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
