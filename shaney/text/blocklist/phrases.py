"""Finding whole words and phrases in text, whatever their case, width or affixes.

Korean, Arabic and Hebrew write particles, articles and endings as part of a word. With one, a short
word is often spelled like another, so it takes only the commonest unless it is matched `loosely`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from shaney.text.patterns import UNSPACED, Pattern

# Unspaced scripts go character by character, since nothing marks where their words end.
_UNIT = Pattern(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|[{UNSPACED}\p{{S}}]")
_IGNORABLE = Pattern(r"\p{Default_Ignorable_Code_Point}")
# Only one star, beside a letter: `f***` and `**bold**` must not erase every word like them.
_OPEN_START = Pattern(r"^\*\p{L}")
_OPEN_END = Pattern(r"[\p{L}\p{M}]\*$")

Spell = Callable[[str], str]  # Makes the pattern for a bare word.

_KOREAN, _ARABIC, _HEBREW = "가-힣", r"\p{Arabic}", r"\p{Hebrew}"
_SCRIPT = Pattern(rf"(?P<korean>[{_KOREAN}]+)|(?P<arabic>{_ARABIC}+)|(?P<hebrew>{_HEBREW}+)")
_ATTACHING = f"{_KOREAN}{_ARABIC}{_HEBREW}{UNSPACED}"
_OTHER = rf"[[\p{{L}}\p{{N}}]--[{_ATTACHING}]]"
_CHANGE_OF_SCRIPT = Pattern(
    rf"(?V1)(?<=[{_ATTACHING}])(?={_OTHER})|(?<={_OTHER})(?=[{_ATTACHING}])"
)
# Vowel marks, Arabic's stretching stroke, and the quotes that Hebrew writes inside a word
_OPTIONAL_MARKS = Pattern(
    rf"(?V1)[\u0640\u064b-\u065f\u0670[\p{{Mn}}&&{_HEBREW}]]|(?<=[א-ת])['\"׳״](?=[א-ת])"
)
_ONE_SPELLING = str.maketrans("أإٱךםןףץ", "اااכמנפצ")
_NEEDS_FOLDING = Pattern("[\u0590-\u1fff\u3000-\ud7ff]")
_MAX_SHORT_WORD_LENGTH = 2  # Letters of Arabic or Hebrew. In Korean, one syllable is short.

# Korean. Some particles have one form after a consonant, and another after a vowel.
_AFTER_A_CONSONANT = "이|은|을|과|으로|이랑|이나"
_AFTER_A_VOWEL = "가|는|를|와|로|랑"
_PARTICLES = "의|에|에서|에게|한테|도|만|들|까지|부터|보다|처럼|마다|조차|마저|밖에|하고"
_RARER_PARTICLES = (
    "아|야|여|나|요|님|씨|네|께|께서|엔|에선|에겐|에다|에다가|뿐|만큼|같이|같은|대로|더러|보고|끼리|"
    "쯤|따위|커녕|(?:으로|로|에게|한테)서|으?로써|으?론|이?든지?|이?든가|이?나마|이?야말로|이?랑"
)
_TO_BE = (
    "이?(?:다|다가|고|며|면|면서|지|지만|죠|잖아|냐|니|니까|네|야|구나|군|거든|던|라|라고|라는|라도|"
    "라면|라서|라니|란|래|므로)|이에|예|에요|이어서|여서|입니다|입니까|인|인데|인가|인지|인듯|일|일까|"
    "일지|임|(?:이었|였)[가-힣]{1,3}"
)

# Arabic: "and" or "so", then a preposition, then "the". A word with "the" takes no owner.
_ARABIC_THE = "[وف]?(?:[بك]?ال|لل|[عه]ال)"
_ARABIC_WITHOUT_THE = "[وف]?[بكل]?"
_ARABIC_PLURALS = "ات|ان|ين|ون"
_ARABIC_OWNERS = "ي|ك|ه|ها|نا|كم|كن|كما|هم|هن|هما"

# Hebrew: "and", then "that" or "when", then a preposition or "the". Final letters are folded.
_HEBREW_PREFIX = "ו?(?:ש|כש|לכש)?"
_HEBREW_PLURALS = "ימ|ות|יימ"
_HEBREW_OWNERS = "י?(?:י|ו|ה|כ|נו|כמ|כנ)|מ|נ|יהמ|יהנ"


def normalise(text: str) -> str:
    """Give a text the one spelling that all its cases, widths and spacings share."""
    return " ".join(unicodedata.normalize("NFKC", _IGNORABLE.sub("", text)).casefold().split())


def is_suffix(phrase: str) -> bool:
    """Return whether a phrase, such as `*berry`, stands for every word that ends with it."""
    return bool(_OPEN_START.search(phrase))


class Phrases:
    """Phrases to look for. `cat` is found in `Cat!`, but only `cat*` in `catalogue`."""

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


def fold(text: str) -> str:
    """Drop optional vowel marks, and set a word apart from an affix that is in another script."""
    if not _NEEDS_FOLDING.search(text):
        return text
    return _CHANGE_OF_SCRIPT.sub(" ", _OPTIONAL_MARKS.sub("", text).translate(_ONE_SPELLING))


def takes_affixes(word: str) -> bool:
    return bool(_SCRIPT.fullmatch(word))


def with_affixes(word: str, spell: Spell = re.escape, *, loosely: bool = False) -> str:
    """Make a pattern for a folded word, with or without its script's affixes."""
    script = _SCRIPT.fullmatch(word)
    if script is None:
        return spell(word)
    forms = _korean if script["korean"] else _arabic if script["arabic"] else _hebrew
    return f"(?:{forms(word, spell, loosely)})"


