"""The bot's voice as a Python object, with no Discord, no store and no settings."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import count, islice
from os import PathLike
from pathlib import Path
from random import Random
from typing import Self

from shaney.clock import time_of
from shaney.imports.corpus import Batch, open_path
from shaney.imports.options import Overrides
from shaney.imports.records import BadLineError, Record
from shaney.markov import UNKNOWN
from shaney.text.cleaning import clean, clean_all
from shaney.text.sentences import sentences
from shaney.text.words import fold
from shaney.voice import (
    ChatMessage,
    RecentPosts,
    Rules,
    Utterance,
    Voice,
    VoiceBuilder,
    remark,
    reply,
)

MAX_PROMPT_CHARS = 4000  # As on Discord.
_TEXTS_PER_BATCH = 2000
# A snapshot takes time in proportion to the voice, so a large voice's may lag a little.
_WORDS_PER_MESSAGE_OF_LAG = 100_000
_OWN_CONVERSATION = object()  # The place of all that does not come from a file.


class Shaney:
    """A bot that learns messages, and says new things in their voice.

    It cleans, filters and never parrots, as the bot does, and keeps everything in memory.
    With a seed, the same calls give the same words on every run.
    """

    def __init__(self, messages: Iterable[str] = (), *, seed: int | None = None) -> None:
        if isinstance(messages, str | bytes):
            raise TypeError(
                "Shaney takes an iterable of messages, not one string. "
                "Use Shaney([text]), Shaney(text.splitlines()) or Shaney.from_files(path)."
            )
        self._rng = Random(seed)
        self._builder = VoiceBuilder()
        self._snapshot: Voice | None = None
        self._since_snapshot: list[str] = []
        self._posts = RecentPosts()
        self._laughs: dict[int, int] = {}
        self._keys = count(1)
        # These are numbered as they come, so that no name or hash decides their order.
        self._authors: dict[Hashable, int] = {None: 0}
        self._places: dict[Hashable, int] = {}

        remaining = iter(messages)
        while batch := list(islice(remaining, _TEXTS_PER_BATCH)):
            texts = clean_all([_checked(text) for text in batch])
            self._builder.learn(self._message(text) for text in texts if text)

    @classmethod
    def from_files(cls, *paths: str | PathLike[str], seed: int | None = None) -> Self:
        """Learn files, folders or zips, in any format that `shaney babble` reads.

        Raise `ShaneyError`, with the file's name, if one is missing or cannot be read.
        """
        corpora = [open_path(Path(path), Overrides()) for path in paths]
        shaney = cls(seed=seed)
        for corpus in corpora:
            for batch in corpus.batches():
                shaney._learn_batch(batch)
        return shaney

    def learn(self, text: str, author: Hashable = None) -> None:
        """Learn the next message of the conversation. Any hashable may stand for its author."""
        self._learn_cleaned(clean(_checked(text)), author, _OWN_CONVERSATION)

    def reply(self, text: str) -> str | None:
        """Answer a message, without learning it. Return None while it knows too little."""
        prompt = clean(_checked(text)[:MAX_PROMPT_CHARS])
        # An answer may not echo its prompt, so learning the prompt itself calls for no snapshot.
        self._catch_up(prompt, apart_from=prompt)
        said = self._answer([prompt])
        return said.text if said else None

    def babble(self, about: str | None = None) -> str | None:
        """Say a sentence, on a topic if it knows it. Return None while it knows too little."""
        said = self._remark("" if about is None else clean(_checked(about)))
        return said.text if said else None

    def _answer(self, exchange: Sequence[str]) -> Utterance | None:
        return self._remembered(reply(self._voice(), self._rng, exchange, self._rules()))

    def _remark(self, topic: str) -> Utterance | None:
        self._catch_up(topic)
        return self._remembered(remark(self._voice(), self._rng, topic, self._rules()))

    def _rules(self) -> Rules:
        return Rules(posts=self._posts, laughs=self._laughs, talk=self._since_snapshot)

    def _remembered(self, said: Utterance | None) -> Utterance | None:
        if said:
            self._posts = said.after(self._posts)
        return said

    def _voice(self) -> Voice:
        if self._snapshot is None:
            self._snapshot = self._builder.snapshot()
        return self._snapshot

    def _catch_up(self, prompt: str, apart_from: str = "") -> None:
        """Drop the snapshot if the prompt has a word that was first learned after it."""
        recent = "\n".join(text for text in self._since_snapshot if text != apart_from)
        if recent and _new_words(self._voice(), prompt) & _new_words(self._voice(), recent):
            self._drop_snapshot()

    def _drop_snapshot(self) -> None:
        self._snapshot = None
        self._since_snapshot = []

    def _learn_cleaned(self, text: str, author: Hashable, place: Hashable) -> None:
        if not text:
            return
        self._builder.learn([self._message(text, author, place)])
        self._since_snapshot.append(text)
        allowed_lag = self._builder.word_count // _WORDS_PER_MESSAGE_OF_LAG
        if self._snapshot is None or len(self._since_snapshot) > allowed_lag:
            self._drop_snapshot()

    def _learn_batch(self, batch: Batch) -> None:
        texts = clean_all([record.text for record in batch.records])
        self._builder.learn(
            self._message_from_file(text, record, batch.file.entry.label)
            for record, text in zip(batch.records, texts, strict=True)
            if text
        )
        self._drop_snapshot()

    def _message(
        self, text: str, author: Hashable = None, place: Hashable = _OWN_CONVERSATION
    ) -> ChatMessage:
        key = next(self._keys)
        return ChatMessage(
            text, key, key, _number(author, self._authors), _number(place, self._places)
        )

    def _message_from_file(self, text: str, record: Record, file_name: str) -> ChatMessage:
        key = next(self._keys)
        # Ids only have to match within one run, so whatever the file has is simply hashed.
        message_id = hash((record.chat, str(record.id))) if record.id else key
        if record.laughs:
            self._laughs[message_id] = record.laughs
        return ChatMessage(
            text,
            key,
            id=message_id,
            author=_number(str(record.author), self._authors) if record.author else 0,
            place=_number((record.chat or file_name, str(record.thread)), self._places),
            time=_time(record),
            reply_to=hash((record.chat, str(record.reply_to))) if record.reply_to else 0,
        )


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A message must be a str, not {type(text).__name__}.")
    return text


def _number(name: Hashable, numbers: dict[Hashable, int]) -> int:
    return numbers.setdefault(name, len(numbers))


def _time(record: Record) -> int:
    """Return when a message was written, by its file or by its Discord id, or else 0."""
    with suppress(BadLineError):
        if record.time:
            return record.checked_time() or 0
        if discord_id := record.checked_id():
            return time_of(discord_id)
    return 0


def _new_words(voice: Voice, text: str) -> set[str]:
    words = [word for sentence in sentences(text) for word in sentence]
    states = voice.chain.states(words)
    return {fold(word) for word, state in zip(words, states, strict=True) if state == UNKNOWN}
