"""Reading a Discord message: who wrote it, whom it calls or is about, and what may be learned."""

import re
from collections.abc import Iterable
from contextlib import suppress

import discord
from cachetools import FIFOCache

from shaney.bot import outbox
from shaney.bot.places import GuildPlace
from shaney.clock import time_of, to_time
from shaney.engine import Engine
from shaney.engine.speaker import Subject
from shaney.models import Identity, Message, Place, tenure_at
from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.calling import without_name
from shaney.text.cleaning import clean
from shaney.text.patterns import Pattern

Author = discord.Member | discord.User

_TURNS_IN_AN_EXCHANGE = 5
# "[Imitation of Ann]" above a post, "**Ann:** " in a scene, and the notes under a round of /guess
_LABELS = re.compile(r"\A\[.*\]\n|^\*\*.*?:\*\* |\n\n(?s:.*)", re.MULTILINE)
_CHAT = (discord.MessageType.default, discord.MessageType.reply)
_MENTION = re.compile(r"<@!?([0-9]{1,19})>")
_ONESELF = re.compile(  # "what do you think of me?" The list is model-written.
    r"(?i)\b(?:(?:think|opin|tell|know|feel|hält|denk|pi?ens|ach|дума)\S* (?:\S+ ){0,2}"
    r"(?:(?:of|about|on) me|von mir|über mich|(?:de|sobre) (?:m[ií]m?|moi)|обо мне)"
    r"|describe me|who am i)(?:<[^<>]*>|\W|lol)*+\Z|[私僕俺](?:のこと|について).?(?:どう|教え)"
)
_VISIBLE = Pattern(r"[^\p{Z}\p{C}\p{M}\p{Default_Ignorable_Code_Point}\u2800\U0001d159]")
_MAX_NAMES = 3  # In one command. Each costs a request.


def is_by_a_person(message: discord.Message) -> bool:
    author = message.author
    return message.type in _CHAT and not (author.bot or author.system or message.webhook_id)


def is_addressed_to(bot_id: int, message: discord.Message) -> bool:
    if mentions(bot_id, message) or _without_name(message):
        return True
    # A reply to a command's answer pings nobody, even with the ping on.
    post = _replied_to(message)
    return post is not None and post.author.id == bot_id and post.webhook_id is not None


def mentions(bot_id: int, message: discord.Message) -> bool:
    return any(user.id == bot_id for user in message.mentions) or any(
        role.tags and role.tags.bot_id == bot_id for role in message.role_mentions
    )


def _replied_to(message: discord.Message) -> discord.Message | None:
    post = message.reference.resolved if message.reference else None
    return post if isinstance(post, discord.Message) else None


def prompt_in(message: discord.Message) -> str:
    """What a message tells the bot, without the bot's name, and not yet cleaned."""
    return _without_name(message) or message.content


def _without_name(message: discord.Message) -> str | None:
    """A message's text less the bot's name or nickname, or None unless it calls by that."""
    if not (message.guild and message.guild.me):
        return None
    return without_name(message.content, _names(message.guild.me))


def _names(me: discord.Member) -> tuple[str, ...]:
    return (me.name, me.nick) if me.nick else (me.name,)


def identity_in(guild: discord.Guild) -> Identity:
    return Identity(guild.me.id, guild.self_role.id if guild.self_role else 0, _names(guild.me))


def to_message(message: discord.Message, place: Place, bot_id: int) -> Message:
    """Turn a Discord message into the engine's. Its text is yet to be cleaned."""
    time = time_of(message.id)
    joined = joined_at(message.author)
    return Message(
        id=message.id,
        guild_id=place.guild_id,
        channel_id=place.channel_id,
        thread_id=None if place.id == place.channel_id else place.id,
        author_id=message.author.id,
        time=time,
        text="" if message.message_snapshots else prompt_in(message),
        version=to_time(message.edited_at) if message.edited_at else 0,
        reply_to=message.reference.message_id if message.reference else None,
        tenure=tenure_at(time, joined) if joined else None,
        is_addressed=is_addressed_to(bot_id, message),
    )


def is_ignored(engine: Engine, guild_id: int, author: Author) -> bool:
    server = engine.settings.server(guild_id)
    if server.ignored_roles and isinstance(author, discord.Member):
        return server.ignores(author.id, [role.id for role in author.roles])
    return author.id in server.ignored_members


def is_newcomer(engine: Engine, guild_id: int, author: Author) -> bool:
    joined, newcomer_time = joined_at(author), engine.settings.newcomer_time(guild_id)
    return joined is not None and max(engine.now() - joined, 0) < newcomer_time


def joined_at(author: Author) -> int | None:
    """When an author joined the server. Live messages and commands tell, but history does not."""
    joined = author.joined_at if isinstance(author, discord.Member) else None
    return to_time(joined) if joined else None


class Exchanges:
    """Remembers, in memory only, the back and forth that led to the latest mentions."""

    def __init__(self) -> None:
        self._by_message = FIFOCache[int, tuple[str, ...]](maxsize=500)

    def up_to(self, message: discord.Message, prompt: str) -> tuple[str, ...]:
        """The cleaned texts of the replies that led to a message, and last its own `prompt`."""
        earlier: tuple[str, ...] = ()
        if post := _replied_to(message):
            answered = post.reference.message_id if post.reference else None
            alt_texts = [attachment.description or "" for attachment in post.attachments]
            said = _LABELS.sub("", post.content) or " ".join(alt_texts)
            earlier = (*self._by_message.get(answered or 0, ()), clean(said))
        exchange = self._by_message[message.id] = (*earlier, prompt)[-_TURNS_IN_AN_EXCHANGE:]
        return exchange


def sayable(blocklist: Blocklist, typed: str) -> str:
    """Clean what someone chose, such as their name. Return "" if it may not be said."""
    cleaned = clean(" ".join(typed.split()))
    return cleaned if _VISIBLE.search(cleaned) and not blocklist.found_in(cleaned) else ""


async def subject_in(
    engine: Engine, place: GuildPlace, asker: Author, text: str, people: Iterable[Author]
) -> Subject | None:
    """Find the one member whom a prompt is about, if they ask or allow it. No name is stored."""
    mentioned_ids = _MENTION.findall(text)
    named = [person for person in people if str(person.id) in mentioned_ids]
    if not named and _ONESELF.search(text):
        named = [asker]
    if len(named) != 1:
        return None
    person, guild_id = named[0], place.guild.id
    # They chose their name, so it is checked as an opening of theirs would be.
    name = sayable(engine.settings.blocked(guild_id), person.display_name)
    if not name or is_newcomer(engine, guild_id, person) or is_ignored(engine, guild_id, person):
        return None
    if person.id == asker.id or await engine.members.allows_imitation(person.id):
        return Subject(person.id, name, is_asker=person.id == asker.id)
    return None


def with_names(text: str, people: Iterable[Author]) -> str:
    names = {person.id: clean(person.display_name) for person in people}
    return clean(_MENTION.sub(lambda found: names.get(int(found[1])) or found[0], text))


async def fetch_mentioned(guild: discord.Guild, text: str) -> list[discord.Member]:
    """Ask Discord for the members that a command's text mentions, leaving out any that it lacks."""
    ids = dict.fromkeys(map(int, _MENTION.findall(text)))
    members = []
    for user_id in [each for each in ids if each != guild.me.id][:_MAX_NAMES]:
        with suppress(*outbox.NETWORK_ERRORS):
            members.append(await outbox.uninterrupted(guild.fetch_member(user_id)))
    return members
