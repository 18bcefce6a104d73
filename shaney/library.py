"""The bot's voice as a Python object, with no Discord, no store and no settings."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from math import isqrt
from os import PathLike
from pathlib import Path
from random import Random
from typing import Annotated, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from shaney import saving
from shaney.clock import FOREVER, time_of
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.corpus import naming_errors, open_entry, open_path
from shaney.imports.files import Limits, in_memory
from shaney.imports.options import Format, Overrides
from shaney.imports.records import BadLineError, Batch, Record
from shaney.markov import UNKNOWN
from shaney.text.cleaning import clean, clean_all, without_holes
from shaney.text.sentences import sentences_of_all
from shaney.text.words import fold, join_words
from shaney.voice import RecentPosts, Rules, Utterance, Voice, VoiceBuilder
from shaney.voice.imitation import can_imitate
from shaney.voice.index.conversation import MESSAGE
from shaney.voice.speech import finish, remark, reply

MAX_PROMPT_CHARS = 4000  # As on Discord.
_MAX_WAITING_CHARS = 3_000_000  # The more are learned at once, the more words they share.
_LATEST_MESSAGES = 500  # A voice of so many is made in about the time of one reply.
_MAX_SEARCHES = 5  # For a sentence that is short enough.
_MAX_NAMES_LISTED = 15
_WRAPPED_LINE = re.compile(r"(?m)^.{49,99}[\w,]\r?\n[^\W\dA-Z]")  # It runs on into the next.

Speak = Callable[[Voice, Rules], Utterance | None]
DiscordIds = list[Annotated[int, msgspec.Meta(gt=0, le=FOREVER)]]


class _Numbers(dict[Hashable, int]):
    """Numbers for names, given as they come, so that no name or hash decides their order."""

    def __missing__(self, name: Hashable) -> int:
        return self.setdefault(name, len(self))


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
        self._lag = 0  # How many of the latest messages the snapshot lacks.
        self._latest_texts: list[str] = []
        self._latest_rows = np.empty(0, MESSAGE)
        self._texts: list[str] = []  # These wait to be learned at once, with their `MESSAGE` rows.
        self._rows = array("q")
        self._waiting_chars = 0
        self._posts = RecentPosts()
        self._laughs: dict[int, int] = {}
        self._last_key = 0
        self._authors = _Numbers({None: 0})
        self._names: dict[str, str] = {}  # Of the authors whom a file knows by an id.
        self._places = _Numbers({None: 0})
        for text in messages:
            self.learn(text)
        self._learn_waiting()

    @classmethod
    def from_files(cls, *paths: str | PathLike[str], seed: int | None = None) -> Self:
        """Learn files, folders or zips, in any format that `shaney babble` reads.

        Raise `ShaneyError`, with the file's name, if one is missing or cannot be read.
        """
        corpora = [open_path(Path(path), Overrides()) for path in paths]
        shaney = cls(seed=seed)
        for file in (file for corpus in corpora for file in corpus.files):
            for batch in file.batches():
                shaney._add_batch(batch, file.entry.label)
        shaney._learn_waiting()
        return shaney

    @classmethod
    def load(cls, path: str | PathLike[str], seed: int | None = None) -> Self:
        """Open a file from `save`, or raise `ShaneyError` with the cause. It runs no code."""
        shaney = cls(seed=seed)
        try:
            with naming_errors(str(path)):
                saved = saving.read(Path(path))
            learned, rows = saved.unpacked()
            authors = np.array([shaney._authors[author] for author in [None, *saved.authors]])
            rows["author"] = authors[rows["author"].clip(0)]
            shaney._builder.learn_sentences(learned, rows)
        except (ValueError, IndexError, msgspec.DecodeError) as error:
            raise ShaneyError(f"{path}: the file is damaged: {error}.") from None
        shaney._names, shaney._laughs = saved.names, saved.laughs
        shaney._last_key = int(rows["key"].max(initial=0))
        return shaney

    def save(self, path: str | PathLike[str]) -> None:
        """Write all that it has learned, unencrypted, to a file that only its owner can read."""
        self._learn_waiting()
        saved = saving.pack(self._builder, list(self._authors)[1:], self._names, self._laughs)
        with naming_errors(str(path)):
            saving.write(Path(path), saved)

    def learn(self, text: str, author: Hashable = None) -> None:
        """Learn the next message, or a piece of prose. Any hashable may stand for its author."""
        for part, speaker in _paragraphs(_checked(text)) or [(text, None)]:
            self._add(part, speaker if author is None else author)

    def reply(self, text: str) -> str | None:
        """Answer a message, without learning it. Return None while it knows too little."""
        said = self._answer([clean(_checked(text)[:MAX_PROMPT_CHARS])])
        return said.text if said else None

    def babble(
        self,
        about: str | None = None,
        *,
        start: str | None = None,
        like: Hashable = None,
        max_chars: int | None = None,
    ) -> str | None:
        """Say a sentence, on a topic if it knows it. Return None if it finds none that fits.

        The result opens with `start`, has only the words of the author `like`, and is at most
        `max_chars` long. Raise `ShaneyError` if that author is unknown, or has said too little.
        """
        about, start = (_checked("" if text is None else text) for text in (about, start))
        said = self._remark(about, start, self._imitating(like), max_chars)
        return said.text if said else None

    def _imitating(self, like: Hashable) -> Rules:
        if like is None:
            return Rules()
        self._learn_waiting()
        rows = self._builder.rows()
        ids = rows["id"][np.isin(rows["author"], self._authors_called(like))].tolist()
        if self._lag and not can_imitate(self._voice(), ids):
            self._snapshot = None
        if not can_imitate(self._voice(), ids):
            raise UnavailableError(f"{like!r} has said too little to imitate.")
        return Rules(only=ids)

    def _authors_called(self, like: Hashable) -> list[int]:
        """Find an author by itself or by its name, whose case matters only to tell two apart."""
        numbers = {author: number for author, number in self._authors.items() if number}
        names = {number: self._names.get(str(each), str(each)) for each, number in numbers.items()}
        for found in (
            [numbers[each] for each in (like, str(like)) if each in numbers],
            [number for number, name in names.items() if name == str(like)],
            [number for number, name in names.items() if name.casefold() == str(like).casefold()],
        ):
            if found:
                return found
        counts = Counter(self._builder.rows()["author"].tolist())
        busiest = sorted(names, key=lambda number: -counts[number])[:_MAX_NAMES_LISTED]
        known = ", ".join(repr(names[number][:40]) for number in busiest) or "none"
        more = f" and {len(names) - len(busiest):,} more" if len(names) > len(busiest) else ""
        raise ShaneyError(f"Nobody is called {like!r}. Known names: {known}{more}.")

    def _answer(self, exchange: Sequence[str]) -> Utterance | None:
        def speak(voice: Voice, rules: Rules) -> Utterance | None:
            return reply(voice, self._rng, exchange, rules)

        # An answer may not echo its prompt, so what only the prompt has taught is no news.
        return self._say(speak, Rules(), exchange[-1], ignoring=exchange[-1])

    def _remark(
        self, about: str, start: str, rules: Rules, max_chars: int | None = None
    ) -> Utterance | None:
        topic, opening = clean(about), clean(start)

        def speak(voice: Voice, rules: Rules) -> Utterance | None:
            if not start.strip():
                return remark(voice, self._rng, topic, rules)
            said = finish(voice, self._rng, opening, topic, rules)
            whole = join_words([opening, said.text]) if said else ""
            return replace(said, text=whole) if said and rules.allows(whole) else None

        if max_chars is not None:
            rules = replace(rules, accepts=lambda text: len(text) <= max_chars)
        for _ in range(1 if max_chars is None else _MAX_SEARCHES):
            if said := self._say(speak, rules, f"{topic}\n{opening}"):
                return said
        return None

    def _say(self, speak: Speak, rules: Rules, topic: str, ignoring: str = "") -> Utterance | None:
        self._learn_waiting()
        voice = self._voice()
        talk = list(map(without_holes, self._latest_texts[-self._lag :] if self._lag else []))
        rules = replace(rules, posts=self._posts, laughs=self._laughs, talk=["\n".join(talk)])
        said = None
        if talk and (unknown := _unknown_words(voice, [topic])):
            others = [text for text in talk if text != ignoring]
            if unknown & _unknown_words(voice, others):
                said = self._say_news(speak, rules)
        said = said or speak(self._voice(), rules)
        if said:
            self._posts = said.after(self._posts)
        return said

    def _say_news(self, speak: Speak, rules: Rules) -> Utterance | None:
        """Speak of a word that the snapshot lacks from the latest messages, or else drop it."""
        said = None
        if self._builder.message_count > 4 * _LATEST_MESSAGES:  # Or a new snapshot is as quick.
            latest = VoiceBuilder()
            latest.learn_columns(self._latest_texts, self._latest_rows)
            said = speak(latest.snapshot(), replace(rules, whole=self._voice()))
        if said and said.is_on_topic:
            self._fall_behind(1)  # So that a topic that stays in demand soon gets the whole voice.
            return said
        self._snapshot = None
        return None

    def _voice(self) -> Voice:
        if self._snapshot is None:
            self._snapshot = self._builder.snapshot()
            self._lag = 0
        return self._snapshot

    def _fall_behind(self, count: int) -> None:
        # A snapshot costs in proportion to the voice, and each reply in proportion to the lag.
        # A square root keeps the sum of the two small.
        self._lag += count
        if self._lag > min(isqrt(self._builder.word_count) // 10, _LATEST_MESSAGES):
            self._snapshot = None

    def _add(self, text: str, author: Hashable, place: Hashable = None) -> None:
        key = self._last_key + 1
        self._rows.extend((key, key, self._authors[author], self._places[place], 0, 0, 0))
        self._queue([text])

    def _queue(self, texts: Sequence[str]) -> None:
        self._texts += texts
        self._last_key += len(texts)
        self._waiting_chars += sum(map(len, texts))
        if self._waiting_chars > _MAX_WAITING_CHARS:
            self._learn_waiting()

    def _learn_waiting(self) -> None:
        if self._texts:
            cleaned = clean_all(self._texts)
            rows = np.frombuffer(self._rows, MESSAGE).compress(np.fromiter(cleaned, bool))
            cleaned = list(filter(None, cleaned))
            self._texts, self._rows, self._waiting_chars = [], array("q"), 0
            self._builder.learn_columns(cleaned, rows)
            self._latest_texts = (self._latest_texts + cleaned)[-_LATEST_MESSAGES:]
            self._latest_rows = np.append(self._latest_rows, rows)[-_LATEST_MESSAGES:]
            self._fall_behind(len(cleaned))

    def _add_batch(self, batch: Batch, file_name: str) -> None:
        batch = batch.without_skipped()
        rows = np.zeros(len(batch["text"]), MESSAGE)
        rows["key"] = self._last_key + 1 + np.arange(len(rows))
        chats = [chat or file_name for chat in batch["chat"]] if any(batch["chat"]) else [file_name]
        ids = _hashes(batch["id"], chats)
        rows["id"] = np.where(ids, ids, rows["key"])
        rows["reply_to"] = _hashes(batch["reply_to"], chats)
        rows["author"] = [self._authors[str(name)] if name else 0 for name in batch["author"]]
        if any(batch["chat"]) or any(batch["thread"]):
            places = zip(batch["chat"], map(str, batch["thread"]), strict=True)
            rows["place"] = [self._places[chat or file_name, thread] for chat, thread in places]
        else:
            rows["place"] = self._places[file_name, str(None)]
        rows["time"] = _times(batch)
        if any(names := batch["name"]):
            self._names.update(compress(zip(map(str, batch["author"]), names, strict=True), names))
        if any(laughs := batch["laughs"]):
            self._laughs.update(compress(zip(rows["id"].tolist(), laughs, strict=True), laughs))
        self._rows.frombytes(rows.tobytes())
        self._queue(batch["text"])


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A message must be a str, not {type(text).__name__}.")
    return text


def _paragraphs(text: str) -> list[tuple[str, Hashable]]:
    """Read prose as a file is read, with any speakers. Return nothing for any other text."""
    may_be_prose = "\n" in text and (len(text) > MAX_PROMPT_CHARS or _WRAPPED_LINE.search(text))
    if may_be_prose and "```" not in text:  # Cleaning must see a block of code whole.
        with suppress(ShaneyError):
            entry = in_memory("text", text.encode(errors="ignore"), Limits())
            (file,) = open_entry(entry, Overrides(encoding="utf-8-sig")).files
            if file.format == Format.PROSE:
                return [(each.text, each.author) for each in file.records()]
    return []


def _hashes(ids: Sequence[object], chats: Sequence[Hashable]) -> ArrayLike:
    """Hash ids, whatever their form, with their chats. They only have to match within one run."""
    if not any(ids):
        return 0
    own, salts = (np.fromiter(map(hash, each), np.int64) for each in (map(str, ids), chats))
    return np.where(np.fromiter(map(bool, ids), bool), own ^ salts, 0)


def _times(batch: Batch) -> ArrayLike:
    if not (any(batch["time"]) or any(batch["is_foreign"])):
        with suppress(msgspec.ValidationError):
            ids = np.array(msgspec.convert(batch["id"], DiscordIds, strict=False), np.int64)
            return time_of(ids)  # type: ignore[arg-type]
    return list(map(_time, batch.records()))


def _time(record: Record) -> int:
    """Return when a message was written, by its file or by its Discord id, or else 0."""
    try:
        if record.time:
            return record.checked_time() or 0
        return time_of(discord_id) if (discord_id := record.discord_id(record.id)) else 0
    except BadLineError:
        return 0


def _unknown_words(voice: Voice, texts: Sequence[str]) -> set[str]:
    words = sentences_of_all(texts).spellings
    states = voice.chain.states(words)
    return {fold(word) for word, state in zip(words, states, strict=True) if state == UNKNOWN}
