"""Finding the entries of a list in text, however they are disguised."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from shaney.text.blocklist.affixes import with_affixes
from shaney.text.blocklist.disguises import CHANGING_ENDINGS, STAND_INS, candidates, plain, readings
from shaney.text.blocklist.phrases import Phrases, is_suffix, normalise
from shaney.text.patterns import Pattern

_MARKS_INSIDE = r"(?:(?!['’](?:ll|re|ve)\b)[^\w\s]|_){0,3}"  # "he'll" is no "hell".
_BETWEEN_WORDS = r"[\W_]{0,4}"
_WORD_START, _WORD_END = r"(?<![^\W\d_])", r"(?![^\W\d_])"
_TIMEOUT_SECONDS = 0.05
_WORD = re.compile(r"[^\W_]+")
_CUSTOM_EMOJI = re.compile(r"<a?:(\w+):\d+>")
_BETWEEN_COLONS = re.compile(r":(\w++)(?=:)")  # :name: and <:name:1>
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

_MAX_SHORT_WORD_LENGTH = 3  # Such a word is often part of another, as "car" is of "carpet".


class Entries:
    """Some words and phrases, to be found in any disguise.

    `car` is found in `Cárs`, `c.a.r`, `caaar` and `c4r`, but only `car*` in `carpet`, and only
    `*car` in `scar`.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = list(map(normalise, entries))
        self._exact = Phrases(self._entries)
        self._by_plain_form = {
            plain(entry): entry for entry in self._entries if any(map(str.isalpha, entry))
        }
        self._plain_forms = frozenset(self._by_plain_form)

    def all_in(self, text: str) -> Iterator[str]:
        """Yield each entry that a text has, once or more."""
        if not self._entries:  # Most servers block nothing of their own.
            return
        yield from self._exact.all_in(text)
        emoji_names = plain(" ".join(_BETWEEN_COLONS.findall(text)))
        text = _CUSTOM_EMOJI.sub(lambda emoji: f" {emoji[1]} {_HUMP.sub(' ', emoji[1])} ", text)
        for reading in readings(text):
            for phrase in candidates(self._plain_forms, reading):
                if _matches(phrase, reading) or (
                    emoji_names and _matches(phrase, emoji_names, in_emoji_name=True)
                ):
                    yield self._by_plain_form[phrase]


def is_prefix(phrase: str) -> bool:
    """Return whether an entry, such as `instal*`, blocks every word that starts with it."""
    return phrase.endswith("*") and any(map(str.isalpha, phrase))


def _matches(phrase: str, plain_text: str, *, in_emoji_name: bool = False) -> bool:
    try:
        return bool(_pattern(phrase, in_emoji_name).search(plain_text, timeout=_TIMEOUT_SECONDS))
    except TimeoutError:  # There are too many ways to read "lllll" as "lili".
        return True


@lru_cache(maxsize=8192)
def _pattern(phrase: str, in_emoji_name: bool) -> Pattern:
    # Emoji names run words together, so there only a short word needs a boundary, at its end.
    open_start = is_suffix(phrase) or in_emoji_name
    open_end = is_prefix(phrase) or (in_emoji_name and len(phrase) > _MAX_SHORT_WORD_LENGTH)
    start, end = "" if open_start else _WORD_START, "" if open_end else _WORD_END
    return Pattern(f"{start}{_forms(phrase)}{end}")


def _forms(phrase: str) -> str:
    """Make a pattern for a phrase in any disguise: singular, plural or spelled out."""
    words = _WORD.findall(phrase)
    last = words[-1]
    endings = ["", "[sz5$§]+"]
    if last.endswith(("s", "x", "z", "ch", "sh", "o")):
        endings.append("[e3][s5$§]+")
    disguised = (with_affixes(word, _disguises, loosely=True) for word in words)
    forms = [_BETWEEN_WORDS.join(disguised) + f"(?:{'|'.join(endings)})"]
    forms.append(" ".join(map(_letter, "".join(words))))  # s p e l l e d
    for ending, plural_ending in CHANGING_ENDINGS:
        plural = ending.sub(plural_ending, last)
        if plural != last:
            forms.append(_BETWEEN_WORDS.join(map(_disguises, [*words[:-1], plural])))
    # A number is no disguise, so the first few characters must have a real letter among them.
    has_a_letter = rf"(?=\S{{0,{len(phrase)}}}?[^\W\d_])"
    return f"{has_a_letter}(?:{'|'.join(forms)})"


def _disguises(word: str) -> str:
    """Make a pattern for a word whose letters may be swapped, stretched or parted by marks."""
    runs = []
    is_short = len(word) <= _MAX_SHORT_WORD_LENGTH
    for at, character in enumerate(word):
        letter = _letter(character)
        if character == word[at + 1 : at + 2]:
            runs.append(letter)
        elif character in "eo" and is_short and 0 < at < len(word) - 1 and word[0] != character:
            runs.append(f"{letter}(?:{letter}{{2,64}})?")  # "good" is no stretched "god".
        else:
            runs.append(f"{letter}{{1,64}}")
    return _MARKS_INSIDE.join(runs)


def _letter(character: str) -> str:
    return f"[{re.escape(character + STAND_INS.get(character, ''))}]"
