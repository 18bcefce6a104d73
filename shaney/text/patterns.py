"""Shared patterns, and those that need Unicode properties, which the standard `re` lacks."""

from functools import partial

import regex

CUSTOM_EMOJI = r"<a?:\w{1,32}:\d{1,20}>"
# The scripts that are written without spaces between words, as the inside of a character class.
UNSPACED = (
    r"\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}"
)

Match = regex.Match[str]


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
