"""Reading HTML an element at a time, so that a page of any size takes little memory."""

from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, SubElement

from shaney.corpus.record import LONGEST_RECORD, BadLineError
from shaney.corpus.text_file import TextFile

_VOID = {"br", "img", "hr", "meta", "link", "input", "source", "wbr"}
_BREAKS = {"br", "div", "p", "li", "h1", "h2", "h3", "blockquote"}
_DEEPEST = 100
_CHUNK = 2**16


def elements(file: TextFile, is_wanted: Callable[[Element], bool]) -> Iterator[tuple[int, Element]]:
    """The outermost wanted elements, each with its line."""
    parser = _Parser(is_wanted)
    with file.open() as text:
        while chunk := text.read(_CHUNK):
            try:
                parser.feed(chunk)
            except (AssertionError, ValueError):
                raise BadLineError(parser.getpos()[0], "the HTML is broken") from None
            parser.unfinished = parser.unfinished + len(chunk) if parser.open else 0
            if (
                parser.unfinished + len(parser.rawdata) > LONGEST_RECORD
                or len(parser.open) > _DEEPEST
            ):
                raise BadLineError(
                    parser.getpos()[0], "one message is too long, or nested too deeply"
                )
            yield from parser.finished
            parser.finished.clear()
    if parser.open:
        raise BadLineError(parser.getpos()[0], "the file is cut off in the middle of a message")


def has_class(element: Element, *names: str) -> bool:
    return not set(names).isdisjoint(element.get("class", "").split())


def first(element: Element, *classes: str) -> Element | None:
    return next((inner for inner in element.iter() if has_class(inner, *classes)), None)


def text_of(
    element: Element | None, stand_in: Callable[[Element], str | None] = lambda _: None
) -> str:
    """`stand_in` may give the text for an inner element."""
    if element is None:
        return ""
    pieces = [element.text or ""]
    for inner in element:
        text = stand_in(inner)
        text = text_of(inner, stand_in) if text is None else text
        pieces += [f"\n{text}\n" if inner.tag in _BREAKS else text, inner.tail or ""]
    return "".join(pieces)


class _Parser(HTMLParser):
    def __init__(self, is_wanted: Callable[[Element], bool]) -> None:
        super().__init__()
        self._is_wanted = is_wanted
        self.open: list[Element] = []
        self.finished: list[tuple[int, Element]] = []
        self.unfinished = 0  # Characters.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if len(self.open) > _DEEPEST:
            raise ValueError
        if self.open and tag == self.open[-1].tag == "li":  # Its end tag may be left out.
            self.open.pop()
        element = (
            SubElement(self.open[-1], tag, attributes) if self.open else Element(tag, attributes)
        )
        if tag not in _VOID and (self.open or self._is_wanted(element)):
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if tag in (tags := [element.tag for element in self.open]):
            closed = len(tags) - 1 - tags[::-1].index(tag)
            if not closed:
                self.finished.append((self.getpos()[0], self.open[0]))
                self.unfinished = 0
            del self.open[closed:]

    def handle_data(self, data: str) -> None:
        if self.open and len(parent := self.open[-1]):
            parent[-1].tail = (parent[-1].tail or "") + data
        elif self.open:
            parent.text = (parent.text or "") + data
