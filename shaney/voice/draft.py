"""An utterance in the making. Every sentence passes the rules on its way in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from random import Random
from typing import NamedTuple

import numpy as np

from shaney.markov import BOUNDARY
from shaney.text.batch import HOLE
from shaney.text.cleaning import is_clean, is_command
from shaney.text.word_table import word_table
from shaney.text.words import QUESTION_MARKS, fold, is_emoticon, join_sentences, join_words
from shaney.voice.arrays import lazy
from shaney.voice.index.voice import Voice
from shaney.voice.rules import RecentPosts, Rules, Spares, echoes, escaped_length, parrots, spaced
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.secrets import vouching_positions

_DANGLING_MARK = re.compile(r"(?<=\w) ?[,:;、，]$|(?<=\w\w)[—-]$")  # It led into dropped words.
_PLAIN_END = re.compile(r"(?<=\w\w)[.。]?$")  # Not an emoji, an emoticon or an exclamation.
# In the last two words, since an emoticon or a "lol" often follows. French has a space before it.
_QUESTION_END = re.compile(rf"( ?[{QUESTION_MARKS}]).*(?:\n.*)?\Z")
_COMMON_WORDS = 1000  # Of each language.
_SPANISH_MARKS = {"¿": "?", "¡": "!"}
_MAX_UTTERANCE_CHARS = 1450  # This leaves room in a post for a label and an opening.

Walk = Sequence[int]  # The positions of a sentence's words in the chain.


class Novelty(IntEnum):
    ANY = 0
    NO_ECHO = 1  # It does not repeat most of a post.
    FRESH = 2  # It does not even share a short run of words with one.


class Part(NamedTuple):
    """A run of one message's words in an utterance. Posts store these fields in this order."""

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
    spares: Spares = field(default_factory=dict, compare=False, repr=False)

    def after(self, posts: RecentPosts) -> RecentPosts:
        return posts.with_post(self.text, (part.message_id for part in self.parts), self.spares)


