"""Seeing through the letters that people swap in to get past a filter."""

import re
import unicodedata
from functools import lru_cache

from shaney.text.patterns import Pattern
from shaney.text.phrases import normalise

# Accents and strokes. Other scripts' own marks, such as Hindi's vowels, are part of the word.
_DECORATION = Pattern(r"(?V1)[[\p{M}&&\p{Script=Inherited}\u0483-\u0489]--[\u3099\u309a]]")
_NAMED_LETTER = re.compile(
    r"(?:LATIN|REGIONAL INDICATOR).* LETTER (?:[A-Z]+ )*?([A-Z])(?: WITH.*)?$"
)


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
    from confusable_homoglyphs.confusables import confusables_data  # Slow to import.

    for form in (character, character.lower(), character.upper()):
        for alike in (entry["c"] for entry in confusables_data.get(form, ())):
            if len(alike) == 1 and alike.isascii() and alike.isalpha():
                return "i" if form.isupper() and alike == "l" else str(alike)
    return character
