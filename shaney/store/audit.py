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
    session: Session, guild_id: int, channel_ids: Collection[int], most: int
) -> list[LogEntry]:
    """Those about some channels, and those about the whole server."""
    these = (audit.c.guild_id == guild_id) & audit.c.channel_id.in_([guild_id, *channel_ids])
    query = select(audit).where(these, audit.c.time > session.now - LIFETIME)
    rows = session.sql.execute(query.order_by(audit.c.id.desc()).limit(most))
    return [
        LogEntry(**row._asdict())._replace(detail=session.cipher.open(row.detail)) for row in rows
    ]


def prune(session: Session) -> None:
    session.sql.execute(delete(audit).where(audit.c.time <= session.now - LIFETIME))
