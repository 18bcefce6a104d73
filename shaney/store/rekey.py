"""Sealing everything again with a new key, in one transaction."""

from collections.abc import Callable

from sqlalchemy import bindparam, select, update

from shaney.store.cipher import KEY_CHECK_TEXT, Cipher
from shaney.store.messages.selections import ALL_WITH_TEXT
from shaney.store.messages.texts import compact, scrub
from shaney.store.rows import BATCH_ROWS
from shaney.store.schema import audit, guilds, key_check, messages, senders, state, texts
from shaney.store.store import Session, Store


def reseal(session: Session, new: Cipher, advance: Callable[[int], None]) -> None:
    """Encrypt everything with a new cipher, and call `advance` after each batch of texts."""
    sql = session.sql
    # Imported messages' ids must still come out the same, so their key is kept, sealed.
    sql.execute(update(state).values(id_key=new.seal_one(session.cipher.id_key)))
    sql.execute(update(key_check).values(sealed=new.seal_one(KEY_CHECK_TEXT)))

    for column in (guilds.c.blocked, guilds.c.allowed, audit.c.detail, senders.c.name):
        table = column.table
        for found in sql.execute(select(table).where(column.is_not(None))).mappings().all():
            same_key = [key == found[key.name] for key in table.primary_key]
            resealed = new.seal_one(session.cipher.open(found[column.name]))
            sql.execute(update(table).where(*same_key).values({column: resealed}))

    batch = select(texts, messages.c.sequence).select_from(ALL_WITH_TEXT)
    batch = batch.order_by(messages.c.sequence).limit(BATCH_ROWS)
    save = update(texts).where(texts.c.id == bindparam("key")).values(sealed=bindparam("new"))
    last = 0
    while rows := sql.execute(batch.where(messages.c.sequence > last)).all():
        pairs = zip(rows, new.seal([session.cipher.open(row.sealed) for row in rows]), strict=True)
        sql.execute(save, [{"key": row.id, "new": sealed} for row, sealed in pairs])
        last = rows[-1].sequence
        advance(len(rows))


def purge(store: Store) -> None:
    if store.database.file:
        compact(store)
        scrub(store)
    else:
        store.database.maintain("VACUUM FULL texts, guilds, audit, senders, state, key_check")
