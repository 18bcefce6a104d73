"""Sealing everything again with a new key, in one transaction."""

import operator
from collections.abc import Callable

from sqlalchemy import bindparam, select, update

from shaney.store.cipher import Cipher
from shaney.store.messages import texts
from shaney.store.messages.selections import WITH_TEXT
from shaney.store.schema import audit, guilds, key_check, messages, state
from shaney.store.schema import texts as text_rows
from shaney.store.store import Session, Store

_ROWS_AT_ONCE = 5000


def reseal(session: Session, new: Cipher, advance: Callable[[int], None]) -> None:
    # Imported messages' ids must still come out the same, so their key is kept, sealed.
    session.sql.execute(update(state).values(id_key=new.seal([session.cipher.id_key])[0]))
    session.sql.execute(update(key_check).values(sealed=new.seal(["shaney"])[0]))
    for column in (guilds.c.blocked, audit.c.detail):
        keys = list(column.table.primary_key)
        for sealed, *values in session.sql.execute(
            select(column, *keys).where(column.is_not(None))
        ).all():
            row = update(column.table).where(*map(operator.eq, keys, values))
            session.sql.execute(row.values({column: new.seal([session.cipher.open(sealed)])[0]}))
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


def purge(store: Store) -> None:
    """Rewrite the files, in which the old key could still open what the new rows replaced."""
    if store.database.file:
        texts.compact(store)
        texts.scrub(store)
        return
    with store.database.between_writes() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.exec_driver_sql("VACUUM FULL texts, guilds, audit, state, key_check")
