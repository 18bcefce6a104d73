"""An utterance in the making. Every sentence passes the rules on its way in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from shaney.text.cleaning import clean, is_command
from shaney.text.words import QUESTION_MARKS, fold, has_question_mark, join_sentences, join_words
from shaney.voice.memory import RecentPosts
from shaney.voice.rules import (
    Echoes,
    Rules,
    escaped_length,
    is_fit_to_post,
    max_shared_run,
    parrots,
)
from shaney.voice.search.pool import Pool
from shaney.voice.secrets import vouching_positions

_DANGLING_MARK = re.compile(r"(?<=\w)[,:;、，]$|(?<=\w\w)[—-]$")  # It led on to what was dropped.
_PLAIN_END = re.compile(r"(?<=\w\w)[.。]?$")  # Not an emoji, an emoticon or an exclamation.
_MAX_UTTERANCE_CHARS = 1450  # This leaves room in a post for a label and an opening.


class Novelty(IntEnum):
    """How new a sentence must be, beside the recent posts."""

    ANY = 0
    NO_ECHO = 1  # It is not most of a post again.
    FRESH = 2  # It does not even recall one.


class Part(NamedTuple):
    """A run of words that an utterance took from one message, counted in words from its start."""

    message_id: int
    key: int
    start: int
    length: int


@dataclass(frozen=True)
class Utterance:
    """Something that a voice said, and the messages that its words came from."""

    text: str
    source_ids: tuple[int, ...]  # Ids of messages. Every word is in one of them.
    parts: tuple[Part, ...]
    is_on_topic: bool = True  # False if it had nothing on what it was asked about.

    def after(self, posts: RecentPosts) -> RecentPosts:
        """Return some recent posts with this one added."""
        return posts.with_post(self.text, (part.message_id for part in self.parts))


class Draft:
    """The sentences chosen so far for one utterance. It accepts only those that pass the rules."""

    def __init__(self, pool: Pool, rules: Rules, prompts: Sequence[str] = ()) -> None:
        self._pool = pool
        self._voice = pool.voice
        self._rules = rules
        self._talk = Echoes([*prompts, *rules.talk])
        self._worn_openers = rules.posts.worn_openers()
        self.said: list[list[str]] = []
        self._positions: list[int] = []
        self._witnesses: list[int] = []  # Positions that only show that others said it too.

    @property
    def states(self) -> list[int]:
        """The states of the words so far, in order."""
        return [state for state in self._voice.chain.text[self._positions].tolist() if state]

    def add_first_fit(
        self,
        walks: Iterable[Sequence[int]],
        novelty: Novelty = Novelty.FRESH,
        *,
        after: Sequence[str] = (),
    ) -> bool:
        """Add the first walk that may be said, and tell whether there was one.

        A walk is the positions of its words. If it is to come `after` someone's opening, the two
        together must pass as well.
        """
        for positions in walks:
            words = self._spell(positions)
            if not self._has_allowed_seams(positions):
                continue
            if parrots(words, self._voice.chain) or words in self._talk:
                continue
            if after and not self._is_fit_with_opening([*after, *words]):
                continue
            if not self._is_novel(words, novelty):
                continue
            witnesses = vouching_positions(self._pool, positions)
            if witnesses is not None and self._is_fit([*self.said, words], words):
                self.said.append(words)
                self._positions += positions
                self._witnesses += witnesses
                return True
        return False

    def add_reaction(self, positions: Sequence[int], witnesses: Sequence[int]) -> bool:
        """Add a reaction, if it may be said and is fresh."""
        words = self._spell(positions)
        if fold(words[0]) in self._worn_openers or self._rules.posts.has_just_said(words):
            return False
        if not self._is_fit([*self.said, words], words):
            return False
        self.said.append(words)
        self._positions += positions
        self._witnesses += witnesses
        return True

    def finish(self, separator: str | None = None) -> Utterance | None:
        """Make the utterance, or None if empty. With no separator, it is one paragraph."""
        if not self.said:
            return None
        said = list(map(join_words, self.said))
        sentences = self._voice.sentences
        drawn_on = np.array([*self._positions, *self._witnesses])
        ids = self._voice.conversation.ids[sentences.message[sentences.at(drawn_on)]]
        text = separator.join(said) if separator else join_sentences(said)
        return Utterance(text, tuple(dict.fromkeys(ids.tolist())), tuple(self._parts()))

    def _parts(self) -> list[Part]:
        """Group the words into runs that stood together in one message."""
        sentences = self._voice.sentences
        positions = np.array(self._positions)
        around = sentences.at(positions)
        messages = sentences.message[around]
        first = sentences.first_in[messages]
        # Word offsets within each message, not counting sentence boundaries.
        offsets = positions - sentences.starts[first] - (around - first)
        ids = self._voice.conversation.ids[messages].tolist()
        keys = self._voice.chain.keys[around].tolist()
        parts: list[Part] = []
        for message_id, key, offset in zip(ids, keys, offsets.tolist(), strict=True):
            if parts and parts[-1].key == key and parts[-1].start + parts[-1].length == offset:
                parts[-1] = parts[-1]._replace(length=parts[-1].length + 1)
            else:
                parts.append(Part(message_id, key, offset, 1))
        return parts

    def _has_allowed_seams(self, positions: Sequence[int]) -> bool:
        around = self._voice.sentences.at(np.array(positions))
        seams = np.flatnonzero(np.diff(positions) != 1)
        return bool(self._pool.may_join(around[seams], around[seams + 1]).all())

    def _is_fit_with_opening(self, whole: Sequence[str]) -> bool:
        text = join_words(whole)
        is_plain = clean(text) == text and self._rules.allows(text)
        return is_plain and not parrots(whole, self._voice.chain)

    def _spell(self, positions: Sequence[int]) -> list[str]:
        words = self._voice.chain.spell(positions)
        words[-1] = _DANGLING_MARK.sub("", words[-1])
        mark = self._question_mark(positions[0])
        if mark and not any(map(has_question_mark, words)):
            words[-1] = _PLAIN_END.sub(mark, words[-1])
        return words

    def _question_mark(self, position: int) -> str:
        """Return the mark that ends the question which opens at a position, if one does."""
        sentences = self._voice.sentences
        (sentence,) = sentences.at(np.array([position]))
        if not sentences.asks[sentence] or position != sentences.starts[sentence]:
            return ""
        end = position + sentences.lengths[sentence]
        ending = "".join(self._voice.chain.spell([end - 2, end - 1]))
        return next((letter for letter in ending if letter in QUESTION_MARKS), "")

    def _is_novel(self, words: Sequence[str], novelty: Novelty) -> bool:
        posts = self._rules.posts
        if novelty == Novelty.ANY:
            return True
        if posts.shares_run(words, max_shared_run(len(words))):
            return False
        if novelty == Novelty.NO_ECHO:
            return True
        if self.said:
            posts = posts.with_post(" ".join(map(join_words, self.said)))
        elif fold(words[0]) in self._worn_openers:
            return False
        return not posts.recalls(words)

    def _is_fit(self, whole: Sequence[Sequence[str]], new: Sequence[str]) -> bool:
        """Check a new sentence, and the whole, since a blocked phrase could span two sentences."""
        blocked = self._rules.blocked
        text = " ".join(map(join_words, whole))
        return (
            escaped_length(text) <= _MAX_UTTERANCE_CHARS
            and is_fit_to_post(new, self._rules)
            and new not in Echoes([join_words(words) for words in self.said])
            and (len(whole) == 1 or not (blocked.found_in(text) or is_command(text)))
        )
