"""Discord's channels and threads: which channel each belongs to, and what Shaney may do there."""

import discord

from shaney.errors import user_error
from shaney.models import Place
from shaney.translation import Text, listing, tr

VocalChannel = discord.VoiceChannel | discord.StageChannel
GuildChannel = discord.TextChannel | discord.ForumChannel | VocalChannel
GuildPlace = GuildChannel | discord.Thread
Permission = str  # As `discord.Permissions` names it.

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    attach_files=True,
    add_reactions=True,
)
TITLES = {
    "add_reactions": tr("Add Reactions"),
    "attach_files": tr("Attach Files"),
    "connect": tr("Connect"),
    "manage_guild": tr("Manage Server"),
    "manage_messages": tr("Manage Messages"),
    "read_message_history": tr("Read Message History"),
    "send_messages": tr("Send Messages"),
    "send_messages_in_threads": tr("Send Messages in Threads"),
    "use_application_commands": tr("Use Application Commands"),
    "view_channel": tr("View Channel"),
}


def channel_id(place: GuildPlace) -> int:
    return place.parent_id if isinstance(place, discord.Thread) else place.id


def channel_of(place: GuildPlace) -> GuildChannel:
    if not isinstance(channel := place.guild.get_channel(channel_id(place)), GuildChannel):
        raise user_error("I need the View Channel permission here first.")
    return channel


def locate(place: GuildPlace) -> Place:
    return Place(place.guild.id, channel_id(place), place.id)


def link(place: Place, message_id: int) -> str:
    return f"<https://discord.com/channels/{place.guild_id}/{place.id}/{message_id}>"


def feeds_its_channel(place: GuildPlace) -> bool:
    """Whether what is said in a place may be learned, which is so for all but private threads."""
    return not (isinstance(place, discord.Thread) and place.is_private())


def visible_ids(guild: discord.Guild) -> set[int]:
    return {c.id for c in guild.channels if isinstance(c, GuildChannel) and not missing(c)}


def emoji_ids(guild: discord.Guild) -> frozenset[int]:
    """The ids of the custom emoji that the bot can use in a server. Others show as `:name:`."""
    return frozenset(emoji.id for emoji in guild.emojis if emoji.is_usable())


def right_to_post(place: GuildPlace) -> Permission:
    in_thread = isinstance(place, discord.Thread | discord.ForumChannel)
    return "send_messages_in_threads" if in_thread else "send_messages"


def missing_to_post(place: GuildPlace) -> Text | None:
    return missing(place, right_to_post(place))


def missing_to_read_history(place: GuildPlace) -> Text | None:
    if isinstance(place, VocalChannel):
        return missing(place, "read_message_history", "connect")
    return missing(place, "read_message_history")


def missing_to_react(place: GuildPlace) -> Text | None:
    return missing(place, "add_reactions", "read_message_history")


def missing(place: GuildPlace, *needed: Permission) -> Text | None:
    """Name the rights that the bot lacks in a place, of View Channel and these, or return None."""
    channel = place.guild.get_channel(channel_id(place))
    granted = discord.Permissions.none()
    if channel and place.guild.me:
        # A thread can have Attach Files where its channel has not.
        asked = place if isinstance(place, discord.Thread) else channel
        granted = asked.permissions_for(place.guild.me)
    lacking = [name for name in needed if not getattr(granted, name)]
    if not granted.view_channel:
        lacking = ["view_channel"]
    return listing(TITLES[name] for name in lacking) if lacking else None
