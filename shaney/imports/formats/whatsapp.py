"""WhatsApp's "Export chat", from Android or iOS, in any locale."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from shaney.imports import dates
from shaney.imports.files import TextFile
from shaney.imports.formats import notices
from shaney.imports.records import Chat, Record, with_their_lines
from shaney.text.batch import HOLE
from shaney.wording import Outcome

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
_LEADING_MARKS = "\u200e\u200f\ufeff"
_MAX_LETTERS_IN_A_STAMP = 22
_ASSISTANT = "Meta AI"

_OWN_WORDS = "\u200e"  # iOS puts this invisible mark before whatever WhatsApp itself wrote.
_OWN_WORDS_RIGHT_TO_LEFT = "\u200f"  # In Hebrew or Arabic, where it opens the line too.
# POLL:, a question, and OPTION: Here (1 vote)
_POLL = re.compile(r"[^\W\da-z]{3,12} ?:\n(?:.*\n)+?[^\W\da-z]{3,12} ?: .*\(\d+ [^()]+\)")
# EVENT: Dinner, and below it Event Start time: 1710000000000
_EVENT = re.compile(r"(?m)[^\W\da-z]{3,15} ?:(?:.*\n)+?(?:Event Start time: |.*: \d{13}$)")
_MAX_BLOCK_LENGTH = 3000
# On Android: menu.pdf (file attached)
_FILE_AND_NOTE = re.compile(r"(?P<name>(?P<stem>.{1,200})\.\w{2,5})\s\((?P<note>[^()\d]+)\)")
_OWN_FILE_NAME = re.compile(r"[A-Z]{3}-\d{8}-WA\d+")  # IMG-20240314-WA0001
_EXTENSION = r"\.(?i:pdf|docx?|xlsx?|pptx?|od[tsp]|txt|csv|rtf|epub|zip|vcf|jpe?g|png|mp[34]|opus)"
_IOS_DOCUMENT = re.compile(
    rf".{{1,200}} •\s{_OWN_WORDS}"  # Menu • 3 pages document omitted
    rf"|.{{1,200}}{_EXTENSION}\s{_OWN_WORDS}(?!<[^:<>]*>)"  # menu.pdf document omitted
    rf"|(.{{1,200}}\.\w{{2,5}})\s{_OWN_WORDS}<.{{1,40}}\1>"  # menu.key <attached: 012-menu.key>
    rf"|.{{1,200}}{_EXTENSION}\s<{_OWN_WORDS}?\w+(?: \w+)?>$"  # In older files: Bo.vcf <attached>
)
# <This message was edited>
_EDITED = re.compile(rf"\s{_OWN_WORDS}?<[^\W\d_][^<>\d]{{3,60}}>$")
# Before each message that was copied from another chat: [3/13, 8:00 PM] Bo Lee:
_COPIED_FROM = re.compile(r"(?m)^\[(?=[^\]\n]{0,20}\d:\d\d)\d[^\]\n]{7,30}\] [^:\n]{1,60}: ")
_ONLY_WORDS = re.compile(rf"[^\n<(\[@{_OWN_WORDS}]*")
_MENTION = re.compile("@\u2068[^\u2069]{0,60}\u2069|@\\+?\\d{6,}")


@dataclass(slots=True)
class _Message(Record):
    """A record, with the mark that WhatsApp's own words would have in it. Android has none."""

    mark: str | None = None


def recognises(file: TextFile) -> bool:
    openings = [_opening(line) for line in file.first_lines()]
    if not any(openings[:3]):
        return False
    # A large group may open with any number of joins, so a log is read on until someone speaks.
    is_a_log = 2 * sum(map(bool, openings)) > len(openings)
    rest = (_opening(line) for _, line in file.lines()) if is_a_log else ()
    return any(_SENDER.match(found[1]) for found in chain(openings, rest) if found)


def read(file: TextFile) -> Iterator[Record]:
    for record in with_their_lines(_parts(file), file.max_chars):
        if record.author == _ASSISTANT:
            record.skipped_as = Outcome.BOT
        elif not record.skipped_as:
            _keep_what_was_typed(record)
        yield record


