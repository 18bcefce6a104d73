"""Locks that keep two processes from serving the same Discord servers from one store.

On SQLite they are locked files, which are released however the process ends.

On PostgreSQL they are advisory locks, on a connection that sends a heartbeat. After a power cut the
database would keep a dead holder's locks for hours, so a holder that has long been silent is
disconnected by whoever needs its place. Should it wake, its `Lease` keeps it from doing harm.
"""

import logging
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
from shaney.store.lease import Lease, Shard
from shaney.store.store import Database

log = logging.getLogger(__name__)


HEARTBEAT_SECONDS = 2.0
SILENT_SECONDS = 45.0
# A lock's key is this tag, the shard count and the shard, so that no other program's is mistaken.
_TAG = 0x5348
_BITS = 24  # For each of the shard count and the shard.
_HOLDERS = text(
    "SELECT classid::bigint << 32 | objid::bigint AS key, pid, state_change, "
    "extract(epoch FROM clock_timestamp() - state_change) AS silence "
    "FROM pg_locks LEFT JOIN pg_stat_activity USING (pid) "
    f"WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND classid::bigint >> 16 = {_TAG} "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


@contextmanager
def lock_shards(
    database: Database, shards: Shards, on_loss: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Hold this process's shards, or raise if another process serves any of their servers.

    `on_loss` is called from another thread if a rival takes over during an outage.
    """
    mine = [Shard(shards.count or 1, shard_id) for shard_id in shards.ids or ()]
    if not mine:
        mine = [Shard(total=1, id=0)]  # Every server.
    if database.file:
        locking = _lock_files(database.file, mine)
    else:
        locking = _lock_on_server(database, Lease(mine), on_loss)
    with locking as is_taken:
        if not is_taken:
            raise ShaneyError(
                f"Another Shaney is already running on {database.name} with the same shards. "
                "Stop it first, or give each process its own SHANEY_SHARD_IDS."
            )
        yield


def is_in_use(database: Database) -> bool:
    """Whether any running process holds a lock on the store."""
    return bool(held_on_file(database.file) if database.file else _held_on_server(database))


def confirm(database: Database, lease: Lease) -> bool:
    """Ask the database whether this process still has its shards."""
    with database.reading() as connection:
        return lease.is_held(connection)


def held_on_file(file: Path) -> list[Shard]:
    """List the shards that running processes hold on a SQLite store."""
    folder = _folder(file)
    if not folder.is_dir():
        return []
    with FileLock(folder / "turn"):
        return _held_in(folder)


def _is_rival(other: Shard, mine: list[Shard]) -> bool:
    return any(shard.overlaps(other) for shard in mine)


@contextmanager
def _lock_files(file: Path, mine: list[Shard]) -> Iterator[bool]:
    """Try to lock a file for each shard, and yield whether that succeeded."""
    folder = _folder(file)
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as locks:
        with FileLock(folder / "turn"):
            is_free = not any(_is_rival(held, mine) for held in _held_in(folder))
            if is_free:
                for shard in mine:
                    path = folder / f"{shard.total}-{shard.id}"
                    locks.enter_context(FileLock(path, thread_local=False))
        yield is_free


def _folder(file: Path) -> Path:
    return file.with_name(f"{file.name}.shards")


def _held_in(folder: Path) -> list[Shard]:
    names = [path.name.split("-") for path in folder.glob("*-*") if _is_locked(path)]
    return [Shard(int(total), int(shard_id)) for total, shard_id in names]


def _is_locked(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


class _Holder(NamedTuple):
    """A PostgreSQL connection that holds the lock on a shard."""

    shard: Shard
    pid: int
    heard_at: datetime | None  # None if it is another role's, whose activity is not shown.
    is_dead: bool


@contextmanager
def _lock_on_server(
    database: Database,
    lease: Lease,
    on_loss: Callable[[], None],
) -> Iterator[bool]:
    """Try to take an advisory lock for each shard, and yield whether that succeeded."""
    ended = threading.Event()
    locks = ExitStack()

    def keep_alive(connection: Connection | None) -> None:
        while connection and not ended.wait(HEARTBEAT_SECONDS):
            began = time.monotonic()
            if _beat(connection):
                lease.renew(began + SILENT_SECONDS)
            else:  # The server has restarted, or a rival has cut us off.
                with suppress(StorageError), ExitStack() as again:
                    connection = _wait_and_lock(database, lease, again, is_again=True)
                    locks.push(again.pop_all())
        if not connection:
            lease.is_lost = True
            on_loss()

    with locks:
        connection = _wait_and_lock(database, lease, locks)
        if not connection:
            yield False
            return
        keeper = threading.Thread(
            target=keep_alive, args=[connection], name="heartbeat", daemon=True
        )
        keeper.start()
        database.lease = lease
        try:
            yield True
        finally:
            database.lease = None
            ended.set()
            keeper.join(HEARTBEAT_SECONDS)


def _held_on_server(database: Database) -> list[Shard]:
    with database.reading() as connection:
        return [holder.shard for holder in _holders(connection) if not holder.is_dead]


def _wait_and_lock(
    database: Database, lease: Lease, locks: ExitStack, *, is_again: bool = False
) -> Connection | None:
    """Take the locks once every rival is gone, or return None if one shows life or has had them."""
    first_heard: dict[int, datetime | None] = {}
    while True:
        with database.writing() as turn:
            if is_again and not lease.is_held(turn):
                return None
            rivals = [holder for holder in _holders(turn) if _is_rival(holder.shard, lease.shards)]
            if not rivals:
                lease.take(turn)
                lease.renew(time.monotonic() + SILENT_SECONDS)
                return _lock(database, lease.shards, locks)
            for rival in rivals:
                if rival.is_dead:
                    log.warning("Taking over from a Shaney that has fallen silent.")
                    turn.execute(select(func.pg_terminate_backend(rival.pid)))
                    continue
                first_beat = first_heard.setdefault(rival.pid, rival.heard_at)
                if not rival.heard_at or rival.heard_at != first_beat:
                    return None
        time.sleep(HEARTBEAT_SECONDS / 4)


def _lock(database: Database, mine: list[Shard], locks: ExitStack) -> Connection:
    connection = locks.enter_context(database.connect())
    locks.callback(connection.invalidate)  # Pooled, it would keep its locks.
    for shard in mine:
        key = (_TAG << _BITS | shard.total) << _BITS | shard.id
        connection.execute(select(func.pg_advisory_lock(key)))
    connection.commit()
    return connection


def _beat(connection: Connection) -> bool:
    """Send a heartbeat, and return whether the connection is still alive."""
    if connection.invalidated:
        return False
    try:
        connection.execute(select(1))
        connection.commit()
    except DBAPIError:
        connection.invalidate()
    return not connection.invalidated


def _holders(connection: Connection) -> list[_Holder]:
    holders = []
    for row in connection.execute(_HOLDERS):
        untagged = row.key % 2 ** (2 * _BITS)
        total, shard_id = divmod(untagged, 2**_BITS)
        is_dead = (row.silence or 0) > SILENT_SECONDS
        holders.append(_Holder(Shard(total, shard_id), row.pid, row.state_change, is_dead))
    return holders
