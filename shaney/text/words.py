"""Splitting sentences into words, comparing words, and joining them again.

A word keeps its case and its punctuation, which is what makes a walk read like a sentence.
"""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from icu4py.breakers import WordBreaker

from shaney.text.batch import HOLE, SKIP, SPARE_SPACE, Rule, in_turn
from shaney.text.patterns import CUSTOM_EMOJI, UNSPACED

QUESTION_MARKS = "?？؟"
# While a batch is split, these stand for a space and a dot within a word. The first also opens any
# word that no later rule may touch.
_GLUE, _DOT = "\x01", "\x02"
TO_LINES = bytes.maketrans(f" \0{_GLUE}{_DOT}".encode(), b"\n\n .")  # Gives each word a line.

_CLOSERS = ".,!?;:…。、，！？；：؟،।"  # On their own, these join the word before them.
_TRAILING_MARKS = _CLOSERS + " ')]-—"
_PAIRED_MARKS = r"\"“”„«»‹›「」『』【】〈〉《》〔〕（）()\[\]{}|"
_EDGE_MARKS = r"*_<>'‘’‚`\\"
# :-) xD D: (: <3 \o/ -> >.< ^_^
_EMOTICON = r"""(?:
      [>}\]O]? [:;=] ['"]? [-o^]? (?: [()\[\]{}<>]{1,3} | [|*\\] ) | [xX] -? [()] | [8B] - [()]
    | [()\[\]D] -? [:;=] | </?3+ | \\[om]/ | [-=]{0,2}> | <[-=]{0,2} | >[.,]?[<>] | <[.,]<
    | (?P<eye>[\^\-*@;.=~+><TuUoO0xXಠ]) _{1,5} (?&eye) [;']?
    ) [.,!?]*+"""
# Brackets with a symbol and no word in them, and any arms and tables: ¯\_(ツ)_/¯ (╯°□°)╯︵ ┻━┻
_ARM = r"[\u2190-\u2bff¯︵\\/_ノﾉ彡づっつヽ٩۶ᕕᕗง]"
_TABLE = r"[\u2500-\u257f︵]{1,9}+"
_FACE = rf"""(?: {_TABLE} [ ] ){{0,2}} <? {_ARM}{{0,8}}+
    [(༼] (?= [^()\n]{{0,15}} [\p{{S}}\p{{M}}_;・•ツಠᐛ] (?<! [$€£=+<>|~`] ) )
    (?: (?! [a-zA-Z\d]{{2}} | \p{{Ll}}{{2}} | [{UNSPACED}]{{2}} ) [^()༽\n{HOLE}] ){{1,16}}+ [)༽]
    {_ARM}{{0,8}}+ >? (?: [ ] {_TABLE} ){{0,2}}"""
# 'tis, 'em, '90s
_ELIDED = r"(?i: (?: t | tis | twas | twere | twill | em | til | cause | bout | n | \d\d?s? ) \b )"
# Emoticons, friend(s), f*** and *this*
_KEPT_WHOLE = rf"""{_EMOTICON} | (?:
      (?! .. [.,!?:;]*+ \s ) (?a: [\w.'-]*+ (?: \( [\w.'-]*+ \) | \[ [\w.'-]*+ \] ) )
    | (?: \pL++ \*++ \pL | \pL++ \*\* | \*\*\* ) [\pL*'’-]*+ | \* \pL++ \*
    ) [.,!?:;]*+"""

_IS_EMOTICON = Rule(rf"\A (?: {_EMOTICON} | {_FACE} [.,!?]*+ ) \z")
_IS_PUNCTUATION = Rule(r"\A \p{P}++ \z")
_OPENS_UNSPACED = Rule(rf"\A [{UNSPACED}、。！？，：；]")
# Thai and its neighbours have no full stop, and nor does an emoji or a mark take one.
_TAKES_A_FULL_STOP = Rule(
    r"[\w'’\s] \w (?<! [\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}] ) \z"
)


def _glue(word: str) -> str:
    return f" {_GLUE}{word.replace(' ', _GLUE).replace('.', _DOT)} "


# These rules come before sentences are split, since that looks at brackets and full stops.
glue_words = in_turn(
    Rule(r"\\ (?= \* )"),
    Rule(r"\* (?<= \d[ ]\* ) (?= [ ]\d )", "×"),
    Rule(rf"(?<! [a-zA-Z\d] ) {_FACE}", _glue),
    # French puts a space before these.
    Rule(r"[ ] (?<= [^\W_][ ] ) (?= [?!:;]++ \s )", _GLUE),
)
_UNUSUAL = rf"{_PAIRED_MARKS}{_EDGE_MARKS}~{UNSPACED}"
_MARKED_WORDS = Rule(
    rf"""[ \n] (?: [^{_UNUSUAL}]{{0,64}} [ \n] )*+ (*SKIP) \K  # past many plain words at a time
    (?! [^ \n{_UNUSUAL}]{{1,64}}+ ['’] \pL{{1,9}}+ [.,!?]*+ [ \n] | \0 )
    (?! {_GLUE} | (?= \S{{1,64}}+ \s ) (?: {_KEPT_WHOLE} ) \s ) [^ \n]++"""
)
_UNSPACED_RUNS = Rule(rf"[{UNSPACED}] [{UNSPACED}\p{{Mn}}]*+ (?<! \ufe0f )")


