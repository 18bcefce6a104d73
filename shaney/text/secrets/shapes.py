"""Dropping the secrets that have a shape, such as phone numbers, addresses and product keys.

Each pattern starts only at the head of a run and never backtracks far, which keeps it linear.
Trying them all is still slow, so each has hints beside it, and a text with no hint is skipped.
"""

import re
from ipaddress import ip_address
from string import ascii_uppercase, hexdigits
from typing import NamedTuple

from shaney.text.patterns import CUSTOM_EMOJI
from shaney.text.prefilter import DIGITS, Trigger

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


class _Hint(NamedTuple):
    """A telltale part of a secret, which is quick to find because few characters open it."""

    opening: str  # The inside of a character class.
    rest: str


class _Shape(NamedTuple):
    """One kind of secret: its pattern, and how to rule it out in one text or in a batch."""

    pattern: str
    hints: list[_Hint]  # Every secret of this kind has at least one.
    trigger: Trigger = Trigger(characters=DIGITS)


_FOUR_DIGITS = _Hint(r"\d", r"(?:\D{0,3}+[ (]{0,2}+\d){3}")
_HEX_GROUP = _Hint(r":\-", r"[\da-fA-F]{0,4}[:-]")
_NUMBERED_STREET = _Hint(
    r"\d", rf"\w?,? (?:\S++ ){{0,3}}?(?i:{_STREETS}|{_VAGUER_STREETS}|rue|chemin|impasse)\b"
)
_SHAPES = {
    # GB82 WEST 1234 5698 7654 32
    "iban": _Shape(
        r"(?i:[a-z]{2}\d\d ?[a-z\d]{4}(?: ?(?=[a-z]{0,3}\d)[a-z\d]{4}){2,7}(?: ?\d{1,3})?)\b",
        hints=[_Hint(r"\d", r"(?<=[^\W\d]{2}\d)\d ?\w{4} ?[^\W\d]{0,3}\d")],
    ),
    # 7KQ2M-X9PLD-4TRB8
    "product_key": _Shape(
        r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,9}\b",
        hints=[_Hint(r"\-", r"[A-Z\d]{4}")],
        trigger=Trigger(pairs=[("-", ascii_uppercase + DIGITS)]),
    ),
    # 7KQ2M X9PLD 4TRB8 or 7kq2m-x9pld-4trb8, but not THREE WHOLE WORDS
    "loose_product_key": _Shape(
        r"(?=[A-Z\d ]{0,15}(?:\d[A-Z]|[A-Z]\d))"
        r"(?:[A-Z\d]{5}(?: [A-Z\d]{5}){2,9}|[A-Z\d]{4}(?: [A-Z\d]{4}){3,9})\b"
        rf"|{_MIXED_GROUP}(?:[ -]{_MIXED_GROUP}){{2,9}}\b",
        hints=[
            _Hint(r"\d", r"[A-Z\d ]{5}|(?<=[A-Z\d ]{6})"),
            _Hint(r"\d", rf"[a-z\d]{{0,4}}+[ -]{_MIXED_GROUP}"),
        ],
    ),
    # 00:1b:44:11:3a:b7
    "hardware_address": _Shape(
        r"(?i:(?:[\da-f]{2}[:-]){5}[\da-f]{2})\b",
        hints=[_HEX_GROUP],
        trigger=Trigger(pairs=[(":-", hexdigits)]),
    ),
    # What `tidy` leaves of @8:30am, whose hour it takes for a name. But :33 is a face.
    "clipped_time": _Shape(
        r"(?<!\S)(?!:33(?!\S))(?::[0-5]\d){1,2}(?i: ?[ap]m|h)?(?![\w:])",
        hints=[_Hint(r":\-", r"(?<!\S.)[0-5]\d")],
    ),
    # 192.0.2.17:8080, [2001:db8::1]
    "ip_address": _Shape(
        r"(?<!\d\.)\[?(?P<ip>\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
        r"|(?i:(?:[\da-f]{0,4}:){2,7}[\da-f]{0,4})(?![\w:]))\]?(?:[:/%]\w{1,8}\b)?",
        hints=[_FOUR_DIGITS, _HEX_GROUP],
    ),
    # 40.7128, -74.0060 or 40.7128° N, 74.0060° W
    "coordinates": _Shape(
        r"[-−]?\d\d?\.\d{3,16}+(?:°? ?[NS]|°)?(?:, ?| )"
        r"[-−]?\d{1,3}\.\d{3,16}+(?:°? ?[EW]\b|°)?",
        hints=[_FOUR_DIGITS],
    ),
    # 40°42'46"N
    "degrees": _Shape(
        r"\d{1,3}° ?\d\d?['′’] ?\d\d(?:\.\d{1,6})?[\"″”]? ?[NSEW]\b",
        hints=[_FOUR_DIGITS],
    ),
    # 42 Wallaby Way, 221b baker street, 4 privet drive, at 7 old elm court
    "street": _Shape(
        rf"\d{{1,5}}[a-zA-Z]?,? (?:"
        rf"(?:(?:[A-Z][\w'.]*+|\d+[a-z]{{2}}) ){{1,3}}(?=[A-Z])(?i:{_STREETS}|{_VAGUER_STREETS})"
        rf"|(?i:(?:(?!(?:{_NO_STREET_NAME}) )[\w']++ ){{1,2}}(?:{_STREETS})"
        rf"|(?!(?:{_NO_VAGUER_NAME}) |{_WAY_AS_AN_ADVERB})[a-z]{{4,}}+ (?:{_VAGUER_STREETS})))\b"
        rf"|(?<=\b[aA]t )\d{{1,5}} (?i:(?:(?!(?:{_NO_VAGUER_NAME}) )[a-z']{{2,}}+ ){{1,3}}"
        rf"(?:{_STREETS}|{_VAGUER_STREETS}))\b",
        hints=[_NUMBERED_STREET],
    ),
    # 12 rue des Lilas, Calle Mayor 5, Hauptstraße 12
    "street_abroad": _Shape(
        r"\d{1,4},? (?i:rue|chemin|impasse) (?:(?:de|du|des|la) ){0,2}[\w'-]++"
        r"|(?:Calle|Avenida|Rua|Via) (?:[^\W\d]++,? ){1,3}\d{1,4}\b"
        rf"|(?=\D{{2,34}}+\d)[^\W\d]{{2,25}} ?(?i:{_STREETS_ABROAD}) \d{{1,4}}[a-z]?\b",
        hints=[
            _NUMBERED_STREET,
            _Hint("CARV", "(?:alle|venida|ua|ia) "),
            _Hint(r"\d", r"(?<=(?i:ße|se|r\.|at|an) \d)"),
        ],
    ),
    # SW1A 1AA
    "postcode": _Shape(
        r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b(?<![KMGT]B)",
        hints=[_Hint(r"\d", r"[A-Z]? \d[A-Z]{2}")],
    ),
    # 4111, 1111, 1111, 1234, or +44 7700 900123, (415) - 555 - 0134, 078-05-1120
    "number": _Shape(
        r"\d{3,4}(?:(?:, ?|\n)\d{3,6}){1,3}(?:, ?|\n)\d{4,5}\b"
        rf"|[+＋]?\(?\d(?:\)? ?(?:[./_{_DASHES}] ?)?\(?\d){{6,}}+(?:x\d{{1,5}})?",
        hints=[_FOUR_DIGITS],
    ),
}
# No shape opens with a word such as "call ", so trying them all there would only take time.
_PLAIN_WORD = rf"[a-z']{{0,20}}+(?:[,.!?/]|$| (?!(?i:{_STREETS_ABROAD})))"
_SECRET = re.compile(
    rf"{CUSTOM_EMOJI}|(?<![a-zA-Z\d])(?!{_PLAIN_WORD})(?:"
    + "|".join(f"(?P<{name}>{shape.pattern})" for name, shape in _SHAPES.items())
    + ")"
)
SHAPE_TRIGGERS = [shape.trigger for shape in _SHAPES.values()]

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
_DIGITS_IN_A_LONG_NUMBER = 9


