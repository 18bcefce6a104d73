"""Splitting cleaned text into sentences, each a list of words."""

import re
from collections.abc import Sequence
from itertools import compress

import sentencex

from shaney.text.prefilter import EDGE, Prefilter, Trigger, other_than
from shaney.text.words import NEEDS_SPLITTING, split_words

# The end of one. And another
_POSSIBLE_BREAK = re.compile(r"[.!?][^ .!?]*+ ")
_BREAK_TRIGGER = Trigger(pairs=[(".!?", other_than(".!?" + EDGE))])
# The splitter does not look inside quotations and brackets, so it is not shown them.
_ENCLOSING = re.compile(r"[\"“”„«»「」『』]|\((?<![^ ].)(?=\w\S*+ )|\)(?<=[.!?].)")
_ENCLOSING_TRIGGER = Trigger(characters='"()')
# The splitter's time grows with the square of its input, so a long line is cut at a likely break.
_MAX_STRETCH_CHARS = 2000
_SHORT_STRETCH = re.compile(
    r".{1,2000}+(?!.)|.{1,2000}(?:\w{4}[.!?] |[。！？])|.{1,2000} |.{1,2000}"
)
# wat wat wat, or the same few words three times over
_STUTTER = re.compile(r"(?<!\S)(\S++(?: \S++){0,3}?)(?: \1(?!\S)){2,}")
_MAY_HAVE_PIECES = Prefilter(_BREAK_TRIGGER, _ENCLOSING_TRIGGER)


def split_sentences(text: str) -> list[str]:
    """Split a text into sentences. A line break always ends one, full stop or not."""
    found: list[str] = []
    lines = text.split("\n") if len(text) <= _MAX_STRETCH_CHARS else _SHORT_STRETCH.findall(text)
    for line in lines:
        if line.isascii() and not _POSSIBLE_BREAK.search(line):
            found.append(line)
            continue
        for piece in sentencex.segment("en", line):
            if found and piece.startswith("\ufe0f"):  # The rest of an emoji such as ‼️.
                piece = found.pop() + piece
            found.append(piece)
    return found


def sentences(text: str) -> list[list[str]]:
    """The sentences that a chain learns from one cleaned message, each a list of words."""
    return [_without_stutter(words) for words in map(split_words, _pieces(text)) if words]


def sentences_of_all(texts: Sequence[str]) -> tuple[list[list[str]], list[int]]:
    """The sentences of many texts in one list, and the index of the text that each came from."""
    by_text = [[text] for text in texts]
    long = [at for at, text in enumerate(texts) if len(text) > _MAX_STRETCH_CHARS]
    for at in [*_MAY_HAVE_PIECES.caught(texts), *long]:
        by_text[at] = _pieces(texts[at])
    pieces = [piece for each in by_text for piece in each]
    origins = [at for at, each in enumerate(by_text) for _ in each]
    found = list(map(str.split, pieces))
    for at in NEEDS_SPLITTING.caught(pieces):
        found[at] = split_words(pieces[at])
    return list(map(_without_stutter, filter(None, found))), list(compress(origins, found))


def _pieces(text: str) -> list[str]:
    if not text.isascii() or '"' in text or "(" in text or ")" in text:
        text = _ENCLOSING.sub(" ", text)
    return split_sentences(text)


def _without_stutter(words: list[str]) -> list[str]:
    """Cut repeats down to two, since five hundred times `wat` teaches no more than twice does."""
    if 2 * len(set(words)) > len(words):
        return words
    return _STUTTER.sub(r"\1 \1", " ".join(words)).split()
