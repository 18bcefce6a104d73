"""Finding who speaks in plain text, where a name opens each message or each speech of a play."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from shaney.imports import frames
from shaney.text.cleaning import clean
from shaney.text.patterns import Pattern

_NO_NAME = r"(?!<[@#:]|<a:|https?:|[^\s:]*+://)"  # Mentions, emoji and links.
# Ann: hello, Bo Lee (he/him): hello, 小明：你好, or Ann: above her words
_COLON = re.compile(
    rf"{_NO_NAME}(?P<name>(?:[^\s:：]{{1,40}}+ ){{0,5}}?[^\s:：]{{1,40}}+) ?"
    r"(?::(?:\*\*)?(?:\s+|$)|：\s*|:(?=[^\x00-\u2e7f]))"
)
# Ann. Hello, ANN — Hello, 太郎「はい」, or ann:hello
_MARK = Pattern(
    rf"{_NO_NAME}(?!(?:Mrs?|Ms|Dr|St)\. )"
    rf"(?P<name>\p{{L}}[\w\p{{M}}'’]{{0,20}}+(?: [\w\p{{M}}'’]{{1,20}}+){{0,2}}?)"
    r"(?:\.? ?[-–—]++ |\. |:++|\u3000|(?=「[^「」]*+」$))\s*+(?=\S)"
)
# Ann, or Bo Lee · 2 hours ago, on a line of its own
_ALONE = re.compile(rf"{_NO_NAME}(?=.{{1,40}}$)(?=.*[^\W\d])(?P<name>\S++(?: \S++){{0,5}})$")
# [slack] <ann> hello, as a bridge writes it among other talk
_RELAYED = re.compile(r"\[\w{1,30}\] <(?P<name>[^<>]{1,60})>(?: |$)")
_PUNCTUATION = re.compile(r"[,;!?\"“”、。，！？]|\.$")
_NUMBER = re.compile(r"\d+")
_RULE = "-=_*"  # What a line between messages is drawn with.
_OPEN_MARKUP = re.compile(r"\|\||(?<!\w)`")

_MAX_WORDS = 4
_NEARLY_ALL = 0.8
_MIN_TURNS = 4
# Where messages take several lines, so few of them may have a name that comes again.
_SHARE_NAMED = 0.2
_MIN_NAMED = 12


@dataclass(frozen=True)
class Speakers:
    """How a file names who speaks, and the names that come again in its first lines."""

    label: re.Pattern[str] | Pattern
    names: frozenset[str]
    is_on_every_line: bool = False

    @property
    def is_a_bridge(self) -> bool:
        """Whether only relayed lines have names, so that the rest are whole messages too."""
        return self.label is _RELAYED

    def split(self, lines: Iterable[str]) -> Iterator[tuple[str | None, str]]:
        """Yield the name that opens each line, if one does, and the rest of the line."""
        hides = lru_cache(maxsize=10_000)(_hides)  # For this file alone, as it holds names.
        is_below_a_name = False
        for line in lines:
            name, text = self._split(line, is_below_a_name, hides)
            is_below_a_name = bool(name and not text)
            yield name, text

    def _split(
        self, line: str, is_below_a_name: bool, hides: Callable[[str], bool]
    ) -> tuple[str | None, str]:
        found = self.label.match(line)
        if not found or hides(found["name"]) or not self._is_a_name(found["name"], is_below_a_name):
            return None, line
        text = line[found.end() :]
        if relayed := _RELAYED.match(text):
            return relayed["name"], text[relayed.end() :]
        addressee = _COLON.match(text)
        if addressee and _plainly(addressee["name"]) in self.names and not hides(addressee["name"]):
            text = text[addressee.end() :]  # It is what a mention is on Discord.
        return found["name"], text

    def _is_a_name(self, words: str, is_below_a_name: bool) -> bool:
        """Whether some words are a speaker's name, perhaps of one who only comes later."""
        if self.is_on_every_line or self.is_a_bridge or _plainly(words) in self.names:
            return True
        if self.label is _MARK:
            return words.isupper() and len(words) > 2
        return not is_below_a_name and _is_like_a_name(words)

    def is_a_notice(self, line: str) -> bool:
        """Whether a line with no name is likelier the program's own than more of a message."""
        words = _plainly(line[:100]).lstrip("*-=> ").split()
        openings = {" ".join(words[:count]) for count in (1, 2, 3)}
        if self.is_on_every_line or not line.strip(_RULE) or openings & self.names:
            return True
        return frames.has_a_stamp(line)


