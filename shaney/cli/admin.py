"""The commands that work on a whole store: backup, restore, move and rekey."""

import os
import shutil
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from tempfile import gettempdir

from shaney.cli.terminal import confirm, progress, say
from shaney.config import Settings, Shards, load_settings
from shaney.disk import write_private
from shaney.errors import ShaneyError, StorageError, StorageFault
from shaney.store import backups, opening
from shaney.store.cipher import BadKeyError, Cipher, new_key
from shaney.store.locks import lock_shards
from shaney.store.messages import texts
from shaney.store.opening import DamagedStoreError, NoStoreError, open_store, scratch_folder
from shaney.store.rekey import purge, reseal
from shaney.store.store import Store, locate
from shaney.wording import moment

_OLD_BACKUPS = "Old backups open only with the old key, and can no longer be restored here."


def backup(target: str) -> None:
    """Copy the store to a file, into a folder, or to standard output if the target is `-`."""
    with open_store(load_settings()) as store:
        if target == "-":
            _print_backup(store)
        else:
            print(f"Backed up to {_write_backup(store, target).resolve()}")
    say(f"Keep the key too, somewhere else. The backup is useless without {store.cipher.source}")


def _write_backup(store: Store, target: str) -> Path:
    path = Path(target)
    try:
        if path.is_dir() or target.endswith(("/", os.sep)):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            stem = f"shaney-{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
            names = chain([f"{stem}.db"], (f"{stem}_{number}.db" for number in count(2)))
            path /= next(name for name in names if not (path / name).exists())
        with progress("Copying", None) as advance:
            backups.back_up(store, path, advance)
    except OSError as error:
        raise ShaneyError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def _print_backup(store: Store) -> None:
    if sys.stdout.isatty():
        advice = "Redirect it, as in: shaney backup - > FILE"
        raise ShaneyError(f"That would print a binary file. {advice}")
    parent = store.database.file.parent if store.database.file else Path(gettempdir())
    with scratch_folder(parent) as folder, _write_backup(store, str(folder)).open("rb") as file:
        shutil.copyfileobj(file, sys.stdout.buffer)


def restore(path: Path, is_confirmed: bool) -> None:
    """Replace the stored messages with a backup's, keeping later choices and erasures."""
    settings = load_settings()
    with ExitStack() as stack:
        backup = _open_backup(path, settings, stack)
        taken = moment(backup.read(backups.backup_time))
        confirm(f"Replace the stored messages with those of the backup from {taken}?", is_confirmed)
        present = _open_present(settings, stack)
        stack.enter_context(lock_shards(present.database, Shards()))
        backup.write(backups.finish_erasures)
        with backup.reading() as earlier, progress("Restoring", None) as advance:
            knows_later_choices = present.read(backups.knows_since, earlier)
            present.write(backups.restore_backup, earlier, advance)
        texts.scrub(present)
        print(f"Restored {present.database.name} from the backup of {taken}.")
    if knows_later_choices:
        say("Later opt-outs, erasures and settings are kept. The bot catches up on the rest.")
    else:
        say(
            f"No store had the opt-outs, erasures, blocks or settings since {taken}, so Shaney "
            "cannot know of them, and will learn nothing that was written between then and its "
            "next start. It will ask each enabled channel to make those choices again."
        )


def _open_backup(path: Path, settings: Settings, stack: ExitStack) -> Store:
    """Open a copy of a backup, since opening may migrate it and the backup must not change."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    copy = stack.enter_context(scratch_folder(settings.data_dir)) / "backup.db"
    of_copy = replace(settings, database_url=f"sqlite:///{copy}")
    try:
        shutil.copyfile(path, copy)
        backup = stack.enter_context(open_store(of_copy))
        backup.database.verify()
    except OSError as error:
        raise ShaneyError(f"Cannot read {path}: {error.strerror}.") from None
    except (DamagedStoreError, NoStoreError, StorageError):
        raise ShaneyError(f"{path} is damaged, or no backup. Nothing was changed.") from None
    except BadKeyError as error:
        raise ShaneyError(
            f"The key does not open {path}. One from before `shaney rekey` cannot be restored. "
            f"If this one is newer: {error}"
        ) from None
    except ShaneyError as error:
        raise ShaneyError(str(error).replace(str(copy.resolve()), str(path))) from None
    return backup


def _open_present(settings: Settings, stack: ExitStack) -> Store:
    try:
        with open_store(settings, create=True) as present:
            present.database.verify()
    except (DamagedStoreError, StorageError) as error:
        if isinstance(error, StorageError) and error.fault != StorageFault.DAMAGED:
            raise
        file = Path(locate(settings.database_url, settings.data_dir).database or "")
        for part in (file, Path(f"{file}-wal"), Path(f"{file}-shm")):
            if part.exists():
                part.replace(f"{part}.damaged")
        say(f"{file} is damaged. It is now {file}.damaged; delete that once the bot runs again.")
    return stack.enter_context(open_store(settings, create=True))


def move(url: str) -> None:
    settings = load_settings()
    target = locate(url, settings.data_dir)
    with (
        open_store(settings) as store,
        lock_shards(store.database, Shards()),  # A running bot would write past the copy.
        progress("Copying", None) as advance,
    ):
        backups.copy_store(store, target, advance)
    print(f"Copied everything to {target.set(query={})}")
    say(
        f"Now set SHANEY_DATABASE_URL to it, and SHANEY_KEY to the key in {store.cipher.source}. "
        f"Once the bot runs there, delete {store.database.name}, which erasures no longer reach."
    )


def rekey(copy_to: Path | None, is_confirmed: bool) -> None:
    """Encrypt the store with a new key, which is saved first so that a crash loses nothing."""
    settings = load_settings()
    key = new_key()
    if settings.key and not copy_to:
        raise ShaneyError("SHANEY_KEY holds the key, so give --key-file PATH for the new one.")
    if copy_to and copy_to.exists():
        raise ShaneyError(f"{copy_to} already exists. Choose a new name, or remove it first.")
    with open_store(settings) as store, lock_shards(store.database, Shards()):
        confirm(f"Change the key of {store.database.name}? {_OLD_BACKUPS}", is_confirmed)
        pending_file = None if settings.key else opening.next_key_file(settings)
        for path in filter(None, (copy_to, pending_file)):
            try:
                write_private(path, f"{key}\n".encode())
            except OSError as error:
                raise ShaneyError(f"Cannot write {path}: {error.strerror}.") from None
        if not pending_file:
            say(f"The new key is in {copy_to}. If this is cut short, it or the old one will work.")
        with progress("Sealing", None) as advance:
            store.write(reseal, Cipher(key, "the new key"), advance)
        if pending_file:
            with suppress(FileNotFoundError):  # Another command may have just moved it.
                pending_file.replace(opening.key_file(settings))
        purge(store)
    if pending_file:
        advice = f"It is in {opening.key_file(settings)}; keep a copy somewhere else."
    else:
        advice = f"Now set SHANEY_KEY to the contents of {copy_to}, in every process."
    print(f"Changed the key. {advice}")
    say(f"{_OLD_BACKUPS} Make a new one now, and delete them.")