def _any_of(hints: list[_Hint]) -> re.Pattern[str]:
    """One pattern for many hints. It opens with a character class, which `re` scans for quickly."""
    by_opening: dict[str, list[str]] = {}
    for opening, rest in dict.fromkeys(hints):
        by_opening.setdefault(opening, []).append(rest)
    branches = [f"(?<=[{opening}])(?:{'|'.join(rests)})" for opening, rests in by_opening.items()]
    return re.compile(f"[{''.join(by_opening)}](?:{'|'.join(branches)})")


_HINT = _any_of([hint for shape in _SHAPES.values() for hint in shape.hints])


def drop_shapes(text: str) -> str:
    """Put a space for each secret with a shape."""
    if not _HINT.search(text):
        return text
    return _SECRET.sub(lambda found: " " if _is_secret(found) else found[0], text)


def _is_secret(found: re.Match[str]) -> bool:
    if found["number"]:
        return _is_private_number(found["number"])
    if found["ip"]:
        return _is_ip_address(found["ip"])
    return found.lastgroup is not None  # A custom emoji matches outside every group.


def _is_private_number(number: str) -> bool:
    is_long = sum(map(str.isdigit, number)) >= _DIGITS_IN_A_LONG_NUMBER
    if not is_long and not _LOCAL_PHONE.fullmatch(number):
        return False
    return not _ORDINARY_NUMBER.fullmatch(number)


def _is_ip_address(address: str) -> bool:
    if "." in address:
        return True
    try:
        ip_address(address)
    except ValueError:
        return False
    return any(map(str.isdigit, address))  # `add::face` is more likely to be code.