def _keep_what_was_typed(message: _Message) -> None:
    """Keep only what a person typed. The id still comes from reading it as English on iOS."""
    text = for_its_id = _typed(message.text)
    if message.mark == _OWN_WORDS_RIGHT_TO_LEFT:
        text = _typed(message.text.replace(message.mark, _OWN_WORDS))
    elif message.mark is None and _OWN_WORDS in message.text:
        text = _typed(message.text, has_marks=False)
    first, _, below = text.partition("\n")
    ends = first.endswith(".") and first.lower() != "null."  # With a full stop.
    if _is_listed("more_placeholders", first) or (ends and _is_listed("placeholders", first[:-1])):
        text = below
    if text != for_its_id:
        from shaney.imports.frozen import tidy  # Slow to load, and few chats need it.

        # One that gives no text that way must not take the id of its twin in the same minute.
        message.as_written = for_its_id if tidy(for_its_id) else f"marked {text}"
    message.text = text


def _parts(file: TextFile) -> Iterator[_Message | str]:
    openings = (_opening(line) for _, line in file.lines())
    stamps = (found[0] for found in openings if found)
    order = file.overrides.dates or dates.guess_order(stamps, file.head[:40])
    folder = file.entry.within.parent
    if file.path.stem == "_chat":  # iOS names the zip instead.
        chat = Chat.in_folder(folder.parent, file.path.parent.name)
    else:
        chat = Chat.in_folder(folder, file.path.stem)
    for number, written in file.lines():
        line = written.rstrip("\n")
        if not (found := _opening(line)):
            yield line
            continue
        stamp, rest, is_android = found
        time = dates.Moment(dates.parse_stamp(stamp, order), stamp)
        if sender := _SENDER.match(rest):
            name = dates.without_direction_marks(sender[1]).strip("~\u202f ")
            text = rest[sender.end() :]
            message = _Message(number, text, author=name, time=time, chat=chat, is_foreign=True)
            if not is_android:
                message.mark = line[0] if line[0] == _OWN_WORDS_RIGHT_TO_LEFT else _OWN_WORDS
            yield message
        else:
            yield _Message(number, "", chat=chat, skipped_as=Outcome.SYSTEM)


def _opening(line: str) -> tuple[str, str, bool] | None:
    """Split a line that opens a message into its stamp, the rest, and whether it is Android's."""
    if found := _OPENING.match(line.lstrip(_LEADING_MARKS)):
        stamp = " ".join(dates.without_direction_marks(found[found.lastgroup or 0]).split())
        if _is_a_stamp(stamp):
            return stamp, found.string[found.end() :], bool(found["android"])
    return None


@lru_cache(1)
def _is_a_stamp(stamp: str) -> bool:
    is_brief = sum(map(str.isalpha, stamp)) <= _MAX_LETTERS_IN_A_STAMP
    return bool(is_brief and dates.split_stamp(stamp) and dates.STAMP.match(stamp))


def _is_listed(kind: str, line: str) -> bool:
    pattern = notices("whatsapp", kind, "(?i){}")
    return bool(pattern.fullmatch(dates.without_direction_marks(line).strip()))


def _typed(message: str, *, has_marks: bool = True) -> str:
    """Return what a person typed, out of all that WhatsApp writes after their name."""
    if _ONLY_WORDS.fullmatch(message):  # As most are, and the rules below are slow.
        return "" if _is_listed("placeholders", message) else message.rstrip()
    block = dates.without_direction_marks(message[:_MAX_BLOCK_LENGTH])
    if _POLL.match(block) or _EVENT.match(block):
        return ""
    if _IOS_DOCUMENT.match(message.partition("\n")[0]):
        message = message.partition("\n")[2]
    text = _EDITED.sub("", message.rstrip())
    first, _, below = text.partition("\n")
    if _is_listed("placeholders", first):
        text = below
    elif (caption := _caption_of_a_file(first, below)) is not None:
        text = caption
    elif has_marks and first.startswith(_OWN_WORDS):
        return ""
    text = "\n".join(_up_to_own_words(line, has_marks) for line in text.split("\n"))
    return _MENTION.sub(HOLE, _COPIED_FROM.sub("", text))


def _up_to_own_words(line: str, has_marks: bool) -> str:
    typed, _, rest = line.partition(_OWN_WORDS)
    return typed if has_marks or _is_listed("placeholders", rest) else line


def _caption_of_a_file(first: str, below: str) -> str | None:
    """Return a sent file's caption, or None for a lookalike such as "see a.com (the new one)"."""
    if not (file := _FILE_AND_NOTE.fullmatch(dates.without_direction_marks(first).strip())):
        return None
    second, _, rest = below.partition("\n")
    if dates.without_direction_marks(second).strip() in (file["name"], file["stem"]):
        return rest  # A document's name comes again, where a caption would be.
    is_marked = first.startswith((_OWN_WORDS, "\u200f")) or _is_listed("attached", file["note"])
    return below if is_marked or _OWN_FILE_NAME.match(file["name"]) else None
