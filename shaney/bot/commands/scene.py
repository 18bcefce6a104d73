"""/scene"""

from itertools import cycle

import discord
from discord import app_commands

from shaney.bot.commands import speaking
from shaney.bot.commands.answers import deferring_if_slow
from shaney.bot.commands.rights import Interaction
from shaney.engine.speaker import Request
from shaney.errors import ShaneyError
from shaney.text.cleaning import clean

_TOO_LITTLE = "One of them has said too little here for me to imitate. Try again after more chat."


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
    cast = [person for person in (first, second, third) if person]
    if len({person.id for person in cast}) < len(cast):
        raise ShaneyError("A scene needs two or three different members.")
    names = [speaking.name(interaction, person, f"Member {n}") for n, person in enumerate(cast, 1)]

    def present(words: str) -> str:
        lines = [f"**{name}:** {line}" for name, line in zip(cycle(names), words.split("\n"))]
        return "\n".join(["[Imitation: nobody really said this]", *lines])

    request = Request(clean(about), like=tuple(person.id for person in cast))
    async with deferring_if_slow(interaction, private=False):
        said = await speaking.speak(
            interaction, request, present, imitated=cast, if_silent=_TOO_LITTLE
        )
    await speaking.note_if_off_topic(interaction, about, said)
