"""Finding whole words and phrases in text, whatever their case or width."""

import unicodedata
from collections.abc import Iterable

from shaney.text.patterns import UNSPACED, Pattern

# Unspaced scripts go character by character, since nothing marks where their words end.
_UNIT = Pattern(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|[{UNSPACED}\p{{S}}]")
_IGNORABLE = Pattern(r"\p{Default_Ignorable_Code_Point}")


def normalise(text: str) -> str:
    """One spelling for all cases, widths and spacings of a text."""
    return " ".join(unicodedata.normalize("NFKC", _IGNORABLE.sub("", text)).casefold().split())


class Phrases:
    """A set of phrases to look for. `cat` is found in `Cat!`, but not in `catalogue`."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        normalised = [phrase for phrase in map(normalise, phrases) if phrase]
        self._worded: dict[str, list[str]] = {}  # By first unit.
        for units in filter(None, map(_UNIT.findall, normalised)):
            self._worded.setdefault(units[0], []).append(_spaced(units))
        self._punctuation = [phrase for phrase in normalised if not _UNIT.search(phrase)]

    def found_in(self, text: str) -> bool:
        if not self._worded and not self._punctuation:
            return False
        text = normalise(text)
        spaced = _spaced(units := _UNIT.findall(text))
        suspects = (phrase for unit in self._worded.keys() & units for phrase in self._worded[unit])
        return any(phrase in spaced for phrase in suspects) or any(
            phrase in text for phrase in self._punctuation
        )


def _spaced(units: list[str]) -> str:
    return f" {' '.join(units)} "
