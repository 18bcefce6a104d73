"""/babble"""

import discord
from discord import app_commands

from shaney.bot import outbox
from shaney.bot.commands.answers import deferring_if_slow, respond
from shaney.bot.commands.rights import Interaction, require
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.places import GuildPlace
from shaney.engine.speaker import Request, Speech
from shaney.errors import ShaneyError
from shaney.text.cleaning import clean


@app_commands.command(description="Say something in this channel's voice")
@app_commands.describe(
    about="What to talk about",
    sentences="How many sentences",
    like="Imitate yourself, or a member who allows it",
)
@app_commands.guild_only()
@app_commands.guild_install()
async def babble(
    interaction: Interaction,
    about: app_commands.Range[str, 1, 2000] = "",
    sentences: app_commands.Range[int, 1, 5] = 1,
    like: discord.User | None = None,
) -> None:
    place = require(interaction)
    request = Request(clean(about), sentences, like=like.id if like else None)
    async with deferring_if_slow(interaction, private=False):
        label = await _imitation_label(interaction, place, like) if like else ""
        said = (await _speak(interaction, place, request, label)).utterance
    if said and about and not (request.about and said.is_on_topic):
        await respond(interaction, "I have nothing on that here, so I changed the subject.")


async def _speak(
    interaction: Interaction, place: GuildPlace, request: Request, label: str
) -> Speech:
    bot = interaction.client.bot
    if refusal := bot.take_turn(place, interaction.user):
        raise ShaneyError(refusal)

    async def send(text: str, guard: Guard) -> Delivery:
        return await respond(interaction, label + text, guard, private=False)

    bot.timers.shaney_spoke(place)
    if speech := await bot.posting.speak(place, request, send):
        return speech
    raise ShaneyError(bot.posting.obstacle(place) or "I couldn't post that. Please try again.")


async def _imitation_label(interaction: Interaction, place: GuildPlace, user: discord.User) -> str:
    engine = interaction.client.engine
    if user.id != interaction.user.id and not await engine.allows_imitation(user.id):
        raise ShaneyError("I imitate only you, or members who turned `/privacy imitation` on.")
    name = clean(user.display_name)
    if not name or engine.blocked(place.guild.id).found_in(name):
        name = "a member"
    return f"[Imitation of {outbox.literal(name)}]\n"
