"""Files as bytes and as text, wherever they lie. A zip is read in place, never unpacked."""

import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import filterfalse
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, NamedTuple, TextIO, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from isal import igzip

from shaney.disk import encoding_of
from shaney.imports.options import Overrides
from shaney.imports.records import MAX_RECORD_CHARS, BadFileError, TooLongError
from shaney.translation import tr

_MAX_RATIO = 400  # Chat packs 5 to 50 times, and a bomb 1,000.
_MIN_BOMB_BYTES = 20_000_000  # Up to this, any ratio will do.
_SAMPLE_BYTES = 2**17
_COLOURS = re.compile(r"\x1b\[[\d;]*m|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x16\x1d\x1f]")
_BLANK_LINES_PER_LINE = 10  # For each line of text.
_BLANK_LINES_ALLOWED = 1_100_000


T = TypeVar("T")
# Finds a file by a folder above it, and a name such as `*/user.json`.
Finder = Callable[[PurePath, str], "Entry | None"]
Lookup = Callable[["TextFile"], dict[str, Any]]


class Limits(NamedTuple):
    """The limits on one file or zip."""

    entries: int = 250_000  # Files in a zip, and likewise conversations.
    unpacked_bytes: int = 50_000_000_000
    message_characters: int = MAX_RECORD_CHARS
    messages: float = math.inf


