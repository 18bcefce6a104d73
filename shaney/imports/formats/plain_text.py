"""Plain text: one message a line, or prose, each without its frame.

A line or a paragraph is known by all that was written, so it keeps its id when it loses its frame.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee

from shaney.imports import ambiguity, frames, markup, repeats
from shaney.imports.files import TextFile, without_colours
from shaney.imports.formats import prose
from shaney.imports.frames import Frame, Line
from shaney.imports.options import Format
from shaney.imports.records import BadFileError, Record, with_their_lines
from shaney.text.words import join_words
from shaney.translation import tr

_CAST = re.compile(r"(?im)^\W*(?:cast|(?:cast of )?characters|dramatis person\w+)\W*\n(?:.+\n)+\n")
_ASIDE = re.compile(r"(?m)(?:^|(?<=[.!?] ))\([^()]*\)\s*|\[[^\[\]]*\]")
_DISCORD_ID = re.compile(r"[0-9]{17,19}")
_SAMPLE_LINES = 1000


def recognise(file: TextFile) -> Format:
    """Tell prose from chat and lines, or raise `BadFileError` if the frame is in doubt."""
    if prose.is_a_published_book(file):
        return Format.PROSE
    frame = file.remember(_find_frame)
    if line := ambiguity.doubtful_line(frame, _sample(file)):
        raise BadFileError(
            tr(
                "this is a kind of log whose names or stamps cannot be told from its messages, "
                "with lines like “{shape}”. Save it as “name: text” lines, or learn it stamps and "
                "all with shaney import --format lines",
                shape="".join(map(ambiguity.masked, line[:60])),
            )
        )
    if prose.is_prose(file, frame):
        return Format.PROSE
    return Format.CHAT if frame.speakers and not frame.speakers.are_fields else Format.LINES


def example_left_out(file: TextFile) -> str:
    """Return what reading takes off one of the first lines, as in "Ann: …", if it takes any."""
    unframed = _unframed(_frame(file), iter(_sample(file)))
    written = map(str.strip, without_colours(file.head).split("\n"))
    examples = [
        (left.is_framed, line.replace(left.text, "…") if left.text else line)
        for line, left in zip(written, unframed, strict=False)
        if left.text != line and left.text in line and re.search(r"\w", line)
    ]
    _, example = max(examples, key=lambda each: (each[0], examples.count(each)), default=(0, ""))
    return "".join(filter(str.isprintable, " ".join(example.split())))[:60]


def read_lines(file: TextFile) -> Iterator[Record]:
    """Yield a record for every line, which has no text if nobody said the line."""
    is_verbatim = file.overrides.format == Format.LINES
    frame = Frame() if is_verbatim else _frame(file)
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
    sample = list(islice(_lines_of(file, prose.paragraphs(file)), _SAMPLE_LINES))
    frame = _frame(file, frames.find(sample))
    paragraphs, copies = tee(prose.paragraphs(file))
    pairs = zip(paragraphs, prose.joined("\n".join(each.lines) for each in copies), strict=True)
    if frame != Frame() or _is_markdown(file):
        yield from _framed_paragraphs(file, frame, pairs)
        return
    for (number, _, lines), written in pairs:
        text = prose.without_heading(written, lines)
        yield Record(number, text, as_written=written if text and text != written else None)


def _framed_paragraphs(
    file: TextFile, frame: Frame, pairs: Iterator[tuple[prose.Paragraph, str]]
) -> Iterator[Record]:
    pairs, to_split, to_count = tee(pairs, 3)
    unframed = _unframed(frame, _lines_of(file, (each for each, _ in to_split)), is_prose=True)
    groups, copies = tee(list(islice(unframed, len(each.lines) + 1)) for each, _ in to_count)
    texts = prose.joined(map(prose.speeches, copies))
    for (paragraph, written), group, joined in zip(pairs, groups, texts, strict=True):
        number, speaker, lines = paragraph
        text = joined.removeprefix(speaker)
        names = {line.speaker for line in group if line.text}
        if not (any(names) or any(line.is_framed for line in group)):
            text = prose.without_heading(text, lines)
        text = _ASIDE.sub("", text) if frame.is_a_script else text
        yield _spoken(number, written or text, text, names.pop() if len(names) == 1 else None)


def _unframed(frame: Frame, lines: Iterator[str], *, is_prose: bool = False) -> Iterator[Line]:
    if frame.speakers:  # A cast list may look like speeches.
        opening = "\n".join(islice(lines, _SAMPLE_LINES))
        opening = _CAST.sub(lambda cast: "\n" * cast[0].count("\n"), opening, count=1)
        lines = chain(opening.split("\n") if opening else [], lines)
    return frame.split(lines, is_prose=is_prose)


def _lines_of(file: TextFile, paragraphs: Iterable[prose.Paragraph]) -> Iterator[str]:
    blocks = ((speaker + first, *rest, "") for _, speaker, (first, *rest) in paragraphs)
    return _unmarked(file, chain.from_iterable(blocks))


def _sample(file: TextFile) -> list[str]:
    return list(_unmarked(file, file.head.split("\n")[:_SAMPLE_LINES]))


def _find_frame(file: TextFile) -> Frame:
    return frames.find(_sample(file))


def _frame(file: TextFile, found: Frame | None = None) -> Frame:
    frame = found or file.remember(_find_frame)
    if file.overrides.format == Format.CHAT:
        return replace(frame, speakers=frame.speakers or repeats.ON_EVERY_LINE)
    return replace(frame, speakers=None) if frame.speakers and frame.speakers.are_fields else frame


def _is_markdown(file: TextFile) -> bool:
    return file.entry.suffix in (".md", ".markdown") or bool(markup.FRONT_MATTER.match(file.head))


def _unmarked(file: TextFile, lines: Iterable[str]) -> Iterator[str]:
    plain = markup.without_markdown(lines) if _is_markdown(file) else lines
    return (markup.without_tweet_marks(without_colours(line).strip()) for line in plain)


def _spoken(line: int, written: str, text: str, author: str | None) -> Record:
    is_name = not (author and author.isdigit() and _DISCORD_ID.fullmatch(author))
    return Record(line, text, author=author, is_foreign=is_name, as_written=written, written_by="")
