"""WhatsApp's "Export chat", from Android or iOS, in any locale."""

import re
from collections.abc import Iterator
from itertools import chain

from shaney.imports import dates
from shaney.imports.files import TextFile
from shaney.imports.formats import whatsapp_text
from shaney.imports.records import BOTS, SYSTEM, Chat, Record, with_their_lines

_OPENING = re.compile(
    r"\[(?P<ios>[^\]]{8,50})\] ?"  # [14/03/2024, 9:05:40 AM]
    r"|(?P<android>(?:(?!\d:\d\d:\d)[^\[\]]){8,50}?)\s[-–]\s"  # 3/14/24, 9:05 AM -
    r"|(?P<old>\d\d?[./-]\d\d?[./-]\d{2,4},? [\d:.]{4,8}(?:\s[AaPp][Mm])?): "  # 24/3/14, 13:59:59:
)
_QUOTES = '"“”„«»「」'
# Bo "Bobo" Lee:, but not the colon within quotes in: Ann created group "Lunch: today"
_SENDER = re.compile(
    r"(?![^:]{1,60} changed (?:the|this) (?:group|subject))"
    rf"((?:[^{_QUOTES}]|[{_QUOTES}][^{_QUOTES}:]{{0,30}}[{_QUOTES}]){{1,60}}?)\s?[:：](?: |$)"
)
_MOST_LETTERS_IN_A_STAMP = 22
_ASSISTANT = "Meta AI"


def recognises(file: TextFile) -> bool:
    openings = [_opening(line) for line in file.first_lines()]
    if not any(openings[:3]):
        return False
    # A large group may open with any number of joins, so a log is read on until someone speaks.
    is_a_log = 2 * sum(map(bool, openings)) > len(openings)
    rest = (_opening(line) for _, line in file.lines()) if is_a_log else ()
    return any(_SENDER.match(found[1]) for found in chain(openings, rest) if found)


def read(file: TextFile) -> Iterator[Record]:
    for record in with_their_lines(_parts(file)):
        if record.author == _ASSISTANT:
            record.skipped_as = BOTS
        elif not record.skipped_as:
            record.text = whatsapp_text.typed(record.text)
        yield record


def _parts(file: TextFile) -> Iterator[Record | str]:
    stamps = (found[0] for _, line in file.lines() if (found := _opening(line)))
    order = file.overrides.dates or dates.likeliest_order(stamps, file.head[:40])
    chat = _chat(file)
    for number, line in file.lines():
        if not (found := _opening(line := line.rstrip("\n"))):
            yield line
            continue
        stamp, rest = found
        time = dates.Moment(dates.of_stamp(stamp, order), stamp)
        if sender := _SENDER.match(rest):
            name = dates.without_direction_marks(sender[1]).strip("~\u202f ")
            text = rest[sender.end() :]
            yield Record(number, text, author=name, time=time, chat=chat, is_foreign=True)
        else:
            yield Record(number, "", chat=chat, skipped_as=SYSTEM)


def _chat(file: TextFile) -> Chat:
    folder = file.entry.within.parent
    if file.path.stem == "_chat":  # iOS names the zip instead.
        return Chat.in_folder(folder.parent, file.path.parent.name)
    return Chat.in_folder(folder, file.path.stem)


def _opening(line: str) -> tuple[str, str] | None:
    """The stamp, and the rest of the line."""
    if found := _OPENING.match(line.lstrip("\u200e\u200f\ufeff")):
        stamp = " ".join(dates.without_direction_marks(found[found.lastgroup or 0]).split())
        is_brief = sum(map(str.isalpha, stamp)) <= _MOST_LETTERS_IN_A_STAMP
        if is_brief and dates.split_stamp(stamp) and dates.opens_with_a_stamp(stamp):
            return stamp, found.string[found.end() :]
    return None
