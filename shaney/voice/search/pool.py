"""The sentences that one utterance may draw on."""

from collections.abc import Sequence
from random import Random

import numpy as np

from shaney.markov import UNKNOWN
from shaney.voice.arrays import Flags, Floats, Ints, best, lazy, ranges
from shaney.voice.index.voice import Voice
from shaney.voice.rules import MIN_WORDS, Rules

_MAX_USES_CHECKED = 2000
_MAX_PLACES_CHECKED = 20  # A word with this many uses is assumed to survive in one of them.
_MAX_LAUGHS = 100
_EXTRA_LAUGHS_WEIGHT = 0.3  # All further laughs together add this much to the first.


class Pool:
    """The messages that the rules let one utterance use, and a generator that draws from them."""

    def __init__(self, voice: Voice, rng: Random, rules: Rules) -> None:
        self.voice, self.rules = voice, rules
        self.rng = np.random.default_rng(rng.getrandbits(64))
        chain, sentences, erased, only = voice.chain, voice.sentences, rules.erased, rules.only
        self._survives = voice.conversation.among(erased, invert=True)  # By message.
        self._holds = self._survives
        if only is not None:
            self._holds = self._survives & voice.conversation.among(only)
        self.overused_words = set(chain.states(rules.posts.overused_words())) - {UNKNOWN}
        self.voices = [voice, rules.whole] if rules.whole else [voice]
        self._mixes_authors = only is None and any(v.conversation.is_crowded for v in self.voices)
        self.unvouched: set[int] = set()  # Positions found to be in what could be a secret.
        self._chosen: Ints | None = None
        self._sorted: Ints = chain.sorted
        self.counts: Ints = chain.counts  # Of each word, in the messages to speak from.
        self._first_of: Ints = chain.first_of
        if only is not None or len(erased) > len(self._holds) / 2:
            # One member may be a thousandth of a channel, so their words get an index of their own.
            self._chosen = np.flatnonzero(self._holds.take(sentences.message))
            positions = ranges(sentences.starts[self._chosen], sentences.lengths[self._chosen])
            self._sorted = positions[chain.text[positions].argsort(kind="stable")]
            self.counts = np.bincount(chain.text[positions], minlength=chain.state_count)
            self._first_of = np.append(0, self.counts.cumsum())

    def survives(self, sentences: Ints) -> Flags:
        return self._survives.take(self.voice.sentences.message.take(sentences))

    def may_join(self, heads: Ints, tails: Ints) -> Flags:
        """Tell for each pair of sentences whether a seam may join them.

        In a crowd, two members must have written them, or one could dictate both halves of a post.
        """
        allowed = self.survives(heads) & self.survives(tails)
        if self._mixes_authors:
            authors, message = self.voice.conversation.authors, self.voice.sentences.message
            allowed &= authors[message[heads]] != authors[message[tails]]
        return allowed

    def holds(self, sentences: Ints) -> Flags:
        """Tell for each sentence whether it both survives and is among those to speak from."""
        return self._holds.take(self.voice.sentences.message.take(sentences))

    def laughter(self, sentences: Ints) -> Floats:
        """Return 0 for a sentence that drew no laugh, 1 for one, and a little more for many."""
        laughs = self._laughs[self.voice.sentences.message[sentences]]
        return np.where(laughs, 1 + _EXTRA_LAUGHS_WEIGHT * (1 - 1 / laughs.clip(1)), 0)

    def was_used(self, sentences: Ints) -> Flags:
        return self._was_used[self.voice.sentences.original[sentences]]

    def funny_sentences(self, limit: int) -> Ints:
        """Draw the last sentences of messages that drew a laugh, and that no recent post used."""
        sentences = self.voice.sentences
        messages = np.flatnonzero(self._laughs > 0)
        messages = messages[sentences.count_in[messages] > 0]
        found = sentences.last_in(messages)
        found = found[self.holds(found) & ~self.was_used(found)]
        return self.rng.permutation(found[sentences.lengths[found] >= MIN_WORDS])[:limit]

    def random_sentences(self, limit: int) -> Ints:
        """Draw sentences at random, so that what was sent more often comes up more often."""
        size = len(self.voice.sentences) if self._chosen is None else len(self._chosen)
        drawn: Ints = self.rng.choice(size, min(size, limit), replace=False)
        drawn = drawn if self._chosen is None else self._chosen[drawn]
        return drawn[self.survives(drawn)]

    def varied_sentences(self, limit: int) -> Ints:
        sentences = self.voice.sentences
        drawn = self.random_sentences(20 * limit + 40)  # Oversampled: a flood may fill most draws.
        drawn = drawn[sentences.lengths[drawn] > 1]
        return drawn[best(-self.rng.random(len(drawn)) * sentences.copies[drawn], limit)]

    def has(self, word: int) -> bool:
        if word == UNKNOWN:
            return False
        first, end = self._first_of[word : word + 2]
        places = self._sorted[first:end][:_MAX_PLACES_CHECKED]
        is_common = len(places) == _MAX_PLACES_CHECKED
        return is_common or bool(self.survives(self.voice.sentences.at(places)).any())

    def places_of(self, run: Sequence[int], limit: int) -> Ints:
        chain = self.voice.chain
        if self._chosen is None:
            found: Ints = np.asarray(chain.occurrences(run))
        else:
            first = self._first_of[run[-1]]
            found = self._sorted[first : first + self.counts[run[-1]]] - len(run) + 1
            for offset, word in enumerate(run):
                found = found[chain.text[found + offset] == word]
        if len(found) > limit:
            found = found[self.rng.integers(len(found), size=limit)]
        found = found + len(run) - 1
        return found[self.survives(self.voice.sentences.at(found))]

    def partners(self, positions: Ints, each: int) -> tuple[Ints, Ints]:
        """Pair each position with up to `each` that have the same word, erased or not."""
        counts = self.counts[self.voice.chain.text[positions]]
        draws = np.minimum(counts, each)
        # Evenly spaced picks have varied continuations, and cover every use of a rare word.
        shares = (ranges(np.zeros_like(draws), draws) + self.rng.random()) / draws.repeat(draws)
        positions = positions.repeat(draws)
        picks = (shares * counts.repeat(draws)).astype(np.int64)
        return positions, self._sorted[self._first_of[self.voice.chain.text[positions]] + picks]

    def uses(self, run: Sequence[int]) -> tuple[Ints, Ints]:
        """Return where a run ends in the messages that survive, and the rows of those messages."""
        found = np.asarray(self.voice.chain.occurrences(run))
        found = found[:: 1 + len(found) // _MAX_USES_CHECKED] + len(run) - 1
        messages = self.voice.sentences.message[self.voice.sentences.at(found)]
        return found[self._survives[messages]], messages[self._survives[messages]]

    def witnesses(self, run: Sequence[int], wanted: int, by: Ints | None = None) -> list[int]:
        """Return where `wanted` authors, or values of a column `by`, have a run, or nothing."""
        found, messages = self.uses(run)
        sources = (self.voice.conversation.authors if by is None else by)[messages]
        # Each member's latest is the likeliest to have been seen since a restart.
        latest = found[::-1][np.unique(sources[::-1], return_index=True)[1]]
        return np.sort(latest)[-wanted:].tolist() if len(latest) >= wanted else []

    @lazy
    def _was_used(self) -> Flags:
        sentences = self.voice.sentences
        posted, _ = self.voice.conversation.rows_of(self.rules.posts.source_ids)
        used = ranges(sentences.first_in[posted], sentences.count_in[posted])
        was_used = np.zeros(len(sentences), bool)
        was_used[sentences.original[used]] = True
        return was_used

    @lazy
    def _laughs(self) -> Ints:
        conversation, written = self.voice.conversation, self.voice.written_laughs
        reactions = self.rules.laughs
        laughs = np.zeros(len(self._holds), np.int16)
        rows, copies = conversation.rows_of(reactions)
        laughs[rows] = np.fromiter(reactions.values(), float).clip(0, _MAX_LAUGHS).repeat(copies)
        surviving = written[self._survives[written]]
        causes, counts = np.unique(conversation.answered[surviving], return_counts=True)
        laughs[causes] += counts.clip(max=_MAX_LAUGHS)
        return laughs
