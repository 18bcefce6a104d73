"""What a voice has said lately in one place, so that it wears no line out."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Self

from shaney.text.sentences import sentences
from shaney.text.words import fold

_POSTS_KEPT = 200
_MESSAGES_RESTING = 1000  # Those of about five hundred posts.
_MAX_RUN_REUSED = 4
_LAST_POSTS = 3  # A reader still has these in mind, and would notice even three words again.
_MAX_RUN_FROM_LAST_POSTS = 2
_POSTS_COMPARED_BY_OPENER = 20
_MAX_POSTS_WITH_ONE_OPENER = 4


class RecentPosts:
    """The words of the latest posts, and the ids of the messages that they came from.

    It never changes, so that an utterance can be composed on any thread.
    """

    def __init__(self) -> None:
        self._posts = ""  # A line for each. One string takes a fraction of the room of many.
        self.resting_ids = array("q")

    def with_post(self, text: str, message_ids: Iterable[int] = ()) -> Self:
        """Return a copy that also remembers one more post."""
        later = copy(self)
        post = spaced([word for words in sentences(text) for word in words])
        later._posts = "\n".join([*self._last(_POSTS_KEPT - 1), post])
        later.resting_ids = (self.resting_ids + array("q", message_ids))[-_MESSAGES_RESTING:]
        return later

    def shares_run(self, words: Sequence[str], max_run: int) -> bool:
        """Tell whether any post has more of some words in a row than is allowed."""
        return shares_run(words, self._posts, max_run)

    def recalls(self, words: Sequence[str]) -> bool:
        """Tell whether a sentence would remind a reader of a post, and above all of the last."""
        return self.has_just_said(words) or self.shares_run(words, _MAX_RUN_REUSED)

    def has_just_said(self, words: Sequence[str]) -> bool:
        """Tell whether the last posts have all of some words, or three of them in a row."""
        return shares_run(words, "\n".join(self._last(_LAST_POSTS)), _MAX_RUN_FROM_LAST_POSTS)

    def worn_openers(self) -> set[str]:
        """Return the folded words that have opened too many of the latest posts."""
        openers = [
            word for post in self._last(_POSTS_COMPARED_BY_OPENER) for word in post.split()[:1]
        ]
        counts = Counter(openers)
        return {word for word in counts if counts[word] >= _MAX_POSTS_WITH_ONE_OPENER}

    def worn_words(self) -> set[str]:
        """Return the folded words that more than one of the last posts have."""
        counts = Counter(word for post in self._last(_LAST_POSTS) for word in set(post.split()))
        return {word for word in counts if counts[word] > 1}

    def _last(self, count: int) -> list[str]:
        return self._posts.rsplit("\n", count)[-count:] if self._posts else []


def spaced(words: Sequence[str]) -> str:
    """Join words, folded, so that a run of them can be sought as a substring."""
    return f" {' '.join(map(fold, words))} "


def shares_run(words: Sequence[str], spaced_text: str, max_run: int) -> bool:
    """Tell whether a text has all of some words in a row, or more of them than is allowed."""
    length = min(max_run + 1, len(words))
    runs = (words[start : start + length] for start in range(len(words) - length + 1))
    return bool(spaced_text) and any(spaced(run) in spaced_text for run in runs)
