"""From a Discord message to what may be learned of it."""

import discord

from shaney.bot import authors
from shaney.clock import time_of, to_time
from shaney.models import LONGEST_TENURE_KEPT, Message, Place
from shaney.text.cleaning import clean

_CHAT = (discord.MessageType.default, discord.MessageType.reply)


def is_by_a_person(message: discord.Message) -> bool:
    author = message.author
    return message.type in _CHAT and not (author.bot or author.system or message.webhook_id)


def is_addressed_to(bot_id: int, message: discord.Message) -> bool:
    """Whether it names the bot or the bot's own role, or replies to it with the ping on."""
    if not (message.mentions or message.role_mentions):
        return False
    return any(user.id == bot_id for user in message.mentions) or any(
        role.tags and role.tags.bot_id == bot_id for role in message.role_mentions
    )


def to_message(message: discord.Message, place: Place, bot_id: int) -> Message:
    is_learned = not (message.message_snapshots or is_addressed_to(bot_id, message))
    time, joined = time_of(message.id), authors.joined_at(message.author)
    is_recent = joined is not None and time - joined < LONGEST_TENURE_KEPT
    return Message(
        message.id,
        place.guild_id,
        place.channel_id,
        None if place.id == place.channel_id else place.id,
        message.author.id,
        time,
        clean(message.content) if is_learned else "",
        to_time(message.edited_at) if message.edited_at else 0,
        reply_to=message.reference.message_id if message.reference else None,
        tenure=max(time - joined, 0) if joined and is_recent else None,
    )
