"""What must not be said in a server: its own blocks, and the built-in filter.

A doubtful match counts, since blocking too much costs only one candidate among hundreds.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from shaney.text.blocklist.entries import Entries
from shaney.text.blocklist.filter import Filter, WordFilter
from shaney.text.blocklist.phrases import normalise

__all__ = ["Blocklist", "Filter", "built_in", "for_server", "parse"]


class Blocklist:
    """Blocked phrases, and optionally the built-in filter as well."""

    def __init__(self, phrases: Iterable[str] = (), word_filter: WordFilter | None = None) -> None:
        self._entries = Entries(phrases)
        self._filter = word_filter

    def found_in(self, text: str) -> bool:
        if any(self._entries.all_in(text)):
            return True
        return self._filter is not None and self._filter.found_in(text)


@lru_cache(maxsize=256)
def for_server(
    blocked: frozenset[str],
    level: Filter,
    language: str | None = None,
    allowed: frozenset[str] = frozenset(),
) -> Blocklist:
    """Return a server's blocks and filter. An allowed word passes the filter, but not a block."""
    word_filter = None if level == "off" else WordFilter(level, language or "en", allowed)
    return Blocklist([*blocked, *_emoji_named(blocked)], word_filter)


def built_in(level: Filter = "slurs") -> Blocklist:
    """Return the filter with no server's choices. `strict` includes `slurs`."""
    return for_server(frozenset(), level)


def parse(typed: str) -> list[str]:
    entries = (normalise(entry) for entry in re.split(r"[,，、\n]", typed))
    return list(dict.fromkeys(filter(None, entries)))


def _emoji_named(phrases: frozenset[str]) -> list[str]:
    """Return the emoji that the phrases name, so that blocking `eggplant` blocks 🍆 too."""
    if not phrases:
        return []
    from emoji import emojize  # Slow to import.

    names = [f":{phrase.strip(':').replace(' ', '_')}:" for phrase in phrases]
    emoji = [emojize(name, language="alias") for name in names]
    return [each for each in emoji if each not in names]