def _break_runs(runs: str) -> str:
    return " ".join(WordBreaker(runs, "und")).replace("\0 ", "\0").replace(" \0", "\0")


_drop_marks = in_turn(
    # Each of these would be left without its partner.
    Rule(rf"[{_PAIRED_MARKS}] | ~~++ | __++", " "),
    lambda words: _UNSPACED_RUNS.within(words, _break_runs),
    Rule(r"(?<!\S) \S{65,}+", HOLE),
    # *sigh, <this>, done.'
    Rule(
        rf"""(?<!\S) (?: ['’] {_ELIDED} \S*+ {SKIP} | [{_EDGE_MARKS}]++ )
        | [*_<>`\\]++ (?= [.,!?:;]*+ \s ) | (?<= [.,!?;:-] ) ['’]++"""
    ),
    Rule(r"(?<=\d) \* (?=\d)", "×"),
    Rule(r"(?<!\S) [^\s*]*+ \* \S*+", HOLE),
    Rule(r"`", "'"),
)
# Five hundred times `wat` teaches no more than twice does, and likewise a few words.
_LONG_SENTENCES = Rule(r"\n \K .{150,}+")
_STUTTER = Rule(r"[ \n] \K ( \S++ (?: [ ] \S++ ){0,3}? ) (?: [ ] \1 (?=\s) ){2,}+", "$1 $1")
# Given a batch with a sentence on each line, this leaves one space between words.
split_words = in_turn(
    # Only its opening tells a closing single quote from the apostrophe of `th'`.
    Rule(
        rf"""(?: ' (?! {_ELIDED} ) | ‘ | ‚ ) (?<= \s. | \s\W. )
        (\w .{{0,500}}?) ['’] (?= [{_CLOSERS})]*+ \s )""",
        "$1",
    ),
    # <:pog:1>!, *️⃣ and the end of thanks:), but not that of (;_;)
    Rule(
        rf"""{CUSTOM_EMOJI} | \*\ufe0f?\u20e3 | [:;] (?<= [\w.!?]. ) -? [()] (?!\S)
        | {_GLUE} (?<= \s. ) \S*+ {SKIP}""",
        _glue,
    ),
    lambda batch: _MARKED_WORDS.within(batch, _drop_marks),
    Rule(rf"[ ] (?<! [\s{_CLOSERS}][ ] ) [ ]*+ (?= [{_CLOSERS}]++ \s )"),
    Rule(rf"""[{_CLOSERS}] (?<= \s. ) [{_CLOSERS}]*+ (?= \s ) | {_GLUE} (?<= \s. )
        | {HOLE} (?<= \n. | \n[ ]. ) [{_CLOSERS}]*+"""),
    Rule(SPARE_SPACE),
    lambda batch: _LONG_SENTENCES.within(batch, _STUTTER),
)


def join_words(words: Sequence[str]) -> str:
    """Join words into a sentence. Unspaced scripts get no spaces, nor do words amid them."""
    if (spaced := " ".join(words)).isascii():
        return spaced
    unspaced = [not word.isascii() and _OPENS_UNSPACED.is_in(word) for word in words]
    touches = any if 2 * sum(unspaced) > len(words) else all
    gaps = ["", *("" if touches(pair) else " " for pair in pairwise(unspaced))]
    return "".join(map(str.__add__, gaps, words))


def fold(word: str) -> str:
    """A word without its case, width and attached punctuation: `Cats!` is `cats`."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).replace("’", "'")
    word = word.casefold()
    bare = word.rstrip(_TRAILING_MARKS).lstrip("'([¿¡.-—")
    return bare or word.rstrip(".,!?") or word  # A word that is all marks keeps some.


def is_emoticon(word: str) -> bool:
    return _IS_EMOTICON.is_in(word)


def is_punctuation(word: str) -> bool:
    return not word[0].isalnum() and _IS_PUNCTUATION.is_in(word)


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
        elif not _TAKES_A_FULL_STOP.is_in(text):
            text += f"\n{sentence}"
        else:
            text += f"。{sentence}" if _OPENS_UNSPACED.is_in(text[-1]) else f". {sentence}"
    return text