@dataclass(frozen=True, eq=False)
class Entry:
    """A file's bytes: on disk, in memory or in a zip."""

    label: str  # For people.
    path: PurePath
    size: int  # As it is stored, or in a zip as it unpacks.
    open_raw: Callable[[], IO[bytes]]
    find: Finder | None
    limits: Limits = field(default_factory=Limits)
    within: PurePath = field(default_factory=PurePath)  # Its path in a folder or zip, if in one.
    remembered: dict[object, Any] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        return PurePath(self.path.stem).stem if self.is_gzipped else self.path.stem

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def suffix(self) -> str:
        return PurePath(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Yield the content, and the raw file, which tells how far the reading has come."""
        with self.open_raw() as raw:
            yield (io.BufferedReader(_Gunzipped(raw, self)) if self.is_gzipped else raw), raw


class TextFile:
    def __init__(self, entry: Entry, overrides: Overrides) -> None:
        self.entry, self.path, self.overrides = entry, entry.path, overrides
        self.max_chars = entry.limits.message_characters
        self._raw: IO[bytes] | None = None

    @cached_property
    def head(self) -> str:
        """The start of the text, which is enough to tell the format by."""
        with self.entry.opened() as (content, _):
            start = content.read(_SAMPLE_BYTES)
        encoding = self.overrides.encoding or _encoding_of(start)
        return io.TextIOWrapper(io.BytesIO(start), encoding, "replace").read(100_000)

    @cached_property
    def encoding(self) -> str:
        if self.overrides.encoding:
            return self.overrides.encoding
        with self.entry.opened() as (content, _):
            # ASCII says nothing about an encoding, and a file's first accent may come late.
            block = content.read(_SAMPLE_BYTES)
            while block and block.isascii() and b"\0" not in block:
                block = content.read(_SAMPLE_BYTES)
            return _encoding_of(block + content.read(_SAMPLE_BYTES))

    @property
    def bytes_read(self) -> int:
        return self._raw.tell() if self._raw and not self._raw.closed else 0

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        encoding = self.encoding
        with self.entry.opened() as (data, self._raw), io.TextIOWrapper(data, encoding) as text:
            yield text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line with its number, keeping its line end."""
        limit, blanks_left = self.max_chars, _BLANK_LINES_ALLOWED
        with self.open() as text:
            for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
                if len(line) > limit:
                    cause = tr("the line is over {most} characters long", most=limit)
                    raise TooLongError(number, cause)
                blanks_left += -1 if line.isspace() else _BLANK_LINES_PER_LINE
                if blanks_left < 0:
                    cause = tr("nearly all of its first {count} lines are blank", count=number)
                    raise BadFileError(cause)
                yield number, line

    def remember(self, read: Callable[["TextFile"], T]) -> T:
        """Return what `read` makes of the file, which is worked out only once."""
        if read not in self.entry.remembered:
            self.entry.remembered[read] = read(self)
        found: T = self.entry.remembered[read]
        return found

    def look_up(self, folder: PurePath, name: str, read: Lookup) -> dict[str, Any]:
        """Return what `read` makes of a file that many others share."""
        entry = self.entry.find(folder, name) if self.entry.find else None
        return TextFile(entry, Overrides()).remember(read) if entry else {}

    def first_lines(self, limit: int = 300) -> list[str]:
        return list(filter(None, map(str.strip, self.head.split("\n"))))[:limit]


def without_colours(text: str) -> str:
    """Remove the codes that colour a log in a terminal or an IRC client."""
    return _COLOURS.sub("", text)


def on_disk(path: Path, find: Finder | None = None) -> Entry:
    find = find or cache(_find_on_disk)
    return Entry(str(path), path.absolute(), path.stat().st_size, lambda: path.open("rb"), find)


def in_memory(name: str, content: bytes, limits: Limits) -> Entry:
    opener = partial(io.BytesIO, content)
    return Entry(name, PurePosixPath(name), len(content), opener, None, limits)


def in_folder(folder: Path) -> list[Entry]:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    find = cache(_find_on_disk)
    return [replace(on_disk(folder / p, find), within=p) for p in filterfalse(_is_hidden, paths)]


def in_zip(archive: Entry) -> list[Entry]:
    """List the files in a zip, but for hidden ones. A zip bomb is refused."""
    zipped = ZipFile(archive.open_raw())
    if len(zipped.infolist()) > (limit := archive.limits.entries):
        raise BadFileError(tr("the zip holds over {most} files, the limit", most=limit))
    by_pattern: dict[str, Entry] = {}

    def find(folder: PurePath, name: str) -> Entry | None:
        return by_pattern.get(f"{folder}/{name}")

    entries = []
    for info in zipped.infolist():
        member = PurePosixPath(info.filename.replace("\\", "/").lstrip("/"))
        if not (info.is_dir() or _is_hidden(member)):
            label = f"{archive.label}/{info.filename}"
            opener = partial(_open_member, zipped, info)
            path = PurePosixPath(archive.path.stem, member)
            within = archive.within / member
            entry = Entry(label, path, info.file_size, opener, find, archive.limits, within)
            entries.append(entry)
            for pattern in (str(path), f"{path.parent.parent}/*/{path.name}"):
                by_pattern.setdefault(pattern, entry)
    _check_ratio(sum(entry.size for entry in entries), archive.size)
    return sorted(entries, key=lambda entry: entry.path.parts)


def check_size(unpacked: int, limits: Limits) -> None:
    if unpacked > limits.unpacked_bytes:
        megabytes = limits.unpacked_bytes // 10**6
        raise BadFileError(tr("it unpacks to over {size} MB, the limit", size=megabytes))


def _check_ratio(unpacked: int, packed: int) -> None:
    if unpacked > max(_MAX_RATIO * packed, _MIN_BOMB_BYTES):
        cause = tr("it unpacks to over {ratio} times its size, the limit", ratio=_MAX_RATIO)
        raise BadFileError(cause)


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _find_on_disk(folder: PurePath, name: str) -> Entry | None:
    return next((on_disk(path) for path in Path(folder).glob(name) if path.is_file()), None)


def _open_member(zipped: ZipFile, info: ZipInfo) -> IO[bytes]:
    if info.header_offset < 0:
        raise BadZipFile("a part is missing")
    if info.flag_bits & 1:  # It is encrypted.
        raise BadFileError(tr("the zip has a password. Unpack it, and give the folder"))
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # The others unpack without bound.
        cause = tr("the zip is packed in an unusual way. Unpack it, and give the folder")
        raise BadFileError(cause)
    return zipped.open(info)


class _Gunzipped(io.RawIOBase):
    """A gzip stream that checks its limits as it unpacks, since it does not tell its size."""

    def __init__(self, raw: IO[bytes], entry: Entry) -> None:
        self._file = igzip.GzipFile(fileobj=raw)
        self._entry = entry
        self._unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._file.readinto(buffer)
        self._unpacked += count
        check_size(self._unpacked, self._entry.limits)
        _check_ratio(self._unpacked, self._entry.size)
        return count


def _encoding_of(sample: bytes) -> str:
    if encoding := encoding_of(sample):
        return encoding
    if sample.startswith(b"SQLite format"):
        cause = tr("this is a database, such as cobe's brain. Shaney needs the original text")
        raise BadFileError(cause)
    raise BadFileError(tr("this is a binary file, not text"))
