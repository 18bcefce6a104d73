"""Members who are mentioned in a prompt become its topic, by their names in the server.

A name only looks up words that members wrote. It is never stored.
"""

import random
import re
from collections.abc import Iterable
from contextlib import suppress
from string import ascii_lowercase

import discord

from shaney.bot import outbox
from shaney.bot.messages import Author
from shaney.engine import Engine
from shaney.text.cleaning import clean

_MENTION = re.compile(r"<@!?([0-9]{1,19})>")
_MAX_NAMES = 3  # In one prompt. Each may cost a request.
_LETTERS_IN_AN_UNKNOWN_WORD = 10


async def with_names(engine: Engine, text: str, people: Iterable[Author]) -> str:
    """Clean a prompt, with these people's names in place of their mentions."""
    by_id = {person.id: person for person in people}
    names = {
        user_id: await _topic_for(engine, by_id[user_id])
        for user_id in _mentioned_ids(engine, text)
        if user_id in by_id
    }
    return clean(_MENTION.sub(lambda found: names.get(int(found[1])) or found[0], text))


async def fetch_mentioned(engine: Engine, guild: discord.Guild, text: str) -> list[discord.Member]:
    """Ask Discord for the members that a command's text mentions, leaving out any that it lacks."""
    members = []
    for user_id in _mentioned_ids(engine, text):
        with suppress(*outbox.NETWORK_ERRORS):
            members.append(await outbox.uninterrupted(guild.fetch_member(user_id)))
    return members


def _mentioned_ids(engine: Engine, text: str) -> list[int]:
    ids = dict.fromkeys(map(int, _MENTION.findall(text)))
    return [user_id for user_id in ids if user_id != engine.settings.bot_id][:_MAX_NAMES]


async def _topic_for(engine: Engine, person: Author) -> str:
    """A person's cleaned name or, if they opted out, as many words that nobody has written.

    Leaving the name out would change the prompt's shape, and so tell who has opted out.
    """
    name = clean(person.display_name)
    if not await engine.members.has_opted_out(person.id):
        return name
    return " ".join(
        "".join(random.choices(ascii_lowercase, k=_LETTERS_IN_AN_UNKNOWN_WORD))
        for _ in name.split()
    )
