"""Running a rule over many texts at once.

A *batch* is one string, in which each text lies between two lines that hold only a NUL:

    ␀⏎first text⏎␀⏎second text,⏎in two lines⏎␀

One pass of PCRE2 over a batch takes about a nanosecond for each character, where a Python call for
each text would take far longer. No rule may match a NUL, or a line break beside one.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress, filterfalse

import pcre2

HOLE = "\x1a"  # ASCII's "substitute", which stands where cleaning dropped something.
SKIP = "(*SKIP)(*FAIL)"  # After a pattern, this passes over whatever that has matched.
# Blank lines, and spaces that are doubled or at a line's ends. An empty text keeps its one line.
SPARE_SPACE = r"\n \K (?: (?<! \0\n ) \s++ | \s+ (?!\0) ) | [ ] (?: [ ]*+ (?=\n) | \K [ ]++ )"

Change = Callable[[str], str]

_CUT = "\0\0"


def join(texts: Sequence[str]) -> str:
    batch = "\n\0\n".join(["", *texts, ""])[1:-1]
    if batch.count("\0") > len(texts) + 1:
        return join([text.replace("\0", "") for text in texts])
    return batch.encode(errors="ignore").decode()  # PCRE2 refuses lone surrogates.


def split(batch: str) -> list[str]:
    return batch[2:-2].split("\n\0\n") if len(batch) > 1 else []


class Rule:
    """A verbose PCRE2 pattern, and what each match becomes: a template, or a function's result."""

    def __init__(self, pattern: str, replacement: str | Change = "") -> None:
        self._source = pattern
        self._replacement = replacement

    @cached_property
    def _pattern(self) -> pcre2.Pattern:
        return pcre2.compile(f"(*LF)(?mx){self._source}")

    def __call__(self, batch: str) -> str:
        if not self.is_in(batch):  # A search copies nothing.
            return batch
        if isinstance(self._replacement, str):
            changed: str = self._pattern.sub(self._replacement, batch)
            return changed
        parts = self._cut(batch)
        parts[1::2] = map(self._replacement, parts[1::2])
        return "".join(parts)

    def within(self, batch: str, change: Change) -> str:
        """Make a batch of the matches alone, change that, and put them back."""
        parts = self._cut(batch)
        if len(parts) > 1:
            parts[1::2] = split(change(join(parts[1::2])))
        return "".join(parts)

    def is_in(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def _cut(self, batch: str) -> list[str]:
        # The binding's own callbacks would count characters from the start for every match.
        parts: list[str] = self._pattern.sub(f"{_CUT}$0{_CUT}", batch).split(_CUT)
        return parts


def in_turn(*changes: Change) -> Change:
    def change_in_turn(batch: str) -> str:
        for change in changes:
            batch = change(batch)
        return batch

    return change_in_turn


def ascii_apart(texts: Sequence[str], change: Callable[[list[str]], list[str]]) -> list[str]:
    """Change the ASCII texts apart from the rest, since their batch needs no encoding."""
    is_ascii = list(map(str.isascii, texts))
    groups = (list(filterfalse(str.isascii, texts)), list(compress(texts, is_ascii)))
    changed = [iter(change(group) if group else ()) for group in groups]
    return list(map(next, map(changed.__getitem__, is_ascii)))
