"""Splitting cleaned texts into sentences, and those into words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sentencex
from numpy.typing import NDArray

from shaney.text.batch import Rule, in_batches, in_turn, join, split
from shaney.text.words import TO_LINES, glue_words, split_words

Indexes = NDArray[np.intp]
# The splitter's time grows with the square of its input, so a long line is cut at a likely break.
_MAX_STRETCH_CHARS = 2010
_SHORT_STRETCH = re.compile(
    r".{1,2000}+(?!.)|.{1,2000}(?:\w{4}[.!?] |[。！？])|.{1,2000} |.{1,2000}"
)
_KEY_BYTES = 16  # Most words are no longer, and so are told apart by two 64-bit numbers.
_MASKS = (255 * np.tri(_KEY_BYTES + 1, _KEY_BYTES, -1, np.uint8)).view(np.uint64)  # By length.
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


class Sentences(NamedTuple):
    """The sentences of many texts, in columns."""

    spellings: list[str]  # With few repeats, since a string for every word would be slow.
    words: Indexes  # Indexes into the spellings, for all sentences end to end.
    lengths: Indexes
    origins: Indexes  # The index of each sentence's text.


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
    texts = in_batches(texts, lambda some: split(_split(join(some))))
    # The result is read by its separators, since a call for each sentence would take far longer.
    filled = np.flatnonzero(np.fromiter(texts, bool, len(texts)))
    joined = "\0".join([*filter(None, texts), ""]).encode()
    lines = np.frombuffer(joined.translate(TO_LINES) + bytes(_KEY_BYTES), np.uint8)
    word_ends = np.flatnonzero(lines == ord("\n"))
    separators = np.frombuffer(joined, np.uint8)[word_ends]
    ends = np.flatnonzero(separators != ord(" "))
    ends_a_text = separators[ends] == 0
    origins = filled[ends_a_text.cumsum() - ends_a_text]
    return Sentences(*_factorize(lines, word_ends), np.diff(ends, prepend=-1), origins)


def _factorize(lines: NDArray[np.uint8], ends: Indexes) -> tuple[list[str], Indexes]:
    """Return the spellings of some words, one to a line, and each word's index among them.

    A hash table finds each word's first use. One that is long, or collides, is only spelled again.
    """
    sizes = np.diff(ends, prepend=-1)  # With the line break.
    windows = np.ndarray(len(lines) - _KEY_BYTES, f"V{_KEY_BYTES}", lines, strides=1)
    keys = windows[ends + 1 - sizes].view(np.uint64).reshape(-1, 2)
    keys &= _MASKS.take(sizes, axis=0, mode="clip")
    bits, own = len(ends).bit_length() + 1, np.arange(len(ends))
    slots = (keys @ _MULTIPLIERS >> np.uint64(64 - bits)).view(np.intp)
    table = np.empty(2**bits, np.intp)
    table[slots[::-1]] = own[::-1]
    first = table[slots]
    differs = keys.take(first, axis=0) != keys
    np.copyto(first, own, where=differs[:, 0] | differs[:, 1] | (sizes > _KEY_BYTES))
    is_first = first == own
    spelled = lines[:-_KEY_BYTES][is_first.repeat(sizes)].tobytes().decode()
    return spelled.split("\n")[:-1], (is_first.cumsum() - 1)[first]


def sentences(text: str) -> list[list[str]]:
    """Return the sentences that a chain learns from one cleaned text, each a list of words."""
    (lines,) = split(_split(join([text])))
    return [e.translate(TO_LINES).decode().split("\n") for e in lines.encode().split(b"\n") if e]
