"""Copying a whole store, as of one moment: to a backup file, or to another database."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, delete, func, insert, select, update

from shaney.clock import first_id_at
from shaney.errors import ShaneyError
from shaney.store.opening import migrate, scratch_folder
from shaney.store.rows import BATCH_ROWS
from shaney.store.schema import channels, members, messages, metadata, removals, state, texts
from shaney.store.store import Database, Store


def back_up(store: Store, path: Path, advance: Callable[[int], None]) -> None:
    """Copy the store to a private SQLite file, whichever database it is in.

    On PostgreSQL, `advance` is called with the size of each batch of rows.
    """
    if path.exists():
        raise ShaneyError(f"{path} already exists. Choose a new name, or remove it first.")
    taken_at = first_id_at(store.clock())
    with scratch_folder(path.parent) as folder:
        temp_file = folder / "backup.db"
        temp_file.touch(mode=0o600)
        url = URL.create("sqlite", database=str(temp_file))
        if store.database.file:
            with store.database.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(temp_file),))
        else:
            copy_store(store, url, advance)
        with closing(Database(url)) as backup, backup.writing() as connection:
            unaware_from = func.coalesce(state.c.unaware_from, taken_at)
            connection.execute(update(state).values(unaware_from=unaware_from))
        temp_file.replace(path)


def copy_store(store: Store, url: URL, advance: Callable[[int], None]) -> None:
    """Fill an empty database, all or nothing. Text stays sealed with the same key."""
    with closing(Database(url)) as target, target.writing() as new, store.database.reading() as old:
        migrate(new)
        for table in (channels, members):
            if new.scalar(select(func.count()).select_from(table)):
                raise ShaneyError(
                    f"{target.name} already holds Shaney's data. Nothing was changed."
                )
        for table in metadata.sorted_tables:
            new.execute(delete(table))
            if table is removals:
                continue  # Only running processes need the log.
            # Where a database numbers the rows itself, the new one does so in the same order.
            columns = [column for column in table.c if column is not table.autoincrement_column]
            query = select(*columns).order_by(*table.primary_key)
            if table is texts:
                query = query.where(texts.c.id.in_(select(messages.c.text_id)))
            found = old.execute(query, execution_options={"yield_per": BATCH_ROWS})
            for rows in found.mappings().partitions():
                new.execute(insert(table), [dict(row) for row in rows])
                advance(len(rows))
