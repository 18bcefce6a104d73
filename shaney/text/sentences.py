"""Splitting cleaned texts into sentences, and those into words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sentencex
from numpy.typing import NDArray

from shaney.text.batch import Rule, ascii_apart, in_turn, join, split
from shaney.text.words import glue_words, split_words, words_in

# The splitter's time grows with the square of its input, so a long line is cut at a likely break.
_MAX_STRETCH_CHARS = 2010
_SHORT_STRETCH = re.compile(
    r".{1,2000}+(?!.)|.{1,2000}(?:\w{4}[.!?] |[。！？])|.{1,2000} |.{1,2000}"
)
# What ends a word, a sentence and a text
_NOT_SEPARATORS = bytes(set(range(256)) - set(b" \n\0"))


class Sentences(NamedTuple):
    """The sentences of many texts, in columns."""

    words: list[str]  # Of all sentences, end to end.
    lengths: NDArray[np.intp]
    origins: NDArray[np.intp]  # The index of each sentence's text.


def _segment(line: str) -> str:
    if len(line) > _MAX_STRETCH_CHARS:
        return "\n".join(map(_segment, _SHORT_STRETCH.findall(line)))
    pieces = "\n".join(sentencex.segment("en", line))
    return pieces.replace("\n\ufe0f", "\ufe0f")  # The rest of an emoji such as ‼️.


# This gives each sentence a line. A line break always ends one, full stop or not.
split_sentences = Rule(
    r"""\n \K (?: [\0-\t\x0b-\x7f]{0,2000}+ . | [^.!?\n]*+ [.!?] [^ \n]*+ [ ] ) .*+""", _segment
)
_split = in_turn(
    glue_words,
    # The splitter does not look inside quotations and brackets, so it is not shown them.
    Rule(r"""["“”„«»「」『』] | \( (?<! \S\( ) (?= \w \S*+ [ ] ) | \) (?<= [.!?]\) )""", " "),
    split_sentences,
    split_words,
)


def sentences_of_all(texts: Sequence[str]) -> Sentences:
    texts = ascii_apart(texts, lambda some: split(_split(join(some))))
    # The result is read by its separators, since a call for each sentence would take far longer.
    filled = np.flatnonzero(np.fromiter(map(bool, texts), bool, len(texts)))
    lines = "\0".join([*filter(None, texts), ""])
    separators = np.frombuffer(lines.encode().translate(None, _NOT_SEPARATORS), np.uint8)
    ends = np.flatnonzero(separators != ord(" "))
    ends_a_text = separators[ends] == 0
    origins = filled[ends_a_text.cumsum() - ends_a_text]
    return Sentences(words_in(lines[:-1]), np.diff(ends, prepend=-1), origins)


def sentences(text: str) -> list[list[str]]:
    """Return the sentences that a chain learns from one cleaned text, each a list of words."""
    (lines,) = split(_split(join([text])))
    return [words_in(line) for line in lines.split("\n") if line]
