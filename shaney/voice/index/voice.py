"""A voice, which never changes, and its builder, which learns, forgets and takes snapshots."""

import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shaney.markov import UNKNOWN, MarkovBuilder, MarkovChain
from shaney.text.batch import HOLE
from shaney.text.laughter import is_laugh
from shaney.text.sentences import Sentences, sentences_of_all
from shaney.text.word_table import MISSING
from shaney.text.words import fold
from shaney.voice.arrays import NOWHERE, Flags, Ints, lazy
from shaney.voice.index.conversation import MESSAGE, Conversation
from shaney.voice.index.lexicon import Lexicon
from shaney.voice.index.sentence_index import SentenceIndex
from shaney.voice.index.word_stats import WordStats

_MAX_LAUGH_WORDS = 3


MAX_EXCERPT_CHARS = 10_000  # No message on Discord has over 4,000.
# Up to the last end of a line or sentence, or else of a word.
_WHOLE_PART = re.compile(r"(?s).{1000,}(?:\n|[.!?] |[。！？])|.{1000,} |.*")


class Voice:
    """All that a builder knew at one moment, indexed for speaking.

    Any thread may speak from it. Make one with `VoiceBuilder.snapshot`. The indexes that some ways
    of speaking do without are built when first used.
    """

    def __init__(self, chain: MarkovChain, messages: NDArray[np.void]) -> None:
        self.chain = chain
        self.token = object()  # Stands for this voice, without keeping it in memory.
        self.sentences = SentenceIndex(chain, messages["key"])
        self.conversation = Conversation(messages, *self.sentences.by_message())

    def build_indexes(self) -> None:
        """Build every index now, so that no reply has to wait for one."""
        _ = self.lexicon.prefixes, self.word_stats, self.is_doubtful, self.written_laughs

    @lazy
    def lexicon(self) -> Lexicon:
        return Lexicon(self.chain)

    @lazy
    def word_stats(self) -> WordStats:
        return WordStats(self.chain, self.sentences, self.conversation)

    @lazy
    def is_doubtful(self) -> Flags:
        """By state, a quick guess at the words that will stay unsaid: secrets, and holes."""
        is_doubtful: Flags = (self.lexicon.rows == MISSING) & (self.chain.counts == 1)
        is_doubtful &= self.lexicon.is_covered and (self.conversation.authors > 0).any()
        is_doubtful[[state for state in self.chain.states([HOLE]) if state != UNKNOWN]] = True
        return is_doubtful

    @lazy
    def written_laughs(self) -> Ints:
        """The rows of the short messages that open with a laugh, in answer to something else."""
        chain, sentences, chat = self.chain, self.sentences, self.conversation
        short = np.flatnonzero((chat.lengths > 0) & (chat.lengths <= _MAX_LAUGH_WORDS))
        openers = chain.text[sentences.starts[sentences.first_in[short]]]
        words = chain.vocabulary.words
        laughing = [state for state in set(openers.tolist()) if is_laugh(words[state])]
        laughs = short[np.isin(openers, laughing)]
        causes = chat.answered[laughs]
        has_a_cause = (causes != NOWHERE) & ~np.isin(causes, laughs)
        return np.asarray(laughs[has_a_cause], np.int32)


class ChatMessage(NamedTuple):
    """A message as a voice learns it, with 0 in any field that is not known."""

    text: str  # Cleaned.
    key: int  # Unique, and higher for what arrived later.
    id: int
    author: int = 0
    place: int = 0  # Its channel, thread or conversation.
    time: int = 0
    reply_to: int = 0


def excerpt(text: str) -> str:
    """Return as much of a text as the bot's voice takes in, which is all of any usual message."""
    if len(text) <= MAX_EXCERPT_CHARS:
        return text
    start: str = _WHOLE_PART.findall(text, 0, MAX_EXCERPT_CHARS)[0]
    return start.rstrip()


class VoiceBuilder:
    def __init__(self) -> None:
        self.sentences = MarkovBuilder(fold)
        self._messages = np.empty(0, MESSAGE)  # Shared with the latest snapshot.
        self._new_messages = array("q")  # Rows learned since, laid end to end.
        self.message_count = self.word_count = 0

    def learn(self, messages: Iterable[tuple[str, *tuple[int, ...]]]) -> None:
        left = iter(messages)
        while batch := list(islice(left, 2000)):
            texts, *columns = zip(*batch, strict=True)
            rows = np.zeros(len(texts), MESSAGE)
            for name, column in zip(ChatMessage._fields[1:], columns, strict=True):
                rows[name] = column
            self.learn_columns(texts, rows)

    def learn_columns(self, texts: Sequence[str], rows: NDArray[np.void]) -> None:
        self.learn_sentences(sentences_of_all(texts), rows)

    def learn_sentences(self, sentences: Sentences, rows: NDArray[np.void]) -> None:
        rows = rows.copy()
        # Where no author is known, as in a book, each message counts as another member's.
        rows["author"] = np.where(rows["author"], rows["author"], -1 - rows["key"])
        spellings, words, lengths, origins = sentences
        self.sentences.add_all(spellings, words, lengths, rows["key"][origins])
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
        return Voice(self.sentences.snapshot(), self.rows())

    def rows(self) -> NDArray[np.void]:
        if self._new_messages:
            self._messages = np.append(self._messages, np.frombuffer(self._new_messages, MESSAGE))
            self._new_messages = array("q")
        return self._messages

    def _drop(self, is_dropped: NDArray[np.bool_]) -> None:
        for key in self.rows()["key"][is_dropped].tolist():
            self.sentences.remove(key)
        self.word_count -= int(self.rows()["words"][is_dropped].sum())
        self._messages = self.rows()[~is_dropped]
        self.message_count = len(self._messages)
        self.sentences.compact()
