"""What must not be said in a server: its own blocks, and the built-in filter.

A doubtful match counts, since blocking too much costs only one candidate among hundreds.
The filter has a file for each language, such as `lists/de.toml`. `lists/NOTICE` says what it holds.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from shaney.text.blocklist.entries import Entries
from shaney.text.blocklist.phrases import normalise
from shaney.text.patterns import UNSPACED, Match, Pattern

Filter = Literal["off", "slurs", "strict"]
Words = frozenset[str]

_ALTERNATIVES = re.compile(r"\{(.*?)\}")
_WORD_BREAK = re.compile(r"[ '*-]")
_NOT_LATIN = Pattern(r"(?V1)[\p{L}--\p{Latin}]")
_UNSPACED = Pattern(f"[{UNSPACED}]")
_IN_A_WORD = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{N}]"
_QUANTITY = Pattern(rf"(?i)(?<!{_IN_A_WORD})\d[\d.,]*\d[a-z]s?(?!{_IN_A_WORD})")  # 600k


class WordFilter(NamedTuple):
    """The listed words, less those that pass in a language or are allowed.

    What passes excuses only the entry that is found in it, and only there. So in French `tard`
    passes but `lib-tard` does not, and `Maine Coon` does nothing for the rest of its sentence.
    """

    level: Filter
    language: str
    allowed: Words

    def found_in(self, text: str) -> bool:
        return not all(self._is_excused(entry, text) for entry in _entries_in(text, self.level))

    def _is_excused(self, entry: str, text: str) -> bool:
        if entry in self.allowed or entry.rstrip("*") in self.allowed:
            return True

        def erase_if_it_has_entry(match: Match) -> str:
            alone_and_as_emoji = f"{match[0]} :{match[0]}:"
            return " " if entry in _entries_in(alone_and_as_emoji, self.level) else match[0]

        rest = whole = unicodedata.normalize("NFC", text)
        folded = whole.casefold()
        passing = [*_passing_in(self.language), *self.allowed, *(f"{w}s" for w in self.allowed)]
        present = (phrase for phrase in passing if _WORD_BREAK.split(phrase)[0] in folded)
        for pattern in [_QUANTITY, *map(_literal_pattern, present)]:
            rest = pattern.sub(erase_if_it_has_entry, rest)
        return rest != whole and entry not in _entries_in(rest, self.level)


def is_listed(text: str) -> bool:
    return any(_entries_in(text, "strict"))


def read_lists(name: str) -> dict[str, list[str]]:
    """Return each language's list of a name, with `cat{,s}` turned into `cat` and `cats`."""
    lists: dict[str, list[str]] = {language: [] for language in _files()}
    for language, tables in _files().items():
        for line in filter(None, tables.get(name, "").splitlines()):
            choices = (part.split(",") for part in _ALTERNATIVES.split(line))
            lists[language] += map("".join, product(*choices))
    return lists


@cache
def _files() -> dict[str, dict[str, str]]:
    """Parse each language's file once, for all the lists that it holds."""
    paths = sorted(Path(__file__).with_name("lists").glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}


def _entries_in(text: str, level: Filter) -> Iterator[str]:
    yield from _entries(level, latin=True).all_in(text)
    if _NOT_LATIN.search(text):  # These need Unicode's table of lookalikes, which is slow to load.
        yield from _entries(level, latin=False).all_in(text)


@cache
def _entries(level: Filter, latin: bool) -> Entries:
    names = ["slurs", "abuse", "swearing"] if level == "strict" else ["slurs", "abuse"]
    listed = (entry for name in names for each in read_lists(name).values() for entry in each)
    return Entries(entry for entry in listed if latin != bool(_NOT_LATIN.search(entry)))


@cache
def _passing_in(language: str) -> list[str]:
    elsewhere = read_lists("pass_elsewhere")
    elsewhere.pop(language, None)
    here = read_lists("pass_here").get(language, [])
    lists = [here, *elsewhere.values(), *read_lists("pass_anywhere").values()]
    return [phrase for each in lists for phrase in each]


@lru_cache(maxsize=1024)
def _literal_pattern(phrase: str) -> Pattern:
    """Make the pattern for a phrase in any case, but in no disguise."""
    words = map(re.escape, re.split(r"[ -]", phrase.removesuffix("*")))
    source = "[ _-]".join(words).replace("'", "['’]?")
    if phrase.endswith("*"):
        source += f"{_IN_A_WORD}*"
    if not _UNSPACED.search(phrase):
        source = f"(?<!{_IN_A_WORD}){source}(?!{_IN_A_WORD})"
    return Pattern(f"(?V1i){source}")


class Blocklist:
    """Blocked phrases, and optionally the built-in filter as well."""

    def __init__(self, phrases: Iterable[str] = (), word_filter: WordFilter | None = None) -> None:
        self._entries = Entries(phrases)
        self._filter = word_filter

    def found_in(self, text: str) -> bool:
        return any(self._entries.all_in(text)) or bool(self._filter and self._filter.found_in(text))


@lru_cache(maxsize=256)
def for_server(
    blocked: Words, level: Filter, language: str | None = None, allowed: Words = frozenset()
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


def _emoji_named(phrases: Words) -> list[str]:
    """Return the emoji that the phrases name, so that blocking `eggplant` blocks 🍆 too."""
    if not phrases:
        return []
    from emoji import emojize  # Slow to import.

    names = [f":{phrase.strip(':').replace(' ', '_')}:" for phrase in phrases]
    emoji = [emojize(name, language="alias") for name in names]
    return [each for each in emoji if each not in names]
