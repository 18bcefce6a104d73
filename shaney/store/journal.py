"""Shaney's own posts: where their words came from, and how many reactions they got. No text."""

from collections.abc import Collection, Sequence

from sqlalchemy import case, delete, null, select, update

from shaney.clock import DAY
from shaney.models import LogEntry, Place, Post
from shaney.store.schema import audit, posts
from shaney.store.store import Session, insert_new
from shaney.voice import Part

SOURCES_LIFETIME = 30 * DAY
POST_LIFETIME = 365 * DAY


def add_post(session: Session, post_id: int, place: Place, parts: Sequence[Part]) -> None:
    where = {"guild_id": place.guild_id, "channel_id": place.channel_id, "place_id": place.id}
    row = {"id": post_id, "time": session.now, "parts": list(parts), "reactions": 0}
    insert_new(session.sql, posts, [row | where])


def parts_of(session: Session, guild_id: int, post_id: int) -> list[Part] | None:
    this = (posts.c.id == post_id) & (posts.c.guild_id == guild_id)
    is_recent = posts.c.time > session.now - SOURCES_LIFETIME
    parts = session.sql.scalar(select(posts.c.parts).where(this, is_recent))
    return None if parts is None else [Part(*part) for part in parts]


def add_reactions(session: Session, post_id: int, change: int) -> None:
    total = posts.c.reactions + change
    this = update(posts).where(posts.c.id == post_id)
    session.sql.execute(this.values(reactions=case((total > 0, total), else_=0)))


def set_reactions(session: Session, post_id: int, count: int) -> None:
    session.sql.execute(update(posts).where(posts.c.id == post_id).values(reactions=count))


def best_posts(session: Session, channel_ids: Collection[int], since: int, most: int) -> list[Post]:
    query = select(posts).where(
        posts.c.channel_id.in_(channel_ids), posts.c.time >= since, posts.c.reactions > 0
    )
    rows = session.sql.execute(
        query.order_by(posts.c.reactions.desc(), posts.c.id.desc()).limit(most)
    )
    return [Post(r.id, Place(r.guild_id, r.channel_id, r.place_id), r.reactions) for r in rows]


def prune_posts(session: Session) -> None:
    has_expired = posts.c.parts.is_not(None) & (posts.c.time <= session.now - SOURCES_LIFETIME)
    session.sql.execute(delete(posts).where(has_expired, posts.c.reactions == 0))
    session.sql.execute(update(posts).where(has_expired).values(parts=null()))
    session.sql.execute(delete(posts).where(posts.c.time <= session.now - POST_LIFETIME))


# Each server's log of who changed or erased what.

AUDIT_LIFETIME = 90 * DAY


def add_log_entry(session: Session, entry: LogEntry) -> None:
    (detail,) = session.cipher.seal([entry.detail])
    insert_new(session.sql, audit, [entry._asdict() | {"detail": detail}])


def newest_log_entries(
    session: Session, guild_id: int, channel_ids: Collection[int] | None, most: int
) -> list[LogEntry]:
    """Of so many commands: those about some channels, or all, and about the whole server."""
    these = (audit.c.guild_id == guild_id) & (audit.c.time > session.now - AUDIT_LIFETIME)
    if channel_ids is not None:
        these &= audit.c.channel_id.in_([guild_id, *channel_ids])
    latest = select(audit.c.id).where(these).distinct().order_by(audit.c.id.desc()).limit(most)
    query = select(audit).where(these, audit.c.id.in_(latest.correlate(None)))
    rows = session.sql.execute(query.order_by(audit.c.id.desc(), audit.c.channel_id))
    return [
        LogEntry(**row._asdict())._replace(detail=session.cipher.open(row.detail)) for row in rows
    ]


def prune_audit_log(session: Session) -> None:
    session.sql.execute(delete(audit).where(audit.c.time <= session.now - AUDIT_LIFETIME))
