"""Finding the entries of a list in text, whatever letters people swap in to disguise them.

The patterns for disguised phrases are slow to compile and to run, so outlines rule most out first.
An outline is a text's letters, less repeats, and less those that its symbols could stand for.
A phrase can be in a text only if its outline is in the text's.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from string import ascii_letters

import msgspec

from shaney.text.blocklist.phrases import Phrases, fold, is_suffix, normalise, with_affixes
from shaney.text.patterns import Pattern

_MARKS_INSIDE = r"(?:(?!['’](?:ll|re|ve)\b)[^\w\s]|_){0,3}"  # "he'll" is no "hell".
_BETWEEN_WORDS = r"[\W_]{0,4}"
_WORD_START, _WORD_END = r"(?<![^\W\d_])", r"(?![^\W\d_])"
_WORD = re.compile(r"[^\W_]+")
_CUSTOM_EMOJI = re.compile(r"<a?:(\w+):\d+>")
_BETWEEN_COLONS = re.compile(r":(\w++)(?=:)")  # :name: and <:name:1>
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

_MAX_SHORT_WORD_LENGTH = 3  # Such a word is often part of another, as "car" is of "carpet".


# Accents and strokes. Other scripts' own marks, such as Hindi's vowels, are part of the word.
_DECORATION = Pattern(r"(?V1)[[\p{M}&&\p{Script=Inherited}\u0483-\u0489]--[\u3099\u309a]]")
_LATIN_LETTERS = set(ascii_letters)
_NAMED_LETTER = re.compile(
    r"(?:LATIN|REGIONAL INDICATOR).* LETTER (?:[A-Z]+ )*?([A-Z])(?: WITH.*)?$"
)

# Signs that would become letters and cling to the word before them: ™, ª, № and ㎏
_SIGN = r"\p{Decomposition_Type=Super}\p{Decomposition_Type=Square}[\p{So}&&[℀-⅏]]"
_SYMBOLS_AS_LETTERS = dict(zip("¢©®†+×¥", "ccrttxy", strict=True))
_LETTER_OR_SIGN = Pattern(rf"(?V1)[{_SIGN}{''.join(_SYMBOLS_AS_LETTERS)}]")

# The symbols that people type in place of each letter
STAND_INS = {
    "a": "4@*", "b": "8", "e": "3€£*", "g": "69", "i": "1l!¡|*", "l": "1!¡|£",
    "o": "0°*", "s": "5$§", "t": "7", "u": "v*",
}  # fmt: skip
# ponies, wolves, knives and firemen: the ending of a word, and what the plural has instead
CHANGING_ENDINGS = [
    (re.compile(r"(?m)(?<=..)y$"), "ies"),
    (re.compile(r"(?m)(?:(?<=l)|(?<=ea|oa|ar|oo|ie))f$|(?<=i)fe$"), "ves"),
    (re.compile(r"(?m)man$"), "men"),
]
_AS_ONE_LETTER = str.maketrans("8697lv", "bggtiu")  # Merged, so they are not ambiguous.
_NON_LETTERS = re.compile(r"[^\w\n]|[\d_]")
_REPEATED = re.compile(r"(.)(?=\1)")
_FINAL_MARKS = re.compile(r"(?m)(?:[^\w\n]|_)+$")


class Entries:
    """Some words and phrases, to be found in any disguise.

    `car` is found in `Cárs`, `c.a.r`, `caaar` and `c4r`, but only `car*` in `carpet`, and only
    `*car` in `scar`.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = list(map(normalise, entries))
        self._exact = Phrases(self._entries)
        self._by_plain_form = {plain(e): e for e in self._entries if any(map(str.isalpha, e))}
        self._plain_forms = frozenset(self._by_plain_form)

    def all_in(self, text: str) -> Iterator[str]:
        """Yield each entry that a text has, once or more."""
        if not self._entries:  # Most servers block nothing of their own.
            return
        yield from self._exact.all_in(text)
        names = plain(" ".join(_BETWEEN_COLONS.findall(text)))
        text = _CUSTOM_EMOJI.sub(lambda emoji: f" {emoji[1]} {_HUMP.sub(' ', emoji[1])} ", text)
        for reading in readings(text):
            for phrase in candidates(self._plain_forms, reading):
                if _matches(phrase, reading) or (names and _matches(phrase, names, in_emoji=True)):
                    yield self._by_plain_form[phrase]


