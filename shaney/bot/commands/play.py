"""The commands that anyone can play with: /babble and /scene."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Literal

import discord
from discord import app_commands

from shaney.bot import names, outbox
from shaney.bot.commands.context import Context, Interaction
from shaney.bot.messages import is_newcomer
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.speaking import plain_words
from shaney.engine.speaker import Request, SpeakResult
from shaney.errors import ShaneyError
from shaney.text.cleaning import clean

Person = discord.User | discord.Member

_CHAIN_ORDERS = {"classic": 2, "wild": 1}
_NO_ENDING = "Nothing that I have learned here can follow that. Try ending it on a commoner word."
_TOO_LITTLE = "They have said too little here for me to imitate. Try again after more chat."
_TOO_LITTLE_FOR_A_SCENE = (
    "One of them has said too little here for me to imitate. Try again after more chat."
)


@app_commands.command(description="Say something in this channel's voice")
@app_commands.describe(
    about="What to talk about",
    sentences="How many sentences",
    like="Imitate yourself, or a member who allows it",
    start="An opening for me to finish",
    style="classic: a rambling paragraph, as in 1984. wild: the same, with less sense",
)
@app_commands.guild_only()
@app_commands.guild_install()
async def babble(
    interaction: Interaction,
    about: app_commands.Range[str, 1, 2000] = "",
    sentences: app_commands.Range[int, 1, 5] = 1,
    like: discord.User | None = None,
    start: app_commands.Range[str, 1, 200] = "",
    style: Literal["classic", "wild"] | None = None,
) -> None:
    context = Context.of(interaction)
    if start and like:
        raise ShaneyError("`start` and `like` together would put your words in someone's mouth.")
    opening = _checked_opening(context, start) if start else ""
    imitated = [like] if like else []
    request = Request(
        sentences=sentences,
        opening=opening,
        order=_CHAIN_ORDERS[style] if style else None,
        like=tuple(person.id for person in imitated),
    )
    if like:
        label = f"[Imitation of {_safe_name(context, like)}]\n"
        if_silent = _TOO_LITTLE
    elif opening:
        label = f"[Opening by {_safe_name(context, context.user)}]\n**{outbox.escape(opening)}** "
        if_silent = _NO_ENDING
    else:
        label = if_silent = ""
    await _speak(context, request, lambda words: label + words, about, imitated, if_silent)


@app_commands.command(description="A short dialogue in the voices of members who allow it")
@app_commands.describe(
    first="Who opens", second="Who answers", third="Who else joins in", about="What they talk about"
)
@app_commands.guild_only()
@app_commands.guild_install()
async def scene(
    interaction: Interaction,
    first: discord.User,
    second: discord.User,
    third: discord.User | None = None,
    about: app_commands.Range[str, 1, 2000] = "",
) -> None:
    context = Context.of(interaction)
    cast = [person for person in (first, second, third) if person]
    if len({person.id for person in cast}) < len(cast):
        raise ShaneyError("A scene needs two or three different members.")
    speakers = [_safe_name(context, person, f"Member {n}") for n, person in enumerate(cast, 1)]

    def present(words: str) -> str:
        lines = [f"**{name}:** {line}" for name, line in zip(cycle(speakers), words.split("\n"))]
        return "\n".join(["[Imitation: nobody really said this]", *lines])

    request = Request(like=tuple(person.id for person in cast))
    await _speak(context, request, present, about, cast, _TOO_LITTLE_FOR_A_SCENE)


async def _speak(
    context: Context,
    request: Request,
    present: Callable[[str], str],
    topic: str,
    imitated: Sequence[Person],
    if_silent: str,
) -> None:
    """Post new words as a command's public answer, if everyone who is imitated allows it.

    `present` turns the escaped words into the post, and `topic` is the topic as it was typed.
    If there is nothing to say, `if_silent` is the private answer, unless it is empty.
    """
    bot = context.bot

    async def send(result: SpeakResult, guard: Guard) -> Delivery:
        async def may_post() -> bool:
            return not await _lack_of_consent(context, imitated) and await guard()

        text = plain_words(result)
        if result.utterance:
            text = present(text)
        elif if_silent and not result.is_catching_up:
            raise ShaneyError(if_silent)
        return await context.respond(text, private=False, guard=may_post)

    async with context.deferring_if_slow():
        place = context.place
        refusal = await _lack_of_consent(context, imitated) or bot.take_turn(place, context.user)
        if refusal:
            raise ShaneyError(refusal)
        bot.timers.shaney_spoke(place)
        mentioned = await names.fetch_mentioned(context.engine, place.guild, topic)
        request = replace(request, about=await names.with_names(context.engine, topic, mentioned))
        result = await bot.posting.speak(place, request, send)
    if not result:
        raise ShaneyError(bot.posting.obstacle(place) or "I couldn't post that. Please try again.")
    if topic and result.utterance and not (request.about and result.utterance.is_on_topic):
        await context.respond("I have nothing on that here, so I changed the subject.")


async def _lack_of_consent(context: Context, imitated: Sequence[Person]) -> str | None:
    """Why the caller may not have these people imitated, or None if they may."""
    for person in imitated:
        if person.bot:
            return "I imitate members, and learn nothing from bots."
        is_caller = person.id == context.user.id
        if not is_caller and not await context.engine.members.allows_imitation(person.id):
            return (
                "I imitate only you, or members who allow it. "
                f"{person.mention} can allow it with `/privacy imitation allow:True`."
            )
    return None


def _checked_opening(context: Context, typed: str) -> str:
    """Clean the caller's opening, and refuse it if they are new here or it cannot be said."""
    if is_newcomer(context.engine, context.guild_id, context.user):
        raise ShaneyError("I take openings once you have been in this server a little longer.")
    opening = clean(" ".join(typed.split()))
    if not _can_be_said(context, opening):
        raise ShaneyError("I can't say that opening here. Try one in plain, allowed words.")
    return opening


def _safe_name(context: Context, person: Person, otherwise: str = "a member") -> str:
    """A person's name, cleaned and filtered like any other text, since they chose it."""
    name = clean(person.display_name)
    return outbox.literal(name) if _can_be_said(context, name) else otherwise


def _can_be_said(context: Context, cleaned: str) -> bool:
    return bool(cleaned) and not context.engine.settings.blocked(context.guild_id).found_in(cleaned)
