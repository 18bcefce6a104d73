"""Who said each message, and which message answered it."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from shaney.voice.arrays import NOWHERE, Flags, Ints, find, ranges

MESSAGE = np.dtype(
    [(name, np.int64) for name in ("key", "id", "author", "place", "time", "reply_to", "words")]
)
_LONGEST_WAIT = 6 * 3600 * 10**6  # Microseconds. After that, the next message is a new subject.


class Conversation:
    """A row for each message."""

    def __init__(self, rows: NDArray[np.void], in_order: Ints) -> None:
        self.ids: Ints = rows["id"]
        self._by_id = self.ids.argsort(kind="stable").astype(np.int32)
        self._sorted_ids = self.ids[self._by_id]
        self.authors: Ints = rows["author"]
        self.lengths: Ints = rows["words"]
        self.answer: Ints = np.full(len(rows), NOWHERE, np.int32)
        self.is_linked: Flags = np.zeros(len(rows), bool)  # Whether its answer is a reply to it.

        earlier, later = in_order[:-1], in_order[1:]
        follows = (
            (rows["place"][earlier] == rows["place"][later])
            & (rows["time"][later] - rows["time"][earlier] < _LONGEST_WAIT)
            & (self.authors[earlier] != self.authors[later])
            & (rows["reply_to"][later] == 0)
        )
        self.answer[earlier[follows]] = later[follows]

        replies = in_order[rows["reply_to"][in_order] != 0]
        targets, first = np.unique(find(rows["reply_to"][replies], self.ids), return_index=True)
        replies = replies[first]
        linked = (targets != NOWHERE) & (self.authors[targets] != self.authors[replies])
        self.answer[targets[linked]] = replies[linked]
        self.is_linked[targets[linked]] = True
        self.answered: Ints = np.full(len(rows), NOWHERE, np.int32)  # The other way round.
        self.answered[self.answer[self.answer != NOWHERE]] = np.flatnonzero(self.answer != NOWHERE)

    def among(self, ids: Collection[int]) -> Flags:
        """For each message, whether it has one of these ids. Copies share an id."""
        wanted, is_among = np.fromiter(ids, np.int64), np.zeros(len(self.ids), bool)
        if len(wanted):
            firsts, ends = (self._sorted_ids.searchsorted(wanted, at) for at in ("left", "right"))
            is_among[self._by_id[ranges(firsts, ends - firsts)]] = True
        return is_among
