"""Readers' marks, which are model-labelled, and the blocks of splices that they belong to.

`marks.csv.gz` has no text. Each row names the lines of a corpus that were learned, a prompt's file
and line, and the line and word on each side of a seam. A mark is 0, 2, or 1 for a borderline case.
"""

import csv
import gzip
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.chats import builder_of, read_corpus, read_prompts
from benchmarks.sheets import MARKS
from shaney.text.cleaning import clean
from shaney.text.words import join_words
from shaney.voice.search.splices import Splices

MARKED = Path(__file__).with_name("marks.csv.gz")
TRANSLATED = Path(__file__).with_name("chitchat.de.jsonl.gz")  # The step `translate` makes it.
COLUMNS = ("corpus", "start", "size", "prompt", "head", "head_word", "tail", "tail_word", *MARKS)


class Learned(NamedTuple):
    """A stretch of a corpus."""

    corpus: str
    start: int
    size: int

    def voice(self, corpora):
        return builder_of(chat_named(corpora, self.corpus), self.start, self.size).snapshot()


class Block(NamedTuple):
    """Some splices for one prompt."""

    learned: Learned
    prompt: str
    seams: np.ndarray  # The positions at which they leave their heads, and enter their tails.
    texts: list[str]
    marks: np.ndarray | None = None  # A row for each splice, from 0 to 1, or NaN if not asked.


def chat_named(corpora, name):
    return read_corpus(TRANSLATED if name == "chitchat.de" else corpora / f"{name}.jsonl.gz")


def block_of(learned, prompt, splices, marks=None):
    chain = splices.voice.chain
    texts = [join_words(chain.spell(walk)) for walk in splices.walks()]
    return Block(learned, prompt, np.array([splices.leaves, splices.enters]), texts, marks)


def prompt_text(corpora, reference):
    """Return the text at a reference such as `gitter:17` or `fitting:4`. No reference has none."""
    if not reference:
        return ""
    name, line = reference.split(":")
    if name.startswith("fitting"):
        return clean(read_prompts(name)[int(line)])
    return clean(chat_named(corpora, name)[int(line)]["text"])


def read_rows():
    with gzip.open(MARKED, "rt") as file:
        return list(csv.reader(file))[1:]


def write_rows(rows):
    with gzip.open(MARKED, "wt", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *sorted(set(map(tuple, rows)))])


def marked_blocks(corpora):
    """Yield the marked splices, less any whose seam today's cleaning has moved or removed."""
    for (corpus, start, size), rows in groupby(read_rows(), lambda row: row[:3]):
        learned = Learned(corpus, int(start), int(size))
        voice = learned.voice(corpora)
        for reference, alike in groupby(rows, lambda row: row[3]):
            table = np.array([[float(cell or "nan") for cell in row[4:]] for row in alike])
            lines, words = table[:, [0, 2]].T.astype(int), table[:, [1, 3]].T.astype(int)
            seams = positions_at(voice, lines, words)
            leaving, entering = voice.chain.text[seams]
            is_found = (leaving == entering) & (leaving > 0)
            if is_found.any():
                splices = Splices(voice, *seams[:, is_found])
                prompt = prompt_text(corpora, reference)
                yield block_of(learned, prompt, splices, table[is_found, 4:] / 2)


def positions_at(voice, lines, words):
    """Return where some lines' words are in the chain, or 0 for a line that is not learned."""
    ids, sentences = voice.conversation.ids, voice.sentences
    messages = ids.searchsorted(lines + 1).clip(max=len(ids) - 1)
    positions = sentences.starts[sentences.first_in[messages]] + words
    return np.where(
        (ids[messages] == lines + 1) & (positions < len(voice.chain.text)), positions, 0
    )


def lines_and_words(voice, positions):
    """The reverse of `positions_at`."""
    sentences = voice.sentences
    messages = sentences.message[sentences.at(positions)]
    firsts = sentences.starts[sentences.first_in[messages]]
    return voice.conversation.ids[messages] - 1, positions - firsts
