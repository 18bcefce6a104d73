"""What must not be said in a server: its own blocks, and the built-in filter.

Blocking too much costs one candidate sentence among hundreds, so doubts go that way.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from shaney.text.blocklist.entries import Entries
from shaney.text.blocklist.filter import Filter, WordFilter
from shaney.text.blocklist.phrases import normalise

__all__ = ["Blocklist", "Filter", "built_in", "for_server", "parse"]


class Blocklist:
    """Finds blocked phrases in text, along with what the filter beneath them keeps out."""

    def __init__(self, phrases: Iterable[str] = (), beneath: WordFilter | None = None) -> None:
        self._entries = Entries(phrases)
        self._beneath = beneath

    def found_in(self, text: str) -> bool:
        if any(self._entries.all_in(text)):
            return True
        return self._beneath is not None and self._beneath.found_in(text)


@lru_cache(maxsize=256)
def for_server(
    blocked: frozenset[str],
    level: Filter,
    language: str | None = None,
    allowed: frozenset[str] = frozenset(),
) -> Blocklist:
    """A server's own blocked phrases, on top of its filter. What it allows lifts no block."""
    beneath = None if level == "off" else WordFilter(level, language or "en", allowed)
    return Blocklist([*blocked, *_emoji_named(blocked)], beneath)


def built_in(level: Filter = "slurs") -> Blocklist:
    """The filter as it is where nothing has been chosen. `strict` includes `slurs`."""
    return for_server(frozenset(), level)


def parse(typed: str) -> list[str]:
    """Split a typed list at its commas, into entries as they are stored."""
    entries = (normalise(entry) for entry in re.split(r"[,，、\n]", typed))
    return list(dict.fromkeys(filter(None, entries)))


def _emoji_named(phrases: frozenset[str]) -> list[str]:
    """The emoji that these phrases name, so that blocking `eggplant` blocks its picture too."""
    if not phrases:
        return []
    from emoji import emojize  # Slow to import.

    names = [f":{phrase.strip(':').replace(' ', '_')}:" for phrase in phrases]
    emoji = [emojize(name, language="alias") for name in names]
    return [each for each in emoji if each not in names]
