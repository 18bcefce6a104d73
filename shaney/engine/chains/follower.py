"""The builder and the latest snapshot for one set of source channels. It follows the store."""

from dataclasses import dataclass
from typing import NamedTuple

from shaney.store.messages import feed, removals
from shaney.store.messages.feed import NEWEST, OLDEST, Age, Cursor
from shaney.store.store import Session
from shaney.text.cleaning import recleaned_all
from shaney.voice import ChatMessage, Voice, VoiceBuilder

SourceChannels = frozenset[int]

MESSAGES_PER_STEP = 250
MOST_ERASED = 50_000  # Past this, starting afresh is cheaper than leaving them out.
SMALL_WORDS = 40_000


class Coverage(NamedTuple):
    """All that some channels held from `reach` on, when the store was at `cursor`."""

    sources: SourceChannels
    cursor: Cursor
    reach: Age


@dataclass(frozen=True)
class Snapshot:
    voice: Voice
    extent: Coverage
    taken_at: int
    most_words: int
    is_growing: bool

    @property
    def is_windowed(self) -> bool:
        return self.extent.reach != OLDEST and not self.is_growing

    def is_stale(self, now: int) -> bool:
        """Whether the log of removals might no longer reach back to it."""
        return now - self.taken_at > removals.LOG_LIFETIME // 2


class ChainFollower:
    """Its methods block, and are for one thread at a time. `snapshot` may be read from any."""

    def __init__(self, sources: SourceChannels, window_words: int, allowance: int) -> None:
        self.sources = sources
        self.allowance = allowance  # Bytes, at the peak of taking a snapshot.
        self.snapshot: Snapshot | None = None
        self._window_words = window_words
        self._clear()

    def _clear(self) -> None:
        self._builder = VoiceBuilder()
        self._cursor: Cursor | None = None
        self._read_at = 0
        self._reach = NEWEST
        self._removed: list[int] = []  # Keys, which are forgotten together at the next snapshot.
        self._has_more = False
        self._stride = max(MESSAGES_PER_STEP // len(self.sources), 1)

    @property
    def message_count(self) -> int:
        return self._builder.message_count

    @property
    def is_small(self) -> bool:
        """Cheap enough to take a snapshot of whenever someone asks."""
        return self._builder.word_count <= SMALL_WORDS

    @property
    def is_large(self) -> bool:
        """With a margin, so that whoever asked a small one never waits behind the large ones."""
        return self._builder.word_count > 1.25 * SMALL_WORDS

    @property
    def size(self) -> int:
        """Bytes held, with the allocator's slack, as fitted to the benchmark."""
        builder = self._builder
        studied = min(builder.word_count, 600_000)
        grown = 18 * builder.word_count + 130 * builder.message_count
        return 150_000 + 30 * studied + grown + 300 * builder.spelling_count

    @property
    def peak(self) -> int:
        """Bytes while a snapshot is taken, and the last one is still in use."""
        return int(1.65 * self.size + min(3 * self.size, 22_000_000))

    def read_step(self, session: Session) -> bool:
        """Take in some changes or, with none left, some older messages. False once it is done."""
        now = feed.cursor(session)
        if self._cursor is None or not self._note_removals(session, self._cursor):
            self._clear()
            self._cursor = now
        added = feed.added(session, self.sources, self._cursor.added, MESSAGES_PER_STEP)
        self._has_more = len(added) == MESSAGES_PER_STEP
        new = [heard for heard in added if (heard.time, heard.key) >= self._reach]
        if not self._has_more and self._has_room(1):
            new += self._read_older(session)
        self._cursor = Cursor(added[-1].key if self._has_more else now.added, now.removed)
        self._read_at = session.now
        texts = recleaned_all([heard.text for heard in new])
        self._builder.learn(
            ChatMessage(text, *heard[1:]) for text, heard in zip(texts, new, strict=True)
        )
        is_overfull = self._builder.word_count > 1.05 * self._most_words()
        return (self._has_more and not is_overfull) or self._has_room(1)

    def take_snapshot(self) -> Snapshot:
        assert self._cursor is not None
        has_lost_some = bool(self._removed)
        self._builder.forget(self._removed)
        self._removed = []
        is_growing = self._has_more or self._has_room(0.9 if has_lost_some else 1)
        most_words = self._most_words()
        self._reach = self._builder.trim(most_words) or self._reach
        voice, extent = self._builder.snapshot(), Coverage(self.sources, self._cursor, self._reach)
        self.snapshot = Snapshot(voice, extent, self._read_at, most_words, is_growing)
        return self.snapshot

    def _read_older(self, session: Session) -> list[ChatMessage]:
        older, self._reach = feed.older(session, self.sources, self._reach, self._stride)
        # One channel may have had all the talk at that time, or each its share.
        aimed = self._stride * MESSAGES_PER_STEP // max(len(older), 1)
        self._stride = min(max(aimed, 1), 2 * self._stride, MESSAGES_PER_STEP)
        return older

    def _note_removals(self, session: Session, since: Cursor) -> bool:
        """False if there are too many, or the log may have lost some."""
        removed = feed.removed(session, self.sources, since.removed, MOST_ERASED)
        self._removed += [row.text_id for row in removed]
        is_in_log = session.now - self._read_at < removals.LOG_LIFETIME // 2
        return is_in_log and len(self._removed) < MOST_ERASED

    def _most_words(self) -> int:
        affordable = self._builder.word_count * self.allowance // self.peak
        return min(self._window_words, max(affordable, 1000))

    def _has_room(self, share: float) -> bool:
        return self._reach != OLDEST and self._builder.word_count < share * self._most_words()
