"""Words that must not be said, however they are dressed up.

Blocking too much costs one candidate sentence among hundreds, so doubts go that way.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from shaney.text.blocklist.disguises import CHANGING_ENDINGS, STAND_INS, Outlines, plain, readings
from shaney.text.blocklist.phrases import Phrases, normalise
from shaney.text.patterns import Pattern

Filter = Literal["off", "slurs", "strict"]

_MARKS_INSIDE = r"(?:(?!['’](?:ll|re|ve)\b)[^\w\s]|_){0,3}"  # "he'll" is no "hell".
_BETWEEN_WORDS = r"[\W_]{0,4}"
_WORD_START, _WORD_END = r"(?<![^\W\d_])", r"(?![^\W\d_])"
_SECONDS_TO_RULE_OUT = 0.05
_WORD = re.compile(r"[^\W_]+")
_EMOJI_NAME = re.compile(r"<a?:(\w+):\d+>")
_BETWEEN_COLONS = re.compile(r":(\w++)(?=:)")  # :name: and <:name:1>
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

_LONGEST_SHORT_WORD = 3  # Letters. So few often make another word: "good", "carpet".


class Blocklist:
    """Finds blocked phrases in text, along with those of the list beneath it.

    `car` is found in `Cárs`, `c.a.r`, `caaar` and `c4r`, but only `car*` in `carpet`.
    """

    def __init__(self, phrases: Iterable[str] = (), beneath: "Blocklist | None" = None) -> None:
        phrases = list(phrases)
        self._beneath = beneath
        self._exact = Phrases(phrases)
        worded = [plain(phrase) for phrase in phrases if any(map(str.isalpha, phrase))]
        self._outlines = Outlines(worded)

    def found_in(self, text: str) -> bool:
        names = plain(" ".join(_BETWEEN_COLONS.findall(text)))
        spelled_out = _EMOJI_NAME.sub(_spelled_out, text)
        return any(self._finds(text, reading, names) for reading in readings(spelled_out))

    def _finds(self, text: str, plain_text: str, emoji_names: str) -> bool:
        if self._exact.found_in(text):
            return True
        for phrase in self._outlines.candidates(plain_text):
            if _matches(_as_a_word(phrase), plain_text):
                return True
            if emoji_names and _matches(_in_a_name(phrase), emoji_names):
                return True
        return self._beneath is not None and self._beneath._finds(text, plain_text, emoji_names)


@lru_cache(maxsize=256)
def for_server(blocked: frozenset[str], level: Filter) -> Blocklist:
    """A server's own blocked phrases, on top of the built-in list for its filter level."""
    return Blocklist([*blocked, *_emoji_named(blocked)], built_in(level))


@cache
def built_in(level: Filter = "slurs") -> Blocklist:
    """The list that ships for a filter level. `strict` includes `slurs`."""
    if level == "off":
        return Blocklist()
    name = "slurs.txt" if level == "slurs" else "swearing.txt"
    phrases = files("shaney.text.blocklist").joinpath("lists", name).read_text("utf-8").splitlines()
    return Blocklist(phrases, built_in("slurs") if level == "strict" else None)


def parse(typed: str) -> list[str]:
    """Split a typed list at its commas, into entries as they are stored."""
    entries = (normalise(entry) for entry in re.split(r"[,，、\n]", typed))
    return list(dict.fromkeys(filter(None, entries)))


def is_prefix(phrase: str) -> bool:
    """Whether an entry, such as `instal*`, blocks every word that starts with it."""
    return phrase.endswith("*") and any(map(str.isalpha, phrase))


def _emoji_named(phrases: frozenset[str]) -> list[str]:
    """The emoji that these phrases name, so that blocking `eggplant` blocks its picture too."""
    if not phrases:
        return []
    from emoji import emojize  # Slow to import.

    names = [f":{phrase.strip(':').replace(' ', '_')}:" for phrase in phrases]
    emoji = [emojize(name, language="alias") for name in names]
    return [each for each in emoji if each not in names]


def _spelled_out(emoji: re.Match[str]) -> str:
    return f" {emoji[1]} {_HUMP.sub(' ', emoji[1])} "


def _matches(pattern: Pattern, plain_text: str) -> bool:
    try:
        return bool(pattern.search(plain_text, timeout=_SECONDS_TO_RULE_OUT))
    except TimeoutError:  # There are too many ways to read "lllll" as "lili".
        return True


@lru_cache(maxsize=4096)
def _as_a_word(phrase: str) -> Pattern:
    ending = "" if is_prefix(phrase) else _WORD_END
    return Pattern(f"{_WORD_START}{_forms(phrase)}{ending}")


@lru_cache(maxsize=4096)
def _in_a_name(phrase: str) -> Pattern:
    """A pattern for emoji names, which run words together. A short word must end the name."""
    is_short = len(phrase) <= _LONGEST_SHORT_WORD and not is_prefix(phrase)
    return Pattern(_forms(phrase) + (_WORD_END if is_short else ""))


def _forms(phrase: str) -> str:
    """A pattern for a phrase in any disguise: singular, plural or spelled out."""
    words = _WORD.findall(phrase)
    last = words[-1]
    endings = ["", "[sz5$§]+"]
    if last.endswith(("s", "x", "z", "ch", "sh", "o")):
        endings.append("[e3][s5$§]+")
    forms = [_BETWEEN_WORDS.join(map(_disguises, words)) + f"(?:{'|'.join(endings)})"]
    forms.append(" ".join(map(_letter, "".join(words))))  # s p e l l e d
    for ending, in_the_plural in CHANGING_ENDINGS:
        plural = ending.sub(in_the_plural, last)
        if plural != last:
            forms.append(_BETWEEN_WORDS.join(map(_disguises, [*words[:-1], plural])))
    # A number is no disguise, so the first few characters must have a real letter among them.
    has_a_letter = rf"(?=\S{{0,{len(phrase)}}}?[^\W\d_])"
    return f"{has_a_letter}(?:{'|'.join(forms)})"


def _disguises(word: str) -> str:
    """A pattern for a word whose letters may be swapped, stretched or parted by marks."""
    runs = []
    is_short = len(word) <= _LONGEST_SHORT_WORD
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