class Draft:
    """The sentences chosen so far for one utterance. It accepts only those that pass the rules."""

    def __init__(self, voice: Voice, rng: Random, rules: Rules, exchange: Sequence[str]) -> None:
        self.pool = Pool(voice, rng, rules)
        self.exchange = exchange
        self.said: list[str] = []
        self.spares = rules.posts.spares
        self._voice, self._rules = voice, rules
        self._talk = spaced("\n".join([*exchange, *rules.talk]))
        self._overused_openers = rules.posts.overused_openers()
        self._positions: list[int] = []
        self._witnesses: list[int] = []  # Positions that only show that others said it too.

    @lazy
    def prompt(self) -> Prompt:
        return Prompt(self.pool, self.exchange)

    @property
    def states(self) -> list[int]:
        return [state for state in self._voice.chain.text[self._positions].tolist() if state]

    @property
    def is_on_topic(self) -> bool:
        return not (any(self.exchange) and self.prompt.length) or self.prompt.subject in self.states

    def add_first_fit(
        self, walks: Iterable[Walk], novelty: Novelty = Novelty.FRESH, *, after: Sequence[str] = ()
    ) -> bool:
        """Add the first walk that may be said, alone and `after` any opening, if there is one."""
        for positions in map(self._up_to_last_hole, walks):
            if self.pool.unvouched.intersection(positions) or not self._may_splice(positions):
                continue
            words = self._spell(positions, after)
            if self._parrots(words) or not self._is_novel(words, novelty):
                continue
            if after:
                text = join_words(whole := [*after, *words])
                if not (is_clean(text) and self._rules.allows(text)) or self._parrots(whole):
                    continue
            witnesses = vouching_positions(self.pool, positions)
            if witnesses is not None and self._add_if_fit(words, positions, witnesses):
                return True
        return False

    def add_reaction(self, positions: Walk, witnesses: Sequence[int]) -> bool:
        words = self._spell(positions, after=())
        if fold(words[0]) in self._overused_openers or self._rules.posts.has_just_said(words):
            return False
        return self._add_if_fit(words, positions, witnesses)

    def finish(self, separator: str | None = None, is_on_topic: bool = True) -> Utterance | None:
        """Make the utterance, or None if empty. With no separator, it is one paragraph."""
        if not self.said:
            return None
        sentences = self._voice.sentences
        sources = np.array([*self._positions, *self._witnesses])
        ids = self._voice.conversation.ids[sentences.message[sentences.at(sources)]]
        text = separator.join(self.said) if separator else join_sentences(self.said)
        source_ids = tuple(dict.fromkeys(ids.tolist()))
        return Utterance(text, source_ids, tuple(self._parts()), is_on_topic, self.spares)

    def _parts(self) -> Iterator[Part]:
        voice, sentences = self._voice, self._voice.sentences
        for run in _runs(self._positions):
            sentence = sentences.of(run.start)
            message = sentences.message[sentence]
            start = sentences.lengths[sentences.first_in[message] : sentence].sum()
            start += run.start - sentences.starts[sentence]
            message_id, key = voice.conversation.ids[message], voice.chain.keys[sentence]
            yield Part(int(message_id), int(key), int(start), len(run))

    def _up_to_last_hole(self, positions: Walk) -> Sequence[int]:
        """Leave out a hole that follows a whole sentence, as in "I made soup <link>".

        A common word or a mark before it, as in "look at <link>", would leave the sentence hanging.
        """
        *_, word, last = ["", *self._voice.chain.spell(positions[-2:])]
        if not last.startswith(HOLE) or _DANGLING_MARK.search(word):
            return positions
        row = self._voice.lexicon.rows_of([fold(word)])
        return positions[:-1] if word_table().ranks(row) >= _COMMON_WORDS else positions

    def _may_splice(self, positions: Walk) -> bool:
        joined = np.array([self._voice.sentences.of(run.start) for run in _runs(positions)])
        return len(joined) > 1 and bool(self.pool.may_join(joined[:-1], joined[1:]).all())

    def _parrots(self, words: Sequence[str]) -> bool:
        return any(parrots(words, voice.chain) for voice in self.pool.voices)

    def _spell(self, positions: Walk, after: Sequence[str]) -> list[str]:
        """Spell a walk, and end it as it began: as a question, an exclamation or neither."""
        words = self._voice.chain.spell(positions)
        if not is_emoticon(words[-1]):
            words[-1] = _DANGLING_MARK.sub("", words[-1])
        sentences = self._voice.sentences
        ends = (sentences.positions(sentences.of(at)) for at in (positions[0], positions[-1]))
        head, tail = ("\n".join(self._voice.chain.spell(sentence)) for sentence in ends)
        text = "".join([*after, *words])
        for opener, closer in _SPANISH_MARKS.items():
            if opener in text and closer not in text.rpartition(opener)[2]:
                words[-1] = words[-1].rstrip(".!?") + closer
            elif opener in tail and opener not in text:
                words[-1] = words[-1].rstrip(closer)
        is_head_first = self._voice.chain.text[positions[0] - 1] == BOUNDARY
        question = _QUESTION_END.search(head) if is_head_first and "¿" not in head else None
        if question and set(QUESTION_MARKS).isdisjoint("".join(words)):
            words[-1] = _PLAIN_END.sub(question[1], words[-1])
        return words

    def _is_novel(self, words: Sequence[str], novelty: Novelty) -> bool:
        posts = self._rules.posts
        if echoes(words, self._talk) or (novelty > Novelty.ANY and echoes(words, posts.lines)):
            return False
        if novelty < Novelty.FRESH:
            return True
        if self.said:
            return not posts.with_post(" ".join(self.said)).recalls(words)
        return fold(words[0]) not in self._overused_openers and not posts.recalls(words)

    def _add_if_fit(self, words: list[str], positions: Walk, witnesses: Sequence[int]) -> bool:
        sentence = join_words(words)
        text = " ".join([*self.said, sentence])
        if escaped_length(text) > _MAX_UTTERANCE_CHARS or not self._rules.allows_sentence(words):
            return False
        if self.said and echoes(words, spaced("\n".join(self.said))):
            return False
        # A blocked phrase could span two sentences, so the whole text is checked too.
        if self.said and (self._rules.blocked.found_in(text) or is_command(text)):
            return False
        self.said.append(sentence)
        self._positions += positions
        self._witnesses += witnesses
        return True


def _runs(positions: Walk) -> list[range]:
    """Cut a walk at its seams: 5 6 20 21 22 gives 5 to 6, and 20 to 22."""
    runs: list[range] = []
    for position in positions:
        start = runs.pop().start if runs and runs[-1].stop == position else position
        runs.append(range(start, position + 1))
    return runs
