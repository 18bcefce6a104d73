"""Room on the disk that is kept for choices and erasures, so that they survive a full one.

The *reserve* is given up for each such write. Should another program take that room, the choice
*waits* in a second file, which is only ever overwritten, so its room is never free for the taking.
That holds a sealed line for each choice, and then spaces. The next to open or write saves them.
"""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, get_type_hints

import msgspec

from shaney.errors import StorageError, StorageFault
from shaney.store.cipher import BadKeyError
from shaney.store.messages.erasures import begin
from shaney.store.settings import allow_imitation, opt_in, opt_out, save_channel, save_server
from shaney.store.store import Database, Session, Store

BYTES = 8 * 2**20  # Twice what SQLite lets its log grow to, since the log may have to be copied.
_BLOCK = 2**18


# These names, and the arguments of their queries, are a stored format.
_QUERIES: dict[str, Callable[..., object]] = {
    "erasure": begin,
    "imitation": allow_imitation,
    "opt-in": opt_in,
    "opt-out": opt_out,
    "channel": save_channel,
    "server": save_server,
}
_NAMES = {query: name for name, query in _QUERIES.items()}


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


class WaitingChoices:
    """The file of waiting choices beside a SQLite store. A PostgreSQL store has none."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._file = store.database.file and store.database.file.with_suffix(".choices")

    def add(self, query: Callable[..., object], arguments: Sequence[object]) -> None:
        """Keep a query if it is a choice. If even this fails, it waits in memory alone."""
        if self._file and query in _NAMES:
            choice = msgspec.json.encode([_NAMES[query], arguments]).decode()
            line = f"\n{self._store.cipher.seal_one(choice).hex()}"
            with suppress(OSError, StorageError), self._store.database.write_lock():
                self._overwrite(len(self._read()), line)

    def save(self) -> None:
        if waiting := self._read():
            with Reserve(self._store.database).lent():
                self._store.write(_run, waiting.split())
            with self._store.database.write_lock():
                if self._read() == waiting:  # Or another process has added one meanwhile.
                    self._overwrite(0, " " * len(waiting))

    def make_room(self) -> None:
        if self._file and not self._file.exists():
            with suppress(OSError), self._store.database.write_lock():
                self._file.touch(mode=0o600)
                self._overwrite(len(self._read()), " " * (BYTES // 8))

    def _read(self) -> str:
        if not (self._file and self._file.exists()):
            return ""
        with self._file.open(encoding="ascii", errors="replace", newline="") as file:
            return "" if file.read(1) != "\n" else "\n" + file.read().rstrip(" ")

    def _overwrite(self, at: int, text: str) -> None:
        assert self._file
        with self._file.open("r+b", buffering=0) as file:
            file.seek(at)
            file.write(text.encode())
            os.fsync(file.fileno())


def _run(session: Session, lines: list[str]) -> None:
    for line in lines:
        try:
            name, arguments = msgspec.json.decode(session.cipher.open(bytes.fromhex(line)))
        except (BadKeyError, ValueError):
            continue  # A power cut or a full file cut it short.
        types: list[Any] = list(get_type_hints(_QUERIES[name]).values())[1:-1]
        _QUERIES[name](session, *map(msgspec.convert, arguments, types))
