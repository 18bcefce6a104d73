"""Folders for a passing copy of the store. No erasure reaches one, so none may be left behind."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

_PREFIX, _LOCK = ".shaney-", "in-use"


@contextmanager
def folder(parent: Path) -> Iterator[Path]:
    clear_abandoned(parent)
    with TemporaryDirectory(dir=parent, prefix=_PREFIX) as name, FileLock(Path(name, _LOCK)):
        yield Path(name)


def clear_abandoned(parent: Path) -> None:
    """Those of processes that were killed."""
    with suppress(OSError):
        for lock in list(parent.glob(f"{_PREFIX}*/{_LOCK}")):
            with suppress(OSError):  # Which includes a lock that is still held.
                with FileLock(lock, timeout=0):
                    pass
                shutil.rmtree(lock.parent)
