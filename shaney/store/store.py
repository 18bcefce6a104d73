"""An open store: its database, its transactions, and the sessions in which queries run."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, exc, make_url

from shaney.clock import Clock
from shaney.errors import ShaneyError, StorageError, StorageFault
from shaney.store.cipher import Cipher
from shaney.store.lease import SILENT_SECONDS, Lease

P = ParamSpec("P")
T = TypeVar("T")

_WRITE_LOCK = 0x5348414E4559  # The key of PostgreSQL's advisory lock. It spells "SHANEY".
# One that fell silent within a statement is not idle, so the server would never end it.
_END_SILENT_WRITER = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = {_WRITE_LOCK}
        AND granted AND datname = current_database() AND wait_event_type = 'Client'
        AND extract(epoch FROM clock_timestamp() - state_change) > %s
"""
_SQLITE_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON")
_POSTGRES_TIMEOUTS = {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 30_000}
_MIN_SQLITE_VERSION = (3, 35)  # The first with RETURNING.
_FAULTS: dict[int | str | None, StorageFault] = {
    sqlite3.SQLITE_BUSY: StorageFault.LOCKED,
    sqlite3.SQLITE_LOCKED: StorageFault.LOCKED,
    sqlite3.SQLITE_FULL: StorageFault.FULL,
    sqlite3.SQLITE_IOERR_WRITE: StorageFault.FULL,  # This is how a quota shows.
    sqlite3.SQLITE_IOERR_SHMSIZE: StorageFault.FULL,
    sqlite3.SQLITE_CORRUPT: StorageFault.DAMAGED,
    sqlite3.SQLITE_NOTADB: StorageFault.DAMAGED,
    "55P03": StorageFault.LOCKED,  # PostgreSQL's lock_not_available and disk_full.
    "53100": StorageFault.FULL,
}


class Database:
    """The connections to a SQLite file or a PostgreSQL server, and their transactions.

    Writers take turns across all processes, so sequence numbers follow the order of commits.
    `timeout` is how many seconds a writer waits for its turn.
    """

    def __init__(self, url: URL, timeout: float = 60) -> None:
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.name = str(self.file or url.set(query={}))
        if self.file and sqlite3.sqlite_version_info < _MIN_SQLITE_VERSION:
            raise ShaneyError(
                f"Shaney needs SQLite {'.'.join(map(str, _MIN_SQLITE_VERSION))} or later, and this "
                f"Python has {sqlite3.sqlite_version}. Use a newer system, or PostgreSQL."
            )
        self.lease: Lease | None = None  # Set while shards are locked on PostgreSQL.
        self._timeout = timeout
        self._thread_lock = threading.Lock()
        options: Mapping[str, object] = {"timeout": timeout, "isolation_level": None}
        if not self.file:
            url = url.set(drivername="postgresql+psycopg")
            options = _POSTGRES_TIMEOUTS
        try:
            self._engine = create_engine(
                url, connect_args=options, hide_parameters=True, pool_pre_ping=not self.file
            )
        except ImportError:
            advice = "In Shaney's folder, run: pip install '.[postgres]'"
            raise ShaneyError(f"PostgreSQL needs a driver. {advice}") from None
        # Insert many rows to a statement. One by one, each would wait for the GIL.
        self._engine.dialect.use_insertmanyvalues_wo_returning = True

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Open a connection, and raise the driver's failures as a `StorageError`."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.IntegrityError, exc.DataError):
            raise  # These are bugs, so a retry would not help.
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StorageError(_fault(error), cause) from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Begin a transaction that sees the database as it was at one moment."""
        with self.connect() as connection:
            begin = "BEGIN" if self.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def writing(self, timeout: float = 0) -> Iterator[Connection]:
        """Begin a transaction that is either rolled back or on disk when the block ends."""
        with self.write_lock(), self.connect() as connection:
            run = connection.exec_driver_sql
            if self.file:
                if not connection.info.get("has_pragmas"):
                    for pragma in _SQLITE_PRAGMAS:
                        run(f"PRAGMA {pragma}")
                    connection.info["has_pragmas"] = True
                run("BEGIN IMMEDIATE")
            else:
                _take_turn(connection, timeout or self._timeout)
            yield connection
            connection.commit()

    def maintain(self, statement: str) -> None:
        """Run a statement that cannot be in a transaction, such as VACUUM, between writes."""
        with self.write_lock(), self.connect() as connection:
            if not self.file:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql(statement)

    def checkpoint(self) -> None:
        if self.file:
            self.maintain("PRAGMA wal_checkpoint(TRUNCATE)")

    def verify(self) -> None:
        """Raise unless the database can be written to and, if it is a file, is undamaged."""
        with self.writing():
            pass
        if self.file:
            with self.reading() as connection:
                if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                    raise StorageError(StorageFault.DAMAGED, "the file is damaged")

    def size(self) -> int:
        if self.file:
            files = [self.file, Path(f"{self.file}-wal")]
            return sum(file.stat().st_size for file in files if file.exists())
        with self.reading() as connection:
            query = "SELECT pg_database_size(current_database())"
            return int(connection.exec_driver_sql(query).scalar_one())

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """Hold off this process's other writers and, on SQLite, those of every process.

        SQLite's own locks let a write and a checkpoint overlap, which can damage the file in most
        versions before 3.51.3. Nor do they make anyone wait while a new file gets its log.
        """
        with self._thread_lock, ExitStack() as stack:
            if self.file:
                lock = FileLock(f"{self.file}.lock", self._timeout, mode=0o600)
                try:
                    stack.enter_context(lock.acquire(poll_interval=0.005))
                except Timeout:
                    raise StorageError(StorageFault.LOCKED, "database is locked") from None
                except OSError as error:
                    cause = f"{error.strerror}: {lock.lock_file}"
                    raise StorageError(StorageFault.of(error), cause) from None
            yield


@dataclass(frozen=True)
class Session:
    """What a query works with: one transaction, the store's cipher, and the time it began."""

    sql: Connection
    cipher: Cipher
    now: int


