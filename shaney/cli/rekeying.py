"""`shaney rekey`"""

from contextlib import suppress
from pathlib import Path

from shaney.cli.terminal import confirm, progress, say
from shaney.config import Shards, load_settings
from shaney.errors import ShaneyError
from shaney.store import keys
from shaney.store.admin.rekey import purge, reseal
from shaney.store.cipher import Cipher, new_key
from shaney.store.locks import lock_shards
from shaney.store.opening import open_store

_BACKUPS = "Old backups open only with the old key, and can no longer be restored here."


def rekey(copy_to: Path | None, is_confirmed: bool) -> None:
    settings, key = load_settings(), new_key()
    if settings.key and not copy_to:
        raise ShaneyError("SHANEY_KEY holds the key, so give --key-file PATH for the new one.")
    if copy_to and copy_to.exists():
        raise ShaneyError(f"{copy_to} already exists. Choose a new name, or remove it first.")
    with open_store(settings) as store, lock_shards(store.database, Shards()):
        confirm(f"Change the key of {store.database.name}? {_BACKUPS}", is_confirmed)
        waiting = None if settings.key else keys.next_key_file(settings)
        for path in filter(None, (copy_to, waiting)):
            try:
                keys.write(path, key)
            except OSError as error:
                raise ShaneyError(f"Cannot write {path}: {error.strerror}.") from None
        if not waiting:
            say(f"The new key is in {copy_to}. If this is cut short, it or the old one will work.")
        with progress("Sealing", None) as advance:
            store.write(reseal, Cipher(key, "the new key"), advance)
        if waiting:
            with suppress(FileNotFoundError):  # Another command may have just seen to it.
                waiting.replace(keys.key_file(settings))
        purge(store)
    if waiting:
        print(f"Changed the key. It is in {keys.key_file(settings)}; keep a copy somewhere else.")
    else:
        print(
            f"Changed the key. Now set SHANEY_KEY to the contents of {copy_to}, in every process."
        )
    say(f"{_BACKUPS} Make a new one now, and delete them.")
