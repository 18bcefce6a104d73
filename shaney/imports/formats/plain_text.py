"""Plain text: one message a line, or prose, each without its frame.

Books and plays are read a paragraph or a speech at a time, without their front and back matter.
A line or a paragraph is known by all that was written, so it keeps its id when it loses its frame.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise, tee
from typing import NamedTuple

from shaney.imports import ambiguity, frames, markup, speakers
from shaney.imports.files import TextFile, without_colours
from shaney.imports.frames import Frame, Line
from shaney.imports.options import Format
from shaney.imports.records import BadFileError, Record, TooLongError, with_their_lines
from shaney.text.batch import Rule, in_turn, join, split
from shaney.text.patterns import UNSPACED
from shaney.text.words import join_words
from shaney.translation import tr

_BOOK_START = re.compile(r"^[^\w\n]{0,40}START OF TH(?:E|IS) PROJECT GUTENBERG", re.MULTILINE)
_BOOK_EDGE = re.compile(
    rf"(?P<start>{_BOOK_START.pattern})"
    r"|(?i:\W*+(?:END OF (?:THE |THIS )?PROJECT GUTENBERG|CONTENT NOTE \(added|底本：))"
)
# Ids are hashed from what these and `_joined` leave of a paragraph, so they must not change.
_PLAYS_LINE = re.compile(
    r"(?P<speaker>(?: *+[A-Z][A-Z' ]{2,30}+\.(?: |$)|  (?:\d\. )?[A-Z][a-z]{1,9}+\. )\s*+)?"
    r"(?P<unspoken>$| {12}| *+(?:(?:Enter|Re-enter|Exit|Exeunt) [^,]*[A-Z]|(?:ACT|SCENE) ))?"
)
_MARGINS = Rule(r"\n \K [^\S\n]++ | [ ]{5} (?<= \S[ ]{5} ) [ ]*+ \S.*")
_without_asides = in_turn(
    Rule(r"\[ [^\[\]\n]{0,300} \] | 《 [^《》\n]{0,50} 》 | ※? ［＃ [^］\n]{0,100} ］ | [｜_]"),
    Rule(r"(?: [ ]--++ | [ ]— | --++ | — ) [ ]?", " — "),
    Rule(r"""[ ]—[ ] (?<= ^... | [.!?…]... | [.!?]["”]... )""", " "),
)
_UNSPACED = Rule(rf"[{UNSPACED}、。！？，：；]")
_NEW_SPEECH = "\u2029"  # A line break that joining a paragraph's lines leaves alone.
_ROLE = re.compile(r" *[A-Z][A-Z' ]{2,30}(?:,| [-–—(]|$)")  # ANN, a gardener
_CAST = re.compile(r"(?im)^\W*(?:cast|(?:cast of )?characters|dramatis person\w+)\W*\n(?:.+\n)+\n")
_ASIDE = re.compile(r"(?m)(?:^|(?<=[.!?] ))\([^()]*\)\s*|\[[^\[\]]*\]")
_SENTENCE_END = re.compile(r"[.!?…。！？:][\"'”’»«」』)]*$|[」］]$")
_SENTENCE_START = re.compile(r"(?:\A|\n\n)\W*[^\Wa-zа-я]|\w[.!?][\"”]? +\w|。")
_DISCORD_ID = re.compile(r"[0-9]{17,19}")
_TYPESETTING_NOTE = "［＃"  # In books from Aozora Bunko, which have a paragraph on each line.
_SAMPLE_LINES = 1000
_PARAGRAPHS_PER_BATCH = 200
_MAX_PARAGRAPH_LINES = 500
_MAX_HEADING_LENGTH = 60
_BYTES_IN_A_LONG_LINE = 200
_MIN_FULL_LINE_LENGTH = 40
_SHARE_OF_THE_MARGIN = 0.8  # A line that is so long is full.
# Text is prose if one of these shares of its lines is passed.
_SHARE_ENDING_A_SENTENCE = 0.7
_SHARE_WRAPPED = 0.6
_SHARE_LIKE_VERSE = 0.25


class _Paragraph(NamedTuple):
    number: int  # Of the line that ends it.
    speaker: str  # As a printed play gives one: "HAMLET. "
    lines: list[str]


def recognise(file: TextFile) -> Format:
    """Tell prose from chat and lines, or raise `BadFileError` if the frame is in doubt."""
    if _BOOK_START.search(file.head) or _TYPESETTING_NOTE in file.head:
        return Format.PROSE
    lines = _sample(file)
    frame = frames.find(lines)
    if line := ambiguity.doubtful_line(frame, lines):
        raise BadFileError(
            tr(
                "this is a kind of log whose names or stamps cannot be told from its messages, "
                "with lines like “{shape}”. Save it as “name: text” lines, or learn it stamps and "
                "all with shaney import --format lines",
                shape=ambiguity.shape_of(line),
            )
        )
    if _is_prose(file, frame):
        return Format.PROSE
    return Format.CHAT if frame.speakers and not frame.speakers.are_fields else Format.LINES


