"""The rules for what may be said: no parroting, nothing unfit to post, and nothing just said."""

import re
import sys
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from shaney.markov import MarkovChain
from shaney.text.blocklist.blocklist import Blocklist, built_in
from shaney.text.cleaning import is_clean
from shaney.text.sentences import sentences
from shaney.text.words import fold, is_punctuation, join_words
from shaney.voice.index.voice import Voice

# By a voice's token: walks that its last search with no topic found, and that are not said yet.
Spares = Mapping[object, Sequence[Sequence[int]]]

_MAX_POSTS = 200
_MAX_SOURCE_IDS = 1000  # About five hundred posts' worth.
_MAX_RUN_REUSED = 4
_LAST_POSTS = 3  # A reader still has these in mind, and would notice even three words again.
_MAX_RUN_FROM_LAST_POSTS = 2
_OPENER_WINDOW = 20  # Posts.
_MAX_OPENER_USES = 4

# Several rules read each prompt and each post, and splitting one is slow.
split = lru_cache(maxsize=16)(sentences)


_CUSTOM_EMOJI_ID = re.compile(r"<a?:\w+:(\d+)>")
_LEFT_OPEN = re.compile(r"¿++[^¿?]*+(?!\?)|¡++[^¡!]*+(?!!)")  # In Spanish.

MIN_WORDS = 3
MAX_RUN = 12
_MAX_SENTENCE_CHARS = 380  # Once escaped.


@dataclass(frozen=True)
class RecentPosts:
    """The words of the latest posts, and the ids of the messages that they came from."""

    lines: str = ""  # One for each post. One string takes far less memory than a list.
    source_ids: "array[int]" = field(default_factory=lambda: array("q"))
    spares: Spares = field(default_factory=dict)

    def with_post(
        self, text: str, message_ids: Iterable[int] = (), spares: Spares | None = None
    ) -> "RecentPosts":
        lines = "\n".join([*self._last(_MAX_POSTS - 1), spaced(text)])
        source_ids = self.source_ids + array("q", message_ids)
        return RecentPosts(lines, source_ids[-_MAX_SOURCE_IDS:], spares or {})

    def size(self) -> int:
        return sum(map(sys.getsizeof, vars(self).values()))

    def recalls(self, words: Sequence[str]) -> bool:
        """Tell whether a sentence would remind a reader of a post, and above all of the last."""
        return self.has_just_said(words) or shares_run(words, self.lines, _MAX_RUN_REUSED)

    def has_just_said(self, words: Sequence[str]) -> bool:
        return shares_run(words, "\n".join(self._last(_LAST_POSTS)), _MAX_RUN_FROM_LAST_POSTS)

    def overused_openers(self) -> set[str]:
        """Return the folded words that have opened too many of the latest posts."""
        counts = Counter(word for post in self._last(_OPENER_WINDOW) for word in post.split()[:1])
        return {word for word in counts if counts[word] >= _MAX_OPENER_USES}

    def overused_words(self) -> set[str]:
        counts = Counter(word for post in self._last(_LAST_POSTS) for word in set(post.split()))
        return {word for word in counts if counts[word] > 1}

    def _last(self, count: int) -> list[str]:
        return self.lines.rsplit("\n", count)[-count:] if self.lines else []


def spaced(text: str) -> str:
    """Join a text's words, folded, so that a run of them can be sought as a substring."""
    return f" {' '.join(fold(word) for words in split(text) for word in words)} "


def shares_run(words: Sequence[str], spaced_text: str, max_run: int) -> bool:
    """Tell whether a text has all the words in a row, or more than `max_run` of them."""
    length = min(max_run + 1, len(words))
    folded = list(map(fold, words))
    runs = (folded[start : start + length] for start in range(len(words) - length + 1))
    return any(f" {' '.join(run)} " in spaced_text for run in runs)


@dataclass(frozen=True)
class Rules:
    """The limits on one utterance, beyond those that hold for every utterance."""

    erased: Collection[int] = ()  # Ids of messages that the voice still holds, but must not use.
    only: Collection[int] | None = None  # Ids of the messages to speak from, if not all.
    blocked: Blocklist = field(default_factory=built_in)
    emoji_ids: Collection[int] | None = None  # The custom emoji that it may use, if not all.
    posts: RecentPosts = field(default_factory=RecentPosts)
    laughs: Mapping[int, int] = field(default_factory=dict)  # Laughing reactions, by message id.
    talk: Sequence[str] = ()  # The latest messages, which the voice may not hold yet.
    whole: Voice | None = None  # Of the whole chat, if the one that speaks holds only the newest.
    is_asked: bool = True  # If so, a mere "yes" or an echo of a post is better than silence.
    accepts: Callable[[str], bool] | None = None  # A further test of each sentence.

    def allows(self, text: str) -> bool:
        used = map(int, _CUSTOM_EMOJI_ID.findall(text))
        can_show = self.emoji_ids is None or all(each in self.emoji_ids for each in used)
        if not can_show or self.blocked.found_in(text):
            return False
        return self.accepts is None or self.accepts(text)

    def allows_sentence(self, words: Sequence[str]) -> bool:
        text = join_words(words)
        return (
            escaped_length(text) <= _MAX_SENTENCE_CHARS
            and not _is_repetitive([fold(word) for word in words])
            and not _LEFT_OPEN.search(text)
            # Recombined words could spell a heading, a list, a link or another bot's command.
            and is_clean(text)
            and len(split(text)) == 1
            and self.allows(text)
        )


def max_shared_run(word_count: int) -> int:
    """Return how many words in a row a sentence may share with a learned one."""
    return min(MAX_RUN, (7 * word_count + 5) // 10)  # 70%, rounded half up.


def parrots(words: Sequence[str], chain: MarkovChain) -> bool:
    """Tell whether a sentence is too short to be new, or copies too long a run of learned words."""
    states = chain.states(words)
    word_count = sum(not is_punctuation(word) for word in words)
    too_long = max_shared_run(word_count) + 1
    runs = (states[start : start + too_long] for start in range(len(states) - too_long + 1))
    return word_count < MIN_WORDS or any(map(chain.occurrences, runs))


def echoes(words: Sequence[str], spaced_text: str) -> bool:
    return shares_run(words, spaced_text, max_shared_run(len(words)))


def escaped_length(text: str) -> int:
    return len(text) + len(re.findall(r"[\\*_~|]", text))


def _is_repetitive(folded: Sequence[str]) -> bool:
    triples = list(zip(folded, folded[1:], folded[2:], strict=False))
    return (
        len(set(triples)) < len(triples)
        or any(first == second == third for first, second, third in triples)
        or 10 * len(set(folded)) < 6 * len(folded)  # Under 60% of its words differ.
    )
