"""Choices that wait in a file, because another program took the room that the reserve gave up.

The file is only ever overwritten, so its room is never free for the taking. It holds a sealed line
for each choice, and then spaces. Whoever opens the store or writes to it next saves those choices.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, get_type_hints

import msgspec

from shaney.errors import StorageError
from shaney.store import reserve
from shaney.store.cipher import BadKeyError
from shaney.store.messages.erasures import begin
from shaney.store.settings import allow_imitation, opt_in, opt_out, save_channel, save_server
from shaney.store.store import Session, Store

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
            with reserve.Reserve(self._store.database).lent():
                self._store.write(_run, waiting.split())
            with self._store.database.write_lock():
                if self._read() == waiting:  # Or another process has added one meanwhile.
                    self._overwrite(0, " " * len(waiting))

    def make_room(self) -> None:
        if self._file and not self._file.exists():
            with suppress(OSError), self._store.database.write_lock():
                self._file.touch(mode=0o600)
                self._overwrite(len(self._read()), " " * (reserve.BYTES // 8))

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
