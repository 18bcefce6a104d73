"""From a Discord message to what may be learned of it."""

import re
from collections import OrderedDict

import discord

from shaney.clock import time_of, to_time
from shaney.engine import Engine
from shaney.models import LONGEST_TENURE_KEPT, Message, Place
from shaney.text.cleaning import clean, is_command
from shaney.text.patterns import CUSTOM_EMOJI

_CHAT = (discord.MessageType.default, discord.MessageType.reply)
# "shaney, hello", but not "shaney's" or "shaney.py"
_AFTER_AN_OPENING = r"(?![\w'’-]|\.\w)[,:!]?"
# "thanks shaney!", or with an emoticon or an emoji after it
_AT_THE_END = rf"(?=(?:{CUSTOM_EMOJI}|<3|[:;=]-?[dpo3]\b|\bxd\b|\W){{0,9}}+\Z)"


def is_by_a_person(message: discord.Message) -> bool:
    author = message.author
    return message.type in _CHAT and not (author.bot or author.system or message.webhook_id)


def is_addressed_to(bot_id: int, message: discord.Message) -> bool:
    """Whether it calls the bot by name, mentions it or its role, or replies with the ping on."""
    if _without_name(message):
        return True
    if not (message.mentions or message.role_mentions):
        return False
    return any(user.id == bot_id for user in message.mentions) or any(
        role.tags and role.tags.bot_id == bot_id for role in message.role_mentions
    )


def prompt_in(message: discord.Message) -> str:
    """What it asks, cleaned, and without the bot's name."""
    return clean(_without_name(message) or message.content)


def _without_name(message: discord.Message) -> str | None:
    """None unless it opens or ends with the bot's username, or its nickname there."""
    me, text = message.guild and message.guild.me, message.content
    lowered = text.lower()
    for name in (me.name, me.nick) if me else ():
        if name and name.lower() in lowered:
            called = rf"\*{{0,3}}@?{re.escape(name)}\*{{0,3}}+"
            opens, ends = rf"\A{called}{_AFTER_AN_OPENING}", rf"(?:,?\s|,){called}{_AT_THE_END}"
            rest, count = re.subn(f"(?i){opens}|{ends}", "", text)
            if count and not is_command(text):
                return f" {rest}"
    return None


def to_message(message: discord.Message, place: Place, bot_id: int) -> Message:
    is_learned = not (message.message_snapshots or is_addressed_to(bot_id, message))
    time, joined = time_of(message.id), joined_at(message.author)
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


# What a live message or a command tells of its author. History pages tell none of it.

Author = discord.Member | discord.User


def is_ignored(engine: Engine, guild_id: int, author: Author) -> bool:
    server = engine.settings.server(guild_id)
    if server.ignored_roles and isinstance(author, discord.Member):
        return server.ignores(author.id, [role.id for role in author.roles])
    return author.id in server.ignored_members


def is_newcomer(engine: Engine, guild_id: int, author: Author) -> bool:
    joined = joined_at(author)
    return joined is not None and max(engine.now() - joined, 0) < engine.settings.newcomer_time(
        guild_id
    )


def joined_at(author: Author) -> int | None:
    joined = author.joined_at if isinstance(author, discord.Member) else None
    return to_time(joined) if joined else None


# The back and forth that has led to a message. It is kept only in memory, and only briefly.

_TURNS = 5
_REMEMBERED = 500


class Exchanges:
    def __init__(self) -> None:
        self._by_message: OrderedDict[int, tuple[str, ...]] = OrderedDict()

    def up_to(self, message: discord.Message) -> tuple[str, ...]:
        """Cleaned texts, oldest first: what a message replies to, what led to that, and itself."""
        earlier: tuple[str, ...] = ()
        if message.reference and isinstance(post := message.reference.resolved, discord.Message):
            answered = post.reference.message_id if post.reference else None
            earlier = (*self._by_message.get(answered or 0, ()), clean(post.content))
        self._by_message[message.id] = exchange = (*earlier, prompt_in(message))[-_TURNS:]
        if len(self._by_message) > _REMEMBERED:
            self._by_message.popitem(last=False)
        return exchange
