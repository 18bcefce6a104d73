"""The four stretches of words that lie around a seam, in this order:

    0 kept head     shared     3 dropped tail
    1 dropped head  shared     2 kept tail

A splice is whole if the head that it keeps is like the head that it drops, or the tails are alike.
"""

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Ints
from shaney.voice.splices import Splices

_REACH = 8  # How many words of a stretch are looked at.
_OUTWARD = np.array([[-1], [-1], [1], [1]])  # Which way each runs from the seam.


class Seam:
    def __init__(self, splices: Splices) -> None:
        sentences, text = splices.voice.sentences, splices.voice.chain.text
        leaves, enters, overlap = splices.leaves, splices.enters, splices.overlap
        other_start = sentences.starts[splices.tail]
        other_end = splices.start + sentences.lengths[splices.head] - 1
        # A row for each stretch, a column for each splice. These two are positions of words.
        self.nearest = np.array([leaves - overlap, enters - overlap, enters + 1, leaves + 1])
        self.farthest = np.array([splices.start, other_start, splices.end, other_end])
        self.lengths = (self.farthest - self.nearest) * _OUTWARD + 1
        # Each one's words, from the seam outward.
        steps = np.arange(_REACH)
        words = text.take(self.nearest[..., None] + _OUTWARD[..., None] * steps, mode="clip")
        self.words: Ints = np.multiply(words, steps < self.lengths[..., None], dtype=np.intp)
        # The shared word, and two on each side of it in the new sentence.
        before = text[leaves - 1]
        earlier = text[leaves - 2] * (before != BOUNDARY)
        self.across = np.array([earlier, before, text[leaves], *self.words[2].T[:2]])
