"""What repeats around a text's lines: the one test of that, and the speakers that it finds."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from shaney.text.cleaning import clean

RULED = "-=_*%"  # What a line between messages is drawn with.
NEARLY_ALL = 0.8


_NO_NAME = r"(?!<[@#:]|<a:|https?:|[^\s:]*+://)"  # Mentions, emoji and links.
# Ann: hello, Bo Lee (he/him): hello, 小明：你好, or Ann: above her words
_COLON = re.compile(
    rf"{_NO_NAME}(?P<name>(?:[^\s:：]{{1,40}}+ ){{0,5}}?[^\s:：]{{1,40}}+) ?"
    r"(?::(?:\*\*)?(?:\s+|$)|：\s*|:(?=[^\x00-\u2e7f]))"
)
# [Ann] hello, Ann> hello, Ann | hello, or a tab
_SET_OFF = re.compile(
    rf"{_NO_NAME}(?P<open>[\[(【])?(?P<name>[^\t|=\[\]()<>【】]{{1,40}}?)"
    r"(?(open)[\])】](?! <)|(?:\t| \| | ?>+ ))\s*"
)
# Ann. Hello, ANN — Hello, 太郎「はい」, or ann:hello
_LETTER = r"[\w'’\u0300-\u036f\u0900-\u0e7f]"
_MARK = re.compile(
    rf"{_NO_NAME}(?!(?:Mrs?|Ms|Dr|St)\. )(?=[^\W\d_])"
    rf"(?P<name>{_LETTER}{{1,21}}+(?: {_LETTER}{{1,20}}+){{0,2}}?)"
    r"(?:\.? ?[-–—]++ |\. |:++|\u3000|(?=「[^「」]*+」$))\s*+(?=\S)"
)
# Ann, or Bo Lee · 2 hours ago, on a line of its own
_ALONE = re.compile(rf"{_NO_NAME}(?=.{{1,40}}$)(?=.*[^\W\d])(?P<name>\S++(?: \S++){{0,5}})$")
# ANN, or MRS. McCOY (O.S.), above a speech
_CUE = re.compile(
    r"(?!INT\W|EXT\W|ACT |SCENE )"
    r"(?P<name>\w(?:Mc|[^\Wa-zß-ÿа-я]|[ .'’#&-]){1,30}?)\.?(?: *\(.*\))?$"
)
_SCENE = re.compile(r"(?:\d+\w? +)?(?:INT|EXT)[./]")
_FIGURE = re.compile(r"[\d¼-¾⅐-⅞]|[-*•] ")
_PUNCTUATION = re.compile(r"[,;!?\"“”、。，！？]|\.$")
_VARYING = re.compile(r"\d+| ?\(.*\)$")
_OPEN_MARKUP = re.compile(r"\|\||(?<!\w)`")

_MAX_WORDS = 4


class Enough(NamedTuple):
    """How many lines must have something. The likelier anyone is to type it, the more."""

    lines: int
    share: float
    is_spread: bool = False  # Whether they must span half of the text, as a paste seldom does.

    def of(self, framed: Collection[str], lines: list[str]) -> bool:
        """Whether enough lines have it or, since an entry may be long, most lines or blocks do."""
        most = Enough(min(self.lines, 4), max(self.share, 0.5), is_spread=True)
        return bool(framed) and (
            self._is_met(framed, lines)
            or most._is_met(framed, lines)
            or most._is_met(framed, block_openings(lines))
        )

    def among(self, found: Iterable[re.Match[str]], lines: list[str]) -> bool:
        return self.of({each.string for each in found}, lines)

    def _is_met(self, framed: Collection[str], lines: list[str]) -> bool:
        filled = list(filter(None, lines))
        places = [at for at, line in enumerate(filled) if line in framed]
        if len(places) < max(self.lines, self.share * len(filled)):
            return False
        return not self.is_spread or places[-1] - places[0] >= len(filled) / 2


def matches(pattern: re.Pattern[str], lines: Iterable[str]) -> list[re.Match[str]]:
    return list(filter(None, map(pattern.match, lines)))


def recurring(keys: Iterable[str]) -> frozenset[str]:
    return frozenset(key for key, count in Counter(keys).items() if count > 1)


def block_openings(lines: list[str]) -> list[str]:
    """Return the lines that have a blank or ruled one above them and more text below."""
    triples = zip(["", *lines], lines, lines[1:], strict=False)
    return [line for above, line, below in triples if line and below and not above.strip(RULED)]


@dataclass(frozen=True)
class Speakers:
    """How a file names who speaks, and the names that come again in its first lines."""

    label: re.Pattern[str]
    names: frozenset[str]
    is_on_every_line: bool = False
    is_a_script: bool = False  # Its names are in capitals, as in a play.
    is_a_screenplay: bool = False
    are_fields: bool = False  # Such as "Serves: 4", which come again but say nothing.

    def split(self, line: str, *, is_below_a_name: bool) -> tuple[str | None, str]:
        """Return the name that opens a line, if one does, and the rest of the line."""
        found = self.label.match(line)
        if not found or _hides(found["name"]) or not self._is_name(found["name"], is_below_a_name):
            return None, line
        text = line[found.end() :]
        addressee = _COLON.match(text) if ":" in text or "：" in text else None
        if addressee and _plainly(addressee["name"]) in self.names:
            text = text[addressee.end() :]  # It is what a mention is on Discord.
        return found["name"], text

    def are_named_in(self, text: str) -> bool:
        """Whether a text opens with a speaker's name or, in a script, has one in capitals."""
        words = _plainly(text[:100]).lstrip("*-=> ").split()
        named = {" ".join(words[:count]) for count in (1, 2, 3)}
        if self.is_a_script:
            named |= {word.lower() for word in re.findall(r"\w\w+", text) if word.isupper()}
        return bool(named & self.names)

    def _is_name(self, words: str, is_below_a_name: bool) -> bool:
        """Whether a label is a speaker's name, perhaps of one who only comes later."""
        if self.is_on_every_line or self.label is _SET_OFF or _plainly(words) in self.names:
            return True
        if self.label is _MARK:
            return words.isupper() and len(words) > 2
        return not is_below_a_name and _is_like_a_name(words)


