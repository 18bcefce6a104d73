"""Plain text: one message a line, with or without a name before it, or prose.

Books and plays are read a paragraph or a speech at a time, without their front and back matter.
A line or a paragraph is known by all that was written, so it keeps its id when it loses a name.
"""

import re
import statistics
import unicodedata
from collections.abc import Iterator
from itertools import pairwise, tee

from shaney.imports import speakers
from shaney.imports.files import TextFile, without_colours
from shaney.imports.records import Record, TooLongError
from shaney.text.words import join_words
from shaney.translation import tr

_BOOK_START = re.compile(r"^[^\w\n]{0,40}START OF TH(?:E|IS) PROJECT GUTENBERG", re.MULTILINE)
_BOOK_END = re.compile(
    r"\W*(?:END OF (?:THE |THIS )?PROJECT GUTENBERG|CONTENT NOTE \(added|底本：)", re.IGNORECASE
)
_CREDITS = re.compile(r"Produced by|.*(?:Project Gutenberg|PROJECT GUTENBERG)")
_SPEAKER = re.compile(r" *[A-Z][A-Z' ]{2,30}\.(?: |$)|  (?:\d\. )?[A-Z][a-z]{1,9}\. ")
_STAGE_LINE = re.compile(r" {12}| *(?:Enter|Re-enter|Exit|Exeunt) [^,]*[A-Z]| *(?:ACT|SCENE) ")
_MARGIN_NOTE = re.compile(r"(?<=\S) {5,}\S.*")
_ASIDES = re.compile(r"\[[^\[\]]{0,300}\]|《[^《》]{0,50}》|※?［＃[^］]{0,100}］|[｜_]")
_DASH = re.compile(r" ?(?:--+|—) ?")
_DASH_BETWEEN_SENTENCES = re.compile(r"(?:^|(?<=[.!?…])|(?<=[.!?][\"”])) — ")
_SENTENCE_END = re.compile(r"[.!?…。！？:][\"'”’»«」』)]*$|[」］]$")
_DISCORD_ID = re.compile(r"[0-9]{17,19}")
_TYPESETTING_NOTE = "［＃"  # In books from Aozora Bunko, which have a paragraph on each line.
_MAX_PARAGRAPH_LINES = 500
_MAX_HEADING_LENGTH = 60
_MAX_NORMALISED_LENGTH = 1000  # A longer line may be a pile of accents, which would take seconds.
_BYTES_IN_A_LONG_LINE = 200
_MIN_FULL_LINE_LENGTH = 40
_SHARE_OF_THE_MARGIN = 0.8  # A line that is so long is full.
# Text is prose if one of these shares of its lines is passed.
_SHARE_ENDING_A_SENTENCE = 0.7
_SHARE_WRAPPED = 0.6
_SHARE_LIKE_VERSE = 0.25


def read_lines(file: TextFile) -> Iterator[Record]:
    for number, line in file.lines():
        if text := line.strip():
            yield Record(number, text)


def recognises_chat(file: TextFile) -> bool:
    return speakers.find(file.opening_lines) is not None


def read_chat(file: TextFile) -> Iterator[Record]:
    """Yield a record for every line, which has no text if nobody typed the line."""
    found = speakers.find(file.opening_lines) or speakers.ON_EVERY_LINE
    author = None
    follows_a_name = False  # On a line of its own.
    records, copies = tee(read_lines(file))
    parts = found.split(without_colours(copy.text) for copy in copies)
    for record, (name, text) in zip(records, parts, strict=True):
        if found.is_a_bridge:
            author = None
        elif name is None and not follows_a_name and (author is None or found.is_a_notice(text)):
            text = ""
        author = name or author
        follows_a_name = bool(name and not text)
        yield _spoken(record, text, author)


def is_a_published_book(file: TextFile) -> bool:
    return bool(_BOOK_START.search(file.head)) or _TYPESETTING_NOTE in file.head


