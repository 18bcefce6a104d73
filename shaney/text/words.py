"""Splitting a sentence into words, comparing words, and joining them again.

A word keeps its case and its punctuation, which is what makes a walk read like a sentence.
"""

import re
import unicodedata
from collections.abc import Sequence

import regex
from icu4py.breakers import WordBreaker

from shaney.text.patterns import CUSTOM_EMOJI, UNSPACED, UNSPACED_RUN, Pattern, cached_if_short
from shaney.text.prefilter import DIGITS, EDGE, LETTERS, Prefilter, Trigger, other_than

QUESTION_MARKS = "?？؟"
_MAX_WORD_CHARS = 64
_LONG_WORD_TRIGGER = Trigger(run=_MAX_WORD_CHARS + 1)
# On their own, these join the word before them.
_CLOSERS = ".,!?;:…。、，！？；：؟،।"
_LONE_CLOSER_TRIGGER = Trigger(pairs=[(" " + EDGE, "".join(filter(str.isascii, _CLOSERS)))])
_AFTER_CYRILLIC = "\u0530"  # Up to here, letters and digits alone always make one word.
_HARMLESS_MARKS = "./,?!:;=+#$%&-"
_ANY_MARK = re.compile(f"[^a-zA-Z0-9{_HARMLESS_MARKS}]")
_MARK_TRIGGER = Trigger(characters=other_than(f"{LETTERS}{DIGITS}{_HARMLESS_MARKS}' {EDGE}"))
# :-) xD (: <3 \o/ -> >.< ^_^ ¯\_(ツ)_/¯ (╯°□°)
_EMOTICON = Pattern(
    r"""(?:
      [>}\]O]? [:;=] ['"]? [-o^]? (?: [()\[\]{}<>]{1,3} | [|*\\] ) | [xX] -? [()] | [8B] - [()]
    | [()\[\]] -? [:;=] | </?3+ | \\[om]/ | [-=]{0,2}> | <[-=]{0,2} | >[.,]?[<>] | <[.,]<
    | (?P<eye>[\^\-*@;.=~+><TuUoO0xXಠ]) _{1,5} (?&eye) [;']?
    | ¯\\+_\(ツ\)\\?_/¯ | \( [^\p{Latin}\d()*`|]{2,12} \) (?<! \p{L}{2} \) )
    ) [.,!?]*""",
    regex.VERBOSE,
)
# <:pog:1>! and *️⃣
_KEPT_WHOLE = Pattern(rf"({CUSTOM_EMOJI}[.,!?]*|\*\ufe0f?\u20e3)")
# thanks:)
_GLUED_EMOTICON = Pattern(r"(?<=[\w.!?])[:;]-?[()]$")
# print(x), friend(s)
_SELF_CONTAINED = Pattern(r"[\w.'-]*(?:\([\w.'-]*\)|\[[\w.'-]*\])(?<!^..)[.,!?:;]*")
# Each would be left without its partner: “ ( 「 ~~
_PAIRED_MARKS = Pattern(r"[\"“”„«»‹›「」『』【】〈〉《》〔〕（）()\[\]{}]|\|+|~~+|__+")
# *sigh, <this>, done.'
_EDGE_MARKS = Pattern(r"^[*_<>'‘’‚`\\]+|[*_<>`\\]+(?=[.,!?:;]*$)|(?<=[.,!?;:-])['’]+")
# 2*3
_TIMES_SIGN = re.compile(r"(?<=\d)\*(?=\d)")
# 'tis, 'em, '90s
_ELISION = Pattern(r"(?i)['’](?:t|tis|twas|twere|twill|em|til|cause|bout|n['’]?|\d\d?s?)\b")
# 'quite
_OPENING_QUOTE = Pattern(r"\W*?['‘‚]\w")
_QUOTE_TRIGGER = Trigger(pairs=[(other_than(LETTERS), "'"), ("'", other_than(LETTERS))])
_UNSPACED_EDGE = Pattern(rf"[{UNSPACED}、。！？，：；]")
_PUNCTUATION = Pattern(r"\p{P}+")
_NO_FULL_STOPS = Pattern(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_ENDS_IN_A_WORD = Pattern(r"[\w'’]\w$|\s\w$")
# Catches the sentences that a split at their spaces alone would get wrong.
NEEDS_SPLITTING = Prefilter(_LONG_WORD_TRIGGER, _LONE_CLOSER_TRIGGER, _MARK_TRIGGER, _QUOTE_TRIGGER)


def split_words(sentence: str) -> list[str]:
    """Split a sentence into words, dropping the marks that recombining would leave unpaired."""
    words: list[str] = []
    in_single_quotes = False
    for chunk in sentence.split():
        is_simple = chunk.isascii() or max(chunk) < _AFTER_CYRILLIC
        if is_simple and chunk.isalnum() and len(chunk) <= _MAX_WORD_CHARS:
            words.append(chunk)
            continue
        # Only its opening tells a closing single quote from the apostrophe of `th'`.
        if not chunk[0].isalnum() and _OPENING_QUOTE.match(chunk) and not _ELISION.match(chunk):
            in_single_quotes = True
        if in_single_quotes:
            bare = chunk.rstrip(_CLOSERS + ')"')
            if bare.endswith(("'", "’")):
                chunk = bare[:-1] + chunk[len(bare) :]
                in_single_quotes = False
        for word in _split_chunk(chunk):
            if len(word) > _MAX_WORD_CHARS:
                continue
            if word.strip(_CLOSERS):
                words.append(word)
            elif words and words[-1][-1] not in _CLOSERS:
                words[-1] += word
    return words


def join_words(words: Sequence[str]) -> str:
    """Join words into a sentence. Unspaced scripts get no spaces, nor do words amid them."""
    unspaced = [bool(_UNSPACED_EDGE.match(word)) for word in words]
    is_mostly_unspaced = 2 * sum(unspaced) > len(words)
    touches = any if is_mostly_unspaced else all
    sentence = ""
    for index, word in enumerate(words):
        if index > 0 and not touches(unspaced[index - 1 : index + 1]):
            sentence += " "
        sentence += word
    return sentence


def fold(word: str) -> str:
    """A word without its case, width and attached punctuation: `Cats!` is `cats`."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).replace("’", "'")
    word = word.casefold()
    bare = word.rstrip(_CLOSERS + "')]-—").lstrip("'([¿¡.-—")
    return bare or word.rstrip(".,!?") or word  # A word that is all marks keeps some.


def is_emoticon(word: str) -> bool:
    return bool(_EMOTICON.fullmatch(word))


def is_punctuation(word: str) -> bool:
    return not word[0].isalnum() and bool(_PUNCTUATION.fullmatch(word))


def has_question_mark(word: str) -> bool:
    return any(mark in word for mark in QUESTION_MARKS)


def join_sentences(sentences: Sequence[str]) -> str:
    """Join sentences, adding a missing full stop, or a line break where none would fit."""
    text = ""
    for sentence in sentences:
        if not text or text[-1] in "。！？":
            text += sentence
        elif text[-1] in ".!?…؟।":
            text += f" {sentence}"
        elif _NO_FULL_STOPS.match(text[-1]) or not _ENDS_IN_A_WORD.search(text):
            text += f"\n{sentence}"
        else:
            text += f"。{sentence}" if _UNSPACED_EDGE.match(text[-1]) else f". {sentence}"
    return text


@cached_if_short
def _split_chunk(chunk: str) -> tuple[str, ...]:
    """The words in a run of characters that has no space."""
    if _EMOTICON.fullmatch(chunk) or not _ANY_MARK.search(chunk):
        return (chunk,)
    words: list[str] = []
    parts = _KEPT_WHOLE.split(chunk)  # What a pattern splits at comes at the odd indexes.
    if len(parts) > 1:
        for index, part in enumerate(parts):
            words += [part] if index % 2 else _split_chunk(part)
        return tuple(words)
    if glued := _GLUED_EMOTICON.search(chunk):
        return (*_split_chunk(chunk[: glued.start()]), glued[0])
    if chunk.isascii() and _SELF_CONTAINED.fullmatch(chunk):
        return (chunk,)
    pieces = UNSPACED_RUN.split(_PAIRED_MARKS.sub(" ", chunk))
    for index, piece in enumerate(pieces):
        if index % 2:
            words += WordBreaker(piece, "und")
        else:
            words += filter(None, map(_without_marks, piece.split()))
    return tuple(words)


def _without_marks(word: str) -> str:
    if not _ELISION.match(word):
        word = _EDGE_MARKS.sub("", word)
    if "*" in word:
        word = _TIMES_SIGN.sub("×", word)
    return "" if "*" in word else word.replace("`", "'")
