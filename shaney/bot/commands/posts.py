"""Looking back at Shaney's own posts: /best."""

import asyncio

from discord import app_commands

from shaney.bot import places
from shaney.bot.commands.context import Context, Interaction
from shaney.clock import DAY
from shaney.wording import counted

_BEST_SHOWN = 5


@app_commands.command(description="My posts here with the most reactions")
@app_commands.describe(days="How far back to look; 30 if left out")
@app_commands.guild_only()
@app_commands.guild_install()
async def best(interaction: Interaction, days: app_commands.Range[int, 1, 365] = 30) -> None:
    context = Context.of(interaction)
    here = {context.channel_id, context.place.id}
    await context.defer()
    since = context.engine.now() - days * DAY
    if not places.missing_to_read_history(context.place):
        # They may have been deleted, or have got more reactions, while the bot was down.
        contenders = await context.engine.posts.best(here, since, 2 * _BEST_SHOWN)
        await asyncio.gather(
            *(interaction.client.recount_reactions(post.place.id, post.id) for post in contenders)
        )
    posts = await context.engine.posts.best(here, since, _BEST_SHOWN)
    period = f"in the last {counted(days, 'day')}"
    if not posts:
        await context.respond(
            f"None of my posts here has had a reaction {period}. React to those you like."
        )
        return
    lines = [
        f"{rank}. {places.link(post.place, post.id)} with {counted(post.reactions, 'reaction')}"
        for rank, post in enumerate(posts, 1)
    ]
    await context.respond("\n".join([f"My best here {period}:", *lines]))
