"""Calling the bot by name, as in "shaney, hello", "hey shaney what's up" and "你好shaney".

The lists of words are model-written.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from shaney.text.batch import join
from shaney.text.cleaning import clean_all, is_command, without_holes
from shaney.text.markup import without_markup
from shaney.text.patterns import CUSTOM_EMOJI, UNSPACED, Pattern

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
_HELP = {"help", "hilfe", "ayuda", "aide", "ajuda", "помощь", "ヘルプ"}

# In these scripts a name is written right against the next word, or has a particle attached.
_GLUED = rf"{UNSPACED}\p{{Hangul}}"
_LETTER = rf"[^\W{_GLUED}]"
_HONORIFIC = r"(?: さん | くん | ちゃん | さま | 様 | 君 | [야아님씨] \b )"
_COMMA = r"[,，、،]"
_STOP = r"[,，、،:：;!！?？؟.。…—]"
# "thanks shaney!", or with an emoticon or an emoji after it
_THE_END = rf"(?= (?: {CUSTOM_EMOJI} | <3 | [:;=]-?[dpo3]\b | \bxd\b | \W ){{0,9}}+ \Z )"


def without_name(text: str, names: Iterable[str]) -> str | None:
    """Return a text less the name by which it calls someone, or None if it calls by none.

    A name calls at the start or the end, after an opening greeting, or set off by punctuation.
    It calls nobody from within code, a quote or a spoiler.
    """
    for name in names:
        if name.lower() in text.lower() and name.lower() in without_markup(join([text])).lower():
            rest = _call(name).sub("", text)
            if rest != text and not is_command(text):
                return f" {rest}"
    return None


def clean_messages(texts: Sequence[str], are_calls: Iterable[bool]) -> list[str]:
    """Clean messages for learning. A call that only asks for help is a command, and leaves none."""
    pairs = zip(clean_all(texts), are_calls, strict=True)
    return [
        "" if is_call and asks_for_help(without_holes(text)) else text for text, is_call in pairs
    ]


def asks_for_help(cleaned: str) -> bool:
    return cleaned.lower().strip("¿¡?!.？！。") in _HELP


@lru_cache(maxsize=1024)
def _call(name: str) -> Pattern:
    """A pattern for the part of a text that only calls a name. What is before a \\K stays."""
    written = f"@? {re.escape(name)}"
    # Not "shaney's", "shaney-like", "shaney.py" or "shaney@example.org"
    called = rf"""
        (?: \*{{1,3}} {written} \*{{1,3}}+ | {written} ) {_HONORIFIC}?+
        (?! {_LETTER} | ['’-] | [.@/]{_LETTER} )
    """
    return Pattern(
        rf"""(?ix)
          \A (?: [¿¡] | \*{{1,3}} )?? \K {called} (?: {_COMMA} | [:!：！] )? [ ]*
        | \n [¿¡]? \K {called} {_COMMA} [ ]*
        | \A [¿¡]? (?: {_GREETING} ) \K (?: {_COMMA}? [ ] | {_COMMA} | (?<! {_LETTER} ) ) {called}
        | (?: {_COMMA}? \s [¿¡]? | {_COMMA} | (?<= [{_GLUED}！？。] ) ) {called} {_THE_END}
        | {_COMMA} [ ]? {called} (?= [ ]? {_STOP} )
        | {_STOP} [ ]? [¿¡]? \K (?<= [ ¿¡！？。] ) {called} (?: {_COMMA} | [!！] ) [ ]*
        """
    )
