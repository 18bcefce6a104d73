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
    """The learned messages as arrays, with a row for each, and which of them answered which.

    A message's answer is its first reply, or else the next message, if another member wrote it.
    """

    def __init__(self, rows: NDArray[np.void], in_order: Ints) -> None:
        self.ids: Ints = rows["id"]
        self._by_id = self.ids.argsort(kind="stable").astype(np.int32)
        self._sorted_ids = self.ids[self._by_id]
        self.authors: Ints = rows["author"]
        self.lengths: Ints = rows["words"]
        self.answer: Ints = np.full(len(rows), NOWHERE, np.int32)  # The row that answered it.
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

        self.answered: Ints = np.full(len(rows), NOWHERE, np.int32)  # The row that it answered.
        has_answer = self.answer != NOWHERE
        self.answered[self.answer[has_answer]] = np.flatnonzero(has_answer)

    def among(self, ids: Collection[int]) -> Flags:
        """Tell for each message whether it has one of these ids. Copies share an id."""
        wanted = np.fromiter(ids, np.int64)
        is_among = np.zeros(len(self.ids), bool)
        if len(wanted):
            firsts = self._sorted_ids.searchsorted(wanted, "left")
            ends = self._sorted_ids.searchsorted(wanted, "right")
            is_among[self._by_id[ranges(firsts, ends - firsts)]] = True
        return is_among
