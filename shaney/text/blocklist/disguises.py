"""Seeing through the letters that people swap in to get past a filter.

The patterns for disguised phrases are slow to compile and to run, so outlines rule most out first.
An outline is a text's letters, less repeats, and less those that its symbols could stand for.
A phrase can be in a text only if its outline is in the text's.
"""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from string import ascii_letters

import msgspec

from shaney.text.blocklist.affixes import fold
from shaney.text.blocklist.phrases import normalise
from shaney.text.patterns import Pattern

# Accents and strokes. Other scripts' own marks, such as Hindi's vowels, are part of the word.
_DECORATION = Pattern(r"(?V1)[[\p{M}&&\p{Script=Inherited}\u0483-\u0489]--[\u3099\u309a]]")
_LATIN_LETTERS = set(ascii_letters)
_NAMED_LETTER = re.compile(
    r"(?:LATIN|REGIONAL INDICATOR).* LETTER (?:[A-Z]+ )*?([A-Z])(?: WITH.*)?$"
)

# Signs that would become letters and cling to the word before them: ™, ª, № and ㎏
_SIGN = r"\p{Decomposition_Type=Super}\p{Decomposition_Type=Square}[\p{So}&&[℀-⅏]]"
_SYMBOLS_AS_LETTERS = dict(zip("¢©®†+×¥", "ccrttxy", strict=True))
_LETTER_OR_SIGN = Pattern(rf"(?V1)[{_SIGN}{''.join(_SYMBOLS_AS_LETTERS)}]")

# The symbols that people type in place of each letter
STAND_INS = {
    "a": "4@*", "b": "8", "e": "3€£*", "g": "69", "i": "1l!¡|*", "l": "1!¡|£",
    "o": "0°*", "s": "5$§", "t": "7", "u": "v*",
}  # fmt: skip
# ponies, wolves, knives and firemen: the ending of a word, and what the plural has instead
CHANGING_ENDINGS = [
    (re.compile(r"(?m)(?<=..)y$"), "ies"),
    (re.compile(r"(?m)(?:(?<=l)|(?<=ea|oa|ar|oo|ie))f$|(?<=i)fe$"), "ves"),
    (re.compile(r"(?m)man$"), "men"),
]
_AS_ONE_LETTER = str.maketrans("8697lv", "bggtiu")  # Merged, so they are not ambiguous.
_NON_LETTERS = re.compile(r"[^\w\n]|[\d_]")
_REPEATED = re.compile(r"(.)(?=\1)")
_FINAL_MARKS = re.compile(r"(?m)(?:[^\w\n]|_)+$")


def readings(text: str) -> set[str]:
    """Return a text's plain forms. A symbol may be a letter (`¢at`) or not (`cat™`)."""
    other = _LETTER_OR_SIGN.sub(lambda symbol: _SYMBOLS_AS_LETTERS.get(symbol[0], " "), text)
    return set(map(plain, {text, other}))


def plain(text: str) -> str:
    """Put a text in lower case, without accents, and with Latin letters for their lookalikes."""
    if text.isascii():
        return text.lower()
    bare = _DECORATION.sub("", unicodedata.normalize("NFKD", text))
    return fold(normalise("".join(map(_as_latin, bare))))


def candidates(plain_phrases: frozenset[str], plain_text: str) -> list[str]:
    """Return the phrases that could be in a text, going by their outlines."""
    ambiguous = _ambiguous_letters(plain_text)
    outline = _outline(plain_text.replace("\n", ""), ambiguous)
    index = _index(plain_phrases, ambiguous)
    starts = index.keys() & {"", *outline, *map("".join, pairwise(outline))}
    return [phrase for start in starts for phrase, stem in index[start] if stem in outline]


@lru_cache(maxsize=4096)
def _as_latin(character: str) -> str:
    name = "" if character.isascii() else unicodedata.name(character, "")
    if named := _NAMED_LETTER.search(name):
        return named[1]
    if name.startswith(("CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "LISU", "LATIN")):
        for form in (character, character.lower(), character.upper()):
            for other in msgspec.json.decode(_lookalikes().get(form, b"[]")):
                if other["c"] in _LATIN_LETTERS:
                    return "i" if form.isupper() and other["c"] == "l" else str(other["c"])
    return character


@cache
def _lookalikes() -> dict[str, msgspec.Raw]:
    """Index Unicode's table of lookalikes. Importing its package would decode and keep 8 MB."""
    table = files("confusable_homoglyphs").joinpath("confusables.json").read_bytes()
    return msgspec.json.decode(table, type=dict[str, msgspec.Raw])


@lru_cache(maxsize=512)
def _index(plain_phrases: frozenset[str], ambiguous: str) -> dict[str, list[tuple[str, str]]]:
    """Group phrases, each with the outline that its plural shares, by its first two letters."""
    stems = _FINAL_MARKS.sub("", "\n".join(plain_phrases))
    for ending, _ in CHANGING_ENDINGS:
        stems = ending.sub("", stems)
    index: dict[str, list[tuple[str, str]]] = {}
    for phrase, stem in zip(plain_phrases, _outline(stems, ambiguous).split("\n"), strict=False):
        index.setdefault(stem[:2], []).append((phrase, stem))
    return index


def _ambiguous_letters(plain_text: str) -> str:
    """Return the letters that a text's symbols could stand for."""
    present = set(plain_text.translate(_AS_ONE_LETTER))
    letters = (letter for letter, symbols in STAND_INS.items() if not present.isdisjoint(symbols))
    return "".join(letters).translate(_AS_ONE_LETTER)


def _outline(plain_lines: str, ambiguous: str) -> str:
    letters = _NON_LETTERS.sub("", plain_lines.translate(_AS_ONE_LETTER))
    for letter in ambiguous:
        letters = letters.replace(letter, "")
    return _REPEATED.sub("", letters)
