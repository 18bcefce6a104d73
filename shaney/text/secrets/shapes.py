"""Dropping the secrets that have a shape, such as phone numbers, addresses and product keys.

Each pattern starts only at the head of a run and never backtracks far, which keeps it linear.
"""

import re
from contextlib import suppress
from ipaddress import ip_address
from string import ascii_letters, digits

from shaney.text.batch import HOLE, SKIP, Rule, in_turn, join, split
from shaney.text.patterns import CUSTOM_EMOJI, UNSPACED
from shaney.text.secrets.links import drop_links

_STREETS = "street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|crescent|terrace|parkway|highway"
_VAGUER_STREETS = "way|drive|dr|court|ct|place|pl|close|square|gardens|grove|circle|row|walk|trail"
_STREETS_ABROAD = r"straße|strasse|str\.|gasse|straat|gatan"
_NO_STREET_NAME = (
    "the|a|an|of|on|in|to|or|and|is|with|more|way|other|different|hard|flash|thumb|minutes?|"
    "miles?|hours?"
)
# What is counted before a vaguer word: 1 external drive, a 2 week trail, 20 people walk
_NO_VAGUER_NAME = (
    rf"{_NO_STREET_NAME}|(?:ex|in)ternal|sata|scsi|disk|floppy|optical|physical|single|people|"
    "(?:sec|second|min|day|week|month|year|time|inch|gig|wheel|block)s?|that|this|will|would"
)
# 3 tries way back, 2 falls way faster
_WAY_AS_AN_ADVERB = (
    "[a-z]++(?<=s|d) way (?:back|too|more|less|better|worse|before|ahead|above|below|beyond|off|"
    r"(?:fast|slow|bigg|small|hard|easi|long|short|high|low|earli|lat|quick|cheap|strong)er)\b"
)
_MIXED_GROUP = r"(?=[a-z]{0,4}\d)(?=\d{0,4}[a-z])[a-z\d]{5}"  # x9pld
_DASHES = r"\-‐‑–—－"

# 192.0.2.17:8080, [2001:db8::1]
_IP_ADDRESS = (
    r"(?<!\d\.)\[?(?:\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
    r"|(?i:(?:[\da-f]{0,4}:){2,7}[\da-f]{0,4})(?![\w:]))\]?(?:[:/%]\w{1,8}\b)?"
)
# 4111, 1111, 1111, 1234, or +44 7700 900123, (415) - 555 - 0134, 078-05-1120
_NUMBER = (
    r"\d{3,4}(?:(?:, ?|\n)\d{3,6}){1,3}(?:, ?|\n)\d{4,5}\b"
    rf"|[+＋]?\(?\d(?:\)? ?(?:[./_{_DASHES}] ?)?\(?\d){{6,}}+(?:x\d{{1,5}})?"
)
_SHAPES = [
    # GB82 WEST 1234 5698 7654 32
    r"(?i:[a-z]{2}\d\d ?[a-z\d]{4}(?: ?(?=[a-z]{0,3}\d)[a-z\d]{4}){2,7}(?: ?\d{1,3})?)\b",
    # 7KQ2M-X9PLD-4TRB8
    r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,9}\b",
    # 7KQ2M X9PLD 4TRB8 or 7kq2m-x9pld-4trb8, but not THREE WHOLE WORDS
    r"(?=[A-Z\d ]{0,15}(?:\d[A-Z]|[A-Z]\d))"
    r"(?:[A-Z\d]{5}(?: [A-Z\d]{5}){2,9}|[A-Z\d]{4}(?: [A-Z\d]{4}){3,9})\b",
    rf"{_MIXED_GROUP}(?:[ -]{_MIXED_GROUP}){{2,9}}\b",
    # 00:1b:44:11:3a:b7
    r"(?i:(?:[\da-f]{2}[:-]){5}[\da-f]{2})\b",
    # What is left of @8:30am, whose hour passes for a name. But :33 is a face.
    r"(?<!\S)(?!:33(?!\S))(?::[0-5]\d){1,2}(?i: ?[ap]m|h)?(?![\w:])",
    _IP_ADDRESS + SKIP,
    # 40.7128, -74.0060 or 40.7128° N, 74.0060° W
    r"[-−]?\d\d?\.\d{3,16}+(?:°? ?[NS]|°)?(?:, ?| )[-−]?\d{1,3}\.\d{3,16}+(?:°? ?[EW]\b|°)?",
    # 40°42'46"N
    r"\d{1,3}° ?\d\d?['′’] ?\d\d(?:\.\d{1,6})?[\"″”]? ?[NSEW]\b",
    # 42 Wallaby Way, 221b baker street, 4 privet drive, at 7 old elm court
    rf"\d{{1,5}}[a-zA-Z]?,? (?:"
    rf"(?:(?:[A-Z][\w'.]*+|\d+[a-z]{{2}}) ){{1,3}}(?=[A-Z])(?i:{_STREETS}|{_VAGUER_STREETS})"
    rf"|(?i:(?:(?!(?:{_NO_STREET_NAME}) )[\w']++ ){{1,2}}(?:{_STREETS})"
    rf"|(?!(?:{_NO_VAGUER_NAME}) |{_WAY_AS_AN_ADVERB})[a-z]{{4,}}+ (?:{_VAGUER_STREETS})))\b",
    rf"(?<=\b[aA]t )\d{{1,5}} (?i:(?:(?!(?:{_NO_VAGUER_NAME}) )[a-z']{{2,}}+ ){{1,3}}"
    rf"(?:{_STREETS}|{_VAGUER_STREETS}))\b",
    # 12 rue des Lilas, Calle Mayor 5, Hauptstraße 12
    r"\d{1,4},? (?i:rue|chemin|impasse) (?:(?:de|du|des|la) ){0,2}[\w'-]++",
    r"(?:Calle|Avenida|Rua|Via) (?:[^\W\d]++,? ){1,3}\d{1,4}\b",
    rf"(?=[^\d\n]{{2,34}}+\d)[^\W\d]{{2,25}} ?(?i:{_STREETS_ABROAD}) \d{{1,4}}[a-z]?\b",
    # SW1A 1AA
    r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b(?<![KMGT]B)",
    f"(?:{_NUMBER}){SKIP}",
]
# Every shape has a digit, but for a key or a hardware address that happens to be all letters.
_TEXTS_WITH_DIGITS = Rule(
    r"""\0\n \K (?: [^\0\d:-]++ | [:-] (?! [A-Z]{4} | [a-fA-F]{2}[:-] ) )*+ [^\0]+ (?= \n\0 )"""
)
# No shape opens with a word such as "call ", so trying them all there would only take time.
_HEAD_OF_A_RUN = rf"""(?: {CUSTOM_EMOJI} | [a-z']++ [ ,.!?\n] (?! (?i:{_STREETS_ABROAD}) ) ) {SKIP}
    | (?<! [a-zA-Z\d] ) (?= \S )"""

