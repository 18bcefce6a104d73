"""`shaney restore`"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from shaney.cli.terminal import confirm, progress, say
from shaney.config import Settings, Shards, load_settings
from shaney.errors import ShaneyError, StorageError, StorageFault
from shaney.store import scratch
from shaney.store.admin.restore import backup_time, finish_erasures, knows_since, restore_backup
from shaney.store.cipher import BadKeyError
from shaney.store.locks import lock_shards
from shaney.store.messages import texts
from shaney.store.opening import DamagedStoreError, NoStoreError, open_store
from shaney.store.store import Store, locate
from shaney.wording import moment


def restore(path: Path, is_confirmed: bool) -> None:
    settings = load_settings()
    with _open_a_copy(path, settings) as backup, ExitStack() as stack:
        taken = moment(backup.read(backup_time))
        confirm(f"Replace the stored messages with those of the backup from {taken}?", is_confirmed)
        present = _open_present(settings, stack)
        stack.enter_context(lock_shards(present.database, Shards()))
        backup.write(finish_erasures)
        with backup.reading() as earlier, progress("Restoring", None) as advance:
            is_aware = present.read(knows_since, earlier)
            present.write(restore_backup, earlier, advance)
        texts.scrub(present)
        print(f"Restored {present.database.name} from the backup of {taken}.")
    if is_aware:
        say("Later opt-outs, erasures and settings are kept. The bot catches up on the rest.")
    else:
        say(
            f"No store had the opt-outs, erasures, blocks or settings since {taken}, so Shaney "
            "cannot know of them, and will learn nothing that was written between then and its "
            "next start. Ask members and admins to make those choices again."
        )


@contextmanager
def _open_a_copy(path: Path, settings: Settings) -> Iterator[Store]:
    """Opening a store may migrate it, and the backup itself must stay as it is."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch.folder(settings.data_dir) as folder:
        copy = folder / "backup.db"
        try:
            shutil.copyfile(path, copy)
        except OSError as error:
            raise ShaneyError(f"Cannot read {path}: {error.strerror}.") from None
        with ExitStack() as stack:
            try:
                of_copy = settings.model_copy(update={"database_url": f"sqlite:///{copy}"})
                backup = stack.enter_context(open_store(of_copy))
                backup.database.verify()
            except (DamagedStoreError, NoStoreError, StorageError):
                raise ShaneyError(
                    f"{path} is damaged, or no backup. Nothing was changed."
                ) from None
            except BadKeyError as error:
                raise ShaneyError(
                    f"The key does not open {path}. One from before `shaney rekey` cannot be "
                    f"restored. If this one is newer: {error}"
                ) from None
            except ShaneyError as error:
                raise ShaneyError(str(error).replace(str(copy.resolve()), str(path))) from None
            yield backup


def _open_present(settings: Settings, stack: ExitStack) -> Store:
    """A damaged file is put aside, and a new store takes its place."""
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
