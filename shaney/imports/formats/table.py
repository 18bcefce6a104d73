"""Messages in CSV, as DiscordChatExporter writes it and as spreadsheets save it again."""

import csv
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from shaney.imports import dates, markup
from shaney.imports.files import TextFile
from shaney.imports.formats import discord_exporter
from shaney.imports.options import DateOrder
from shaney.imports.records import MAX_RECORD_CHARS, BadLineError, Record, TooLongError
from shaney.translation import tr
from shaney.wording import Outcome

_COLUMN_NAMES = {
    "text": ("content", "contents", "text", "message", "fulltext", "tweettext", "tweet"),
    "id": ("id", "messageid"),
    "author": ("authorid", "author"),
    "time": ("date", "timestamp", "time"),
    "reactions": ("reactions",),
}
_LINES_ABOVE_HEADER = 30


class Header(NamedTuple):
    """The row that names a table's columns, with the index of each field's column."""

    line: int
    separator: str
    columns: dict[str, int]
    is_exporters: bool  # Whether DiscordChatExporter wrote it.


def find_header(head: str) -> Header | None:
    """Find the first row that names a text column, whatever stands above it."""
    for number, line in enumerate(head.split("\n")[:_LINES_ABOVE_HEADER], 1):
        for separator in ",;\t|":
            names = [re.sub(r"[\W_]", "", cell).lower() for cell in line.split(separator)]
            columns = {
                field: names.index(name)
                for field, known in _COLUMN_NAMES.items()
                for name in reversed(known)
                if name in names
            }
            is_names_alone = len(columns) > 1 or " " not in line.strip(' "')
            is_split_right = len(names) > 1 or not re.search(r"[,;\t|]", line)
            if "text" in columns and is_names_alone and is_split_right:
                if "authorid" in names and "author" in names:
                    columns["name"] = names.index("author")
                joined = "".join(names)  # The exporter's first versions gave no AuthorID.
                is_exporters = "authorid" in joined or joined.startswith("authordatecontent")
                return Header(number, separator, columns, is_exporters)
    return None


def recognises(file: TextFile) -> bool:
    header = find_header(file.head)
    if not header and re.match(r".*\d\t\d+\t", file.head):
        return False  # Numbered verses, which are plain text.
    fields = header.columns.keys() - {"name"} if header else ()
    return file.entry.suffix in (".csv", ".tsv") or len(fields) > 2


def read(file: TextFile) -> Iterator[Record]:
    if (header := find_header(file.head)) is None:
        raise BadLineError(1, tr("found no header row with a Content column"))

    @cache
    def date_order() -> DateOrder | None:
        stamps = (str(record.time) for record in _records(file, header))
        return file.overrides.dates or dates.detect_order(stamps)

    for record in _records(file, header):
        if dates.YEAR_LAST.match(written := str(record.time)):
            record.time = dates.Dated(written, date_order())
        if header.is_exporters:
            record.as_written = record.mentions = record.text
            record.text = discord_exporter.as_live(record.text)
        elif (text := markup.without_tweet_marks(record.text)) != record.text:
            record.as_written, record.text = record.text, text
        yield record


def _records(file: TextFile, header: Header) -> Iterator[Record]:
    line = header.line + 1  # Where the row that is being read begins.

    def lines_of_short_rows() -> Iterator[str]:
        length = 0
        for number, text in islice(file.lines(), header.line, None):
            length = len(text) if number == line else length + len(text)
            if length > file.max_chars:
                cause = tr("one row is over {most} characters long", most=file.max_chars)
                raise TooLongError(line, cause)
            yield text

    lines = lines_of_short_rows()
    rows = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        while (row := _next_row(rows)) is not None:
            if record := _record(line, row, header.columns):
                yield record
            line = header.line + rows.line_num + 1
    except csv.Error as error:
        cause = tr("the CSV is broken: {detail}", detail=str(error))
        if next(lines, None) is None:
            cause = tr("the file is cut off inside quotes")
        raise BadLineError(line, cause) from None


def _next_row(rows: Iterator[list[str]]) -> list[str] | None:
    """Read a row with a higher limit on its cells, and restore it, as it is the whole process's."""
    usual_limit = csv.field_size_limit(MAX_RECORD_CHARS)
    try:
        return next(rows, None)
    finally:
        csv.field_size_limit(usual_limit)


def _record(line: int, row: list[str], columns: dict[str, int]) -> Record | None:
    if not any(map(str.isalnum, "".join(row))):
        return None  # An empty row, a ruled line or a Markdown fence.
    if len(row) <= columns["text"]:
        raise BadLineError(line, tr("the row is cut off before its text"))
    cells = {field: row[index].strip() for field, index in columns.items() if index < len(row)}
    if cells["text"].lower() in _COLUMN_NAMES["text"] and not re.search(r"\d", "".join(row)):
        return None  # The header again, where files were joined.
    time = dates.without_direction_marks(cells.get("time", ""))
    record = Record(line, cells["text"], cells.get("id"), cells.get("author"), time)
    record.name = cells.get("name") or None
    if reactions := cells.get("reactions"):
        record.laughs = discord_exporter.laughs_in(reactions)
    if discord_exporter.SYSTEM_MESSAGE.fullmatch(record.text):
        record.skipped_as = Outcome.SYSTEM
    return record
