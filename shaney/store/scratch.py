"""Temporary folders for copies of the store. No erasure reaches a copy, so none may be left."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

_PREFIX = ".shaney-"
_LOCK = "in-use"


@contextmanager
def folder(parent: Path) -> Iterator[Path]:
    """Make a temporary folder, which is locked while it is in use and removed afterwards."""
    clear_abandoned(parent)
    with TemporaryDirectory(dir=parent, prefix=_PREFIX) as name, FileLock(Path(name, _LOCK)):
        yield Path(name)


def clear_abandoned(parent: Path) -> None:
    """Remove the temporary folders that killed processes left behind."""
    with suppress(OSError):
        for lock in list(parent.glob(f"{_PREFIX}*/{_LOCK}")):
            with suppress(OSError):  # A lock that is still held raises one too.
                with FileLock(lock, timeout=0):
                    pass
                shutil.rmtree(lock.parent)
