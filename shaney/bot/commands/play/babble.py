"""/babble and /scene, which speak in text."""

from itertools import cycle
from typing import Literal

import discord
from discord.app_commands import Range

from shaney.bot import outbox
from shaney.bot.commands.context import Context, command
from shaney.bot.commands.play.performing import IMITATION, imitation_of, labelled, name_of, perform
from shaney.bot.messages import is_newcomer, sayable
from shaney.engine.speaker import Request
from shaney.errors import user_error
from shaney.translation import Text, tr, verbatim
from shaney.voice import Utterance

_CHAIN_ORDERS = {None: None, "classic": 2, "wild": 1}
_NO_ENDING = tr(
    "Nothing that I have learned here can follow that. Try ending it on a commoner word."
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
        raise user_error("`start` and `like` together would put your words in someone's mouth.")
    if start and is_newcomer(context.engine, context.guild_id, context.user):
        raise user_error("I take openings once you have been in this server a little longer.")
    opening = sayable(context.blocklist, start) if start else ""
    if start and not opening:
        raise user_error("I can't say that opening here. Try one in plain, allowed words.")

    async def show(utterance: Utterance, guard: outbox.Guard) -> outbox.Delivery:
        text = verbatim(outbox.escape(utterance.text))
        if like:
            text = labelled(imitation_of(name_of(context, like)), text)
        elif opening:
            label = tr("Opening by {name}", name=name_of(context, context.user))
            text = labelled(label, verbatim(f"**{outbox.escape(opening)}** {text}"))
        return await context.respond(text, private=False, guard=guard)

    def explain_silence() -> Text | None:
        if not like:
            return _NO_ENDING if opening else None
        if like.id == context.user.id:
            return tr("You have said too little here for me to imitate. Try again after more chat.")
        return tr("They have said too little here for me to imitate. Try again after more chat.")

    request = Request(sentences=sentences, opening=opening, order=_CHAIN_ORDERS[style])
    await perform(context, request, show, about, [like] if like else [], explain_silence)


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
        raise user_error("A scene needs two or three different members.")
    speakers = [name_of(context, person) for person in cast]

    async def show(utterance: Utterance, guard: outbox.Guard) -> outbox.Delivery:
        turns = zip(cycle(speakers), outbox.escape(utterance.text).split("\n"))
        script = [verbatim("**{name}:** {line}", name=name, line=line) for name, line in turns]
        return await context.respond(labelled(IMITATION, *script), private=False, guard=guard)

    why = tr("One of them has said too little here for me to imitate. Try again after more chat.")
    await perform(context, Request(), show, about, cast, lambda: why)