_ORDINARY_NUMBER = re.compile(
    r"""\(? (?:
      (?: \d{4} [./-] \d\d? [./-] \d\d? | \d\d? [./-] \d\d? [./-] \d{4} ) (?: [ ] \d\d? )?  # a date
    | (?: 1[5-9] | 20 ) \d\d (?: \W+ (?: 1[5-9] | 20 ) \d\d )+                          # years
    | \d{1,2} \. \d+ | \d{1,3} (?: [ .]? \d{3} )? (?: [ .]? 000 ){2,}                   # an amount
    | \d\d? (?: \. \d\d? ){1,2} (?: [ /-] \d\d? (?: \. \d\d? ){0,2} )+                  # versions
    )""",
    re.VERBOSE,
)
# +683 4002, 555 0134 or 91 23 45 67, but not 500-1000
_LOCAL_PHONE = re.compile(
    rf"[+＋].*|\(?\d{{3,4}}\)?(?: ?[_{_DASHES}] ?|[ .])(?!\d000)\d{{4}}(?: \d)?|\d\d(?: \d\d){{3}}"
)
_IPV4_ADDRESS = re.compile(r"\[?\d{1,3}(?:\.\d{1,3}){3}\]?(?:[:/%]\w+)?")
_DIGITS_IN_A_LONG_NUMBER = 9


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


def _unless_private(found: str) -> str:
    """Return an IP address or a long number as it is, or a hole if it could be private."""
    if _IPV4_ADDRESS.fullmatch(found):
        is_private = True
    elif ":" in found:
        address, is_private = re.split(r"[\]/%]", found.lstrip("["))[0], False
        with suppress(ValueError):
            ip_address(address)
            is_private = any(map(str.isdigit, address))  # `add::face` is more likely to be code.
    else:
        is_long = sum(map(str.isdigit, found)) >= _DIGITS_IN_A_LONG_NUMBER
        is_phone = is_long or bool(_LOCAL_PHONE.fullmatch(found))
        is_private = is_phone and not _ORDINARY_NUMBER.fullmatch(found)
    return f" {HOLE} " if is_private else found


_drop_from_texts = in_turn(
    Rule(f"{_HEAD_OF_A_RUN} (?-x:{'|'.join(_SHAPES)})", f" {HOLE} "),
    Rule(f"{_HEAD_OF_A_RUN} (?-x:{_IP_ADDRESS}|{_NUMBER})", _unless_private),
)


def drop_shapes(batch: str) -> str:
    return _TEXTS_WITH_DIGITS.within(batch, _drop_from_texts)


def drop_glued(batch: str) -> str:
    """Drop secrets in full-width letters, or that touch a script which puts no space around them.

    To a pattern, the は and です of "IPは2001:db8::17です" are part of the address's word. So each
    stretch of Latin text is lifted out, and shown to the rules on its own.
    """
    if batch.isascii():
        return batch
    return _WIDE_TEXTS.within(batch, lambda texts: _STRETCHES.within(texts, _drop_from_stretches))


def _drop_from_stretches(batch: str) -> str:
    """Drop the secrets, but leave a stretch that has none as wide as it was."""
    safe = drop_shapes(drop_links(_HALF_AN_ADDRESS(batch).translate(_NARROW)))
    pairs = zip(split(batch), split(safe), strict=True)
    return join([wide if wide.translate(_NARROW) == kept else f" {kept} " for wide, kept in pairs])
