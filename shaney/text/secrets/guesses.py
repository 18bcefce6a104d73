"""Words that could be a secret, though they have no known shape."""

import re

from shaney.text.laughter import is_laugh
from shaney.text.patterns import CUSTOM_EMOJI, Pattern
from shaney.text.words import is_emoticon

_MIN_CODE_CHARS = 6
_OPENING_MARKS = "'’\"([¿¡"
_CLOSING_MARKS = ".,!?;:…。、，！？；：؟،।'’\")]"
_LETTER = Pattern(r"\p{L}")
# Apostrophes, dashes, trailing dots and emoji are how people write, not how passwords look.
_ORDINARY_MARKS = Pattern(
    rf"{CUSTOM_EMOJI}|^:[\w+-]+$|\.\.+|[\p{{Pd}}'’…\p{{M}}\p{{Cf}}\p{{Extended_Pictographic}}"
    r"\p{Emoji_Modifier}\p{Regional_Indicator}]"
)
_NUMBER = re.compile(r"#?\d[\d-]*+[a-zA-Z]?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\ds?")
_THREE_DIGITS = re.compile(rf"{CUSTOM_EMOJI}|(\d(?:-?\d){{2,}})")
_PART = re.compile(r"\d*[^\W\d_][^\W_]*")  # Letters, with any digits that touch them.


def could_be_a_code(word: str) -> bool:
    """Whether a word is like `Tr0ub4dor&3` or `483920`, and unlike `ps5`, `3.14` or `100000`."""
    bare = _bare(word)
    if len(bare) < _MIN_CODE_CHARS or bare.isalpha() or is_emoticon(word):
        return False
    rest = _ORDINARY_MARKS.sub("", bare)
    if rest.isdigit():
        return len(rest.rstrip("0")) >= _MIN_CODE_CHARS - 1
    return bool(_LETTER.search(rest)) and not rest.isalpha()


def could_be_a_pin(word: str) -> bool:
    """Whether a word holds a number of three digits or more, other than a year."""
    return any(found and not _YEAR.fullmatch(found) for found in _THREE_DIGITS.findall(word))


def parts_of(word: str) -> list[str]:
    """The plain words in a folded one: two in `cat-like`, and none in an emoji or a laugh."""
    parts = [] if is_emoticon(word) else _PART.findall(_ORDINARY_MARKS.sub(" ", word))
    return [part for part in parts if not is_laugh(part) and not _YEAR.fullmatch(part)]


def is_a_number(word: str) -> bool:
    """Whether a word is a whole number, as on a door, other than a year."""
    bare = _bare(word)
    return bool(_NUMBER.fullmatch(bare)) and not _YEAR.fullmatch(bare)


def could_be_a_name(word: str) -> bool:
    """Whether a word is capitalised, and is neither one letter nor a form of `I`."""
    return word[:1].isupper() and len(_bare(word)) > 1 and not word.startswith(("I'", "I’"))


def _bare(word: str) -> str:
    return word.lstrip(_OPENING_MARKS).rstrip(_CLOSING_MARKS)
