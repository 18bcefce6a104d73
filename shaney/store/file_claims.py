"""Claims on a SQLite store: locked files, which are let go however the process ends."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

Shard = tuple[int, int]


@contextmanager
def take(file: Path, mine: list[Shard], overlaps: Callable[[Shard], bool]) -> Iterator[bool]:
    folder = _folder(file)
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as locks:
        with FileLock(folder / "turn"):
            is_free = not any(map(overlaps, _held_in(folder)))
            for count, shard_id in mine if is_free else ():
                locks.enter_context(FileLock(folder / f"{count}-{shard_id}", thread_local=False))
        yield is_free


def held(file: Path) -> list[Shard]:
    if not (folder := _folder(file)).is_dir():
        return []
    with FileLock(folder / "turn"):
        return _held_in(folder)


def _folder(file: Path) -> Path:
    return file.with_name(f"{file.name}.shards")


def _held_in(folder: Path) -> list[Shard]:
    names = [path.name.split("-") for path in folder.glob("*-*") if _is_locked(path)]
    return [(int(count), int(shard_id)) for count, shard_id in names]


def _is_locked(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
