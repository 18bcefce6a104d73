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
    """`car` is found in `Cárs`, `c.a.r`, `caaar` and `c4r`, and only `car*` in `carpet`."""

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
        suspects = self._outlines.suspects(plain_text)
        return (
            self._exact.found_in(text)
            or any(_matches(_as_a_word(phrase), plain_text) for phrase in suspects)
            or bool(emoji_names and any(_matches(_in_a_name(p), emoji_names) for p in suspects))
            or bool(self._beneath and self._beneath._finds(text, plain_text, emoji_names))
        )


@lru_cache(maxsize=256)
def for_server(blocked: frozenset[str], level: Filter) -> Blocklist:
    return Blocklist([*blocked, *_emoji_named(blocked)], built_in(level))


@cache
def built_in(level: Filter = "slurs") -> Blocklist:
    if level == "off":
        return Blocklist()
    name = "slurs.txt" if level == "slurs" else "swearing.txt"
    phrases = files("shaney.text.blocklist").joinpath("lists", name).read_text("utf-8").splitlines()
    return Blocklist(phrases, built_in("slurs") if level == "strict" else None)


def parse(typed: str) -> list[str]:
    """The entries of a list with commas, as they are stored."""
    entries = (normalise(entry) for entry in re.split(r"[,，、\n]", typed))
    return list(dict.fromkeys(filter(None, entries)))


def is_prefix(phrase: str) -> bool:
    return phrase.endswith("*") and any(map(str.isalpha, phrase))


def _emoji_named(phrases: frozenset[str]) -> list[str]:
    if not phrases:
        return []
    from emoji import emojize  # Slow to import.

    names = [f":{phrase.strip(':').replace(' ', '_')}:" for phrase in phrases]
    return [emoji for name in names if (emoji := emojize(name, language="alias")) != name]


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
    """An emoji's name runs its words together. A short word counts only at the end of one."""
    is_short = len(phrase) <= _LONGEST_SHORT_WORD and not is_prefix(phrase)
    return Pattern(_forms(phrase) + (_WORD_END if is_short else ""))


def _forms(phrase: str) -> str:
    words = _WORD.findall(phrase)
    last, endings = words[-1], ["", "[sz5$§]+"]
    if last.endswith(("s", "x", "z", "ch", "sh", "o")):
        endings.append("[e3][s5$§]+")
    forms = [_BETWEEN_WORDS.join(map(_disguises, words)) + f"(?:{'|'.join(endings)})"]
    forms.append(" ".join(map(_letter, "".join(words))))  # s p e l l e d
    for ending, in_the_plural in CHANGING_ENDINGS:
        if (plural := ending.sub(in_the_plural, last)) != last:
            forms.append(_BETWEEN_WORDS.join(map(_disguises, [*words[:-1], plural])))
    # A number is no disguise, so the first few characters must have a real letter among them.
    has_a_letter = rf"(?=\S{{0,{len(phrase)}}}?[^\W\d_])"
    return f"{has_a_letter}(?:{'|'.join(forms)})"


def _disguises(word: str) -> str:
    runs, is_short = [], len(word) <= _LONGEST_SHORT_WORD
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
