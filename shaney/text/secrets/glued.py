"""Secrets that are in full-width letters, or that touch a script which puts no space around them.

To a pattern, the は and です of "IPは2001:db8::17です" are part of the same word as the address. So
each stretch of Latin text is lifted out, and shown to the rules for links and shapes on its own.
"""

from string import ascii_letters, digits

from shaney.text.batch import HOLE, Rule, join, split
from shaney.text.patterns import UNSPACED
from shaney.text.secrets.links import drop_links
from shaney.text.secrets.shapes import drop_shapes

_NARROW = {ord(each) + 0xFEE0: each for each in ascii_letters + digits + "@.:/-_+=()"}
_GLUED = rf"{UNSPACED}\p{{sc=Hangul}}、。"
_WIDE = "\u0e00-\u17ff\u2e80-\ufdff\uff00-\uffef\U00020000-\U0003ffff"
_WIDE_TEXTS = Rule(rf"\0\n \K [^\0{_WIDE}]*+ [^\0]+ (?= \n\0 )")
_STRETCHES = Rule(
    rf"""(?<= \0\n | [{_GLUED}] ) (?= [^\0{_GLUED}]*? [a-zA-Z0-9０-９ａ-ｚＡ-Ｚ] )
    [^\0{_GLUED}]+ (?= [{_GLUED}] | \n\0 )"""
)
# The host in ann＠example.com has gone already, and left the name.
_HALF_AN_ADDRESS = Rule(r"(?<! [\w.+'-] ) [\w.+'-]++ ＠ (?! [\w.-] )", f" {HOLE} ")


def drop_glued(batch: str) -> str:
    if batch.isascii():
        return batch
    return _WIDE_TEXTS.within(batch, lambda texts: _STRETCHES.within(texts, _drop_from_stretches))


def _drop_from_stretches(batch: str) -> str:
    """Drop the secrets, but leave a stretch that has none as wide as it was."""
    safe = drop_shapes(drop_links(_HALF_AN_ADDRESS(batch).translate(_NARROW)))
    pairs = zip(split(batch), split(safe), strict=True)
    return join([wide if wide.translate(_NARROW) == kept else f" {kept} " for wide, kept in pairs])
