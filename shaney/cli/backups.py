"""`shaney backup`"""

import os
import shutil
import sys
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import gettempdir

from shaney.cli.terminal import progress, say
from shaney.config import load_settings
from shaney.errors import ShaneyError
from shaney.store import scratch
from shaney.store.admin.backup import back_up
from shaney.store.opening import open_store
from shaney.store.store import Store


def backup(target: str) -> None:
    with open_store(load_settings()) as store:
        if target == "-":
            _to_standard_output(store)
        else:
            print(f"Backed up to {_write(store, target).resolve()}")
    say(f"Keep the key too, somewhere else. The backup is useless without {store.cipher.source}")


def _write(store: Store, target: str) -> Path:
    path = Path(target)
    try:
        if path.is_dir() or target.endswith(("/", os.sep)):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            path = _dated_file(path)
        with progress("Copying", None) as advance:
            back_up(store, path, advance)
    except OSError as error:
        raise ShaneyError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def _dated_file(folder: Path) -> Path:
    stem = f"shaney-{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
    files = (folder / f"{stem}{f'_{number}' if number > 1 else ''}.db" for number in count(1))
    return next(file for file in files if not file.exists())


def _to_standard_output(store: Store) -> None:
    if sys.stdout.isatty():
        raise ShaneyError(
            "That would print a binary file. Redirect it, as in: shaney backup - > FILE"
        )
    beside = store.database.file.parent if store.database.file else Path(gettempdir())
    with scratch.folder(beside) as folder, _write(store, str(folder)).open("rb") as file:
        shutil.copyfileobj(file, sys.stdout.buffer)
