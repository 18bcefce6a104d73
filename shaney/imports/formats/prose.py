"""Books and plays, a paragraph or a speech at a time, without front and back matter."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from shaney.imports.files import TextFile
from shaney.imports.frames import TITLE, Frame, Line
from shaney.imports.records import TooLongError
from shaney.imports.repeats import NEARLY_ALL
from shaney.text.batch import Rule, in_turn, join, split
from shaney.text.patterns import UNSPACED
from shaney.text.words import join_words
from shaney.translation import tr

_BOOK_START = re.compile(r"^[^\w\n]{0,40}START OF TH(?:E|IS) PROJECT GUTENBERG", re.MULTILINE)
_BOOK_EDGE = re.compile(
    rf"(?P<start>{_BOOK_START.pattern})"
    r"|(?i:\W*+(?:END OF (?:THE |THIS )?PROJECT GUTENBERG|CONTENT NOTE \(added|底本：))"
)
# Ids are hashed from what these and `joined` leave of a paragraph, so they must not change.
_PLAYS_LINE = re.compile(
    r"(?P<speaker>(?: *+[A-Z][A-Z' ]{2,30}+\.(?: |$)|  (?:\d\. )?[A-Z][a-z]{1,9}+\. )\s*+)?"
    r"(?P<unspoken>$| {12}| *+(?:(?:Enter|Re-enter|Exit|Exeunt) [^,]*[A-Z]|(?:ACT|SCENE) ))?"
)
_MARGINS = Rule(r"\n \K [^\S\n]++ | [ ]{5} (?<= \S[ ]{5} ) [ ]*+ \S [^\n\u2029]*")
_without_asides = in_turn(
    Rule(r"\[ [^\[\]\n]{0,300} \] | 《 [^《》\n]{0,50} 》 | ※? ［＃ [^］\n]{0,100} ］ | [｜_]"),
    Rule(r"(?: [ ]--++ | [ ]— | --++ | — ) [ ]?", " — "),
    Rule(r"""[ ]—[ ] (?<= ^... | [.!?…]... | [.!?]["”]... )""", " "),
)
_UNSPACED = Rule(rf"[{UNSPACED}、。！？，：；]")
_NEW_SPEECH = "\u2029"  # A line break that joining a paragraph's lines leaves alone.
_ROLE = re.compile(r" *[A-Z][A-Z' ]{2,30}(?:,| [-–—(]|$)")  # ANN, a gardener
_SENTENCE_END = re.compile(r"[.!?…。！？:][\"'”’»«」』)]*$|[」］]$")
_SENTENCE_START = re.compile(r"(?:\A|\n\n)\W*[^\Wa-zа-я]|\w[.!?][\"”]? +\w|。")
_CREDITS = ("Project Gutenberg", "PROJECT GUTENBERG")
_TYPESETTING_NOTE = "［＃"  # In books from Aozora Bunko, which have a paragraph on each line.
_MAX_PARAGRAPH_LINES = 500
_MAX_HEADING_LENGTH = 60
_BYTES_IN_A_LONG_LINE = 200
_MIN_FULL_LINE_LENGTH = 40
_SHARE_OF_THE_MARGIN = 0.8  # A line that is so long is full.
# Text is prose if one of these shares of its lines is passed.
_SHARE_ENDING_A_SENTENCE = 0.7
_SHARE_WRAPPED = 0.6
_SHARE_LIKE_VERSE = 0.25


class Paragraph(NamedTuple):
    number: int  # Of the line that ends it.
    speaker: str  # As a printed play gives one: "HAMLET. "
    lines: list[str]


def is_a_published_book(file: TextFile) -> bool:
    return bool(_BOOK_START.search(file.head)) or _TYPESETTING_NOTE in file.head