def _korean(word: str, spell: Spell, loosely: bool) -> str:
    if loosely and len(word) > 1:
        return f"{spell(word)}[{_KOREAN}]*"
    last_consonant = (ord(word[-1]) - ord("가")) % 28
    first = _AFTER_A_CONSONANT if last_consonant else _AFTER_A_VOWEL
    if last_consonant == 8:  # After ㄹ, 으로 loses its vowel.
        first += "|로"
    first += f"|{_PARTICLES}"
    if len(word) > 1 or loosely:
        first += f"|{_RARER_PARTICLES}|{_TO_BE}"
    later = f"{_AFTER_A_CONSONANT}|{_AFTER_A_VOWEL}|{_PARTICLES}|{_RARER_PARTICLES}|{_TO_BE}"
    return f"{spell(word)}(?:(?:{first})(?:{later}){{0,3}})?"


def _arabic(word: str, spell: Spell, loosely: bool) -> str:
    if word.startswith("ال") and len(word) > 2 + _MAX_SHORT_WORD_LENGTH:  # It was given with "the".
        return f"{_ARABIC_THE}{spell(word[2:])}|{_ARABIC_WITHOUT_THE}{spell(word)}"
    if len(word) <= _MAX_SHORT_WORD_LENGTH and not loosely:
        return f"(?:{_ARABIC_THE}|و)?{spell(word)}"
    if word.endswith("ة") and len(word) > 1:  # It is often typed as ه, and is ت before an ending.
        stem, endings, owned = spell(word[:-1]), "[ةه]|ات|تان|تين", "ا?ت"
    else:
        stem, endings, owned = spell(word), f"|ا|{_ARABIC_PLURALS}" + "|ة" * loosely, "(?:ات)?"
    return (
        f"{_ARABIC_THE}{stem}(?:{endings})"
        f"|(?:{_ARABIC_WITHOUT_THE}|يا){stem}(?:{endings}|{owned}(?:{_ARABIC_OWNERS}))"
    )


def _hebrew(word: str, spell: Spell, loosely: bool) -> str:
    if len(word) <= _MAX_SHORT_WORD_LENGTH and not loosely:
        return f"(?:{_HEBREW_PREFIX}מ?ה|ו?[בל]?){spell(word)}"
    if word.endswith("ה") and len(word) > _MAX_SHORT_WORD_LENGTH:  # It is ת before an ending.
        stem, endings, owned = spell(word[:-1]), "ה|ת|ות", "ו?ת"
    else:
        stem, endings, owned = spell(word), f"|{_HEBREW_PLURALS}", "(?:ות)?"
    # These two frames mostly make new nouns: "bread" would take "war", and "house" "strike".
    no_new_noun = "" if loosely else f"(?![ובלה]*[מש]{spell(word)}(?:ה|ות) )"
    return (
        f"{no_new_noun}{_HEBREW_PREFIX}(?:מ?ה{stem}(?:{endings})"
        f"|[בכלמ]?{stem}(?:{endings}|{owned}(?:{_HEBREW_OWNERS})))"
    )
