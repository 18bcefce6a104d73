"""What a live message or a command tells of its author. History pages tell none of it."""

import discord

from shaney.clock import to_time
from shaney.engine import Engine

Author = discord.Member | discord.User


def is_ignored(engine: Engine, guild_id: int, author: Author) -> bool:
    server = engine.server(guild_id)
    if server.ignored_roles and isinstance(author, discord.Member):
        return server.ignores(author.id, [role.id for role in author.roles])
    return author.id in server.ignored_members


def is_newcomer(engine: Engine, guild_id: int, author: Author) -> bool:
    joined = joined_at(author)
    return joined is not None and max(engine.now() - joined, 0) < engine.newcomer_time(guild_id)


def joined_at(author: Author) -> int | None:
    joined = author.joined_at if isinstance(author, discord.Member) else None
    return to_time(joined) if joined else None
