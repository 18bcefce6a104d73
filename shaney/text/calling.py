"""Calling the bot by name, as in "hey shaney" and "你好shaney". Its lists are model-written."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from shaney.text.batch import join
from shaney.text.cleaning import clean_all, is_command, without_holes, without_markup
from shaney.text.patterns import CUSTOM_EMOJI, UNSPACED, Pattern
from shaney.text.word_table import MISSING, word_table

_GREETING = r"""
    he+y+a? | hi+ (?: ya )? | hello+ | yo+ | oi+ | sup | howdy | dear | ok (?: ay )? | gm | gn
  | thanks | thank[ ]you | (?: good[ ] )? (?: morning | afternoon | evening | night )
  | hallo | moin | servus | huhu | danke | guten?[ ] (?: morgen | tag | abend | nacht )
  | hola+ | oye | ey | gracias | buen[oa]s (?: [ ] (?: d[ií]as | tardes | noches ) )?
  | salut | bonjour | bonsoir | coucou | merci | ciao | hej | hoi | cześć | merhaba | selam
  | ol[aá] | opa | e[ ]a[ií] | obrigad[oa] | bom[ ]dia | boa[ ] (?: tarde | noite )
  | привет | привіт | здравствуй (?: те )? | эй | слушай | спасибо | доброе[ ]утро | добрый[ ] \w+
  | こんにちは | こんばんは | おはよう | ねえ | ねぇ | おい | やあ | 你好 | 嗨 | 喂 | 안녕 | 야
  | مرحبا | يا | שלום | היי
"""
_AUXILIARY = "(?: is|was|has|does|did|can|will|would|could|should|ist|hat|kann|mag ) (?: n?['’]t )?"
# The words beside a name that is part of its sentence, as in "shaney is funny" and "i love shaney"
_AFTER_A_SUBJECT = rf"""[はがのをも] | [ ] (?! (?: {_GREETING} | whats|lets|pls|yes ) \b )
    (?! {_AUXILIARY} [ ] (?: you | u | i | we | du | (?: it | th\w+ ) [ ] .* \? ) (?! \w ) )
    (?: {_AUXILIARY} | \w\w+ (?: ed | s | [еёи]т ) | and|just|never|always|said|est|a|es|é ) \b"""
_BEFORE_AN_OBJECT = r"""[はがのをと] | \b (?: (?: i|we|ich|eu|я ) [ ] \w+ | j'\w+ | \w{3,}ed | is
    | loves?|hate|likes?|ask|seen?|and|to|of|for|with|about|at|from|mit|von|a|de|con|avec ) [ ]"""
_HELP = {"help", "hilfe", "ayuda", "aide", "ajuda", "помощь", "ヘルプ"}

# In these scripts a name is written right against the next word, or has a particle attached.
_GLUED = rf"{UNSPACED}\p{{Hangul}}"
_LETTER = rf"[^\W{_GLUED}]"
_HONORIFIC = r"(?: さん | くん | ちゃん | さま | 様 | 君 | [야아님씨] \b )"
_COMMA = r"[,，、،]"
_STOP = r"[,，、،:：;!！?？؟.。…—]"
# "thanks shaney!", or with an emoticon or an emoji after it
_THE_END = rf"(?= (?: {CUSTOM_EMOJI} | <3 | [:;=]-?[dpo3]\b | \bxd\b | \W ){{0,9}}+ \Z )"
# The rest of a question. A mark in code, a spoiler or a link does not end it.
_ASKED = rf"(?: `.+?` | \|\|.+?\|\| | [.?]{_LETTER} | [^.!?。！？\n] ){{0,300}}+ [.!！]* [?？؟]"


def without_name(text: str, names: Iterable[str]) -> str | None:
    """Return a text less the name by which it calls someone, or None if it calls by none.

    A name calls at either end, after a greeting, set off by punctuation or in a question, but not
    from within code, a quote or a spoiler. A name that is part of its sentence stays.
    """
    for call in (_call(name) for name in names if name.lower() in text.lower()):
        if call.search(text) and call.search(without_markup(join([text])).strip("\0\n")):
            return None if is_command(text) else " " + call.sub(r"\g<kept>", text)
    return None


def clean_messages(texts: Sequence[str], are_calls: Iterable[bool]) -> list[str]:
    """Clean messages for learning. A call that only asks for help is a command, and leaves none."""
    pairs = zip(clean_all(texts), are_calls, strict=True)
    return ["" if calls and asks_for_help(without_holes(text)) else text for text, calls in pairs]


def asks_for_help(cleaned: str) -> bool:
    return cleaned.lower().strip("¿¡?!.？！。") in _HELP


@lru_cache(maxsize=1024)
def _call(name: str) -> Pattern:
    """A pattern for the part of a text that calls a name. What is before a \\K or `kept` stays."""
    written = f"@? {re.escape(name)}"
    whole = rf"(?: \*{{1,3}} {written} \*{{1,3}}+ | {written} ) {_HONORIFIC}?+"
    whole += f"(?! {_LETTER} | - | [.@/]{_LETTER} )"  # Not "shaney-like" or "shaney.py"
    called = f"{whole} (?! ['’] )"
    # Without a greeting or punctuation, an ordinary word needs an @: "mark my words" calls nobody.
    unmistakable = "" if word_table().rows([name.casefold()])[0] == MISSING else "(?=@)"
    leading = f"(?: {unmistakable} {called} | {called} (?= [ ]? {_STOP} | {_THE_END} ) )"
    source = rf"""(?ix)
        \A {unmistakable} (?P<kept> {called} ) (?= {_AFTER_A_SUBJECT} )
      | \A (?: [¿¡] | \*{{1,3}} )?? \K {leading} (?: {_COMMA} | [:!：！] )? [ ]*
      | \n [¿¡]? \K {called} {_COMMA} [ ]*
      | \A [¿¡]? (?: {_GREETING} ) \K (?: {_COMMA}? [ ] | {_COMMA} | (?<! {_LETTER} ) )
        (?: {leading} | {called} (?= [ ] (?: wh[aeoy] | how | tell | (?: are|do|can ) [ ] you ) ) )
      | (?: {_BEFORE_AN_OBJECT} ) \K {unmistakable} (?P<kept> {called} ) {_THE_END}
      | (?: {_COMMA} \s? | [ ] (?<= \b (?: {_GREETING} ) [ ] ) ) [¿¡]? {called} {_THE_END}
      | (?: \s [¿¡]? | (?<= [{_GLUED}！？。] ) ) {unmistakable} {called} {_THE_END}
      | {_COMMA} [ ]? {called} (?= [ ]? {_STOP} )
      | {_STOP} [ ]? [¿¡]? \K (?<= [ ¿¡！？。] ) {called} (?: {_COMMA} | [!！] ) [ ]*
      | (?<! {_LETTER} | [.:#@/'’=-] ) {unmistakable} (?P<kept> {whole} ) (?= {_ASKED} )
      | (?: ¿ [^?]{{0,99}} | \A (?: wh\w+ [ ] | how [ ] )? {_AUXILIARY} ) [ ]
        \K {unmistakable} (?P<kept> {whole} )
    """
    return Pattern(source)
