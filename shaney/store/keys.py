"""Where a store's key comes from. A new one is on disk before anything is sealed with it."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, inspect, select

from shaney.config import Settings, write_secret
from shaney.store.cipher import BadKeyError, Cipher, new_key
from shaney.store.schema import key_check
from shaney.store.store import Database


def key_file(settings: Settings) -> Path:
    return settings.data_dir.resolve() / "shaney.key"


def next_key_file(settings: Settings) -> Path:
    return key_file(settings).with_suffix(".key.next")


def find(connection: Connection, database: Database, settings: Settings) -> Cipher:
    """Find the store's key and check that it opens the data. A new SQLite store gets a new key."""
    file = key_file(settings)
    has_data = inspect(connection).has_table(key_check.name)
    check = connection.execute(select(key_check)).scalar_one() if has_data else None
    if settings.key:
        cipher = Cipher(settings.key, "SHANEY_KEY")
    elif not database.file:
        raise BadKeyError(
            "PostgreSQL needs SHANEY_KEY, the same in every process. Use the key of your existing "
            "data, or make a new one with: openssl rand -base64 32 | tr +/ -_"
        )
    elif file.exists():
        cipher = _read(file)
        if check and next_key_file(settings).exists():  # A rekey was cut short.
            with suppress(BadKeyError):
                _read(next_key_file(settings)).open(check)
                next_key_file(settings).replace(file)
                cipher = _read(file)
    elif has_data:
        raise BadKeyError(
            f"{database.name} is encrypted, and its key is missing. Nothing was changed. "
            f"Put the key back at {file}, or set SHANEY_KEY."
        )
    else:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_secret(file, new_key())
        cipher = _read(file)
    if check:
        cipher.open(check)
    return cipher


def _read(path: Path) -> Cipher:
    return Cipher(path.read_text("utf-8-sig", "replace").strip(), str(path))