ON_EVERY_LINE = Speakers(_COLON, frozenset(), is_on_every_line=True)


def find_speakers(lines: list[str]) -> Speakers | None:
    if matches(_SCENE, lines) and (cues := _cues(block_openings(lines))):
        names = frozenset(_plainly(cue["name"]) for cue in cues)
        return Speakers(_CUE, names, is_a_script=True, is_a_screenplay=True)
    for label in (_COLON, _SET_OFF, _MARK):
        if found := _taking_turns(matches(label, lines), lines):
            return found
    # Talk has lines in capitals too, but seldom after a full stop or a gap.
    after_speeches = [line for above, line in pairwise(["", *lines]) if above[-1:] in ".!?)]"]
    return _in_a_rhythm(lines) or _taking_turns(_cues(after_speeches), lines)


def _cues(lines: list[str]) -> list[re.Match[str]]:
    return [cue for cue in matches(_CUE, lines) if cue["name"].isupper()]


def _taking_turns(labels: list[re.Match[str]], lines: list[str]) -> Speakers | None:
    filled = list(filter(None, lines))
    names = recurring(_plainly(each["name"]) for each in labels)
    turns = [each for each in labels if _plainly(each["name"]) in names]
    likely = [e for e in labels if _plainly(e["name"]) in names or _is_like_a_name(e["name"])]
    enough = Enough(lines=4 if all(each["name"].isupper() for each in turns) else 12, share=0.2)
    # A stream's chat has so many people that few of them speak twice.
    crowd = max(len(filled) / 2, 2 if len(labels) == len(filled) else 3)
    if len(likely) >= crowd and likely[0].re is _COLON:
        turns = likely
    elif len(names) > 1 and enough.among(turns, lines):
        labels = turns
    else:
        return None
    below = dict(pairwise([*filled, ""]))
    figures = [e for e in turns if _FIGURE.match(e.string[e.end() :] or below[e.string])]
    return Speakers(
        turns[0].re,
        frozenset(_plainly(each["name"]) for each in turns if not _hides(each["name"])),
        is_on_every_line=len(labels) >= NEARLY_ALL * len(filled),
        is_a_script=all(each["name"].isupper() for each in turns),
        are_fields=len(figures) >= len(turns) / 3 and len(labels) <= 0.9 * len(filled),
    )


def _in_a_rhythm(lines: list[str]) -> Speakers | None:
    """Find names on lines of their own. Talk repeats "lol" too, but not so steadily."""
    filled = list(filter(None, lines))
    brief = {line: _plainly(line) for line in filled if _ALONE.match(line)}
    for turns in (block_openings(lines), filled[::2], filled[1::2]):
        names = recurring(brief[line] for line in turns if line in brief)
        named = [line for line in turns if brief.get(line) in names]
        said = [line for line in filled if brief.get(line) not in names]
        elsewhere = len(filled) - len(said) - len(named)
        is_steady = len(named) >= max(NEARLY_ALL * len(turns), 4 * elsewhere)
        if len(names) > 1 and is_steady and len(set(said)) >= NEARLY_ALL * len(named):
            return Speakers(_ALONE, names, is_a_script=all(map(str.isupper, named)))
    return None


@lru_cache(10_000)
def _hides(label: str) -> bool:
    """Whether cleaning needs a label, such as "password", to know that the rest must go."""
    is_kept = all(secret in clean(f"{label}: {secret}") for secret in ("turnip7", "7395"))
    return not is_kept or bool(_OPEN_MARKUP.search(label))


def _is_like_a_name(text: str) -> bool:
    words = text.split()
    if len(words) > _MAX_WORDS or _PUNCTUATION.search(text):
        return False
    return len(words) == 1 or not any(word[0].islower() for word in words)


def _plainly(name: str) -> str:
    """Return a name without its case, or what may vary in it: numbers, and an aside."""
    return _VARYING.sub(lambda found: "0" * found[0].isdigit(), name).lower()
