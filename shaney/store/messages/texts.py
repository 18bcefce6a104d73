"""Sealed texts, and how an erased one leaves the disk.

SQLite's DELETE moves neighbouring rows between pages, and now and then leaves a copy of one
behind. So there an erased text is overwritten with zeros where it lies, and nothing moves.
"""

import shutil
from collections.abc import Sequence

from sqlalchemy import delete, func, select, update

from shaney.store.rows import insert_rows
from shaney.store.schema import key_check, messages, state, texts
from shaney.store.store import Session, Store

_ROW_OVERHEAD_BYTES = 150  # Beside its text: its row in `messages`, and its index entries.
_MIN_BYTES_COMPACTED = 8_000_000
_ROOM_TO_COMPACT = 3  # The free disk space needed, as a multiple of the size of the file.
_KEY_CHECK = select(key_check)


def add(session: Session, new: Sequence[str]) -> range:
    """Seal and store texts, and return their ids, which rise with each commit and never recur."""
    # A rekey may have come since this process opened the store.
    session.cipher.open(session.sql.execute(_KEY_CHECK).scalar_one())
    counting = update(state).values(last_text=state.c.last_text + len(new))
    last = session.sql.execute(counting.returning(state.c.last_text)).scalar_one()
    ids = range(last - len(new) + 1, last + 1)
    rows = list(zip(ids, session.cipher.seal(new), strict=True))
    insert_rows(session.sql, texts, ["id", "sealed"], rows)
    return ids


def erase(session: Session, ids: Sequence[int]) -> None:
    these = texts.c.id.in_(ids)
    if session.sql.dialect.name != "sqlite":
        session.sql.execute(delete(texts).where(these))
        return
    length = func.length(texts.c.sealed)
    dead = select(func.total(length + _ROW_OVERHEAD_BYTES)).where(these).scalar_subquery()
    session.sql.execute(update(state).values(dead_bytes=state.c.dead_bytes + dead))
    session.sql.execute(update(texts).where(these).values(sealed=func.zeroblob(length)))


def scrub(store: Store) -> None:
    """Empty SQLite's log, which holds pages as they were, and shrink a file that is mostly dead."""
    file = store.database.file
    if not file:
        return
    size = file.stat().st_size
    with store.reading() as session:
        dead = session.sql.execute(select(state.c.dead_bytes)).scalar_one()
    has_room = shutil.disk_usage(file.parent).free > _ROOM_TO_COMPACT * size
    if dead > max(size / 2, _MIN_BYTES_COMPACTED) and has_room:
        compact(store)
    store.database.checkpoint()


def compact(store: Store) -> None:
    store.write(_drop_erased_rows)
    store.database.maintain("VACUUM")


def _drop_erased_rows(session: Session) -> None:
    """Refill the table from a copy, since emptying it whole zeroes its pages and moves nothing."""
    live = select(texts).where(texts.c.id.in_(select(messages.c.text_id))).order_by(texts.c.id)
    session.sql.exec_driver_sql(f"CREATE TABLE live AS {live.compile(session.sql)}")
    session.sql.execute(delete(texts))
    session.sql.exec_driver_sql("INSERT INTO texts SELECT * FROM live")
    session.sql.exec_driver_sql("DROP TABLE live")
    session.sql.execute(update(state).values(dead_bytes=0))
