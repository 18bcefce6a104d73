"""Keeping two processes from serving the same servers from one store."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from sqlalchemy import Connection, func, select, text
from sqlalchemy.exc import DBAPIError

from shaney.config import Shards
from shaney.errors import ShaneyError, StorageError
from shaney.store.store import Database

Shard = tuple[int, int]  # The count, and the id.


@contextmanager
def lock_shards(
    database: Database, shards: Shards, on_loss: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """`on_loss` is called from another thread, if a rival took over during an outage."""
    mine = [(shards.count or 1, shard_id) for shard_id in shards.ids or ()] or [(1, 0)]

    def overlaps(other: Shard) -> bool:
        # Two shards share servers exactly when their ids agree modulo both counts' divisor.
        return any((key - other[1]) % math.gcd(count, other[0]) == 0 for count, key in mine)

    if database.file:
        taking = _lock_files(database.file, mine, overlaps)
    else:
        taking = _lock_on_server(database, mine, overlaps, on_loss)
    with taking as is_taken:
        if not is_taken:
            raise ShaneyError(
                f"Another Shaney is already running on {database.name} with the same shards. "
                "Stop it first, or give each process its own SHANEY_SHARD_IDS."
            )
        yield


def is_in_use(database: Database) -> bool:
    return bool(held_on_file(database.file) if database.file else _held_on_server(database))


# Claims on a SQLite store: locked files, which are let go however the process ends.


@contextmanager
def _lock_files(file: Path, mine: list[Shard], overlaps: Callable[[Shard], bool]) -> Iterator[bool]:
    folder = _folder(file)
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as locks:
        with FileLock(folder / "turn"):
            is_free = not any(map(overlaps, _held_in(folder)))
            for count, shard_id in mine if is_free else ():
                locks.enter_context(FileLock(folder / f"{count}-{shard_id}", thread_local=False))
        yield is_free


def held_on_file(file: Path) -> list[Shard]:
    if not (folder := _folder(file)).is_dir():
        return []
    with FileLock(folder / "turn"):
        return _held_in(folder)


def _folder(file: Path) -> Path:
    return file.with_name(f"{file.name}.shards")


def _held_in(folder: Path) -> list[Shard]:
    names = [path.name.split("-") for path in folder.glob("*-*") if _is_locked(path)]
    return [(int(count), int(shard_id)) for count, shard_id in names]


def _is_locked(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


# Claims on a PostgreSQL store: advisory locks, on a connection that keeps showing life.
#
# After a power cut the server would keep a dead holder's locks for hours. So a holder that has
# been silent for long is disconnected by whoever needs its place.

log = logging.getLogger(__name__)


HEARTBEAT_SECONDS = 2.0
SILENT_SECONDS = 45.0
# A lock's key is this tag, the shard count and the shard, so that no other program's is mistaken.
_TAG, _BITS = 0x5348, 24
_HOLDERS = text(
    "SELECT classid::bigint << 32 | objid::bigint AS key, pid, state_change, "
    "extract(epoch FROM clock_timestamp() - state_change) AS silence "
    "FROM pg_locks LEFT JOIN pg_stat_activity USING (pid) "
    f"WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND classid::bigint >> 16 = {_TAG} "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


class _Holder(NamedTuple):
    shard: Shard
    pid: int
    heard_at: datetime | None  # None if it is another role's, whose activity is not shown.
    is_dead: bool


@contextmanager
def _lock_on_server(
    database: Database,
    mine: list[Shard],
    overlaps: Callable[[Shard], bool],
    on_loss: Callable[[], None],
) -> Iterator[bool]:
    ended, locks = threading.Event(), ExitStack()

    def keep(connection: Connection | None) -> None:
        while connection and not ended.wait(HEARTBEAT_SECONDS):
            if not _beat(connection):  # The server has restarted, and dropped the locks.
                with suppress(StorageError), ExitStack() as again:
                    connection = _wait_and_lock(database, mine, overlaps, again)
                    locks.push(again.pop_all())
        if not connection:
            on_loss()

    with locks:
        if not (connection := _wait_and_lock(database, mine, overlaps, locks)):
            yield False
            return
        keeper = threading.Thread(target=keep, args=[connection], name="claim", daemon=True)
        keeper.start()
        try:
            yield True
        finally:
            ended.set()
            keeper.join(HEARTBEAT_SECONDS)


def _held_on_server(database: Database) -> list[Shard]:
    with database.reading() as connection:
        return [holder.shard for holder in _holders(connection) if not holder.is_dead]


def _wait_and_lock(
    database: Database, mine: list[Shard], overlaps: Callable[[Shard], bool], locks: ExitStack
) -> Connection | None:
    """None as soon as a rival shows life."""
    first_heard: dict[int, datetime | None] = {}
    while True:
        with database.writing() as turn:
            rivals = [holder for holder in _holders(turn) if overlaps(holder.shard)]
            if not rivals:
                return _lock(database, mine, locks)
            for rival in rivals:
                if rival.is_dead:
                    log.warning("Taking over from a Shaney that has fallen silent.")
                    turn.execute(select(func.pg_terminate_backend(rival.pid)))
                elif (
                    not rival.heard_at
                    or first_heard.setdefault(rival.pid, rival.heard_at) != rival.heard_at
                ):
                    return None
        time.sleep(HEARTBEAT_SECONDS / 4)


def _lock(database: Database, mine: list[Shard], locks: ExitStack) -> Connection:
    connection = locks.enter_context(database.connect())
    locks.callback(connection.invalidate)  # Pooled, it would keep its locks.
    for count, shard_id in mine:
        connection.execute(
            select(func.pg_advisory_lock((_TAG << _BITS | count) << _BITS | shard_id))
        )
    connection.commit()
    return connection


def _beat(connection: Connection) -> bool:
    if connection.invalidated:
        return False
    try:
        connection.execute(select(1))
        connection.commit()
    except DBAPIError:
        connection.invalidate()
    return not connection.invalidated


def _holders(connection: Connection) -> list[_Holder]:
    return [
        _Holder(
            divmod(key % 2 ** (2 * _BITS), 2**_BITS), pid, heard_at, (silence or 0) > SILENT_SECONDS
        )
        for key, pid, heard_at, silence in connection.execute(_HOLDERS)
    ]
