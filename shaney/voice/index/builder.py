"""The mutable side of a voice, which learns and forgets messages and takes snapshots."""

import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaney.markov import MarkovBuilder
from shaney.text.sentences import Sentences, sentences_of_all
from shaney.text.words import fold
from shaney.voice.index.conversation import MESSAGE
from shaney.voice.index.voice import Voice

MAX_EXCERPT_CHARS = 10_000  # No message on Discord has over 4,000.
_BATCH = 2000
# Up to the last end of a line or sentence, or else of a word.
_WHOLE_PART = re.compile(r"(?s).{1000,}(?:\n|[.!?] |[。！？])|.{1000,} |.*")


class ChatMessage(NamedTuple):
    """A message as a voice learns it, with 0 in any field that is not known."""

    text: str  # Cleaned.
    key: int  # Unique, and higher for what arrived later.
    id: int
    author: int = 0
    place: int = 0  # Its channel, thread or conversation.
    time: int = 0
    reply_to: int = 0


def message_rows(columns: Sequence[Sequence[int]]) -> NDArray[np.void]:
    """Make `MESSAGE` rows of a column for each of `ChatMessage`'s fields after its text."""
    rows = np.zeros(len(columns[0]), MESSAGE)
    for name, column in zip(ChatMessage._fields[1:], columns, strict=True):
        rows[name] = column
    return rows


def excerpt(text: str) -> str:
    """Return as much of a text as the bot's voice takes in, which is all of any usual message."""
    if len(text) <= MAX_EXCERPT_CHARS:
        return text
    start: str = _WHOLE_PART.findall(text, 0, MAX_EXCERPT_CHARS)[0]
    return start.rstrip()


class VoiceBuilder:
    def __init__(self) -> None:
        self._sentences = MarkovBuilder(fold)
        self._messages = np.empty(0, MESSAGE)  # Shared with the latest snapshot.
        self._new_messages = array("q")  # Rows learned since, laid end to end.
        self.message_count = 0
        self.word_count = 0

    def learn(self, messages: Iterable[ChatMessage]) -> None:
        left = iter(messages)
        while batch := list(islice(left, _BATCH)):
            texts, *columns = zip(*batch, strict=True)
            self.learn_columns(texts, message_rows(columns))

    def learn_columns(self, texts: Sequence[str], rows: NDArray[np.void]) -> None:
        """Learn some cleaned texts, given a `MESSAGE` row for each."""
        self.learn_sentences(sentences_of_all(texts), rows)

    def learn_sentences(self, sentences: Sentences, rows: NDArray[np.void]) -> None:
        rows = rows.copy()
        # Where no author is known, as in a book, each message counts as another member's.
        rows["author"] = np.where(rows["author"], rows["author"], -1 - rows["key"])
        spellings, words, lengths, origins = sentences
        self._sentences.add_all(spellings, words, lengths, rows["key"][origins])
        rows["words"] = np.bincount(origins, lengths, len(rows))
        self._new_messages.frombytes(rows.tobytes())
        self.message_count += len(rows)
        self.word_count += len(words)

    def forget(self, keys: Collection[int]) -> None:
        if keys:
            self._drop(np.isin(self.rows()["key"], list(keys)))

    def trim(self, max_words: int) -> tuple[int, int] | None:
        """Forget the oldest messages, until at most `max_words` are left.

        Return a time and key that sort just after the last one forgotten, or None if none was.
        """
        if self.word_count <= max_words:
            return None
        rows = self.rows()
        newest_first = np.lexsort([rows["key"], rows["time"]])[::-1]
        too_old = np.zeros(len(rows), bool)
        too_old[newest_first] = rows["words"][newest_first].cumsum() > max_words
        last = rows[newest_first[too_old[newest_first].argmax()]]
        self._drop(too_old)
        return int(last["time"]), int(last["key"]) + 1

    def snapshot(self) -> Voice:
        return Voice(self._sentences.snapshot(), self.rows())

    @property
    def spelling_count(self) -> int:
        return self._sentences.spelling_count

    def rows(self) -> NDArray[np.void]:
        if self._new_messages:
            self._messages = np.append(self._messages, np.frombuffer(self._new_messages, MESSAGE))
            self._new_messages = array("q")
        return self._messages

    def _drop(self, is_dropped: NDArray[np.bool_]) -> None:
        for key in self.rows()["key"][is_dropped].tolist():
            self._sentences.remove(key)
        self.word_count -= int(self.rows()["words"][is_dropped].sum())
        self._messages = self.rows()[~is_dropped]
        self.message_count = len(self._messages)
        self._sentences.compact()
