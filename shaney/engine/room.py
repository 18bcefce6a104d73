"""One channel's builder and latest snapshot, which follow the store."""

from dataclasses import dataclass

from shaney.store import erasing, feed
from shaney.store.feed import Cursor
from shaney.store.store import Session, Store
from shaney.voice import Voice, VoiceBuilder

SMALL_MESSAGES = 5000
_SMALL_WORDS = 100_000
MOST_ERASURES_FOLLOWED = 50_000  # Past this, loading afresh is cheaper.


@dataclass(frozen=True)
class Snapshot:
    """What a channel knew when the store was at `cursor`."""

    voice: Voice
    cursor: Cursor
    taken_at: int
    messages: int
    is_small: bool  # Cheap enough to take again whenever someone asks.
    is_windowed: bool
    size: int  # Bytes, with the builder's and the allocator's slack, fitted to the benchmark.

    def is_stale(self, now: int) -> bool:
        """Whether the log of erasures might no longer reach back to it."""
        return now - self.taken_at > erasing.LOG_LIFETIME // 2


class Room:
    """`refresh` blocks, and is for one thread at a time. `snapshot` may be read from any."""

    def __init__(self, channel_id: int, window_words: int) -> None:
        self._channel_id = channel_id
        self._window_words = window_words
        self._cursor: Cursor | None = None
        self.snapshot: Snapshot | None = None
        self._clear()

    def refresh(self, store: Store) -> Snapshot:
        with store.reading() as session:
            cursor = feed.cursor(session)
            try:
                if not self._follow(session):
                    self._load(session)
            except BaseException:
                self._cursor = None  # The builder is half way between two moments.
                raise
        self._cursor = cursor
        self._is_windowed |= self._builder.trim(self._window_words)
        words, messages = self._builder.word_count, self._builder.message_count
        self.snapshot = Snapshot(
            self._builder.snapshot(),
            cursor,
            session.now,
            messages,
            is_small=messages <= SMALL_MESSAGES or words <= _SMALL_WORDS,
            is_windowed=self._is_windowed,
            size=20_000 + 30 * words + 120 * messages + 300 * self._builder.spelling_count,
        )
        return self.snapshot

    def _clear(self) -> None:
        self._builder = VoiceBuilder()
        self._cursor = None
        self._is_windowed = False

    def _load(self, session: Session) -> None:
        self._clear()
        for batch in feed.newest_first(session, self._channel_id):
            self._builder.learn(batch)
            if self._builder.word_count > self._window_words:
                break

    def _follow(self, session: Session) -> bool:
        """Apply the changes since the last refresh. False if it is better to load afresh."""
        if self._cursor is None or self.snapshot is None or self.snapshot.is_stale(session.now):
            return False
        erased = feed.erased_since(session, self._channel_id, self._cursor, MOST_ERASURES_FOLLOWED)
        if len(erased) == MOST_ERASURES_FOLLOWED:
            return False
        self._builder.forget(erased)
        if self._is_windowed and self._builder.word_count < 0.9 * self._window_words:
            return False  # There is space again for older messages.
        for added in feed.added_since(session, self._channel_id, self._cursor):
            self._builder.learn(added)
            if self._builder.word_count > 1.2 * self._window_words:
                self._is_windowed |= self._builder.trim(self._window_words)
        return True
