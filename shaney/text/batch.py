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

_CUT = "\x03"
_ANYTHING = pcre2.compile("")
_TEXTS_PER_BATCH = 2000  # So few stay in the processor's cache.


def join(texts: Sequence[str]) -> str:
    batch = rejoin(texts)
    if _CUT in batch or batch.count("\0") > len(texts) + 1:
        return join([text.replace("\0", "").replace(_CUT, "") for text in texts])
    try:
        _ANYTHING.search(batch)  # Python keeps the UTF-8 that this asks for.
    except UnicodeEncodeError:
        return batch.encode(errors="ignore").decode()  # PCRE2 refuses lone surrogates.
    return batch


def rejoin(parts: Sequence[str]) -> str:
    """Join texts that came out of a batch, and so need no checks."""
    return "\n\0\n".join(["", *parts, ""])[1:-1]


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
        if not self.is_in(batch):
            return batch
        parts = self._cut(batch)
        matches = rejoin(parts[1::2])
        if (changed := change(matches)) == matches:
            return batch  # Python has its UTF-8 already.
        parts[1::2] = split(changed)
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


def in_batches(texts: Sequence[str], change: Callable[[list[str]], list[str]]) -> list[str]:
    """Change texts a batch at a time. ASCII ones go apart, since their batch needs no encoding."""
    results: list[str] = []
    for start in range(0, len(texts), _TEXTS_PER_BATCH):
        some = texts[start : start + _TEXTS_PER_BATCH]
        is_ascii = list(map(str.isascii, some))
        groups = (list(filterfalse(str.isascii, some)), list(compress(some, is_ascii)))
        changed = [iter(change(group) if group else ()) for group in groups]
        results += map(next, map(changed.__getitem__, is_ascii))
    return results
