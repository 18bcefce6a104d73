"""Members' names: in a prompt, and in what Shaney says. None is stored.

A member who is mentioned is the subject of the answer, if they ask or allow it. Otherwise their
name is a word like any other, which anyone could have typed.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

import discord

from shaney.bot import outbox
from shaney.bot.messages import Author, is_ignored, is_newcomer
from shaney.bot.places import GuildPlace
from shaney.engine import Engine
from shaney.engine.requests import Subject
from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.cleaning import clean
from shaney.text.patterns import Pattern

_MENTION = re.compile(r"<@!?([0-9]{1,19})>")
_ONESELF = re.compile(  # "what do you think of me?" The list is model-written.
    r"(?i)\b(?:(?:think|opin|tell|know|feel|hält|denk|pi?ens|ach|дума)\S* (?:\S+ ){0,2}"
    r"(?:(?:of|about|on) me|von mir|über mich|(?:de|sobre) (?:m[ií]m?|moi)|обо мне)"
    r"|describe me|who am i)(?:<[^<>]*>|\W|lol)*+\Z|[私僕俺](?:のこと|について).?(?:どう|教え)"
)
_VISIBLE = Pattern(r"[^\p{Z}\p{C}\p{M}\p{Default_Ignorable_Code_Point}\u2800\U0001d159]")
_MAX_NAMES = 3  # In one command. Each costs a request.


def sayable(blocklist: Blocklist, typed: str) -> str:
    """Clean what someone chose, such as their name. Return "" if it may not be said."""
    cleaned = clean(" ".join(typed.split()))
    return cleaned if _VISIBLE.search(cleaned) and not blocklist.found_in(cleaned) else ""


async def subject_in(
    engine: Engine, place: GuildPlace, asker: Author, text: str, people: Iterable[Author]
) -> Subject | None:
    """Find the one member whom a prompt is about, if their name may open the answer."""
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
