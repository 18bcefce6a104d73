"""Reading a text by the word lists in languages.toml: its language, and the role of each word.

das       WLAN      Passwort  ist   rutabaga
HARMLESS  HARMLESS  PASSWORD  LINK  UNKNOWN
"""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property
from importlib.resources import files
from itertools import chain
from typing import Any, NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from shaney.text.patterns import CUSTOM_EMOJI

# Latin, Greek, Cyrillic, Hebrew, Arabic and Devanagari, once folded: the words between spaces.
_LETTER = r"[a-z\dß-ɏ\u0370-\u052f\u05d0-\u05ea\u0620-\u065f\u0900-\u0963]"
_ENDING = r"[ぁ-ん가-힣]"
_THAI = "\u0e00"  # From here on, the scripts of the lists put no space after a word.
# From Latin to Arabic, more accented Latin and Greek, an apostrophe, and full-width forms
_FOLDABLE = re.compile(r"[\x80-\u06ff\u1e00-\u1fff’－０-９Ａ-Ｚａ-ｚ]")
_PLAINER = dict(zip("ıłøđςةى’", "ilodσهي'", strict=True))
_PLAIN_WORD = re.compile(f"{_LETTER}++")
_WORD = re.compile(rf"{_LETTER}++|\w")
_MARKS = (
    r"(?P<END>[.!?…]++(?!\S)|[!?](?=[^ -~])|[。！？؟।\n])"
    r"|(?P<LINK>(?!(?<= ):\S(?!\S))(?:[-=]>|[:=→：＝])|(?<= )[-–—](?= ))"  # but not " :)"
    r"|(?P<COMMA>[,;،、，])|(?P<QUOTE>(?<![^ ])[\"“„«](?=\w)|[「『])"
    r"|(?P<NUMBER>\d(?:[ -]?\d){2,}+)"
)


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


class Token(NamedTuple):
    """A word, phrase or mark, and where it stands in its text."""

    role: Role
    start: int
    end: int


def _plain(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).lower()[0]
    return _PLAINER.get(plain, plain)


_FOLDING = {
    ord(each): _plain(each)
    for each in map(chr, chain(range(0x2020), range(0xFF10, 0xFF5B)))
    if each.isascii() or _FOLDABLE.match(each)
}


def folded(text: str) -> str:
    """A text in lower case, without accents or full-width forms, and of the same length."""
    if text.isascii() or not _FOLDABLE.search(text):
        return text.lower()
    return text.translate(_FOLDING)


class Language:
    """One language's words, with those that all languages share."""

    def __init__(self, section: dict[str, Any], shared: dict[str, Any]) -> None:
        self.needs_link: bool = section.get("needs_link", False)
        self.roles = _roles(shared) | _roles(section)

    def tokens(self, text: str) -> list[Token]:
        """The words and marks of a folded text, in order."""
        pattern, roles = self._reader
        tokens, unknown = [], Role.UNKNOWN
        for found in pattern.finditer(text):
            if found.lastgroup:
                role = Role[found.lastgroup]
            elif found.lastindex:
                role = roles[found.lastindex - 1]
            else:
                role = self.roles.get(found[0], unknown)
            tokens.append(Token(role, *found.span()))
        return tokens

    @cached_property
    def _reader(self) -> tuple[re.Pattern[str], list[Role]]:
        """A pattern with a group for each entry that is no plain word, and the groups' roles."""
        entries = [entry for entry in self.roles if not _PLAIN_WORD.fullmatch(entry)]
        entries.sort(key=lambda entry: len(entry.strip("*")), reverse=True)
        groups = "|".join(f"{_pattern(entry)}()" for entry in entries)
        pattern = f"(?! )(?:{groups}|(?P<HARMLESS>{CUSTOM_EMOJI})|{_MARKS}|{_WORD.pattern})"
        return re.compile(pattern), [self.roles[entry] for entry in entries]


class Cues:
    """A quick look for the cues with some roles, in all languages at once."""

    def __init__(self, *roles: Role) -> None:
        self._claims: dict[str, list[Language]] = {}
        self._open_ended = set()  # The stems that may have more letters after them.
        # A language in which a cue is an everyday word comes last, and so loses a tie.
        for wanted in (roles, [Role.UNRELATED]):
            for language in _LANGUAGES:
                for entry, role in language.roles.items():
                    stem = entry.strip("*")
                    if role in wanted and (role in roles or stem in self._claims):
                        self._claims.setdefault(stem, []).append(language)
                        if entry.endswith("*") or stem[-1] >= _THAI:
                            self._open_ended.add(stem)
        self._stems = AhoCorasick(list(self._claims), implementation=Implementation.DFA)

    def languages(self, text: str) -> list[Language]:
        """For each cue in a folded text, the language that has it and knows most of the words."""
        stems = [stem for stem, _ in self.find(text)]
        if not stems:
            return []
        words = _KNOWN_IN.keys() & set(_WORD.findall(text))
        known = Counter(chain.from_iterable(map(_KNOWN_IN.__getitem__, words)))
        return [max(self._claims[stem], key=known.__getitem__) for stem in dict.fromkeys(stems)]

    def find(self, text: str) -> Iterator[tuple[str, int]]:
        """Yield each cue in a folded text, with its start."""
        for _, start, end in self._stems.find_matches_as_indexes(text, overlapping=True):
            stem = text[start:end]
            if stem in self._open_ended or not "a" <= text[end : end + 1] <= "z":
                yield stem, start


def _roles(section: dict[str, Any]) -> dict[str, Role]:
    """Each spelling of each entry in a section, with its role."""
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


def _by_word(languages: Iterable[Language]) -> dict[str, list[Language]]:
    known_in: dict[str, list[Language]] = {}
    for language in languages:
        for entry, role in language.roles.items():
            if role not in (Role.UNRELATED, Role.PASSWORD, Role.DOUBTFUL, Role.CODE):
                known_in.setdefault(entry, []).append(language)
    return known_in


SECTIONS = tomllib.loads((files(__package__) / "languages.toml").read_text("utf-8"))
_SHARED = SECTIONS.pop("shared")
_LANGUAGES = [Language(section, _SHARED) for section in SECTIONS.values()]
_KNOWN_IN = _by_word(_LANGUAGES)
