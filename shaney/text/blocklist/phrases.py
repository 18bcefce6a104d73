"""Finding whole words and phrases in text, whatever their case or width."""

import unicodedata
from collections.abc import Iterable

from shaney.text.patterns import UNSPACED, Pattern

# Unspaced scripts go character by character, since nothing marks where their words end.
_UNIT = Pattern(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|[{UNSPACED}\p{{S}}]")
_IGNORABLE = Pattern(r"\p{Default_Ignorable_Code_Point}")


def normalise(text: str) -> str:
    """Give a text the one spelling that all its cases, widths and spacings share."""
    return " ".join(unicodedata.normalize("NFKC", _IGNORABLE.sub("", text)).casefold().split())


class Phrases:
    """A set of phrases to look for. `cat` is found in `Cat!`, but not in `catalogue`."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        normalised = [phrase for phrase in map(normalise, phrases) if phrase]
        self._by_first_unit: dict[str, list[str]] = {}
        for units in filter(None, map(_UNIT.findall, normalised)):
            self._by_first_unit.setdefault(units[0], []).append(_spaced(units))
        self._punctuation = [phrase for phrase in normalised if not _UNIT.search(phrase)]

    def found_in(self, text: str) -> bool:
        if not self._by_first_unit and not self._punctuation:
            return False
        text = normalise(text)
        units = _UNIT.findall(text)
        spaced = _spaced(units)
        for unit in self._by_first_unit.keys() & units:
            if any(phrase in spaced for phrase in self._by_first_unit[unit]):
                return True
        return any(phrase in text for phrase in self._punctuation)


def _spaced(units: list[str]) -> str:
    return f" {' '.join(units)} "