def example_left_out(file: TextFile) -> str:
    """Return what reading takes off one of the first lines, as in "Ann: …", if it takes any."""
    lines = _sample(file)
    frame = _frame(file, lines)
    written = file.opening_lines if frame == Frame() else lines
    examples = [
        (left.is_framed, line.replace(left.text, "…") if left.text else line)
        for line, left in zip(written, _unframed(frame, iter(lines)), strict=False)
        if left.text != line and left.text in line and re.search(r"\w", line)
    ]
    _, example = max(examples, key=lambda each: (each[0], examples.count(each)), default=(0, ""))
    return "".join(filter(str.isprintable, " ".join(example.split())))[:_MAX_HEADING_LENGTH]


def read_lines(file: TextFile) -> Iterator[Record]:
    """Yield a record for every line, which has no text if nobody said the line."""
    is_verbatim = file.overrides.format == Format.LINES
    frame = Frame() if is_verbatim else _frame(file, _sample(file))
    if frame == Frame() and (is_verbatim or not _is_markdown(file)):
        for number, line in file.lines():
            if written := line.strip():
                text = written if is_verbatim else markup.without_tweet_marks(written)
                yield Record(number, text, as_written=None if text == written else written)
        return
    numbered, copies = tee(file.lines())
    unframed = _unframed(frame, _unmarked(file, (line for _, line in copies)))
    parts = (
        left.text if left.runs_on else _spoken(number, line.strip(), left.text, left.speaker)
        for (number, line), left in zip(numbered, unframed, strict=False)
        if not line.isspace()
    )
    for record in with_their_lines(parts, file.max_chars):
        text = _ASIDE.sub("", record.text) if frame.is_a_script else record.text
        record.text = join_words(text.split("\n")) if "\n" in text else text
        yield record


def read_prose(file: TextFile) -> Iterator[Record]:
    """Yield a record for every paragraph, which has no text if it is a heading or the like."""
    frame = _frame(file, list(islice(_lines_of(file, _paragraphs(file)), _SAMPLE_LINES)))
    paragraphs, copies = tee(_paragraphs(file))
    pairs = zip(paragraphs, _joined("\n".join(each.lines) for each in copies), strict=True)
    if frame != Frame() or _is_markdown(file):
        yield from _framed_paragraphs(file, frame, pairs)
        return
    for (number, _, lines), written in pairs:
        text = _without_heading(written, lines)
        yield Record(number, text, as_written=written if text and text != written else None)


def _framed_paragraphs(
    file: TextFile, frame: Frame, pairs: Iterator[tuple[_Paragraph, str]]
) -> Iterator[Record]:
    pairs, to_split, to_count = tee(pairs, 3)
    unframed = _unframed(frame, _lines_of(file, (each for each, _ in to_split)), is_prose=True)
    groups, copies = tee(list(islice(unframed, len(each.lines) + 1)) for each, _ in to_count)
    texts = _joined(map(_speeches, copies))
    for ((number, speaker, lines), written), group, joined in zip(
        pairs, groups, texts, strict=True
    ):
        text = joined.removeprefix(speaker)
        names = {line.speaker for line in group if line.text}
        if not (any(names) or any(line.is_framed for line in group)):
            text = _without_heading(text, lines)
        text = _ASIDE.sub("", text) if frame.is_a_script else text
        yield _spoken(number, written or text, text, names.pop() if len(names) == 1 else None)


def _speeches(lines: list[Line]) -> str:
    return "".join(("\n" if e.runs_on else _NEW_SPEECH) + e.text for e in lines if e.text)[1:]


def _unframed(frame: Frame, lines: Iterator[str], *, is_prose: bool = False) -> Iterator[Line]:
    if frame.speakers:  # A cast list may look like speeches.
        opening = "\n".join(islice(lines, _SAMPLE_LINES))
        opening = _CAST.sub(lambda cast: "\n" * cast[0].count("\n"), opening, count=1)
        lines = chain(opening.split("\n") if opening else [], lines)
    return frame.split(lines, is_prose=is_prose)


def _lines_of(file: TextFile, paragraphs: Iterable[_Paragraph]) -> Iterator[str]:
    blocks = ((speaker + first, *rest, "") for _, speaker, (first, *rest) in paragraphs)
    return _unmarked(file, chain.from_iterable(blocks))


