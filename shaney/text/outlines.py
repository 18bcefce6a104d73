"""A quick look for disguised phrases, so that few of their slow patterns are compiled or run.

An outline is a text's letters, less repeats, and less those that its symbols leave in doubt.
A phrase can be in a text only if its outline is in the text's.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

STAND_INS = {
    "a": "4@*", "b": "8", "e": "3€£*", "g": "69", "i": "1l!¡|*", "l": "1!¡|£",
    "o": "0°*", "s": "5$§", "t": "7", "u": "v*",
}  # fmt: skip
# ponies, wolves, knives and firemen: the ending of a word, and what the plural has instead
CHANGING_ENDINGS = [
    (re.compile(r"(?<=..)y$"), "ies"),
    (re.compile(r"(?:(?<=l)|(?<=ea|oa|ar|oo|ie))f$|(?<=i)fe$"), "ves"),
    (re.compile(r"man$"), "men"),
]
_AS_ONE_LETTER = str.maketrans("8697lv", "bggtiu")  # These need leave no doubt.
_NO_LETTERS = re.compile(r"[\W\d_]+")
_FINAL_MARKS = re.compile(r"[\W_]+$")


def _stem(plain_phrase: str) -> str:
    """What a phrase and its plural have in common."""
    stem = _FINAL_MARKS.sub("", plain_phrase)
    for ending, _ in CHANGING_ENDINGS:
        stem = ending.sub("", stem)
    return stem


def _in_doubt(plain_text: str) -> str:
    present = set(plain_text.translate(_AS_ONE_LETTER))
    letters = (letter for letter, symbols in STAND_INS.items() if not present.isdisjoint(symbols))
    return "".join(letters).translate(_AS_ONE_LETTER)


def _outline(plain_text: str, in_doubt: str) -> str:
    letters = _NO_LETTERS.sub("", plain_text.translate(_AS_ONE_LETTER))
    for letter in in_doubt:
        letters = letters.replace(letter, "")
    return "".join(letter for letter, _ in groupby(letters))


_EVER_IN_DOUBT = _in_doubt("".join(STAND_INS.values()))
_stem_outline = lru_cache(maxsize=4096)(_outline)


class Outlines:
    def __init__(self, plain_phrases: Iterable[str]) -> None:
        stems = [(phrase, _stem(phrase)) for phrase in plain_phrases]
        self._stems = [(phrase, stem, _outline(stem, _EVER_IN_DOUBT)) for phrase, stem in stems]

    def suspects(self, plain_text: str) -> list[str]:
        """The phrases that could be in a text."""
        if not self._stems:  # Most servers block nothing of their own.
            return []
        in_doubt = _in_doubt(plain_text)
        roughly, closely = _outline(plain_text, _EVER_IN_DOUBT), _outline(plain_text, in_doubt)
        return [
            phrase
            for phrase, stem, rough_outline in self._stems
            if rough_outline in roughly and _stem_outline(stem, in_doubt) in closely
        ]
