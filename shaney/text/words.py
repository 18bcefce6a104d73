"""Splitting a sentence into words, comparing words, and joining them again.

A word keeps its case and its punctuation, which is what makes a walk read like a sentence.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex
from icu4py.breakers import WordBreaker

from shaney.text.patterns import CUSTOM_EMOJI, UNSPACED, UNSPACED_RUN, Pattern
from shaney.text.prefilter import DIGITS, EDGE, LETTERS, Prefilter, Trigger, other_than

QUESTION_MARKS = "?？؟"
_LONGEST_WORD = 64
_LONG_WORD_TRIGGER = Trigger(run=_LONGEST_WORD + 1)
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
    """The words of a sentence, less the marks that would be left unpaired by recombining."""
    words: list[str] = []
    in_single_quotes = False
    for chunk in sentence.split():
        is_simple = chunk.isascii() or max(chunk) < _AFTER_CYRILLIC
        if is_simple and chunk.isalnum() and len(chunk) <= _LONGEST_WORD:
            words.append(chunk)
            continue
        # Only its opening tells a closing single quote from the apostrophe of `th'`.
        if not chunk[0].isalnum() and _OPENING_QUOTE.match(chunk) and not _ELISION.match(chunk):
            in_single_quotes = True
        if in_single_quotes and (bare := chunk.rstrip(_CLOSERS + ')"')).endswith(("'", "’")):
            in_single_quotes, chunk = False, bare[:-1] + chunk[len(bare) :]
        for word in _split_chunk(chunk):
            if len(word) > _LONGEST_WORD:
                continue
            if word.strip(_CLOSERS):
                words.append(word)
            elif words and words[-1][-1] not in _CLOSERS:
                words[-1] += word
    return words


@lru_cache(maxsize=8192)
def _split_chunk(chunk: str) -> tuple[str, ...]:
    if _EMOTICON.fullmatch(chunk) or not _ANY_MARK.search(chunk):
        return (chunk,)
    if len(parts := _KEPT_WHOLE.split(chunk)) > 1:
        return tuple(
            word
            for index, part in enumerate(parts)
            for word in ((part,) if index % 2 else _split_chunk(part))
        )
    if glued := _GLUED_EMOTICON.search(chunk):
        return (*_split_chunk(chunk[: glued.start()]), glued[0])
    if chunk.isascii() and _SELF_CONTAINED.fullmatch(chunk):
        return (chunk,)
    pieces = UNSPACED_RUN.split(_PAIRED_MARKS.sub(" ", chunk))
    words: list[str] = []
    for index, piece in enumerate(pieces):
        if index % 2:
            words += WordBreaker(piece, "und")
        else:
            words += filter(None, map(_without_marks, piece.split()))
    return tuple(words)


def _without_marks(word: str) -> str:
    if not _ELISION.match(word):
        word = _EDGE_MARKS.sub("", word)
    word = re.sub(r"(?<=\d)\*(?=\d)", "×", word) if "*" in word else word
    return "" if "*" in word else word.replace("`", "'")


def join_words(words: Sequence[str]) -> str:
    """A sentence again. Unspaced scripts get no spaces, nor do foreign words amid them."""
    unspaced = [bool(_UNSPACED_EDGE.match(word)) for word in words]
    neighbours_needed = 1 if 2 * sum(unspaced) > len(words) else 2
    return "".join(
        word if index == 0 or sum(unspaced[index - 1 : index + 1]) >= neighbours_needed
        else f" {word}"
        for index, word in enumerate(words)
    )  # fmt: skip


def fold(word: str) -> str:
    """A word without its case, width and attached punctuation: `Cats!` is `cats`."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).replace("’", "'")
    word = word.casefold()
    return word.rstrip(_CLOSERS + "')]-—").lstrip("'([¿¡.-—") or word.rstrip(".,!?") or word


def is_emoticon(word: str) -> bool:
    return bool(_EMOTICON.fullmatch(word))


def is_punctuation(word: str) -> bool:
    return not word[0].isalnum() and bool(_PUNCTUATION.fullmatch(word))


def has_question_mark(word: str) -> bool:
    return any(mark in word for mark in QUESTION_MARKS)


def join_sentences(sentences: Sequence[str]) -> str:
    """A paragraph. A sentence gets the full stop that it lacks, or a line break after an emoji."""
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
