"""What is known of one channel since the last gap in its events."""

import asyncio
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Collection

from shaney.clock import FOREVER


class ChannelState:
    """After a gap there is a new one, so work from before the gap vouches for nothing."""

    def __init__(self) -> None:
        self.is_caught_up = False
        self.is_shedding = False  # Whether messages were dropped, and no catch-up has begun.
        self.newest_heard = 0
        self.suspects: set[int] = set()  # Stored, but missing from a page.
        self.news = asyncio.Event()  # Wakes its rechecker.
        self._first_heard = FOREVER
        self._confirmed: set[int] = set()
        self._spans: dict[int, list[tuple[int, int]]] = defaultdict(list)  # Of pages, by place.

    def heard(self, message_id: int) -> None:
        if not self.newest_heard:
            self._first_heard = message_id
        self.newest_heard = max(self.newest_heard, message_id)

    def confirmed(self, message_id: int) -> None:
        self._confirmed.add(message_id)
        self.suspects.discard(message_id)

    def paged(self, place_id: int, span: range, found: Collection[int], missing: set[int]) -> None:
        insort(self._spans[place_id], (span.start, span.stop))
        self.suspects.difference_update(found)
        self.suspect(missing)

    def suspect(self, message_ids: set[int]) -> None:
        if new := message_ids - self._confirmed:
            self.suspects |= new
            self.news.set()

    def has_seen(self, place_id: int, message_id: int) -> bool:
        """Whether a stored message is known to be on Discord still, as it is stored."""
        if message_id in self.suspects:
            return False
        if message_id >= self._first_heard or message_id in self._confirmed:
            return True
        spans = self._spans.get(place_id, [])
        nearest = bisect_right(spans, (message_id, FOREVER)) - 1
        return nearest >= 0 and message_id < spans[nearest][1]
