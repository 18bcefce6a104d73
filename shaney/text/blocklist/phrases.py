"""Finding whole words and phrases in text, whatever their case or width."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from shaney.text.blocklist.affixes import fold, takes_affixes, with_affixes
from shaney.text.patterns import UNSPACED, Pattern

# Unspaced scripts go character by character, since nothing marks where their words end.
_UNIT = Pattern(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|[{UNSPACED}\p{{S}}]")
_IGNORABLE = Pattern(r"\p{Default_Ignorable_Code_Point}")
# Only one star, beside a letter: `f***` and `**bold**` must not erase every word like them.
_OPEN_START = Pattern(r"^\*\p{L}")
_OPEN_END = Pattern(r"[\p{L}\p{M}]\*$")


def normalise(text: str) -> str:
    """Give a text the one spelling that all its cases, widths and spacings share."""
    return " ".join(unicodedata.normalize("NFKC", _IGNORABLE.sub("", text)).casefold().split())


def is_suffix(phrase: str) -> bool:
    """Return whether a phrase, such as `*berry`, stands for every word that ends with it."""
    return bool(_OPEN_START.search(phrase))


class Phrases:
    """A set of phrases to look for. `cat` is found in `Cat!`, but only `cat*` in `catalogue`.

    A Korean, Arabic or Hebrew word is also found with its affixes.
    """

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._by_first_unit: dict[str, list[tuple[str, str]]] = {}
        self._varying: list[tuple[str, str]] = []  # Each with letters common to all its forms.
        self._punctuation: list[str] = []
        for phrase in filter(None, map(normalise, phrases)):
            units = _units(phrase)
            if not units:
                self._punctuation.append(phrase)
            elif any(map(takes_affixes, units)):
                self._varying.append((phrase, units[0].removeprefix("ال")[:-1]))
            elif is_suffix(phrase) or _OPEN_END.search(phrase):
                self._varying.append((phrase, units[0]))
            else:
                self._by_first_unit.setdefault(units[0], []).append((phrase, _spaced(units)))

    def found_in(self, text: str) -> bool:
        return any(self.all_in(text))

    def all_in(self, text: str) -> Iterator[str]:
        text = normalise(text)
        units = _units(text)
        spaced = _spaced(units)
        for unit in self._by_first_unit.keys() & units:
            yield from (phrase for phrase, whole in self._by_first_unit[unit] if whole in spaced)
        for phrase, letters in self._varying:
            if letters in spaced and _pattern(phrase).search(spaced):
                yield phrase
        yield from (phrase for phrase in self._punctuation if phrase in text)


@lru_cache(maxsize=4096)
def _pattern(phrase: str) -> Pattern:
    start = "" if is_suffix(phrase) else " "
    end = "" if _OPEN_END.search(phrase) else " "
    return Pattern(start + " ".join(map(with_affixes, _units(phrase))) + end)


def _units(normalised: str) -> list[str]:
    return _UNIT.findall(fold(normalised))


def _spaced(units: list[str]) -> str:
    return f" {' '.join(units)} "
