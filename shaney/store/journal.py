"""The record of what was done: Shaney's own posts, and each server's audit log.

A post is kept without its text, as the places that its words came from and a count of reactions.
The audit log says who changed or erased what.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, case, delete, select, update

from shaney.clock import DAY
from shaney.models import LogEntry, Post
from shaney.store.rows import insert_new, place_of
from shaney.store.schema import audit, posts
from shaney.store.store import Session
from shaney.voice import Part

POST_LIFETIME = 30 * DAY
LIKED_POST_LIFETIME = 365 * DAY  # For one that has a reaction.
AUDIT_LIFETIME = 90 * DAY


def add_post(session: Session, post: Post, parts: Sequence[Part], subject_id: int | None) -> None:
    guild_id, channel_id, place_id = post.place
    where = {"guild_id": guild_id, "channel_id": channel_id, "place_id": place_id}
    row = {"id": post.id, "time": session.now, "reactions": post.reactions, "parts": list(parts)}
    insert_new(session.sql, posts, [row | where | {"subject_id": subject_id}])


def copy_post(session: Session, post_id: int, copy_id: int) -> None:
    fresh = {"id": copy_id, "time": session.now, "reactions": 0}
    found = session.sql.execute(select(posts).filter_by(id=post_id))
    insert_new(session.sql, posts, [row._asdict() | fresh for row in found])


def subject_of(session: Session, post_id: int) -> int | None:
    return session.sql.scalars(select(posts.c.subject_id).filter_by(id=post_id)).first()


def parts_of(session: Session, guild_id: int, post_id: int) -> list[Part] | None:
    this = (posts.c.id == post_id) & (posts.c.guild_id == guild_id)
    parts = session.sql.scalar(select(posts.c.parts).where(this, ~_has_expired(session)))
    return None if parts is None else [Part(*part) for part in parts]


def add_reactions(session: Session, post_id: int, change: int) -> None:
    total = posts.c.reactions + change
    this = update(posts).where(posts.c.id == post_id)
    session.sql.execute(this.values(reactions=case((total > 0, total), else_=0)))


def set_reactions(session: Session, post_id: int, count: int) -> None:
    session.sql.execute(update(posts).where(posts.c.id == post_id).values(reactions=count))


def best_posts(session: Session, channels: Collection[int], since: int, limit: int) -> list[Post]:
    here = posts.c.channel_id.in_(channels)
    query = select(posts).where(here, posts.c.time >= since, posts.c.reactions > 0)
    query = query.order_by(posts.c.reactions.desc(), posts.c.id.desc()).limit(limit)
    return [Post(row.id, place_of(row), row.reactions) for row in session.sql.execute(query)]


def _has_expired(session: Session) -> ColumnElement[bool]:
    is_old = posts.c.time <= session.now - POST_LIFETIME
    is_very_old = posts.c.time <= session.now - LIKED_POST_LIFETIME
    return is_old & (is_very_old | (posts.c.reactions == 0))


def add_log_entry(session: Session, entry: LogEntry) -> None:
    detail = session.cipher.seal_one(entry.detail)
    insert_new(session.sql, audit, [entry._asdict() | {"detail": detail}])


def newest_log_entries(
    session: Session, guild_id: int, channel_ids: Collection[int] | None, limit: int
) -> list[LogEntry]:
    """List the entries of the `limit` latest commands, newest first.

    With `channel_ids`, only their entries are listed. The server's own id stands for all of it.
    """
    these = (audit.c.guild_id == guild_id) & (audit.c.time > session.now - AUDIT_LIFETIME)
    if channel_ids is not None:
        these &= audit.c.channel_id.in_(channel_ids)
    latest = select(audit.c.id).where(these).distinct().order_by(audit.c.id.desc()).limit(limit)
    query = select(audit).where(these, audit.c.id.in_(latest.correlate(None)))
    rows = session.sql.execute(query.order_by(audit.c.id.desc(), audit.c.channel_id))
    return [LogEntry(**r._asdict())._replace(detail=session.cipher.open(r.detail)) for r in rows]


def prune(session: Session) -> None:
    session.sql.execute(delete(posts).where(_has_expired(session)))
    session.sql.execute(delete(audit).where(audit.c.time <= session.now - AUDIT_LIFETIME))
