"""Unfinished uploads, whose messages are stored but count for nothing yet.

    begin -> write, in batches -> note_written -> (the notice is posted) -> finish

An erasure in its channel cancels an upload at any point before the last. One that is cancelled, or
that a restart cuts short, is discarded.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, delete, insert, select, update

from shaney.models import Message, PendingUpload
from shaney.store.messages import gate, removals
from shaney.store.rows import select_fields
from shaney.store.schema import messages, uploads
from shaney.store.store import Session
from shaney.wording import Outcome


def begin(session: Session, upload: PendingUpload) -> None:
    session.sql.execute(insert(uploads).values(upload._asdict()))


def write(session: Session, upload_id: int, batch: Sequence[Message]) -> Counter[Outcome] | None:
    """Store a batch of an upload's messages and count the verdicts, unless it is cancelled."""
    if session.sql.scalar(select(uploads.c.id).where(_is_active(upload_id))) is None:
        return None
    return gate.admit(session, batch, asked=True, upload_id=upload_id)


def note_written(session: Session, upload_id: int, learned: int) -> bool:
    """Record that only an upload's notice is missing, or return False if it is cancelled."""
    noting = update(uploads).where(_is_active(upload_id)).values(learned=learned)
    return bool(session.sql.execute(noting).rowcount)


def finish(session: Session, upload_id: int) -> bool:
    """Make all of an upload's messages count at once, or return False if it is cancelled."""
    return bool(session.sql.execute(delete(uploads).where(_is_active(upload_id))).rowcount)


def cancel_in(session: Session, channel_ids: Collection[int]) -> None:
    these = uploads.c.channel_id.in_(channel_ids)
    session.sql.execute(update(uploads).where(these).values(is_cancelled=True, learned=None))


def discard_step(session: Session, upload_id: int) -> bool:
    """Remove one batch of an unfinished upload's messages, and return whether it has more."""
    cancelling = update(uploads).filter_by(id=upload_id).values(is_cancelled=True, learned=None)
    if not session.sql.execute(cancelling).rowcount:
        return False
    some = select(messages.c.sequence).filter_by(upload_id=upload_id).limit(removals.ROWS_PER_STEP)
    if removals.remove(session, messages.c.sequence.in_(some)):
        return True
    session.sql.execute(delete(uploads).filter_by(id=upload_id))
    return False


def unfinished(session: Session) -> list[PendingUpload]:
    rows = session.sql.execute(select_fields(PendingUpload, uploads))
    return [PendingUpload(*row) for row in rows]


def _is_active(upload_id: int) -> ColumnElement[bool]:
    return (uploads.c.id == upload_id) & ~uploads.c.is_cancelled
