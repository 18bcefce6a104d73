"""One chain, which follows the store, with as many of the newest words as its memory allows."""

from dataclasses import dataclass
from typing import NamedTuple

from shaney.store.messages import feed, laughs, removals
from shaney.store.store import Session
from shaney.text.cleaning import clean_all
from shaney.voice import ChatMessage, Voice, VoiceBuilder
from shaney.voice.index.voice import excerpt

SourceChannels = frozenset[int]  # The ids of the channels that one chain learns from.

MESSAGES_PER_STEP = 250
MAX_ERASED = 50_000  # Past this, starting afresh is cheaper than leaving them out.
_MIN_WINDOW_WORDS = 1000
_OVERFULL = 1.05  # Of its window. Past this, a chain is trimmed before it reads on.
_REFILL_BELOW = 0.9  # Of its window. Smaller losses are not made up from older messages.

# The memory that a chain takes, with the allocator's slack, as fitted to the benchmark.
_BASE_BYTES = 150_000
_BYTES_PER_WORD = 18
_BYTES_PER_MESSAGE = 130
_BYTES_PER_SPELLING = 300
_BYTES_PER_STUDIED_WORD = 30
_BYTES_PER_COUNT_OF_LAUGHS = 70
_MAX_STUDIED_WORDS = 600_000
_PEAK_PER_BYTE = 1.65
_SCRATCH_PER_BYTE = 3
_MAX_SCRATCH_BYTES = 22_000_000


class Coverage(NamedTuple):
    """What a snapshot covers: its channels from `reach` on, with the store at `cursor`."""

    channel_ids: SourceChannels
    cursor: feed.Cursor
    reach: feed.Age


@dataclass(frozen=True)
class Snapshot:
    voice: Voice
    coverage: Coverage
    taken_at: int
    max_words: int
    is_small: bool
    laughs: dict[int, int]  # By message. A small chain has few, so they are read afresh instead.

    @property
    def is_windowed(self) -> bool:
        return self.coverage.reach != feed.OLDEST


class ChainFollower:
    """The builder and the latest snapshot for one set of source channels.

    Its methods block, and are for one thread at a time. `snapshot` may be read from any.
    """

    def __init__(
        self, channel_ids: SourceChannels, window_words: int, allowance: int, is_small: bool = False
    ) -> None:
        self.channel_ids = channel_ids
        self.is_small = is_small
        self.is_behind = False  # Whether the last snapshot left more to read.
        self.allowance = allowance  # Bytes, at the peak of taking a snapshot.
        self.snapshot: Snapshot | None = None
        self._window_words = window_words
        self._laughs: dict[int, int] = {}
        self._clear()

    def _clear(self) -> None:
        self.builder = VoiceBuilder()
        self._cursor: feed.Cursor | None = None
        self._read_at = 0
        self._reach = feed.NEWEST
        self._removed: list[int] = []  # Keys, which are forgotten together at the next snapshot.
        self._has_more = False  # Whether more was added than the last step could read.
        # How many older messages to read from each channel in one step.
        self._stride = max(MESSAGES_PER_STEP // len(self.channel_ids), 1)

    @property
    def is_full(self) -> bool:
        """Whether its window leaves messages out, though its memory would allow more."""
        return self._reach != feed.OLDEST and self._max_words() == self._window_words

    @property
    def size(self) -> int:
        return (
            _BASE_BYTES
            + _BYTES_PER_WORD * self.builder.word_count
            + _BYTES_PER_STUDIED_WORD * min(self.builder.word_count, _MAX_STUDIED_WORDS)
            + _BYTES_PER_MESSAGE * self.builder.message_count
            + _BYTES_PER_SPELLING * self.builder.sentences.spelling_count
            + _BYTES_PER_COUNT_OF_LAUGHS * len(self._laughs)
        )

    @property
    def peak(self) -> int:
        """An estimate of the bytes held while a snapshot is taken and the last is in use."""
        scratch = min(_SCRATCH_PER_BYTE * self.size, _MAX_SCRATCH_BYTES)
        return int(_PEAK_PER_BYTE * self.size + scratch)

    def read_step(self, session: Session) -> bool:
        """Learn some changes or, with none left, some older messages. Say if more remain."""
        now = feed.cursor(session)
        is_flooded = self.is_small and self._has_more  # Its window is quicker to read afresh.
        if self._cursor is None or is_flooded or not self._note_removals(session, self._cursor):
            self._clear()
            self._cursor = now
        after = self._cursor.added
        added, self._has_more = feed.added(session, self.channel_ids, after, MESSAGES_PER_STEP)
        new = [message for message in added if (message.time, message.key) >= self._reach]
        if not self._has_more and self._has_room():
            new += self._read_older(session)
        self._cursor = feed.Cursor(added[-1].key if self._has_more else now.added, now.removed)
        self._read_at = session.now
        texts = clean_all([excerpt(message.text) for message in new])  # By today's rules.
        self.builder.learn((text, *each[1:]) for text, each in zip(texts, new, strict=True))
        is_overfull = self.builder.word_count > _OVERFULL * self._max_words()
        has_more = (self._has_more and not is_overfull) or self._has_room()
        if not (has_more or self.is_small):
            self._laughs = laughs.newest(session, self.channel_ids)
        return has_more

    def take_snapshot(self) -> Snapshot:
        assert self._cursor is not None
        has_lost_some = bool(self._removed)
        self.builder.forget(self._removed)
        self._removed = []
        self.is_behind = self._has_more or self._has_room(_REFILL_BELOW if has_lost_some else 1)
        limit = self._max_words()
        self._reach = self.builder.trim(limit) or self._reach
        voice = self.builder.snapshot()
        voice.build_indexes()
        covers = Coverage(self.channel_ids, self._cursor, self._reach)
        self.snapshot = Snapshot(voice, covers, self._read_at, limit, self.is_small, self._laughs)
        return self.snapshot

    def _read_older(self, session: Session) -> list[ChatMessage]:
        older, self._reach = feed.older(session, self.channel_ids, self._reach, self._stride)
        # Aim at a full step, whether one channel had all the talk then or each had its share.
        aimed = self._stride * MESSAGES_PER_STEP // max(len(older), 1)
        self._stride = min(max(aimed, 1), 2 * self._stride, MESSAGES_PER_STEP)
        return older

    def _note_removals(self, session: Session, since: feed.Cursor) -> bool:
        """Note what was removed. Return False if it is too much, or the log may have gaps."""
        removed = feed.removed(session, self.channel_ids, since.removed, MAX_ERASED)
        self._removed += [row.text_id for row in removed]
        return removals.reaches_back(self._read_at, session.now) and len(self._removed) < MAX_ERASED

    def _max_words(self) -> int:
        affordable = self.builder.word_count * self.allowance // self.peak
        return min(self._window_words, max(affordable, _MIN_WINDOW_WORDS))

    def _has_room(self, share: float = 1) -> bool:
        """Say whether older messages remain, and less than `share` of the window is full."""
        return self._reach != feed.OLDEST and self.builder.word_count < share * self._max_words()