Query = Callable[Concatenate[Session, P], T]


@dataclass(frozen=True)
class Store:
    """A database with its key, which runs each query in a transaction of its own."""

    database: Database
    cipher: Cipher
    clock: Clock

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Open one session for several reads that must agree with each other."""
        with self.database.reading() as connection:
            yield Session(connection, self.cipher, self.clock())

    def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self.reading() as session:
            return query(session, *args, **kwargs)

    def write(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self.database.writing() as connection:
            lease = self.database.lease
            if lease and not lease.is_held(connection):
                raise StorageError(StorageFault.LOCKED, "another Shaney has taken over")
            return query(Session(connection, self.cipher, self.clock()), *args, **kwargs)


def locate(url: str | None, data_dir: Path) -> URL:
    try:
        found = make_url(url) if url else URL.create("sqlite", database=f"{data_dir}/shaney.db")
    except (exc.ArgumentError, ValueError):
        found = URL.create("unknown")
    if found.get_backend_name() in ("postgres", "postgresql"):
        return found.set(drivername="postgresql")
    if found.drivername == "sqlite" and found.database not in (None, "", ":memory:"):
        return found.set(database=str(Path(found.database).resolve()))
    raise ShaneyError("A database URL must look like postgresql://user:password@host/name.")


def _take_turn(connection: Connection, timeout: float) -> None:
    """Take PostgreSQL's write lock, which a writer that has frozen or lost power must not keep."""
    run = connection.exec_driver_sql
    run(f"SET LOCAL lock_timeout = {int(timeout * 1000)}")
    run(f"SET LOCAL idle_in_transaction_session_timeout = '{SILENT_SECONDS}s'")
    try:
        run(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
    except exc.OperationalError:
        connection.rollback()
        if not run(_END_SILENT_WRITER, (SILENT_SECONDS,)).scalar():
            raise
        connection.rollback()  # Or the rest would see other sessions as they were just now.
        _take_turn(connection, timeout)


def _fault(error: exc.SQLAlchemyError) -> StorageFault:
    cause = getattr(error, "orig", None)
    if isinstance(cause, sqlite3.Error):
        code = getattr(cause, "sqlite_errorcode", 0)  # Its higher bits only add detail.
        return _FAULTS.get(code) or _FAULTS.get(code & 0xFF, StorageFault.UNREACHABLE)
    return _FAULTS.get(getattr(cause, "sqlstate", None), StorageFault.UNREACHABLE)
