"""An entry as text, which is how readers see it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, TextIO

import chardet

from shaney.corpus.entries import Entry
from shaney.corpus.formats import Overrides
from shaney.corpus.record import LONGEST_RECORD, BadFileError, BadLineError

_HEAD = 100_000
_SAMPLE_BYTES = 2**17


class TextFile:
    def __init__(self, entry: Entry, overrides: Overrides) -> None:
        self.entry = entry
        self.path = entry.path
        self.overrides = overrides
        self._raw: IO[bytes] | None = None

    @cached_property
    def head(self) -> str:
        """Enough to tell the format by."""
        with self.entry.opened() as (content, _):
            start = content.read(_SAMPLE_BYTES)
        encoding = self.overrides.encoding or _encoding_of(start)
        return io.TextIOWrapper(io.BytesIO(start), encoding, "replace").read(_HEAD)

    @cached_property
    def encoding(self) -> str:
        if self.overrides.encoding:
            return self.overrides.encoding
        with self.entry.opened() as (content, _):
            # ASCII says nothing about an encoding, and a file's first accent may come late.
            blocks = iter(lambda: content.read(_SAMPLE_BYTES), b"")
            telling = next(
                (block for block in blocks if not block.isascii() or b"\0" in block), b""
            )
            return _encoding_of(telling + content.read(_SAMPLE_BYTES))

    @property
    def bytes_read(self) -> int:
        return self._raw.tell() if self._raw and not self._raw.closed else 0

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        encoding = self.encoding
        with (
            self.entry.opened() as (content, self._raw),
            io.TextIOWrapper(content, encoding) as text,
        ):
            yield text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered, and with their line ends."""
        with self.open() as text:
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_RECORD + 1), ""), 1):
                if len(line) > LONGEST_RECORD:
                    raise BadLineError(
                        number, f"the line is over {LONGEST_RECORD:,} characters long"
                    )
                yield number, line

    def first_lines(self, most: int = 300) -> list[str]:
        """Those that are not blank."""
        return list(filter(None, map(str.strip, self.head.split("\n"))))[:most]


def _encoding_of(sample: bytes) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        sample, encoding_era=era, prefer_superset=True, max_bytes=len(sample) + 1
    )
    if found["encoding"] is None:
        is_database = sample.startswith(b"SQLite format")
        raise BadFileError(
            "this is a database, such as cobe's brain. Shaney needs the original text"
            if is_database
            else "this is a binary file, not text"
        )
    return found["encoding"]
