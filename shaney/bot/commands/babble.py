"""/babble"""

import asyncio

import discord
from discord import app_commands

from shaney.bot import outbox
from shaney.bot.commands.common import Interaction, enabled_channel, require
from shaney.engine.speaker import Request
from shaney.errors import ShaneyError, UnavailableError
from shaney.store import guilds, members
from shaney.store.store import Session
from shaney.text.cleaning import clean
from shaney.text.phrases import Phrases
from shaney.wording import still_listening

_SECONDS_TO_CHECK_CONSENT = 2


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
    bot, spot = interaction.client, require(interaction)
    channel = enabled_channel(interaction, spot)
    label = await _imitation_label(interaction, channel.guild_id, like) if like else ""
    if refusal := bot.talker.take_turn(channel, interaction.user.id):
        raise ShaneyError(refusal)
    await interaction.response.defer(thinking=True)
    request = Request(clean(about), sentences, like=like.id if like else None)
    speech = await bot.engine.speak(channel, request)
    bot.talker.timers.shaney_spoke(spot)
    text = label + outbox.escape(speech.text) if speech.text else still_listening(speech.messages)
    await outbox.respond(interaction, text, private=False)
    if speech.text and about and not (request.about and speech.is_on_topic):
        await outbox.respond(interaction, "I have nothing on that here, so I changed the subject.")


async def _imitation_label(interaction: Interaction, guild_id: int, user: discord.User) -> str:
    """Checked before deferring, so that a refusal can be private."""

    def look(session: Session) -> tuple[bool, Phrases]:
        return members.find(session, user.id).imitation, Phrases(guilds.blocked(session, guild_id))

    try:
        async with asyncio.timeout(_SECONDS_TO_CHECK_CONSENT):
            allows, blocked = await interaction.client.engine.read(look)
    except TimeoutError:
        raise UnavailableError("Storage is slow") from None
    if not allows and user.id != interaction.user.id:
        raise ShaneyError("I imitate only you, or members who turned `/privacy imitation` on.")
    name = clean(user.display_name)
    if not name or blocked.found_in(name):
        name = "a member"
    return f"[Imitation of {outbox.literal(name)}]\n"
