"""Room on the disk that is kept for choices and erasures, so that they survive a full one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from shaney.errors import StorageError, StorageFault
from shaney.store.store import Database

BYTES = 8 * 2**20  # Twice what SQLite lets its log grow to, since the log may have to be copied.
_BLOCK = 2**18


class Reserve:
    """A file beside a SQLite store that only takes up room. A PostgreSQL store has none."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._file = database.file.with_suffix(".reserve") if database.file else None

    def fill(self) -> None:
        """Take whatever room the reserve lacks, and raise if the disk does not have that much."""
        if not self._file:
            return
        try:
            if self._file.exists() and self._file.stat().st_size >= BYTES:
                return
            self._file.touch(mode=0o600)
            with self._file.open("ab") as file:
                while file.tell() < BYTES:
                    file.write(os.urandom(_BLOCK))  # Some file systems would compress zeros.
        except OSError as error:
            raise StorageError(StorageFault.of(error), f"{error.strerror}: {self._file}") from None

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Free the room for one write, and take back the rest before anything else can use it."""
        self._shrink(BYTES)
        try:
            yield
        finally:
            with suppress(StorageError):
                self._database.checkpoint()
            with suppress(StorageError):
                self.fill()

    def make_room_to_open(self) -> None:
        """Give up a little if the disk is full, since SQLite needs some room even to read."""
        with suppress(OSError):
            if self._file and shutil.disk_usage(self._file).free < _BLOCK:
                self._shrink(_BLOCK)

    def _shrink(self, by: int) -> None:
        if self._file:
            with suppress(OSError):
                os.truncate(self._file, max(self._file.stat().st_size - by, 0))
