"""Keeping two bot processes from serving the same servers from one store."""

import math
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, func, select, text

from shaney.config import Shards
from shaney.errors import ShaneyError, StorageError, StorageFault
from shaney.store.database import Database

Shard = tuple[int, int]  # The count, and the id.

_HELD = text(
    "SELECT classid::bigint, objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND "
    "objsubid = 2 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


class Claim:
    """Takes locks that vanish with the process, however it ends."""

    def __init__(self, database: Database, shards: Shards) -> None:
        self._database = database
        self._mine = [(shards.count or 1, shard_id) for shard_id in shards.ids or ()] or [(1, 0)]
        self._locks = ExitStack()
        self._connection: Connection | None = None
        self._take()

    def _take(self) -> None:
        if file := self._database.file:
            self._take_files(file.with_name(f"{file.name}.shards"))
            return
        with self._database.writing() as turn:
            self._refuse_overlap([(count, shard_id) for count, shard_id in turn.execute(_HELD)])
            self._connection = self._locks.enter_context(self._database.connect())
            self._locks.callback(self._connection.invalidate)  # Pooled, it would keep its locks.
            for shard in self._mine:
                self._connection.execute(select(func.pg_advisory_lock(*shard)))
            self._connection.commit()

    def renew(self) -> None:
        """Claim again if a restart of the database has dropped the locks."""
        if self._connection is None:
            return
        with self._database.reading() as connection:
            held = {(count, shard_id) for count, shard_id in connection.execute(_HELD)}
        if not held >= set(self._mine):
            self.close()
            try:
                self._take()
            except ShaneyError as error:
                raise StorageError(StorageFault.LOCKED, str(error)) from None

    def close(self) -> None:
        self._locks.close()

    def _take_files(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(folder / "turn"):
            held = [path.name.split("-") for path in folder.glob("*-*") if _is_held(path)]
            self._refuse_overlap([(int(count), int(shard_id)) for count, shard_id in held])
            for count, shard_id in self._mine:
                lock = FileLock(folder / f"{count}-{shard_id}", thread_local=False)
                self._locks.enter_context(lock)

    def _refuse_overlap(self, held: list[Shard]) -> None:
        # Two shards share servers exactly when their ids agree modulo both counts' divisor.
        if any((a - b) % math.gcd(m, n) == 0 for m, a in self._mine for n, b in held):
            raise ShaneyError(
                f"Another Shaney is already running on {self._database.name} with the same "
                "shards. Stop it first, or give each process its own SHANEY_SHARD_IDS."
            )


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
