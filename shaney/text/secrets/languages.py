"""Reading a text by the word lists in languages.toml: its language, and the role of each word.

das       WLAN      Passwort  ist   rutabaga
HARMLESS  HARMLESS  PASSWORD  LINK  UNKNOWN
"""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache, cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from shaney.text.batch import Rule
from shaney.text.patterns import CUSTOM_EMOJI

# Latin, Greek, Cyrillic, Hebrew, Arabic and Devanagari, once folded: the words between spaces.
_LETTER = r"[a-z\dß-ɏ\u0370-\u052f\u05d0-\u05ea\u0620-\u065f\u0900-\u0963]"
_WORD = re.compile(rf"{_LETTER}++|\w")
_ENDING = r"[ぁ-ん가-힣]"
_THAI = "\u0e00"  # From here on, the scripts of the lists put no space after a word.
# From Latin to Arabic, more accented Latin and Greek, an apostrophe, and full-width forms
_FOLDABLE = [
    *range(0x700), *range(0x1E00, 0x2000), ord("’"),
    *range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B),
]  # fmt: skip
_PLAINER = dict(zip("ıłøđςةى’", "ilodσهي'", strict=True))
_MARKS = rf"""{CUSTOM_EMOJI} (*:HARMLESS)
    | (?: [.!?…]++ (?!\S) | [!?] (?= [^ -~] ) | [。！？؟।\n] ) (*:END)
    | (?! (?<=[ ]) :\S (?!\S) ) (?: [-=]> | [:=→：＝] | (?<=[ ]) [-–—] (?=[ ]) ) (*:LINK)  # not :)
    | [,;،、，] (*:COMMA)
    | (?: (?<! [^ ] ) ["“„«] (?=\w) | [「『] ) (*:QUOTE)
    | \d (?: [ -]?\d ){{2,}}+ (*:NUMBER)"""


class Role(StrEnum):
    """What a word or mark does in a sentence. A value in lower case names a list in the file."""

    UNRELATED = "unrelated"
    PASSWORD = "passwords"
    DOUBTFUL = "doubtful"
    CODE = "codes"
    LINK = "links"
    CHANGE = "changes"
    RESULT = "results"
    BREAK = "breaks"
    REMARK = "remarks"
    HARMLESS = "harmless"
    UNKNOWN = "UNKNOWN"
    NUMBER = "NUMBER"
    COMMA = "COMMA"
    QUOTE = "QUOTE"
    END = "END"


CUE_ROLES = {Role.PASSWORD, Role.DOUBTFUL, Role.CODE}
_LIKE_CUES = {*CUE_ROLES, Role.UNRELATED}


def _plain(code: int) -> int:
    plain = unicodedata.normalize("NFKD", chr(code)).lower()[0]
    return ord(_PLAINER.get(plain, plain))


_FOLDING = np.arange(2**16, dtype="<u2")
_FOLDING[_FOLDABLE] = list(map(_plain, _FOLDABLE))


def folded(text: str) -> str:
    """A text in lower case, without accents or full-width forms, and of the same length."""
    if text.isascii():
        return text.lower()
    codes = np.frombuffer(text.encode("utf-16-le"), "<u2")
    return _FOLDING.take(codes).tobytes().decode("utf-16-le")


class Language:
    """One language's words, with those that all languages share."""

    def __init__(self, section: dict[str, Any], shared: dict[str, Role]) -> None:
        self.needs_link: bool = section.get("needs_link", False)
        self.roles = shared | _roles(section)

    def read(self, text: str) -> tuple[list[Role], list[int], list[int]]:
        """Return the role, start and end of each word, phrase and mark in a folded text."""
        parts = self._reader(text).split("\0")
        roles = [
            Role[name] if name else self.roles.get(word, Role.UNKNOWN)
            for name, word in zip(parts[1::3], parts[2::3], strict=True)
        ]
        del parts[1::3]
        edges = list(accumulate(map(len, parts)))
        return roles, edges[::2], edges[1::2]

    @cached_property
    def _reader(self) -> Rule:
        """A rule that sets each token apart, after its role's name unless it is a plain word."""
        entries = [entry for entry in self.roles if entry >= _THAI or not _WORD.fullmatch(entry)]
        entries.sort(key=lambda entry: len(entry.strip("*")), reverse=True)
        phrases = "|".join(f"{_pattern(entry)} (*:{self.roles[entry].name})" for entry in entries)
        pattern = rf"(?![ ]) (?: {phrases} | {_MARKS} | {_LETTER}++ | [\pL\pN_] )"
        return Rule(pattern, "\0${*MARK}\0$0\0")


class Cues:
    """A quick look for the cues of all languages at once."""

    def __init__(self, languages: Iterable[Language]) -> None:
        self._claims = defaultdict[str, list[tuple[Language, Role]]](list)  # By a cue's stem.
        self._open_ended = set()  # The stems that may have more letters after them.
        self._known_in = defaultdict[str, list[Language]](list)  # By any other word.
        for language in languages:
            for entry, role in language.roles.items():
                if role in _LIKE_CUES:
                    self._claims[entry.strip("*")].append((language, role))
                    if entry[-1] == "*" or entry[-1] >= _THAI:
                        self._open_ended.add(entry.strip("*"))
                else:
                    self._known_in[entry].append(language)
        self._stems = AhoCorasick(list(self._claims), implementation=Implementation.DFA)
        self._claimants = cache(self._find_claimants)

    def find(self, text: str) -> Iterator[tuple[str, int]]:
        """Yield each cue in a folded text, with its start."""
        for _, start, end in self._stems.find_matches_as_indexes(text, overlapping=True):
            stem = text[start:end]
            if stem in self._open_ended or not "a" <= text[end : end + 1] <= "z":
                yield stem, start

    def languages(self, text: str, *roles: Role) -> set[Language]:
        """For each cue in one of the roles, the language that has it and knows most of the text."""
        claims = {self._claimants(stem, roles) for stem, _ in self.find(text)} - {()}
        if not claims:
            return set()
        words = self._known_in.keys() & set(_WORD.findall(text))
        known = Counter(chain.from_iterable(map(self._known_in.__getitem__, words)))
        return {max(claimants, key=known.__getitem__) for claimants in claims}

    def _find_claimants(self, stem: str, roles: tuple[Role, ...]) -> tuple[Language, ...]:
        as_a_cue = [language for language, role in self._claims[stem] if role in roles]
        # A language in which a cue is an everyday word comes last, and so loses a tie.
        as_a_word = [language for language, role in self._claims[stem] if role is Role.UNRELATED]
        return (*as_a_cue, *as_a_word) if as_a_cue else ()


def _roles(section: dict[str, Any]) -> dict[str, Role]:
    return {
        spelling: role
        for role in reversed(Role)
        for entry in map(str.strip, folded(section.get(role.value, "")).split(","))
        for spelling in (entry, entry.replace(" ", "-"), entry.replace(" ", ""))
        if entry
    }


def _pattern(entry: str) -> str:
    stem = entry.strip("*")
    opening = f"{_LETTER}{{0,30}}?" if entry.startswith("*") else ""
    if stem[-1] >= _THAI:
        ending = f"{_ENDING}*+" if entry.endswith("*") else ""
    else:
        ending = f"{_LETTER}*+" if entry.endswith("*") else f"(?!{_LETTER})"
    return opening + re.escape(stem) + ending


SECTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_SHARED = _roles(SECTIONS.pop("shared"))
CUES = Cues(Language(section, _SHARED) for section in SECTIONS.values())
