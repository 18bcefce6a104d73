"""From files into a channel, by way of the gate."""

import time
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from shaney.corpus.files import CorpusFile
from shaney.corpus.record import Record
from shaney.errors import ShaneyError
from shaney.models import FIRST_MADE_UP_ID, UNKNOWN_TIME, Message
from shaney.store import channels, gate, servers
from shaney.store.store import Session, Store
from shaney.text.cleaning import clean

_BUCKETS = 2**21
_PRIME = 2**32 - 5
_PAUSE_SECONDS = 0.02


def check(file: CorpusFile, advance: Callable[[int], None]) -> int:
    """Read a whole file, to raise any fault. Returns how many messages have no author."""
    authorless = 0
    with file.naming_faults():
        for record in file.records(advance):
            record.checked_id()
            record.checked_time()
            record.checked_reply_to()
            authorless += record.checked_author() is None
    return authorless


class Importer:
    def __init__(self, store: Store, guild_id: int, channel_id: int) -> None:
        self._store = store
        self._guild_id = guild_id
        self._channel_id = channel_id
        self.outcomes: Counter[str] = Counter()
        store.write(self._add_channel)
        self._server = next(server for server in store.read(servers.every) if server.id == guild_id)

    def take(self, file: CorpusFile, advance: Callable[[int], None]) -> None:
        """Write a checked file in short transactions. Doing it again adds nothing."""
        messages = self._messages(file.records(advance))
        while batch := list(islice(messages, gate.LARGEST_BATCH)):
            time.sleep(_PAUSE_SECONDS)  # A running bot's turn to write.
            self.outcomes.update(self._store.write(gate.admit, batch, asked=True))

    def _add_channel(self, session: Session) -> None:
        known = channels.add(session, self._guild_id, self._channel_id)
        if known.guild_id != self._guild_id:
            raise ShaneyError(
                f"Channel {known.id} is in server {known.guild_id}, not {self._guild_id}."
            )

    def _messages(self, records: Iterator[Record]) -> Iterator[Message]:
        repeats = _Repeats()
        for record in records:
            text = clean(record.text)
            if record.skipped_as or not text:
                self.outcomes[record.skipped_as or gate.Verdict.EMPTY] += 1
                continue
            key, author = record.checked_id(), record.checked_author()
            moment = record.checked_time() or UNKNOWN_TIME
            if key is None:
                # The same id on every import, and another for each repeat within the file.
                key = self._store.cipher.fingerprint(f"{author} {moment} {text}")
                key = FIRST_MADE_UP_ID + (key + repeats.next(key, moment)) % FIRST_MADE_UP_ID
            place = self._guild_id, self._channel_id, None
            yield Message(
                key,
                *place,
                author,
                moment,
                text,
                imported=True,
                reply_to=record.checked_reply_to(),
                is_ignored=author in self._server.ignored_members,
            )


class _Repeats:
    """Counts how often the same message has come at the same time, in a fixed space."""

    def __init__(self) -> None:
        self._counts = array("I", [0]) * _BUCKETS
        self._moments = array("I", [0]) * _BUCKETS

    def next(self, fingerprint: int, moment: int) -> int:
        bucket, moment = fingerprint % _BUCKETS, moment % _PRIME
        earlier = self._counts[bucket] if self._moments[bucket] == moment else 0
        self._counts[bucket], self._moments[bucket] = earlier + 1, moment
        return earlier
