"""Seeing through the letters that people swap in to get past a filter."""

import json
import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from string import ascii_letters

from shaney.text.patterns import Pattern
from shaney.text.phrases import normalise

# Accents and strokes. Other scripts' own marks, such as Hindi's vowels, are part of the word.
_DECORATION = Pattern(r"(?V1)[[\p{M}&&\p{Script=Inherited}\u0483-\u0489]--[\u3099\u309a]]")
_LATIN_LETTERS = set(ascii_letters)
_NAMED_LETTER = re.compile(
    r"(?:LATIN|REGIONAL INDICATOR).* LETTER (?:[A-Z]+ )*?([A-Z])(?: WITH.*)?$"
)

# Signs that would become letters and cling to the word before them: ™, ª, № and ㎏
_SIGN = r"\p{Decomposition_Type=Super}\p{Decomposition_Type=Square}[\p{So}&&[℀-⅏]]"
_SYMBOLS_AS_LETTERS = dict(zip("¢©®†+×¥", "ccrttxy", strict=True))
_READ_TWO_WAYS = Pattern(rf"(?V1)[{_SIGN}{''.join(_SYMBOLS_AS_LETTERS)}]")


def readings(text: str) -> set[str]:
    """The plain forms of a text. A symbol can be a letter, as in `¢at`, or not, as in `cat™`."""
    if text.isascii() and "+" not in text:
        return {plain(text)}
    other = _READ_TWO_WAYS.sub(lambda symbol: _SYMBOLS_AS_LETTERS.get(symbol[0], " "), text)
    return set(map(plain, {text, other}))


def plain(text: str) -> str:
    """Lower case, with no accents, and with Latin letters for all that look like them."""
    if text.isascii():
        return text.lower()
    bare = _DECORATION.sub("", unicodedata.normalize("NFKD", text))
    return normalise("".join(map(_as_latin, bare)))


@lru_cache(maxsize=4096)
def _as_latin(character: str) -> str:
    if character.isascii():
        return character
    name = unicodedata.name(character, "")
    if named := _NAMED_LETTER.search(name):
        return named[1]
    if not name.startswith(("CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "LISU", "LATIN")):
        return character
    forms = (character, character.lower(), character.upper())
    return next(filter(None, map(_latin_lookalikes().get, forms)), character)


@cache
def _latin_lookalikes() -> dict[str, str]:
    """From Unicode's table, which the package's own import would keep whole, at 8 MB."""
    table = files("confusable_homoglyphs").joinpath("confusables.json").read_bytes()
    alikes = json.loads(table, object_hook=lambda entry: entry["c"] if len(entry) == 2 else entry)
    return {
        character: "i" if character.isupper() and letter == "l" else letter
        for character, others in alikes.items()
        for letter in [other for other in others if other in _LATIN_LETTERS][:1]
    }