ON_EVERY_LINE = Speakers(_COLON, frozenset(), is_on_every_line=True)


def find(lines: list[str]) -> Speakers | None:
    """Find the speakers in some stripped lines, blank ones included, if they have any."""
    found = _before_their_words(_COLON, lines) or _before_their_words(_MARK, lines) or _alone(lines)
    if not found and any(map(_RELAYED.match, lines)):
        return Speakers(_RELAYED, frozenset())
    return found


def _before_their_words(label: re.Pattern[str] | Pattern, lines: list[str]) -> Speakers | None:
    filled = list(filter(None, lines))
    written = {line: found["name"] for line in filled if (found := label.match(line))}
    named = [(line, _plainly(written[line])) for line in filled if line in written]
    names = _recurring([name for _, name in named])
    if label is _COLON:  # A stream's chat has so many people that few of them speak twice.
        likely = [name for line, name in named if name in names or _is_like_a_name(written[line])]
        is_on_every_line = len(named) >= _NEARLY_ALL * len(filled)
        if len(likely) >= max(len(filled) / 2, 2 if is_on_every_line else 3):
            return Speakers(label, frozenset(likely), is_on_every_line)
    turns = {line for line, name in named if name in names}
    is_often = len(turns) >= max(_SHARE_NAMED * len(filled), _MIN_NAMED)
    is_most = len(turns) >= max(len(filled) / 2, _MIN_TURNS)
    if len(names) > 1 and (is_often or is_most or _open_the_blocks(turns, lines)):
        return Speakers(label, names, len(turns) >= _NEARLY_ALL * len(filled))
    return None


def _alone(lines: list[str]) -> Speakers | None:
    """Find names on lines of their own. Talk repeats "lol" too, but not in so steady a rhythm."""
    filled = list(filter(None, lines))
    for turns in (_block_openings(lines), filled[::2], filled[1::2]):
        names = _recurring([_plainly(line) for line in turns if _ALONE.match(line)])
        named = [line for line in turns if _plainly(line) in names]
        elsewhere = sum(_plainly(line) in names for line in filled) - len(named)
        is_steady = len(named) >= max(_NEARLY_ALL * len(turns), _MIN_TURNS, 4 * elsewhere)
        said = {line for line in filled if _plainly(line) not in names}
        if len(names) > 1 and is_steady and len(said) >= _NEARLY_ALL * len(named):
            return Speakers(_ALONE, names)
    return None


def _open_the_blocks(turns: set[str], lines: list[str]) -> bool:
    openings = _block_openings(lines)
    return sum(line in turns for line in openings) >= max(len(openings) / 2, _MIN_TURNS)


def _block_openings(lines: list[str]) -> list[str]:
    """Return the lines that have a blank or ruled one above them and more text below."""
    pairs = pairwise(pairwise(["", *lines]))
    return [
        line for (above, line), (_, below) in pairs if line and below and not above.strip(_RULE)
    ]


def _hides(label: str) -> bool:
    """Whether cleaning needs a label, such as "password", to know that the rest must go."""
    is_kept = all(word in clean(f"{label}: {word}") for word in ("turnip7", "7395"))
    return not is_kept or bool(_OPEN_MARKUP.search(label))


def _is_like_a_name(text: str) -> bool:
    words = text.split()
    if len(words) > _MAX_WORDS or _PUNCTUATION.search(text):
        return False
    return len(words) == 1 or not any(word[0].islower() for word in words)


def _recurring(names: list[str]) -> frozenset[str]:
    return frozenset(name for name, count in Counter(names).items() if count > 1)


def _plainly(name: str) -> str:
    return _NUMBER.sub("0", name).lower()
