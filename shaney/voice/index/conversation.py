"""Who said each message, and which message it answered.

In a busy room the next message is often no answer. So, short of a reply link, a message that opens
a turn is matched with the likeliest of the few before it, by a linear model of a few features.
"""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from shaney.clock import DAY, MINUTE, SECOND
from shaney.voice.arrays import NOWHERE, Flags, Floats, Ints, find, ranges, ranks

Links = Iterator[tuple[Flags, dict[str, Floats | Flags | float]]]

_FIELDS = ("key", "id", "author", "place", "time", "reply_to", "words")
MESSAGE = np.dtype([(name, np.int64) for name in _FIELDS])
_MAX_DISTANCE = 6  # In messages, between an answer and its prompt.
# `python -m benchmarks.answering` fits all but the wait, since its corpus has no real times.
WEIGHTS = {
    "distance": -0.33,
    "wait": -0.1,
    "shared keywords": 0.51,
    "asks": 0.4,
    "its author has written again": -0.45,
    "it came since this member last wrote": 0.46,
    "its author is whom this member last answered": 0.56,
}
_MAX_WAIT = 360 * MINUTE  # After that, a message is a new subject.
_MAX_SHARED = 2
_MIN_CROWD_REGULARS = 3
_MIN_REGULAR_MESSAGES = 20
_MESSAGES_PER_DAY = 200  # For a chat that has no times.


class Conversation:
    def __init__(self, rows: NDArray[np.void], keywords: Ints, asks: Flags) -> None:
        """`keywords` has a bit set for each of a message's rare words."""
        in_order = np.lexsort([rows["key"], rows["time"], rows["place"]])
        self.turns = ranks(in_order)  # Each row's place in the order of the chat.
        self.ids: Ints = rows["id"]
        self._by_id = self.ids.argsort().astype(np.int32)
        self._sorted_ids = self.ids[self._by_id]
        self.authors: Ints = rows["author"]
        _, posted = np.unique(self.authors, return_counts=True)
        self.is_crowded = bool((posted >= _MIN_REGULAR_MESSAGES).sum() >= _MIN_CROWD_REGULARS)
        self.lengths: Ints = rows["words"]
        self._times: Ints = rows["time"]

        self.answered: Ints = np.full(len(rows), NOWHERE, np.int32)  # The row that it answered.
        distances = _likeliest_distances(link_features(rows, in_order, keywords, asks), len(rows))
        turns = np.flatnonzero(distances)
        self.answered[in_order[turns]] = in_order[turns - distances[turns]]
        replies = np.flatnonzero(rows["reply_to"])
        targets = find(rows["reply_to"][replies], self.ids)
        is_to_another = self.authors[targets] != self.authors[replies]
        self.answered[replies] = np.where(is_to_another, targets, NOWHERE)

        # The row that answered it: its first reply, or else its first answer.
        self.answer: Ints = np.full(len(rows), NOWHERE, np.int32)
        self.is_linked: Flags = np.zeros(len(rows), bool)  # Whether its answer is a reply to it.
        answers = in_order[self.answered[in_order] != NOWHERE]
        linked = answers[rows["reply_to"][answers] != 0]
        by_priority = np.append(linked, answers)
        answered, first = np.unique(self.answered[by_priority], return_index=True)
        self.answer[answered] = by_priority[first]
        self.is_linked[self.answered[linked]] = True

    def among(self, ids: Collection[int], *, invert: bool = False) -> Flags:
        flags = np.full(len(self.ids), invert)
        if len(ids):
            flags[self.rows_of(ids)[0]] = not invert
        return flags

    def rows_of(self, ids: Collection[int]) -> tuple[Ints, Ints]:
        """Return the rows that have these ids, and how many each has, since copies share one."""
        wanted = np.fromiter(ids, np.int64)
        firsts = self._sorted_ids.searchsorted(wanted, "left")
        counts = self._sorted_ids.searchsorted(wanted, "right") - firsts
        return self._by_id[ranges(firsts, counts)], counts

    def days(self, rows: Ints) -> Ints:
        return np.where(self._times[rows], self._times[rows] // DAY, -(rows // _MESSAGES_PER_DAY))


def link_features(rows: NDArray[np.void], in_order: Ints, keywords: Ints, asks: Flags) -> Links:
    """For each distance, yield which messages could answer the one so far back, and features."""
    authors, places, times = (rows[name][in_order] for name in ("author", "place", "time"))
    keywords, asks = keywords[in_order], asks[in_order]
    last_own = _last_by_same_author(authors)
    next_own = np.full(len(authors), len(authors))
    next_own[last_own[last_own != NOWHERE]] = np.flatnonzero(last_own != NOWHERE)
    turn = np.arange(len(authors))
    opens_turn = (authors != np.roll(authors, 1)) | (places != np.roll(places, 1))
    turn_start = np.maximum.accumulate(np.where(opens_turn, turn, 0))
    last_partner = np.where(last_own > 0, authors[turn_start[last_own] - 1], authors)
    for distance in range(1, _MAX_DISTANCE + 1):
        earlier = partial(np.roll, shift=distance)
        wait = times - earlier(times)
        is_possible = opens_turn & (turn >= distance) & (authors != earlier(authors))
        is_possible &= (places == earlier(places)) & (wait < _MAX_WAIT)
        shared = np.bitwise_count(keywords & earlier(keywords))
        features = {
            "distance": np.log(distance),
            "wait": np.log1p(wait.clip(0) / SECOND, dtype=np.float32),
            "shared keywords": shared.clip(max=_MAX_SHARED),
            "asks": earlier(asks),
            "its author has written again": earlier(next_own) < turn,
            "it came since this member last wrote": turn - distance > last_own,
            "its author is whom this member last answered": earlier(authors) == last_partner,
        }
        yield is_possible, features


def _likeliest_distances(links: Links, count: int) -> Ints:
    distances = np.zeros(count, np.int8)
    best_scores = np.full(count, -np.inf, np.float32)
    for distance, (is_possible, features) in enumerate(links, 1):
        scores = sum(np.float32(WEIGHTS[name]) * values for name, values in features.items())
        is_better = is_possible & (scores > best_scores)
        distances[is_better] = distance
        np.copyto(best_scores, scores, where=is_better, casting="same_kind")
    return distances


def _last_by_same_author(authors: Ints) -> Ints:
    by_author = authors.argsort(kind="stable")
    last = np.roll(by_author, 1)[ranks(by_author)]
    return np.where((authors[last] == authors) & (last < np.arange(len(last))), last, NOWHERE)
