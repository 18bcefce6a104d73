"""Switching one channel on, alone or as part of a server."""

from shaney.bot import places
from shaney.bot.commands.rights import Interaction
from shaney.bot.places import GuildChannel
from shaney.engine.history.backfill import RunningBackfill
from shaney.models import Backfill

FIRST_HISTORY = 1000
SECONDS_FOR_FIRST_HISTORY = 5  # So that whoever sees the notice can try the bot at once.


def switch_on(
    interaction: Interaction, channel: GuildChannel, history: int | None
) -> RunningBackfill | None:
    """Returns the reading of its history, if there is one."""
    engine = interaction.client.engine
    is_first = not engine.settings.channel(channel.guild.id, channel.id).was_ever_enabled
    learns = engine.enable(channel.guild.id, channel.id, interaction.id).learns
    most = FIRST_HISTORY * is_first if history is None else history
    if not (most and learns) or places.missing_to_read_history(channel):
        return None
    return engine.backfills.start(Backfill(channel.id, interaction.id, None, most, channel.id))
