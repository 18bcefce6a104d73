"""Locks that keep two processes from serving the same Discord servers from one store.

On SQLite they are locked files, which are released however the process ends.

On PostgreSQL they are advisory locks, on a connection that sends a heartbeat. After a power cut the
database would keep a dead holder's locks for hours, so a holder that has long been silent is
disconnected by whoever needs its place. Should it wake, its `Lease` keeps it from doing harm.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from threading import Event, Thread
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Row, func, select, text
from sqlalchemy.exc import DBAPIError

from shaney.config import Shards
from shaney.errors import ShaneyError, StorageError
from shaney.store.lease import SILENT_SECONDS, Lease, Shard
from shaney.store.store import Database

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2.0

_LOCK_FOLDER = "{}.shards"  # Beside SQLite's file.
# A lock's key packs a tag, the shard count and the shard id. The tag sets it apart from the locks
# of other programs.
_TAG = 0x5348
_BITS = 24  # For each of the shard count and the shard id.
# `last_beat` and `is_dead` are null for another role's connection, whose activity is not shown.
_HOLDERS = text(f"""
    SELECT (key >> {_BITS}) % {2**_BITS} AS total, key % {2**_BITS} AS id, pid,
        state_change AS last_beat,
        extract(epoch FROM clock_timestamp() - state_change) > :silent_seconds AS is_dead
    FROM pg_locks LEFT JOIN pg_stat_activity USING (pid),
        LATERAL (SELECT classid::bigint << 32 | objid::bigint AS key) AS packed
    WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND key >> {2 * _BITS} = {_TAG}
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
""")


def lock_shards(
    database: Database, shards: Shards, on_loss: Callable[[], None] = lambda: None
) -> AbstractContextManager[None]:
    """Hold this process's shards, or raise if another process serves any of their servers.

    `on_loss` is called from another thread if a rival takes over during an outage.
    """
    every_server = [Shard(total=1, id=0)]
    mine = [Shard(shards.count or 1, shard_id) for shard_id in shards.ids or ()] or every_server
    if database.file:
        return _lock_files(database, mine)
    return _lock_server(database, Lease(mine), on_loss)


def is_in_use(database: Database) -> bool:
    if not database.file:
        with database.reading() as connection:
            return any(not holder.is_dead for holder in _holders(connection))
    folder = Path(_LOCK_FOLDER.format(database.file))
    if not folder.is_dir():
        return False
    with FileLock(folder / "turn"):
        return bool(_locked_shards(folder))


def confirm(database: Database, lease: Lease) -> bool:
    with database.reading() as connection:
        return lease.is_held(connection)


def _already_running(database: Database) -> ShaneyError:
    return ShaneyError(
        f"Another Shaney is already running on {database.name} with the same shards. "
        "Stop it first, or give each process its own SHANEY_SHARD_IDS."
    )


@contextmanager
def _lock_files(database: Database, mine: list[Shard]) -> Iterator[None]:
    folder = Path(_LOCK_FOLDER.format(database.file))
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as locks:
        with FileLock(folder / "turn"):
            if any(shard.overlaps(mine) for shard in _locked_shards(folder)):
                raise _already_running(database)
            for shard in mine:
                path = folder / f"{shard.total}-{shard.id}"
                locks.enter_context(FileLock(path, thread_local=False))
        yield


def _locked_shards(folder: Path) -> list[Shard]:
    shards = []
    for path in folder.glob("*-*"):
        try:
            with FileLock(path, timeout=0):
                pass
        except Timeout:
            total, shard_id = path.name.split("-")
            shards.append(Shard(int(total), int(shard_id)))
    return shards


@contextmanager
def _lock_server(database: Database, lease: Lease, on_loss: Callable[[], None]) -> Iterator[None]:
    ended = Event()

    def keep_alive(connection: Connection | None) -> None:
        while connection and not ended.wait(HEARTBEAT_SECONDS):
            began = time.monotonic()
            if _beat(connection):
                lease.fresh_until = began + SILENT_SECONDS
            else:  # The server has restarted, or a rival has cut us off.
                with suppress(StorageError), ExitStack() as new_locks:
                    connection = _wait_and_lock(database, lease, new_locks, is_retry=True)
                    locks.push(new_locks.pop_all())
        if not connection:
            lease.is_lost = True
            on_loss()

    with ExitStack() as locks:
        connection = _wait_and_lock(database, lease, locks)
        if not connection:
            raise _already_running(database)
        thread = Thread(target=keep_alive, args=[connection], name="heartbeat", daemon=True)
        thread.start()
        database.lease = lease
        try:
            yield
        finally:
            database.lease = None
            ended.set()
            thread.join(HEARTBEAT_SECONDS)


def _wait_and_lock(
    database: Database, lease: Lease, locks: ExitStack, *, is_retry: bool = False
) -> Connection | None:
    """Lock once all rivals are gone. Return None if one may be alive, or has taken the lease."""
    first_beats: dict[int, datetime | None] = {}
    while True:
        # A rival that froze in a write holds that lock until it is taken for dead.
        with database.writing(SILENT_SECONDS + HEARTBEAT_SECONDS) as transaction:
            if is_retry and not lease.is_held(transaction):
                return None
            holders = _holders(transaction)
            rivals = [row for row in holders if Shard(row.total, row.id).overlaps(lease.shards)]
            if not rivals:
                lease.take(transaction)
                lease.fresh_until = time.monotonic() + SILENT_SECONDS
                return _lock(database, lease.shards, locks)
            for rival in rivals:
                first_beat = first_beats.setdefault(rival.pid, rival.last_beat)
                if rival.is_dead:
                    log.warning("Taking over from a Shaney that has fallen silent.")
                    transaction.execute(select(func.pg_terminate_backend(rival.pid)))
                elif not rival.last_beat or rival.last_beat != first_beat:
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


def _holders(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(_HOLDERS, {"silent_seconds": SILENT_SECONDS}).all()
