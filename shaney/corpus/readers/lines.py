"""Plain text with one message a line."""

from collections.abc import Iterator

from shaney.corpus.record import Record
from shaney.corpus.text_file import TextFile


def recognises(file: TextFile) -> bool:
    return True


def read(file: TextFile) -> Iterator[Record]:
    for number, line in file.lines():
        if text := line.strip():
            yield Record(number, text)
