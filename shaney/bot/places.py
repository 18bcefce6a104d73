"""Discord's channels and threads: which channel each belongs to, and what Shaney may do there."""

import discord

from shaney.errors import ShaneyError
from shaney.models import Place

GuildChannel = (
    discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.ForumChannel
)
GuildPlace = GuildChannel | discord.Thread

PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, read_message_history=True
)


def channel_id(place: GuildPlace) -> int:
    return place.parent_id if isinstance(place, discord.Thread) else place.id


def channel_of(place: GuildPlace) -> GuildChannel:
    if not isinstance(channel := place.guild.get_channel(channel_id(place)), GuildChannel):
        raise ShaneyError("I need the View Channel permission here first.")
    return channel


def locate(place: GuildPlace) -> Place:
    return Place(place.guild.id, channel_id(place), place.id)


def link(place: Place, message_id: int) -> str:
    return f"<https://discord.com/channels/{place.guild_id}/{place.id}/{message_id}>"


def feeds_its_channel(place: GuildPlace) -> bool:
    return not (isinstance(place, discord.Thread) and place.is_private())


def visible_ids(guild: discord.Guild) -> set[int]:
    return {c.id for c in guild.channels if isinstance(c, GuildChannel) and not missing_to_see(c)}


def missing_to_post(place: GuildPlace) -> str | None:
    in_thread = isinstance(place, discord.Thread | discord.ForumChannel)
    return _missing(place, "send_messages_in_threads" if in_thread else "send_messages")


def missing_to_read_history(place: GuildPlace) -> str | None:
    is_vocal = isinstance(place, discord.VoiceChannel | discord.StageChannel)
    return _missing(place, "read_message_history", *["connect"] * is_vocal)


def missing_to_see(place: GuildPlace) -> str | None:
    return _missing(place)


def title(permission: str) -> str:
    """A permission as Discord's settings name it."""
    return permission.replace("guild", "server").replace("_", " ").title().replace(" In ", " in ")


def _missing(place: GuildPlace, *needed: str) -> str | None:
    """Such as "the Send Messages permission"."""
    channel, me = place.guild.get_channel(channel_id(place)), place.guild.me
    granted = channel.permissions_for(me) if channel and me else discord.Permissions.none()
    missing = [name for name in needed if not getattr(granted, name)]
    if not granted.view_channel:
        missing = ["view_channel"]
    return f"the {' and '.join(map(title, missing))} permission" if missing else None
