"""New sentences with one seam: the head of one sentence, and the tail of another.

    I'm majoring in | biology
       my keys fell in | the soup      ->      I'm majoring in the soup

The two meet at a word that they share, so a splice is still a walk of the chain.
"""

from collections.abc import Sequence
from copy import copy
from itertools import islice
from typing import Self

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Flags, Ints, lazy, ranges
from shaney.voice.index.voice import Voice

MAX_SPLICE_WORDS = 18
STRETCHES = ("kept head", "dropped head", "kept tail", "dropped tail")
_MAX_OVERLAP = 6
_MAX_STRETCH_WORDS = 8
_OUTWARD = np.array([[-1], [-1], [1], [1]])  # Which way each stretch runs from the seam.


class Splices:
    """Many splices, held as arrays with a value for each.

    A splice runs from position `start` in the sentence `head` to the shared word at `leaves`. It
    `enters` the sentence `tail` at the same word, and runs on to position `end`.
    """

    def __init__(self, voice: Voice, leaves: Ints, enters: Ints, start: Ints | None = None) -> None:
        self.voice = voice
        sentences = voice.sentences
        seams = np.array([leaves, enters], np.intp)  # NumPy indexes fastest with this type.
        self.leaves, self.enters = seams
        self.head, self.tail = sentences.at(seams)
        self.start: Ints = (sentences.starts[self.head] if start is None else start).astype(np.intp)
        self.end: Ints = sentences.ends(self.tail).astype(np.intp)
        self.length: Ints = leaves - self.start + 1 + self.end - enters
        # How many words the two sentences share, up to and including the one at the seam.
        self.overlap = 1 + _shared_beyond(voice, seams, range(-1, -_MAX_OVERLAP, -1))

    @classmethod
    def at_shared_words(cls, voice: Voice, seams: Ints) -> Self:
        """Make splices with each seam moved to the last shared word, so that equal ones match."""
        leaves, enters = seams + _shared_beyond(voice, seams, range(1, _MAX_OVERLAP + 1))
        return cls(voice, leaves, enters)

    def __len__(self) -> int:
        return len(self.leaves)

    def __getitem__(self, chosen: Ints | Flags) -> "Splices":
        some = copy(self)
        indexes = np.arange(len(self))[chosen]
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(some, name, value.T.take(indexes, axis=-1).T)
        return some

    def __add__(self, other: "Splices") -> "Splices":
        seams = np.hstack([[self.leaves, self.enters], [other.leaves, other.enters]])
        return Splices(self.voice, *seams)

    def distinct(self) -> "Splices":
        return self[np.unique(self._keys(), return_index=True)[1]]

    def without(self, others: "Splices") -> "Splices":
        return self[~np.isin(self._keys(), others._keys())]

    def _keys(self) -> Ints:
        """Number the splices, so that those which use copies of the same sentences are equal."""
        starts, original = self.voice.sentences.starts, self.voice.sentences.original
        leaves = self.leaves - starts[self.head] + starts[original[self.head]]
        enters = self.enters - starts[self.tail] + starts[original[self.tail]]
        keys: Ints = leaves.astype(np.int64) << 32 | enters
        return keys

    @lazy
    def words(self) -> Ints:
        """A row for each new sentence: its states, and then boundaries."""
        # Built a column at a time, since NumPy is slow along short rows.
        offsets = np.arange(MAX_SPLICE_WORDS)[:, None]
        seam = self.leaves - self.start
        places = np.where(offsets < seam, self.start, self.enters - seam) + offsets
        found = self.voice.chain.text.take(places, mode="clip")
        return np.where(offsets < self.length, found, BOUNDARY).astype(np.intp).T

    def contain(self, phrase: Sequence[int]) -> Flags:
        starts = MAX_SPLICE_WORDS - len(phrase) + 1
        is_match = np.ones_like(self.words[:, :starts], bool)
        for at, word in enumerate(phrase):
            is_match &= self.words[:, at : at + starts] == word
        found: Flags = np.logical_or.reduce(is_match, axis=1)
        return found

    def all_positions(self) -> Ints:
        """Return the position in the chain of each word of every splice, end to end."""
        text = self.voice.chain.text
        # The shared word keeps the tail's punctuation, but only a first word keeps its capital.
        is_first = (text[self.leaves - 1] == BOUNDARY) | (text[self.enters - 1] == BOUNDARY)
        from_head = self.leaves - self.start + is_first
        starts = np.column_stack([self.start, self.enters + is_first])
        return ranges(starts.ravel(), np.column_stack([from_head, self.length - from_head]).ravel())

    def walks(self) -> list[list[int]]:
        positions = iter(self.all_positions().tolist())
        return [list(islice(positions, length)) for length in self.length.tolist()]


class Seam:
    """The four stretches of words that lie around each splice's seam, in this order:

        0 kept head     shared     3 dropped tail
        1 dropped head  shared     2 kept tail

    A splice is whole if the head that it keeps is like the one it drops, or the tails are alike.
    """

    def __init__(self, splices: Splices) -> None:
        sentences, text = splices.voice.sentences, splices.voice.chain.text
        leaves, enters, overlap = splices.leaves, splices.enters, splices.overlap
        other_start, other_end = sentences.starts[splices.tail], sentences.ends(splices.head)
        # The positions of each stretch's two ends: a row for each stretch, a column per splice.
        self.nearest = np.array([leaves - overlap, enters - overlap, enters + 1, leaves + 1])
        self.farthest = np.array([splices.start, other_start, splices.end, other_end])
        self.lengths = (self.farthest - self.nearest) * _OUTWARD + 1
        # Each stretch's words, from the seam outward.
        steps = np.arange(_MAX_STRETCH_WORDS)
        words = text.take(self.nearest[..., None] + _OUTWARD[..., None] * steps, mode="clip")
        self.words: Ints = np.multiply(words, steps < self.lengths[..., None], dtype=np.intp)
        # The shared word, and two on each side of it in the new sentence.
        before = text[leaves - 1]
        earlier = text[leaves - 2] * (before != BOUNDARY)
        self.across = np.array([earlier, before, text[leaves], *self.words[2].T[:2]])


def _shared_beyond(voice: Voice, seams: Ints, steps: range) -> Ints:
    """Count the words that both sentences share in a row, at these offsets from each seam."""
    shared, alike = np.zeros(seams.shape[1], np.int32), np.arange(seams.shape[1])
    for step in steps:
        ours, theirs = voice.chain.text.take(seams.take(alike, axis=1) + step)
        alike = alike[(ours == theirs) & (ours != BOUNDARY)]
        shared[alike] += 1
    return shared