def recognises_prose(file: TextFile) -> bool:
    """Whether the text is wrapped to a margin, is verse, or has a paragraph on each line."""
    if is_a_published_book(file):
        return True
    lines = _plain_lines(file.head)
    # Lines with another straight after them, which in prose mostly run on into it.
    inner = [line for line, following in pairwise(lines) if line and following]
    filled = [line for line in lines if line]
    ends_a_sentence = [bool(_SENTENCE_END.search(line)) for line in filled]
    if not any(ends_a_sentence):
        return False
    if _has_long_lines(filled):
        return statistics.mean(ends_a_sentence) > _SHARE_ENDING_A_SENTENCE
    if not inner:
        return False
    margin = sorted(map(len, filled))[len(filled) * 9 // 10]
    full = _SHARE_OF_THE_MARGIN * margin
    wrapped = [
        len(line) > full > _MIN_FULL_LINE_LENGTH and not _SENTENCE_END.search(line)
        for line in inner
    ]
    verse = [line.endswith((",", ";")) for line in inner]
    return statistics.mean(wrapped) > _SHARE_WRAPPED or statistics.mean(verse) > _SHARE_LIKE_VERSE


def read_prose(file: TextFile) -> Iterator[Record]:
    found = speakers.find(file.opening_lines)
    for number, lines in _paragraphs(file):
        text = _joined(lines)
        is_heading = text.isupper() or (len(text) < _MAX_HEADING_LENGTH and text[-1:].isalnum())
        if text and not is_heading and not _CREDITS.match(text):
            record = Record(number, text)
            yield _without_names(record, lines, found) if found else record


def _paragraphs(file: TextFile) -> Iterator[tuple[int, list[str]]]:
    """Yield the lines of each paragraph or speech, with the number of the line that ends it."""
    head = file.head
    one_per_line = _has_long_lines([line for line in _plain_lines(head) if line])
    one_per_line |= _TYPESETTING_NOTE in head
    paragraph: list[str] = []
    number = 0
    for number, line in _body(file):
        speaker = _SPEAKER.match(line)
        if one_per_line or speaker or not line or len(paragraph) >= _MAX_PARAGRAPH_LINES:
            yield number, paragraph
            paragraph = []
        if speaker:
            line = line[speaker.end() :].strip()
        if line and not _STAGE_LINE.match(line):
            paragraph.append(_MARGIN_NOTE.sub("", line).strip())
            if sum(map(len, paragraph)) > file.max_chars:
                raise TooLongError(
                    number,
                    tr("one paragraph is over {most} characters long", most=file.max_chars),
                )
    yield number, paragraph


def _body(file: TextFile) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines that lie between a book's front and back matter."""
    in_book = not _BOOK_START.search(file.head)
    for number, written in file.lines():
        line = written.rstrip().replace("\xa0", " ")
        if _BOOK_START.match(line):
            in_book = True
        elif _BOOK_END.match(line):
            in_book = False
        elif in_book:
            yield number, line


def _joined(lines: list[str]) -> str:
    text = _ASIDES.sub("", join_words(lines)).replace("`", "'")
    return _DASH_BETWEEN_SENTENCES.sub(" ", _DASH.sub(" — ", text)).strip()


def _without_names(paragraph: Record, lines: list[str], found: speakers.Speakers) -> Record:
    """Take the names out of a paragraph, and give each speech in it a line of its own."""
    speeches: list[list[str]] = [[]]
    names = set()
    for name, text in found.split(lines):
        if name:
            names.add(name)
            speeches.append([])
        if text:
            speeches[-1].append(text)
    text = "\n".join(map(_joined, filter(None, speeches)))
    return _spoken(paragraph, text, names.pop() if len(names) == 1 else None)


def _spoken(written: Record, text: str, author: str | None) -> Record:
    record = Record(written.line, text, author=author, as_written=written.text, written_by="")
    record.is_foreign = not _DISCORD_ID.fullmatch(author or "")
    return record


def _plain_lines(head: str) -> list[str]:
    lines = (line.strip() for line in head.split("\n"))
    return [
        unicodedata.normalize("NFC", line) if len(line) < _MAX_NORMALISED_LENGTH else line
        for line in lines
    ]


def _has_long_lines(lines: list[str]) -> bool:
    return sum(len(line.encode()) for line in lines) > _BYTES_IN_A_LONG_LINE * len(lines)
