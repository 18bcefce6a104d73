"""An open store, and the sessions in which queries run."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite

from shaney.clock import Clock
from shaney.errors import ShaneyError, StorageError, StorageFault
from shaney.store.cipher import Cipher

# Connections and transactions, and all that differs between the two databases.

_WRITE_LOCK = 0x5348414E4559  # "SHANEY"
_ROWS_IN_A_STATEMENT = 1000
_OLDEST_SQLITE = (3, 35)  # The first with RETURNING.
# A writer whose machine has lost power must not keep the others waiting for hours.
_GIVE_UP_ON_THE_DEAD = "SET LOCAL idle_in_transaction_session_timeout = '90s'"
_FAULTS: dict[int | str | None, StorageFault] = {
    sqlite3.SQLITE_BUSY: StorageFault.LOCKED,
    sqlite3.SQLITE_LOCKED: StorageFault.LOCKED,
    sqlite3.SQLITE_FULL: StorageFault.FULL,
    sqlite3.SQLITE_CORRUPT: StorageFault.DAMAGED,
    sqlite3.SQLITE_NOTADB: StorageFault.DAMAGED,
    "55P03": StorageFault.LOCKED,  # PostgreSQL's lock_not_available and disk_full.
    "53100": StorageFault.FULL,
}


class Database:
    """Writers take turns, in every process, so sequence numbers follow the order of commits."""

    def __init__(self, url: URL, patience: float) -> None:
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.name = str(self.file or url.set(query={}))
        if self.file and sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise ShaneyError(
                f"Shaney needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this "
                f"Python has {sqlite3.sqlite_version}. Use a newer system, or PostgreSQL."
            )
        self._turn = threading.Lock()
        self._lock_timeout = f"SET LOCAL lock_timeout = {int(patience * 1000)}"
        try:
            self._engine = create_engine(
                url if self.file else url.set(drivername="postgresql+psycopg"),
                connect_args={"timeout": patience, "isolation_level": None}
                if self.file
                else {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 30_000},
                hide_parameters=True,
                pool_pre_ping=not self.file,
            )
        except ImportError:
            raise ShaneyError(
                "PostgreSQL needs a driver. In Shaney's folder, run: pip install '.[postgres]'"
            ) from None
        # Many rows to a statement: row by row, each would wait for the interpreter's lock.
        self._engine.dialect.use_insertmanyvalues_wo_returning = True

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.IntegrityError, exc.DataError):
            raise  # Faults of ours, which no retry would mend.
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StorageError(_fault(error), cause) from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A view of one moment."""
        with self.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and on disk by the end."""
        with self._turn, self.connect() as connection:
            if not self.file:
                lock = f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
                statements = [self._lock_timeout, _GIVE_UP_ON_THE_DEAD, lock]
            elif connection.info.get("set_up"):
                statements = ["BEGIN IMMEDIATE"]
            else:
                pragmas = ["journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"]
                statements = [*(f"PRAGMA {pragma}" for pragma in pragmas), "BEGIN IMMEDIATE"]
            for statement in statements:
                connection.exec_driver_sql(statement)
            connection.info["set_up"] = True
            yield connection
            connection.commit()

    @contextmanager
    def between_writes(self) -> Iterator[Connection]:
        """For upkeep that cannot run in a transaction. This process's writers wait for it."""
        with self._turn, self.connect() as connection:
            yield connection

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
            return sum(
                part.stat().st_size
                for part in (self.file, Path(f"{self.file}-wal"))
                if part.exists()
            )
        with self.reading() as connection:
            query = "SELECT pg_database_size(current_database())"
            return int(connection.exec_driver_sql(query).scalar_one())

    def close(self) -> None:
        self._engine.dispose()


def _fault(error: exc.SQLAlchemyError) -> StorageFault:
    cause = getattr(error, "orig", None)
    if isinstance(cause, sqlite3.Error):
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF  # The rest is detail.
    else:
        code = getattr(cause, "sqlstate", None)
    return _FAULTS.get(code, StorageFault.UNREACHABLE)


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


def insert_rows(
    connection: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Plain values, straight to the driver. SQLAlchemy's care for each outweighs the write."""
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    one_row = f"({', '.join([mark] * len(columns))})"
    for start in range(0, len(rows), _ROWS_IN_A_STATEMENT):
        some = rows[start : start + _ROWS_IN_A_STATEMENT]
        into = f"INSERT INTO {table.name} ({', '.join(columns)})"
        connection.exec_driver_sql(
            f"{into} VALUES {', '.join([one_row] * len(some))}", tuple(chain(*some))
        )


def insert_new(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows that are not there yet."""
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    if rows:
        connection.execute(insert(table).on_conflict_do_nothing(), rows)


P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Session:
    """One transaction."""

    sql: Connection
    cipher: Cipher
    now: int


Query = Callable[Concatenate[Session, P], T]


@dataclass(frozen=True)
class Store:
    database: Database
    cipher: Cipher
    clock: Clock

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self.database.reading() as connection:
            yield Session(connection, self.cipher, self.clock())

    def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self.reading() as session:
            return query(session, *args, **kwargs)

    def write(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self.database.writing() as connection:
            return query(Session(connection, self.cipher, self.clock()), *args, **kwargs)
