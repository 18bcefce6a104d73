"""Finding the stamps and names that are still in a text once its frame is off.

Nothing shows where such a frame ends and the text begins, so the file must not be learned.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import mode

from shaney.imports import dates
from shaney.imports.frames import CLOCK, TITLE, Frame
from shaney.imports.repeats import NEARLY_ALL, Enough, find_speakers, matches, recurring
from shaney.text.patterns import CUSTOM_EMOJI

# Links, mentions and Discord's emoji are typed, though they are full of numbers and marks.
_TYPED = re.compile(rf"\b(?:https?://|www\.)\S*|<[@#][!&]?\d+>[:,]?|{CUSTOM_EMOJI}")
_DIGITS = re.compile(r"\d+")
_DATE_AND_WORD = re.compile(rf"{dates.DATE} \w")
_BRIEF = re.compile(r"(?:\S++ ){0,3}\S*\w")  # Unlike a refrain, it is no sentence.

_SENDER_FIELD = re.compile(rf"(?i)(?:from|sender|author|autor|von|de) ?: {_BRIEF.pattern}$")

# A time, a date or a Unix time, with PM or p. m. in whatever language
_STAMP = (
    rf"(?>(?:\d?{CLOCK}|(?=\d.{{0,15}}\d{{4}}|\d{{4}}|\d\d\D\d\d\D\d\d){dates.DATE}|\b\d{{10,13}}\b"
    r"|(?<=^[\[{])\d+[\]}][\[{]\d+)(?:[:.,/ -]{1,2}\d+)*(?: ?[^\W\d]\.? ?[^\W\d]\.?(?!\w))?)"
)
_DATE_AND_TIME = re.compile(rf"(?=.*{CLOCK})(?=.*(?:{dates.DATE}|(?:\d+\W{{1,2}}){{3}}\d))")
# A stamp outside a sentence: set off at a line's start or after a name, or after the same words
_HEADING = re.compile(
    rf"\W*{_STAMP}(?: ?[\])}}>】|\t]| [-–—•·]|  |(?: [^\s:]+){{0,2}}:(?: |$)|$)"
    r"|(?:.*(?:[\[({<【|\t]|, | [-–—•·|] |  )(?:[^\W\d]++\.?,? ?){0,3}|(?:[^\Wa-z]\S* ){1,3})"
    rf"{_STAMP}(?:[\])}}>】]?(?:$|: )| *[|\t])|(?:\D*+\d++)*?(?P<name>\D{{2,}}?){_STAMP}"
)
# Two numbers at a line's start or after a mark, or three anywhere: t=10.5, {0}{25}, 1.2.3
_NUMBERS = re.compile(
    r".*?(?P<mark>^\W*+[^\W\d]{0,3}[^\w\s]*|[\[({<|\t]| - |(?<=\d)[^\w\s]{1,2} ?)"
    r"\d++(?:[^\w\s]{1,2}|\w)\d"
)
# What a sentence has within it: words, spaces, quotes, and punctuation that ends a word.
_SENTENCE = (
    r"(?:[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u109f\ufe0f'’\"“”„«‹¿¡…、。「」『』《》・，！？]|(?<=\S)[-.](?!>)|(?<=\d)/(?=\d)"
    r"|[.,;!?](?![^\W\d])(?!(?<=[\"'].) ?[\"']))"  # Not the comma in "Ann","hello"
)
# Up to three words that a mark sets off, at either end of a line
_FIRST_WORDS = re.compile(
    rf"(?P<name>\W{{0,3}}+\w{_SENTENCE}{{0,30}}+(?: {_SENTENCE}{{1,30}}+){{0,2}}+)"
    rf"(?: (?! ))?+(?!{_SENTENCE}| (?! ))(?P<mark>.).*\w"
)
_LAST_WORDS = re.compile(
    r"\W*+\w.*(?P<mark>[\t|(\[<~]| [-–—/]+ ) ?(?P<name>\w(?:[\w.'’-]{0,30}+ ?){1,3}\W?)$"
)

Sign = tuple[list[re.Match[str]], Enough]  # The lines that have it, and how many must.


def doubtful_line(frame: Frame, lines: list[str]) -> str | None:
    """Return a line whose frame cannot be told from its text, if such lines repeat."""
    parts = list(frame.named(filter(None, lines)))
    bare = [_ends(frame.bare(line)) for line in lines]
    for found, enough in _headings(bare):
        if enough.among(found, bare):
            return lines[bare.index(found[0].string)]
    said = {_ends(text): line for line, _, text in parts if text}  # A crowd may chant one line.
    # A stamped message may span lines, and then a name after it is only on the last.
    last = {_ends(text) for (_, _, text), (below, _, _) in pairwise(parts) if frame.opens(below)}
    for texts in (list(said), [text for text in said if frame.is_timed and text in last]):
        for found, enough in _names(texts):
            if enough.among(found, texts):
                return said[found[0].string]
    framed = [line for line, name, _ in parts if name or frame.opens(line)]
    if not (frame.speakers or frame.opening) or frame.is_a_script or not framed:
        return None
    # In "From: Ann", what looks like the speaker is a field, and the name is in its text.
    has_more_names = frame.speakers and find_speakers([text for _, _, text in parts if text])
    # Such as "3 likes", with nearly every message
    brief = (text for _, name, text in parts if not name and _BRIEF.fullmatch(text))
    fixtures = Counter(_DIGITS.sub("0", text) for text in brief)
    has_a_fixture = max(fixtures.values(), default=0) >= max(4, 2 / 3 * len(framed))
    is_doubtful = has_more_names or has_a_fixture or _has_unmarked_names(frame, parts)
    return framed[0] if is_doubtful else None


def masked(character: str) -> str:
    """Keep only punctuation as it is, so that a line is safe to show."""
    category = unicodedata.category(character)
    if character.isspace():
        return "⇥" if character == "\t" else " "
    if category.startswith("P") or category == "Sm":
        return character
    return {"L": "x", "N": "0", "S": "*"}.get(category[0], "")


def _headings(texts: list[str]) -> Iterator[Sign]:
    numbered = list(filter(_DIGITS.search, texts))
    full = matches(_DATE_AND_TIME, numbered)
    headings = full + _named_again(matches(_HEADING, numbered))
    yield headings, Enough(3, 1 / 6, is_spread=True)
    yield headings, Enough(2, 1 / 3)
    yield full, Enough(6, 1 / 30, is_spread=True)
    yield _marked_alike(matches(_NUMBERS, numbered)), Enough(2, 0.55)
    yield matches(_SENDER_FIELD, texts), Enough(4, 1 / 8, is_spread=True)


def _names(texts: list[str]) -> Iterator[Sign]:
    for end in (_FIRST_WORDS, _LAST_WORDS):
        marked = _marked_alike(matches(end, texts))
        yield marked, Enough(4, 0.85)
        turns = _named_again(marked)
        if len({each["name"] for each in turns}) > 1:
            yield turns, Enough(6, 0.3)


def _marked_alike(found: list[re.Match[str]]) -> list[re.Match[str]]:
    commonest = mode(each["mark"] for each in found) if found else None
    return [each for each in found if each["mark"] == commonest]


def _named_again(found: list[re.Match[str]]) -> list[re.Match[str]]:
    names = recurring(each["name"] for each in found)
    return [each for each in found if each["name"] in names or not each["name"]]


def _has_unmarked_names(frame: Frame, parts: list[tuple[str, str | None, str]]) -> bool:
    """Whether stamps come with names that only a space or a line break sets off."""
    pairs = pairwise([*parts, ("", None, "")])
    entries = [
        text or below
        for (line, _, text), (_, _, below) in pairs
        if frame.opens(line) and (frame.is_timed or len(_DIGITS.findall(line[:30])) > 1)
    ]
    others = [text or line for line, _, text in parts if not frame.opens(line)]
    titles = list(filter(TITLE.fullmatch, others))
    if frame.is_timed and not frame.stamps_its_names and len(titles) >= len(entries) / 2:
        return True
    is_dated = any(_DATE_AND_WORD.match(line) for line, _, _ in parts)
    is_a_log = not frame.speakers and (frame.is_timed or is_dated)
    everywhere = Counter(re.findall(r"\w+", " ".join(text for _, _, text in parts).lower()))
    ends = {r"^\W*(\w\w+)": is_a_log, r" (\w+)$": is_a_log and not is_dated}
    for end, may_be_rare in ends.items():
        words = Counter(word.lower() for entry in entries for word in re.findall(end, entry))
        # Unlike "the", a name stands at that end more often than anywhere else.
        names = [n for w, n in words.items() if 2 * n > everywhere[w] and (may_be_rare or n > 1)]
        if len(names) >= (1 if may_be_rare else 2) and sum(names) >= NEARLY_ALL * len(entries):
            return True
    return False


def _ends(line: str) -> str:
    """Return the two ends of a line, in plain characters and without what is surely typed."""
    if len(line) > 400:
        line = f"{line[:200]} … {line[-200:]}"
    line = _TYPED.sub("x", dates.without_direction_marks(line))
    return re.sub(r"[^\S\t ]", " ", line).replace("：", ": ").replace("（", "(").replace("）", ")")
