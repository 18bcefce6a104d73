"""Shared patterns, and those that need Unicode properties, which the standard `re` lacks."""

from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import TypeVar

import regex

CUSTOM_EMOJI = r"<a?:\w{1,32}:\d{1,20}>"
# The scripts that are written without spaces between words, as the inside of a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

Match = regex.Match[str]
T = TypeVar("T")

_MAX_CACHED_CHARS = 24  # Characters.


class Pattern:
    """A `regex` pattern that keeps the interpreter's lock while it matches.

    By default each call lets go of it, and then waits behind a busy thread for a hundred
    times as long as the match took.
    """

    def __init__(self, source: str, flags: int = 0) -> None:
        compiled = regex.compile(source, flags)
        self.match = partial(compiled.match, concurrent=False)
        self.fullmatch = partial(compiled.fullmatch, concurrent=False)
        self.search = partial(compiled.search, concurrent=False)
        self.findall = partial(compiled.findall, concurrent=False)
        self.split = partial(compiled.split, concurrent=False)
        self.sub = partial(compiled.sub, concurrent=False)


def cached_if_short(function: Callable[[str], T]) -> Callable[[str], T]:
    """Remember a function's results for short texts. In Chinese, a whole message is one chunk."""
    cached = lru_cache(maxsize=8192)(function)

    @wraps(function)
    def call(text: str) -> T:
        return cached(text) if len(text) <= _MAX_CACHED_CHARS else function(text)

    return call


UNSPACED_RUN = Pattern(rf"([{UNSPACED}][{UNSPACED}\p{{Mn}}]*+)(?<!\ufe0f)")
