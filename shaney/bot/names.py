"""Members who are mentioned in a prompt become its topic, by their names in the server.

A name is a word like any other, which anyone could have typed. It is never stored.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

import discord

from shaney.bot import outbox
from shaney.bot.messages import Author
from shaney.text.cleaning import clean

_MENTION = re.compile(r"<@!?([0-9]{1,19})>")
_MAX_NAMES = 3  # In one command. Each costs a request.


def with_names(text: str, people: Iterable[Author]) -> str:
    """Clean a prompt, with these people's names in place of their mentions."""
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