def is_prefix(phrase: str) -> bool:
    """Return whether an entry, such as `instal*`, blocks every word that starts with it."""
    return phrase.endswith("*") and any(map(str.isalpha, phrase))


def _matches(phrase: str, plain_text: str, *, in_emoji: bool = False) -> bool:
    try:
        return bool(_pattern(phrase, in_emoji).search(plain_text, timeout=0.05))
    except TimeoutError:  # There are too many ways to read "lllll" as "lili".
        return True


@lru_cache(maxsize=8192)
def _pattern(phrase: str, in_emoji: bool) -> Pattern:
    # Emoji names run words together, so there only a short word needs a boundary, at its end.
    open_start = is_suffix(phrase) or in_emoji
    open_end = is_prefix(phrase) or (in_emoji and len(phrase) > _MAX_SHORT_WORD_LENGTH)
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


def readings(text: str) -> set[str]:
    """Return a text's plain forms. A symbol may be a letter (`¢at`) or not (`cat™`)."""
    other = _LETTER_OR_SIGN.sub(lambda symbol: _SYMBOLS_AS_LETTERS.get(symbol[0], " "), text)
    return set(map(plain, {text, other}))


def plain(text: str) -> str:
    """Put a text in lower case, without accents, and with Latin letters for their lookalikes."""
    if text.isascii():
        return text.lower()
    bare = _DECORATION.sub("", unicodedata.normalize("NFKD", text))
    return fold(normalise("".join(map(_as_latin, bare))))


def candidates(plain_phrases: frozenset[str], plain_text: str) -> list[str]:
    """Return the phrases that could be in a text, going by their outlines."""
    ambiguous = _ambiguous_letters(plain_text)
    outline = _outline(plain_text.replace("\n", ""), ambiguous)
    index = _index(plain_phrases, ambiguous)
    starts = index.keys() & {"", *outline, *map("".join, pairwise(outline))}
    return [phrase for start in starts for phrase, stem in index[start] if stem in outline]


@lru_cache(maxsize=4096)
def _as_latin(character: str) -> str:
    name = "" if character.isascii() else unicodedata.name(character, "")
    if named := _NAMED_LETTER.search(name):
        return named[1]
    if name.startswith(("CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "LISU", "LATIN")):
        for form in (character, character.lower(), character.upper()):
            for other in msgspec.json.decode(_lookalikes().get(form, b"[]")):
                if other["c"] in _LATIN_LETTERS:
                    return "i" if form.isupper() and other["c"] == "l" else str(other["c"])
    return character


@cache
def _lookalikes() -> dict[str, msgspec.Raw]:
    """Index Unicode's table of lookalikes. Importing its package would decode and keep 8 MB."""
    table = files("confusable_homoglyphs").joinpath("confusables.json").read_bytes()
    return msgspec.json.decode(table, type=dict[str, msgspec.Raw])


@lru_cache(maxsize=512)
def _index(plain_phrases: frozenset[str], ambiguous: str) -> dict[str, list[tuple[str, str]]]:
    """Group phrases, each with the outline that its plural shares, by its first two letters."""
    stems = _FINAL_MARKS.sub("", "\n".join(plain_phrases))
    for ending, _ in CHANGING_ENDINGS:
        stems = ending.sub("", stems)
    index: dict[str, list[tuple[str, str]]] = {}
    for phrase, stem in zip(plain_phrases, _outline(stems, ambiguous).split("\n"), strict=False):
        index.setdefault(stem[:2], []).append((phrase, stem))
    return index


def _ambiguous_letters(plain_text: str) -> str:
    """Return the letters that a text's symbols could stand for."""
    present = set(plain_text.translate(_AS_ONE_LETTER))
    letters = (letter for letter, symbols in STAND_INS.items() if not present.isdisjoint(symbols))
    return "".join(letters).translate(_AS_ONE_LETTER)


def _outline(plain_lines: str, ambiguous: str) -> str:
    letters = _NON_LETTERS.sub("", plain_lines.translate(_AS_ONE_LETTER))
    for letter in ambiguous:
        letters = letters.replace(letter, "")
    return _REPEATED.sub("", letters)
