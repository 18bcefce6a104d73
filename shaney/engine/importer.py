"""From a surveyed corpus to the messages that the gate is given."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from shaney.corpus import dates
from shaney.corpus.record import Record
from shaney.corpus.survey import Survey
from shaney.models import FIRST_MADE_UP_ID, UNKNOWN_TIME, Channel, Message, Server
from shaney.store.cipher import Cipher
from shaney.store.gate import Verdict
from shaney.text.cleaning import recleaned, tidy

_BUCKETS = 2**21
_PRIME = 2**32 - 5
_REPLIES_REACH = 10_000  # Messages back.


class Importer:
    """What has no Discord id gets a made-up one, keyed so that it tells no name and no text."""

    def __init__(
        self, cipher: Cipher, server: Server, channel: Channel, *, uploaded: bool = False
    ) -> None:
        self._cipher = cipher
        self._server = server
        self._channel = channel
        self._uploaded = uploaded
        self._made_up = lru_cache(maxsize=10_000)(self._make_up)
        self._by_own_id: OrderedDict[str, int] = OrderedDict()  # For other services' replies.
        self.outcomes: Counter[str] = Counter()

    def messages(
        self, surveys: Sequence[Survey], advance: Callable[[int], None] = lambda _: None
    ) -> Iterator[Message]:
        for survey in surveys:
            for file in survey.corpus.files:
                repeats = _Repeats()
                for record in survey.chosen_records(file, advance):
                    if message := self._message(record, repeats):
                        yield message
                    else:
                        self.outcomes[record.skipped_as or Verdict.EMPTY] += 1

    def _message(self, record: Record, repeats: "_Repeats") -> Message | None:
        if record.skipped_as or (not (tidied := tidy(record.text)) and record.as_written is None):
            return None
        message_id = record.checked_id()
        if message_id is None:
            message_id = self._id_by_content(record, tidied, repeats)
        if not (text := recleaned(tidied)):
            return None
        author_id = record.checked_author()
        if author_id is None and record.author:
            author_id = self._made_up(f"author {record.author!a}")
        conversation = record.chat and (record.chat.id or record.chat.name), record.thread
        return Message(
            message_id,
            self._channel.guild_id,
            self._channel.id,
            self._made_up(f"thread {conversation!a}") if any(conversation) else None,
            author_id,
            record.checked_time() or UNKNOWN_TIME,
            text,
            imported=True,
            reply_to=self._link(record, message_id),
            uploaded=self._uploaded,
            is_ignored=author_id in self._server.ignored_members,
        )

    def _id_by_content(self, record: Record, tidied: str, repeats: "_Repeats") -> int:
        """The same on every import, and another for each repeat within a file.

        Stores remember messages by it, so it must not change when the reading of a file does.
        """
        if record.as_written is not None:
            tidied = tidy(record.as_written)
        time, moment = record.time, UNKNOWN_TIME
        if isinstance(time, dates.Moment) and time.written:
            key = self._cipher.fingerprint(f"{record.author!a} {time.written} {tidied}")
        else:
            written = time.written if isinstance(time, dates.Dated) else str(time or "").strip()
            moment = dates.as_usual(written) or record.checked_time() or UNKNOWN_TIME
            author = ascii(record.author) if record.is_foreign else record.checked_author()
            key = self._cipher.fingerprint(f"{author} {moment} {tidied}")
        count = repeats.next(key, moment or (key if time else 0)) if tidied else 0
        return FIRST_MADE_UP_ID + (key + count) % FIRST_MADE_UP_ID

    def _link(self, record: Record, message_id: int) -> int | None:
        if not (record.is_foreign and record.id):
            return record.checked_reply_to()
        self._by_own_id[f"{record.chat} {record.id}"] = message_id
        if len(self._by_own_id) > _REPLIES_REACH:
            self._by_own_id.popitem(last=False)
        return self._by_own_id.get(f"{record.chat} {record.reply_to}")

    def _make_up(self, name: str) -> int:
        return FIRST_MADE_UP_ID + self._cipher.fingerprint(name)


class _Repeats:
    """Counts how often the same message has come at the same time, in a fixed space."""

    def __init__(self) -> None:
        # NumPy's zeros cost nothing until they are used, and an archive has many small files.
        self._counts, self._moments = (np.zeros(_BUCKETS, np.uint32).data for _ in range(2))

    def next(self, fingerprint: int, moment: int) -> int:
        bucket, moment = fingerprint % _BUCKETS, moment % _PRIME
        earlier: int = self._counts[bucket] if self._moments[bucket] == moment else 0
        self._counts[bucket], self._moments[bucket] = earlier + 1, moment
        return earlier
