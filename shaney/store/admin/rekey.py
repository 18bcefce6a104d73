"""Sealing everything again with a new key, in one transaction."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Column, bindparam, select, update

from shaney.store.cipher import Cipher
from shaney.store.messages import texts
from shaney.store.messages.selections import WITH_TEXT
from shaney.store.schema import KEY_CHECK_TEXT, audit, guilds, key_check, messages, state
from shaney.store.schema import texts as text_rows
from shaney.store.store import Session, Store

_ROWS_AT_ONCE = 5000


def reseal(session: Session, new: Cipher, advance: Callable[[int], None]) -> None:
    """Encrypt everything with a new cipher, and tell `advance` of the texts as they are done."""
    # Imported messages' ids must still come out the same, so their key is kept, sealed.
    session.sql.execute(update(state).values(id_key=new.seal_one(session.cipher.id_key)))
    session.sql.execute(update(key_check).values(sealed=new.seal_one(KEY_CHECK_TEXT)))
    _reseal_column(session, new, guilds.c.blocked)
    _reseal_column(session, new, guilds.c.allowed)
    _reseal_column(session, new, audit.c.detail)
    _reseal_texts(session, new, advance)


def purge(store: Store) -> None:
    """Rewrite the files, in which the old key could still open what the new rows replaced."""
    if store.database.file:
        texts.compact(store)
        texts.scrub(store)
        return
    with store.database.between_writes() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.exec_driver_sql("VACUUM FULL texts, guilds, audit, state, key_check")


def _reseal_column(session: Session, new: Cipher, column: Column[Any]) -> None:
    table = column.table
    for row in session.sql.execute(select(table).where(column.is_not(None))).mappings().all():
        this = [key == row[key.name] for key in table.primary_key]
        resealed = new.seal_one(session.cipher.open(row[column.name]))
        session.sql.execute(update(table).where(*this).values({column: resealed}))


def _reseal_texts(session: Session, new: Cipher, advance: Callable[[int], None]) -> None:
    living = select(text_rows, messages.c.sequence).select_from(WITH_TEXT)
    living = living.order_by(messages.c.sequence).limit(_ROWS_AT_ONCE)
    saving = (
        update(text_rows).where(text_rows.c.id == bindparam("key")).values(sealed=bindparam("new"))
    )
    reached = 0
    while rows := session.sql.execute(living.where(messages.c.sequence > reached)).all():
        resealed_texts = new.seal([session.cipher.open(row.sealed) for row in rows])
        pairs = zip(rows, resealed_texts, strict=True)
        session.sql.execute(saving, [{"key": row.id, "new": sealed} for row, sealed in pairs])
        reached = rows[-1].sequence
        advance(len(rows))
