"""Reading JSON a block at a time and HTML an element at a time, so a file takes little memory.

Between JSON values the stream is lenient, so one reader serves JSON Lines, arrays, and both of
them with comments or a Markdown fence around. msgspec decodes a regular run of objects in one
call. Whatever it refuses goes to the standard decoder, which forgives more and explains faults.
"""

import json
import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from typing import Any, TextIO
from xml.etree.ElementTree import Element, TreeBuilder

import msgspec
import numpy as np
from numpy.typing import NDArray

from shaney.imports.files import TextFile
from shaney.imports.records import MAX_RECORD_CHARS, BadLineError, TooLongError
from shaney.translation import Text, tr

BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]++|(?://|#|```)[^\n]*+)*+")
MESSAGE_LIST = re.compile(r'"messages"\s*:\s*\[')
_MAX_DISCARD_DEPTH = 3
_TRAILING_COMMA = re.compile(r",\s*[}\]]")
# Fractions stay as written, so that an id which was rounded can be told from a whole one.
_DECODER = json.JSONDecoder(parse_float=str, strict=False)
_FAST = msgspec.json.Decoder(float_hook=str)
_BLOCK_CHARS = 2**18
_MIN_CHARS_AHEAD = 10_000  # So that no number is cut in two.

_VOID_TAGS = {"br", "img", "hr", "meta", "link", "input", "source", "wbr"}
_LINE_BREAKING_TAGS = {"br", "div", "p", "li", "h1", "h2", "h3", "blockquote"}
_MAX_HTML_DEPTH = 100

_CUT_OFF = tr("the file is cut off in the middle of a message")
_TOO_BIG = tr("one message is too long, or nested too deeply")
_TOO_LONG = tr("one record is over {most} characters long", most=MAX_RECORD_CHARS)


def opening(head: str) -> str:
    return BETWEEN_VALUES.sub("", head, 1)


class JsonStream:
    """A cursor in a JSON file, which steps into arrays and objects or reads whole values."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._buffer = ""
        self._position = self._counted_to = 0
        self._line = 1
        self._is_value_unread = False
        self._is_block_new = False
        self.blocks_read = 0

    @property
    def line(self) -> int:
        self._line += self._buffer.count("\n", self._counted_to, self._position)
        self._counted_to = self._position
        return self._line

    def peek(self) -> str:
        """Return the next character that matters, or an empty string at the end of the file."""
        while True:
            self._position += len(self._gap())
            if self._chars_ahead >= _MIN_CHARS_AHEAD or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def value(self) -> Any:
        """Read the value that `peek` has just found."""
        try:
            value, end = _DECODER.raw_decode(self._buffer, self._position)
        except json.JSONDecodeError as error:
            if self._chars_ahead < MAX_RECORD_CHARS and self._read_more():
                return self.value()
            raise self._explain(error) from None
        except RecursionError:
            raise BadLineError(self.line, tr("the JSON is nested too deeply")) from None
        except ValueError:
            raise BadLineError(self.line, tr("a number has too many digits")) from None
        if end - self._position > MAX_RECORD_CHARS:
            raise TooLongError(self.line, _TOO_LONG)
        self._position = end
        self._is_value_unread = False
        return value

    def values(self) -> tuple[list[int], list[Any]]:
        """Read the next value or perhaps, if it is an object, many. Return their lines first."""
        line, value = self.line, self.value()
        if not (self._is_block_new and isinstance(value, dict)):
            return [line], [value]
        self._is_block_new = False  # One try for each block keeps the cost of failing small.
        lines, objects = self._regular_run()
        return [line, *lines], [value, *objects]

    def within(self, brackets: str) -> Iterator[None]:
        """Step into an array or object, and pause before each of its parts."""
        self.skip(brackets[0])
        while (character := self.peek()) != brackets[1]:
            if not character:
                raise BadLineError(self.line, tr("the file is cut off in the middle of its JSON"))
            yield
        self.skip(brackets[1])

    def fields(self, depth: int = 0) -> Iterator[str]:
        """Yield an object's keys. A value that the caller leaves unread is passed over."""
        for _ in self.within("{}"):
            key = self.value()
            self.skip(":")
            self.peek()
            self._is_value_unread = True
            yield str(key)
            if self._is_value_unread:
                self._discard(depth)

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield an array's objects, each with its line."""
        for _ in self.within("[]"):
            for line, value in zip(*self.values(), strict=True):
                if not isinstance(value, dict):
                    raise BadLineError(line, tr("expected a message"))
                yield line, value

    def skip(self, character: str) -> None:
        if self.peek() != character:
            cause = tr("the JSON is broken or cut off: expected {character}", character=character)
            raise BadLineError(self.line, cause)
        self._position += 1
        self._is_value_unread = False

    def _discard(self, depth: int) -> None:
        """Pass over a value. It is taken apart, as it may be longer than any one message."""
        bracket = self.peek()
        if depth >= _MAX_DISCARD_DEPTH or bracket not in ("[", "{"):
            self.value()
        elif bracket == "[":
            for _ in self.within("[]"):
                self.value()
        else:
            for _ in self.fields(depth + 1):
                pass

    @property
    def _chars_ahead(self) -> int:
        return len(self._buffer) - self._position

    def _gap(self) -> str:
        return BETWEEN_VALUES.match(self._buffer, self._position)[0]  # type: ignore[index]

    def _regular_run(self) -> tuple[list[int], list[Any]]:
        """Read the objects ahead in one call, if the same gap parts them all, or else read none."""
        gap = self._gap()
        start = self._position = self._position + len(gap)
        end = self._buffer.rfind(gap + "{", start, start + MAX_RECORD_CHARS)
        try:
            run = self._buffer[start : max(start, end)].encode()
            found = _FAST.decode(b"[%b]" % run) if "," in gap else _FAST.decode_lines(run)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return [], []
        if set(map(type, found)) != {dict}:
            return [], []
        characters = np.frombuffer(run, np.uint8)
        line_ends = np.flatnonzero(characters == ord("\n"))
        if len(line_ends) == len(found) - 1:
            lines = list(range(self.line, self.line + len(found)))
        else:
            lines = (self.line + line_ends.searchsorted(_starts(characters, gap))).tolist()
        if len(lines) != len(found):
            return [], []
        self._position = self._counted_to = end
        self._line += len(line_ends)
        return lines, found

    def _read_more(self) -> bool:
        # Up to the end of a line, so that no comment is cut in two.
        if more := self._file.read(_BLOCK_CHARS) + self._file.readline(MAX_RECORD_CHARS):
            self._line = self.line
            self._buffer = self._buffer[self._position :] + more
            self._position = self._counted_to = 0
            self._is_block_new = True
            self.blocks_read += 1
        return bool(more)

    def _explain(self, error: json.JSONDecodeError) -> BadLineError:
        cause = tr("the JSON of this message is broken: {detail}", detail=error.msg.lower())
        around = self._buffer[max(error.pos - 80, self._position) : error.pos + 80]
        if _TRAILING_COMMA.search(around):
            cause = tr("JSON allows no comma before a closing bracket")
        elif error.msg.startswith("Unterminated") or len(self._buffer[error.pos :].strip()) < 6:
            if self._chars_ahead >= MAX_RECORD_CHARS:
                return TooLongError(self.line, _TOO_LONG)
            cause = _CUT_OFF
        return BadLineError(self.line, cause)


def _starts(run: NDArray[np.uint8], gap: str) -> list[int]:
    """Find the first object of a run, and each that follows the gap, quicker than `split` can."""
    braces = np.flatnonzero(run == ord("{"))[1:]
    for distance, byte in enumerate(reversed(gap.encode()[-40:]), 1):  # Past any usual indent.
        braces = braces[run.take(braces - distance, mode="clip") == byte]
    return [0, *braces.tolist()]


def json_fields(file: TextFile) -> Iterator[tuple[str, JsonStream]]:
    """Yield each key of the object that a file holds, with the stream at its value."""
    with file.open() as text:
        stream = JsonStream(text)
        for key in stream.fields():
            yield key, stream


def elements(file: TextFile, is_wanted: Callable[[Element], bool]) -> Iterator[tuple[int, Element]]:
    """Yield the outermost wanted elements of an HTML page, each with its line."""
    parser = _Parser(is_wanted)
    with file.open() as text:
        while chunk := text.read(2**14):
            yield from parser.parse(chunk)
    if parser.open:
        raise parser.fault(_CUT_OFF)


def has_class(element: Element, *names: str) -> bool:
    return not set(names).isdisjoint(element.get("class", "").split())


def by_class(element: Element) -> dict[str, Element]:
    """Return the first element of each class, among this one and those within it."""
    last_first = reversed(list(element.iter()))
    return {name: inner for inner in last_first for name in inner.get("class", "").split()}


def text_of(
    element: Element | None, substitute: Callable[[Element], str | None] = lambda _: None
) -> str:
    """Return an element's text. `substitute` may give the text for an inner element."""
    if element is None:
        return ""
    pieces = [element.text or ""]
    for inner in element:
        text = substitute(inner)
        text = text_of(inner, substitute) if text is None else text
        pieces += [f"\n{text}\n" if inner.tag in _LINE_BREAKING_TAGS else text, inner.tail or ""]
    return "".join(pieces)


class _Parser(HTMLParser):
    """A parser that builds a tree for each wanted element, and passes over the rest."""

    def __init__(self, is_wanted: Callable[[Element], bool]) -> None:
        super().__init__()
        self._is_wanted = is_wanted
        self._tree = TreeBuilder()
        self.open: list[str] = []  # Tags.
        self._finished: list[tuple[int, Element]] = []
        self._unfinished = 0  # Characters.

    def parse(self, chunk: str) -> list[tuple[int, Element]]:
        self._finished = []
        try:
            self.feed(chunk)
        except (AssertionError, ValueError):
            raise self.fault(tr("the HTML is broken")) from None
        self._unfinished += len(chunk) if self.open else 0
        if self._unfinished + len(self.rawdata) > MAX_RECORD_CHARS:
            raise self.fault(_TOO_BIG)
        return self._finished

    def fault(self, cause: Text) -> BadLineError:
        return BadLineError(self.getpos()[0], cause)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if len(self.open) > _MAX_HTML_DEPTH:
            raise self.fault(_TOO_BIG)
        if self.open and tag == self.open[-1] == "li":  # Its end tag may be left out.
            self.handle_endtag(tag)
        if self.open or (tag not in _VOID_TAGS and self._is_wanted(Element(tag, attributes))):
            self._tree.start(tag, attributes)
            self.open.append(tag)
            if tag in _VOID_TAGS:
                self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag not in self.open:
            return
        while self._tree.end(self.open.pop()).tag != tag:
            pass
        if not self.open:
            self._finished.append((self.getpos()[0], self._tree.close()))
            self._tree = TreeBuilder()
            self._unfinished = 0

    def handle_data(self, data: str) -> None:
        if self.open:
            self._tree.data(data)
