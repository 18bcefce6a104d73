"""DiscordChatExporter's plain text. It has names but no ids, and does not mark bots."""

import re
from collections.abc import Iterator

from shaney.imports import dates
from shaney.imports.files import TextFile
from shaney.imports.formats import exporter_text
from shaney.imports.records import SYSTEM, Record, with_their_lines

_PREAMBLE = re.compile(r"\s*={20,}\s+(?:Guild|Server): ")
_HEADER = re.compile(r"\[([^\]]{8,50})\] (.{1,60}?)(?: \(pinned\))?")
_EXTRAS = re.compile(
    r"\{(?:Attachments|Embed|Stickers|Reactions|Components|Forwarded Message)\}|={62}"
)


def recognises(file: TextFile) -> bool:
    """By its preamble or, where that was cut away, by its headers."""
    first = file.first_lines()
    headers = [found[2] for found in map(_header, first) if found]
    are_names = all(len(name.split()) == 1 and not name.endswith(":") for name in headers)
    return bool(_PREAMBLE.match(file.head) or (1 < len(headers) <= len(first) / 2 and are_names))


def read(file: TextFile) -> Iterator[Record]:
    for record in with_their_lines(_parts(file)):
        if exporter_text.SYSTEM_MESSAGE.fullmatch(text := record.text.strip()):
            record.skipped_as = SYSTEM
        record.text = exporter_text.as_live(text)
        yield record


def _parts(file: TextFile) -> Iterator[Record | str]:
    stamps = (found[1] for _, line in file.lines() if (found := _header(line)))
    order = file.overrides.dates or dates.likeliest_order(stamps, file.head)
    is_typed = False
    for number, line in file.lines():
        if found := _header(line):
            is_typed, time = True, dates.Moment(dates.of_stamp(found[1], order), found[1])
            yield Record(number, "", author=found[2], time=time, is_foreign=True)
        elif _EXTRAS.fullmatch(line.strip()):
            is_typed = False
        elif is_typed:
            yield line.rstrip("\n")


def _header(line: str) -> re.Match[str] | None:
    found = _HEADER.fullmatch(dates.without_direction_marks(line).strip())
    return found if found and dates.split_stamp(found[1]) else None