def _is_prose(file: TextFile, frame: Frame) -> bool:
    """Whether the text is wrapped to a margin, is verse, or has a paragraph on each line."""
    lines = _plain_lines(file.head)
    # Lines with another straight after them, which in prose mostly run on into it.
    inner = [(line, following) for line, following in pairwise(lines) if line and following]
    filled = list(filter(None, lines))
    ended = {line for line in filled if _SENTENCE_END.search(line[-10:])}
    if _has_long_lines(filled):
        return sum(line in ended for line in filled) > _SHARE_ENDING_A_SENTENCE * len(filled)
    if not ended or frame.is_on_every_line or (frame.speakers and frame.speakers.is_a_screenplay):
        return False
    if sum(line.endswith((",", ";")) for line, _ in inner) > _SHARE_LIKE_VERSE * len(inner):
        return True
    full = _SHARE_OF_THE_MARGIN * sorted(map(len, filled))[len(filled) * 9 // 10]
    wrapped = [below for line, below in inner if len(line) > full and line not in ended]
    # Messages may be of one length too, but no sentence starts among them, or else each starts one.
    has_sentences = len(_SENTENCE_START.findall(file.head)) >= len(filled) / 10
    runs_on = (
        sum(line[0].isalpha() and not line[0].isupper() for line in wrapped) > len(wrapped) / 3
    )
    is_wrapped = full > _MIN_FULL_LINE_LENGTH and len(wrapped) > _SHARE_WRAPPED * len(inner)
    return is_wrapped and has_sentences and runs_on


def _paragraphs(file: TextFile) -> Iterator[_Paragraph]:
    """Yield each paragraph or speech that lies between a book's front and back matter."""
    one_per_line = _has_long_lines(list(filter(None, _plain_lines(file.head))))
    one_per_line |= _TYPESETTING_NOTE in file.head
    in_book = not _BOOK_START.search(file.head)
    paragraph: list[str] = []
    speaker = ""
    number = length = 0
    for number, written in file.lines():
        line = written.rstrip().replace("\xa0", " ")
        if edge := _BOOK_EDGE.match(line):
            in_book = bool(edge["start"])
        elif in_book and (found := _PLAYS_LINE.match(line)):
            is_new = one_per_line or not line or found["speaker"]
            if paragraph and (is_new or len(paragraph) >= _MAX_PARAGRAPH_LINES):
                yield _Paragraph(number, speaker, paragraph)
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
        yield _Paragraph(number, speaker, paragraph)


def _joined(paragraphs: Iterator[str]) -> Iterator[str]:
    """Make one line of each paragraph, without its asides and margin notes."""
    while texts := list(islice(paragraphs, _PARAGRAPHS_PER_BATCH)):
        batch = _MARGINS(join(texts))
        join_lines = join_words if _UNSPACED.is_in(batch) else " ".join
        batch = _without_asides(join([join_lines(text.split("\n")) for text in split(batch)]))
        yield from map(str.strip, split(batch.replace("`", "'").replace(_NEW_SPEECH, "\n")))


def _without_heading(text: str, lines: list[str]) -> str:
    """Return a paragraph without a title in capitals, or nothing for a heading, cast or credit."""
    first = lines[0].strip()
    is_short = len(text) < _MAX_HEADING_LENGTH and (len(lines) == 1 or lines[-1].isupper())
    is_a_title = is_short and text[-1:].isalnum() and not re.match(r"(?!by )[a-zа-я]|[-*] \w", text)
    is_a_cast = _ROLE.match(first) and (
        is_short or sum(map(bool, map(_ROLE.match, lines))) > max(1, len(lines) / 2)
    )
    is_a_credit = (
        text.startswith("Produced by") or "Project Gutenberg" in text or "PROJECT GUTENBERG" in text
    )
    if text.isupper() or is_a_title or is_a_cast or is_a_credit:
        return ""
    return (
        text.removeprefix(first).lstrip()
        if first.isupper() and frames.TITLE.fullmatch(first)
        else text
    )


def _sample(file: TextFile) -> list[str]:
    return list(_unmarked(file, file.head.split("\n")[:_SAMPLE_LINES]))


def _frame(file: TextFile, lines: list[str]) -> Frame:
    frame = frames.find(lines)
    if file.overrides.format == Format.CHAT:
        return replace(frame, speakers=frame.speakers or speakers.ON_EVERY_LINE)
    return replace(frame, speakers=None) if frame.speakers and frame.speakers.are_fields else frame


def _is_markdown(file: TextFile) -> bool:
    return file.entry.suffix in (".md", ".markdown") or bool(markup.FRONT_MATTER.match(file.head))


def _unmarked(file: TextFile, lines: Iterable[str]) -> Iterator[str]:
    plain = markup.without_markdown(lines) if _is_markdown(file) else lines
    return (markup.without_tweet_marks(without_colours(line).strip()) for line in plain)


def _spoken(number: int, written: str, text: str, author: str | None) -> Record:
    is_foreign = not (author and author.isdigit() and _DISCORD_ID.fullmatch(author))
    return Record(
        number, text, author=author, is_foreign=is_foreign, as_written=written, written_by=""
    )


def _plain_lines(head: str) -> list[str]:
    return [line.strip() for line in unicodedata.normalize("NFC", head).split("\n")]


def _has_long_lines(lines: list[str]) -> bool:
    return sum(len(line.encode()) for line in lines) > _BYTES_IN_A_LONG_LINE * len(lines)