def is_prose(file: TextFile, frame: Frame) -> bool:
    """Whether the text is wrapped to a margin, is verse, or has a paragraph on each line."""
    lines = _plain_lines(file.head)
    # Lines with another straight after them, which in prose mostly run on into it.
    inner = [(line, following) for line, following in pairwise(lines) if line and following]
    filled = list(filter(None, lines))
    ended = {line for line in filled if _SENTENCE_END.search(line[-10:])}
    if _has_long_lines(filled):
        return sum(line in ended for line in filled) > _SHARE_ENDING_A_SENTENCE * len(filled)
    is_listed = sum(map(frame.opens, filled)) >= NEARLY_ALL * len(filled)
    if not ended or is_listed or (frame.speakers and frame.speakers.is_a_screenplay):
        return False
    if sum(line.endswith((",", ";")) for line, _ in inner) > _SHARE_LIKE_VERSE * len(inner):
        return True
    full = _SHARE_OF_THE_MARGIN * sorted(map(len, filled))[len(filled) * 9 // 10]
    wrapped = [below for line, below in inner if len(line) > full and line not in ended]
    # Messages may be of one length too, but no sentence starts among them, or else each starts one.
    has_sentences = len(_SENTENCE_START.findall(file.head)) >= len(filled) / 10
    run_on = sum(line[0].isalpha() and not line[0].isupper() for line in wrapped)
    is_wrapped = full > _MIN_FULL_LINE_LENGTH and len(wrapped) > _SHARE_WRAPPED * len(inner)
    return is_wrapped and has_sentences and run_on > len(wrapped) / 3


def paragraphs(file: TextFile) -> Iterator[Paragraph]:
    """Yield each paragraph or speech that lies between a book's front and back matter."""
    one_per_line = _has_long_lines(list(filter(None, _plain_lines(file.head))))
    one_per_line |= _TYPESETTING_NOTE in file.head
    in_book = not _BOOK_START.search(file.head)
    paragraph: list[str] = []
    speaker, number, length = "", 0, 0
    for number, written in file.lines():
        line = written.rstrip().replace("\xa0", " ")
        if edge := _BOOK_EDGE.match(line):
            in_book = bool(edge["start"])
        elif in_book and (found := _PLAYS_LINE.match(line)):
            is_new = one_per_line or not line or found["speaker"]
            if paragraph and (is_new or len(paragraph) >= _MAX_PARAGRAPH_LINES):
                yield Paragraph(number, speaker, paragraph)
                paragraph, length = [], 0
            if is_new:
                speaker = f"{found['speaker'].strip()} " if found["speaker"] else ""
            if found["unspoken"] is None:
                paragraph.append(line[found.end() :])
                length += len(line)
            if length > file.max_chars:
                cause = tr("one paragraph is over {most} characters long", most=file.max_chars)
                raise TooLongError(number, cause)
    if paragraph:
        yield Paragraph(number, speaker, paragraph)


def joined(wrapped: Iterator[str]) -> Iterator[str]:
    """Make one line of each paragraph, without its asides and margin notes."""
    while texts := [text.lstrip(" ") for text in islice(wrapped, 200)]:
        batch = _MARGINS(join(texts))
        join_lines = join_words if _UNSPACED.is_in(batch) else " ".join
        batch = _without_asides(join([join_lines(text.split("\n")) for text in split(batch)]))
        yield from map(str.strip, split(batch.replace("`", "'").replace(_NEW_SPEECH, "\n")))


def speeches(lines: list[Line]) -> str:
    """Give each speech or list item in a paragraph a line that `joined` will keep apart."""
    return "".join(("\n" if e.runs_on else _NEW_SPEECH) + e.text for e in lines if e.text)[1:]


def without_heading(text: str, lines: list[str]) -> str:
    """Return a paragraph without a title in capitals, or nothing for a heading, cast or credit."""
    first = lines[0].strip()
    is_short = len(text) < _MAX_HEADING_LENGTH and (len(lines) == 1 or lines[-1].isupper())
    is_a_title = is_short and text[-1:].isalnum() and not re.match(r"(?!by )[a-zа-я]|[-*] \w", text)
    roles = sum(map(bool, map(_ROLE.match, lines))) if _ROLE.match(first) else 0
    is_a_cast = roles and (is_short or roles > max(1, len(lines) / 2))
    if text.isupper() or is_a_title or is_a_cast or any(credit in text for credit in _CREDITS):
        return ""
    if first.isupper() and TITLE.fullmatch(first):
        return text.removeprefix(first).lstrip()
    return "" if text.startswith("Produced by") else text


def _plain_lines(head: str) -> list[str]:
    return [line.strip() for line in unicodedata.normalize("NFC", head).split("\n")]


def _has_long_lines(lines: list[str]) -> bool:
    return sum(len(line.encode()) for line in lines) > _BYTES_IN_A_LONG_LINE * len(lines)
