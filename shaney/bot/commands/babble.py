"""/babble"""

from typing import Literal

import discord
from discord import app_commands

from shaney.bot import outbox
from shaney.bot.commands import speaking
from shaney.bot.commands.answers import deferring_if_slow
from shaney.bot.commands.rights import Interaction, require
from shaney.bot.messages import is_newcomer
from shaney.engine.speaker import Request
from shaney.errors import ShaneyError
from shaney.text.cleaning import clean

_ORDERS = {"classic": 2, "wild": 1}
_NO_ENDING = "Nothing that I have learned here can follow that. Try ending it on a commoner word."
_TOO_LITTLE = "They have said too little here for me to imitate. Try again after more chat."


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
    if start and like:
        raise ShaneyError("`start` and `like` together would put your words in someone's mouth.")
    opening, imitated = _opening(interaction, start) if start else "", [like] if like else []
    request = Request(
        clean(about),
        sentences,
        opening=opening,
        order=_ORDERS.get(style or ""),
        like=tuple(person.id for person in imitated),
    )
    label = f"[Imitation of {speaking.name(interaction, like)}]\n" if like else ""
    if opening:
        caller = speaking.name(interaction, interaction.user)
        label = f"[Opening by {caller}]\n**{outbox.escape(opening)}** "
    async with deferring_if_slow(interaction, private=False):
        said = await speaking.speak(
            interaction,
            request,
            lambda words: label + words,
            imitated=imitated,
            if_silent=_TOO_LITTLE if like else opening and _NO_ENDING,
        )
    await speaking.note_if_off_topic(interaction, about, said)


def _opening(interaction: Interaction, typed: str) -> str:
    opening, guild_id = clean(" ".join(typed.split())), require(interaction).guild.id
    if is_newcomer(interaction.client.engine, guild_id, interaction.user):
        raise ShaneyError("I take openings once you have been in this server a little longer.")
    if not opening or interaction.client.engine.settings.blocked(guild_id).found_in(opening):
        raise ShaneyError("I can't say that opening here. Try one in plain, allowed words.")
    return opening
