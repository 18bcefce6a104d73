"""What a voice has said lately in one place, so that it does not repeat itself."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from shaney.text.sentences import sentences
from shaney.text.words import fold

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
