"""Opening a store: the format and the key are checked before anything is touched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from sqlalchemy import Connection, column, insert, inspect, select, table
from sqlalchemy.schema import CreateTable

from shaney.clock import Clock, first_id_at, now
from shaney.config import Settings
from shaney.disk import write_private
from shaney.errors import ShaneyError, StorageError, StorageFault, UnavailableError
from shaney.store import locks
from shaney.store.cipher import KEY_CHECK_TEXT, BadKeyError, Cipher, new_key
from shaney.store.reserve import Reserve, WaitingChoices
from shaney.store.schema import FORMAT, INDEXES, key_check, metadata, state
from shaney.store.store import Database, Store, locate

_MIGRATION_TIMEOUT = 120  # Seconds. Another process may be migrating the same store.
_SCRATCH_PREFIX = ".shaney-"
_SCRATCH_LOCK = "in-use"


class DamagedStoreError(ShaneyError):
    """The file is there, but cannot be read as a database."""


class NoStoreError(ShaneyError):
    """There is no file, or nothing in it."""


@contextmanager
def open_store(
    settings: Settings, *, create: bool = False, patience: float = 60, clock: Clock = now
) -> Iterator[Store]:
    """Open and migrate the settings' store, whose writes wait `patience` seconds for a turn."""
    url = locate(settings.database_url, settings.data_dir)
    with closing(Database(url, _MIGRATION_TIMEOUT)) as database:
        _remove_abandoned_scratch(database.file.parent if database.file else settings.data_dir)
        Reserve(database).make_room_to_open()
        try:
            cipher = _prepare(database, settings, create)
        except OSError as error:
            raise ShaneyError(
                f"Cannot use {error.filename or database.name}: {error.strerror}. Let this user "
                "write there, or set SHANEY_DATA_DIR to a folder where it can."
            ) from None
        except StorageError as error:
            raise _explained(error, database) from None
    with closing(Database(url, patience)) as database:
        store = Store(database, cipher, clock)
        WaitingChoices(store).save()
        yield store


def _explained(error: StorageError, database: Database) -> ShaneyError:
    cannot = f"Cannot open {database.name}"
    if error.fault == StorageFault.FULL:
        return UnavailableError(f"{cannot}, as its disk is full. Free some room.")
    why = f"{cannot}. {error}. Check SHANEY_DATA_DIR and SHANEY_DATABASE_URL, or restore a backup."
    if error.fault == StorageFault.DAMAGED:
        return DamagedStoreError(why)
    # A server may come back, but a file that cannot be reached will stay that way.
    is_passing = not database.file or error.fault == StorageFault.LOCKED
    return UnavailableError(why) if is_passing else ShaneyError(why)


def _prepare(database: Database, settings: Settings, create: bool) -> Cipher:
    no_store = NoStoreError(
        f"There is no store at {database.name}. Run this from the folder where the bot runs, "
        "or set SHANEY_DATA_DIR. `shaney run` or `shaney import` creates one."
    )
    if file := database.file:
        if not file.exists():
            if not create:
                raise no_store
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
        if not os.access(file, os.W_OK) or not os.access(file.parent, os.W_OK):
            raise PermissionError(0, "it is read-only")
    with database.reading() as connection:
        found = _stored_format(connection, database)
    if found is None and not create:
        raise no_store
    if found != FORMAT:
        _upgrade(database, settings)
    with database.reading() as connection:
        cipher = _find_key(connection, database, settings)
        if id_key := connection.scalar(select(state.c.id_key)):
            cipher.id_key = cipher.open(id_key)
    return cipher


def _upgrade(database: Database, settings: Settings) -> None:
    with database.writing() as connection:
        cipher = _find_key(connection, database, settings)
        is_running = database.file and locks.is_in_use(database)
        if is_running and _stored_format(connection, database) != FORMAT:
            raise ShaneyError(f"An older Shaney is running on {database.name}. Stop it first.")
        migrate(connection)
        if connection.scalar(select(key_check)) is None:
            connection.execute(insert(key_check).values(sealed=cipher.seal_one(KEY_CHECK_TEXT)))


def _stored_format(connection: Connection, database: Database) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(select(table("alembic_version", column("version_num"))))
    if not (found and found.isdecimal() and int(found) <= int(FORMAT)):
        raise ShaneyError(
            f"{database.name} has storage format {found!r}, newer than the {FORMAT!r} that this "
            "Shaney knows. Nothing was changed. Upgrade Shaney."
        )
    return found


def migrate(connection: Connection) -> None:
    """Bring a store up to the present format, or create it if the database is empty."""
    from alembic import command, config  # Slow to import, and seldom needed.

    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", "shaney.store:migrations")
    if inspect(connection).has_table("alembic_version"):
        command.upgrade(alembic, "head")
    else:
        for each in metadata.sorted_tables:
            connection.execute(CreateTable(each))
        for index in INDEXES:
            index.create(connection)
        start = dict.fromkeys(("aware_from", "addressed_from"), first_id_at(now()))
        connection.execute(insert(state).values(last_text=0, dead_bytes=0, **start))
        command.stamp(alembic, "head")


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a temporary folder for a copy of the store, and remove it afterwards.

    No erasure reaches a copy, so the folder is locked while in use, and cleared if it is abandoned.
    """
    _remove_abandoned_scratch(parent)
    with (
        TemporaryDirectory(dir=parent, prefix=_SCRATCH_PREFIX) as name,
        FileLock(Path(name, _SCRATCH_LOCK)),
    ):
        yield Path(name)


def _remove_abandoned_scratch(parent: Path) -> None:
    with suppress(OSError):
        for lock in list(parent.glob(f"{_SCRATCH_PREFIX}*/{_SCRATCH_LOCK}")):
            with suppress(OSError):  # A lock that is still held raises one too.
                with FileLock(lock, timeout=0):
                    pass
                shutil.rmtree(lock.parent)


def key_file(settings: Settings) -> Path:
    return settings.data_dir.resolve() / "shaney.key"


def next_key_file(settings: Settings) -> Path:
    return key_file(settings).with_suffix(".key.next")


def _find_key(connection: Connection, database: Database, settings: Settings) -> Cipher:
    """Find the store's key and check that it opens the data. A new SQLite store gets a new key."""
    file = key_file(settings)
    has_data = inspect(connection).has_table(key_check.name)
    check = connection.execute(select(key_check)).scalar_one() if has_data else None
    if settings.key:
        cipher = Cipher(settings.key, "SHANEY_KEY")
    elif not database.file:
        raise BadKeyError(
            "PostgreSQL needs SHANEY_KEY, the same in every process. Use the key of your existing "
            "data, or make a new one with: openssl rand -base64 32 | tr +/ -_"
        )
    elif file.exists():
        cipher = _read_key(file)
        if check and next_key_file(settings).exists():  # A rekey was cut short.
            with suppress(BadKeyError):
                _read_key(next_key_file(settings)).open(check)
                next_key_file(settings).replace(file)
                cipher = _read_key(file)
    elif has_data:
        raise BadKeyError(
            f"{database.name} is encrypted, and its key is missing. Nothing was changed. "
            f"Put the key back at {file}, or set SHANEY_KEY."
        )
    else:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(file, f"{new_key()}\n".encode())
        cipher = _read_key(file)
    if check:
        cipher.open(check)
    return cipher


def _read_key(path: Path) -> Cipher:
    return Cipher(path.read_text("utf-8-sig", "replace").strip(), str(path))
