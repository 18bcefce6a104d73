"""What is kept per server: its settings, and whether the bot is still in it."""

from collections.abc import Callable, Collection

from sqlalchemy import delete, select, update

from shaney.clock import DAY
from shaney.models import Server
from shaney.store.database import insert_new
from shaney.store.removals import WHOLE_CHANNEL
from shaney.store.schema import audit, guilds, posts, tombstones
from shaney.store.store import Session

GRACE = 7 * DAY


def every(session: Session) -> list[Server]:
    return [
        Server(
            row.id,
            frozenset(session.cipher.open(row.blocked).splitlines() if row.blocked else ()),
            row.filter,
            row.newcomers,
            frozenset(row.ignored_members or ()),
            frozenset(row.ignored_roles or ()),
        )
        for row in session.sql.execute(select(guilds))
    ]


def save(session: Session, server: Server) -> None:
    insert_new(session.sql, guilds, [{"id": server.id}])
    saving = (
        update(guilds)
        .where(guilds.c.id == server.id)
        .values(
            blocked=session.cipher.seal(["\n".join(sorted(server.blocked))])[0],
            filter=server.filter,
            newcomers=server.newcomers,
            ignored_members=sorted(server.ignored_members),
            ignored_roles=sorted(server.ignored_roles),
        )
    )
    session.sql.execute(saving)


def note_presence(session: Session, bot_id: int, guild_ids: Collection[int]) -> None:
    is_news = guilds.c.bot_id.is_distinct_from(bot_id) | guilds.c.left_at.is_not(None)
    these = update(guilds).where(guilds.c.id.in_(guild_ids), is_news)
    session.sql.execute(these.values(bot_id=bot_id, left_at=None))


def note_absence(session: Session, bot_id: int, guild_ids: Collection[int]) -> None:
    """Only its absence from a server that it was seen in starts the clock."""
    was_present = (guilds.c.bot_id == bot_id) & guilds.c.left_at.is_(None)
    these = update(guilds).where(guilds.c.id.in_(guild_ids), was_present)
    session.sql.execute(these.values(left_at=session.now))


def take_roll(
    session: Session, bot_id: int, present: Collection[int], owns: Callable[[int], bool]
) -> None:
    """Of all the servers that one shard owns."""
    note_presence(session, bot_id, present)
    known = filter(owns, session.sql.scalars(select(guilds.c.id)).all())
    note_absence(session, bot_id, [guild_id for guild_id in known if guild_id not in present])


def long_gone(session: Session, bot_id: int) -> list[int]:
    gone = (guilds.c.bot_id == bot_id) & (guilds.c.left_at <= session.now - GRACE)
    return list(session.sql.scalars(select(guilds.c.id).where(gone)))


def drop(session: Session, guild_id: int) -> None:
    of_messages = (tombstones.c.guild_id == guild_id) & (tombstones.c.message_id != WHOLE_CHANNEL)
    session.sql.execute(delete(tombstones).where(of_messages))
    for table in (audit, posts):
        session.sql.execute(delete(table).where(table.c.guild_id == guild_id))
    session.sql.execute(delete(guilds).where(guilds.c.id == guild_id))
