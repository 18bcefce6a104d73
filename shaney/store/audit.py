"""Each server's log of who changed or erased what."""

from collections.abc import Collection

from sqlalchemy import delete, select

from shaney.clock import DAY
from shaney.models import LogEntry
from shaney.store.database import insert_new
from shaney.store.schema import audit
from shaney.store.store import Session

LIFETIME = 90 * DAY


def add(session: Session, entry: LogEntry) -> None:
    (detail,) = session.cipher.seal([entry.detail])
    insert_new(session.sql, audit, [entry._asdict() | {"detail": detail}])


def newest(
    session: Session, guild_id: int, channel_ids: Collection[int] | None, most: int
) -> list[LogEntry]:
    """Of so many commands: those about some channels, or all, and about the whole server."""
    these = (audit.c.guild_id == guild_id) & (audit.c.time > session.now - LIFETIME)
    if channel_ids is not None:
        these &= audit.c.channel_id.in_([guild_id, *channel_ids])
    latest = select(audit.c.id).where(these).distinct().order_by(audit.c.id.desc()).limit(most)
    query = select(audit).where(these, audit.c.id.in_(latest.correlate(None)))
    rows = session.sql.execute(query.order_by(audit.c.id.desc(), audit.c.channel_id))
    return [
        LogEntry(**row._asdict())._replace(detail=session.cipher.open(row.detail)) for row in rows
    ]


def prune(session: Session) -> None:
    session.sql.execute(delete(audit).where(audit.c.time <= session.now - LIFETIME))
