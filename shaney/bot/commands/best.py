"""/best"""

import asyncio

from discord import app_commands

from shaney.bot import places
from shaney.bot.commands.answers import defer, respond
from shaney.bot.commands.rights import Interaction, require
from shaney.clock import DAY
from shaney.wording import counted

_SHOWN = 5


@app_commands.command(description="My posts here with the most reactions")
@app_commands.describe(days="How far back to look; 30 if left out")
@app_commands.guild_only()
@app_commands.guild_install()
async def best(interaction: Interaction, days: app_commands.Range[int, 1, 365] = 30) -> None:
    client, place = interaction.client, require(interaction)
    await defer(interaction)
    here, since = {places.channel_id(place), place.id}, client.engine.now() - days * DAY
    if not places.missing_to_read_history(place):
        # They may have been deleted, or have got more reactions, while the bot was down.
        leaders = await client.engine.posts.best(here, since, 2 * _SHOWN)
        await asyncio.gather(
            *(client.recount_reactions(post.place.id, post.id) for post in leaders)
        )
    lines = [
        f"{rank}. {places.link(post.place, post.id)} with {counted(post.reactions, 'reaction')}"
        for rank, post in enumerate(await client.engine.posts.best(here, since, _SHOWN), 1)
    ]
    period = f"in the last {counted(days, 'day')}"
    none = f"None of my posts here has had a reaction {period}. React to those you like."
    await respond(interaction, "\n".join([f"My best here {period}:", *lines]) if lines else none)
