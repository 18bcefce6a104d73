"""Plain text with one message a line."""

from collections.abc import Iterator

from shaney.imports.files import TextFile
from shaney.imports.records import Record


def recognises(file: TextFile) -> bool:
    return True


def read(file: TextFile) -> Iterator[Record]:
    for number, line in file.lines():
        if text := line.strip():
            yield Record(number, text)
