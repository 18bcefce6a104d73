"""People's secrets: those with a shape, which are dropped, and words that merely could be one.

Each pattern starts only at the head of a run and never backtracks far, which keeps it linear.
"""

import re
from contextlib import suppress
from ipaddress import ip_address

from shaney.text.patterns import CUSTOM_EMOJI
from shaney.text.secrets.passwords import drop_passwords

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
_MIXED_GROUP = r"(?=[a-z]{0,4}\d)(?=\d{0,4}[a-z])[a-z\d]{5}"  # x9pld
_DASHES = r"\-‐‑–—－"
_SHAPES = {
    # GB82 WEST 1234 5698 7654 32
    "iban": r"(?i:[a-z]{2}\d\d ?[a-z\d]{4}(?: ?(?=[a-z]{0,3}\d)[a-z\d]{4}){2,7}(?: ?\d{1,3})?)\b",
    # 7KQ2M-X9PLD-4TRB8
    "product_key": r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,9}\b",
    # 7KQ2M X9PLD 4TRB8 or 7kq2m-x9pld-4trb8, but not THREE WHOLE WORDS
    "loose_product_key": r"(?=[A-Z\d ]{0,15}(?:\d[A-Z]|[A-Z]\d))"
    r"(?:[A-Z\d]{5}(?: [A-Z\d]{5}){2,9}|[A-Z\d]{4}(?: [A-Z\d]{4}){3,9})\b"
    rf"|{_MIXED_GROUP}(?:[ -]{_MIXED_GROUP}){{2,9}}\b",
    # 00:1b:44:11:3a:b7
    "hardware_address": r"(?i:(?:[\da-f]{2}[:-]){5}[\da-f]{2})\b",
    # 192.0.2.17:8080, [2001:db8::1]
    "ip_address": r"(?<!\d\.)\[?(?P<ip>\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
    r"|(?i:(?:[\da-f]{0,4}:){2,7}[\da-f]{0,4})(?![\w:]))\]?(?:[:/%]\w{1,8}\b)?",
    # 40.7128, -74.0060 or 40.7128° N, 74.0060° W
    "coordinates": r"[-−]?\d\d?\.\d{3,16}+(?:°? ?[NS]|°)?(?:, ?| )"
    r"[-−]?\d{1,3}\.\d{3,16}+(?:°? ?[EW]\b|°)?",
    # 40°42'46"N
    "degrees": r"\d{1,3}° ?\d\d?['′’] ?\d\d(?:\.\d{1,6})?[\"″”]? ?[NSEW]\b",
    # 42 Wallaby Way, 221b baker street, 4 privet drive, at 7 old elm court
    "street": rf"\d{{1,5}}[a-zA-Z]?,? (?:"
    rf"(?:(?:[A-Z][\w'.]*+|\d+[a-z]{{2}}) ){{1,3}}(?=[A-Z])(?i:{_STREETS}|{_VAGUER_STREETS})"
    rf"|(?i:(?:(?!(?:{_NO_STREET_NAME}) )[\w']++ ){{1,2}}(?:{_STREETS})"
    rf"|(?!(?:{_NO_VAGUER_NAME}) )[a-z]{{4,}}+ (?:{_VAGUER_STREETS})))\b"
    rf"|(?<=\b[aA]t )\d{{1,5}} (?i:(?:(?!(?:{_NO_VAGUER_NAME}) )[a-z']{{2,}}+ ){{1,3}}"
    rf"(?:{_STREETS}|{_VAGUER_STREETS}))\b",
    # 12 rue des Lilas, Calle Mayor 5, Hauptstraße 12
    "street_abroad": r"\d{1,4},? (?i:rue|chemin|impasse) (?:(?:de|du|des|la) ){0,2}[\w'-]++"
    r"|(?:Calle|Avenida|Rua|Via) (?:[^\W\d]++,? ){1,3}\d{1,4}\b"
    rf"|(?=\D{{2,34}}+\d)[^\W\d]{{2,25}} ?(?i:{_STREETS_ABROAD}) \d{{1,4}}[a-z]?\b",
    # SW1A 1AA
    "postcode": r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b(?<![KMGT]B)",
    # 4111, 1111, 1111, 1234, or +44 7700 900123, (415) - 555 - 0134, 078-05-1120
    "number": r"\d{3,4}(?:(?:, ?|\n)\d{3,6}){1,3}(?:, ?|\n)\d{4,5}\b"
    rf"|[+＋]?\(?\d(?:\)? ?(?:[./_{_DASHES}] ?)?\(?\d){{6,}}+(?:x\d{{1,5}})?",
}
# No shape opens with a word such as "call ", so trying them all there would only take time.
_PLAIN_WORD = rf"[a-z']{{0,20}}+(?:[,.!?/]|$| (?!(?i:{_STREETS_ABROAD})))"
_SECRET = re.compile(
    rf"{CUSTOM_EMOJI}|(?<![a-zA-Z\d])(?!{_PLAIN_WORD})(?:"
    + "|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items())
    + ")"
)
# Something that every shape and password has. Few characters open it, so it is quick to find.
_HINT = re.compile(
    rf"""[\d:\-pPkKCARV] (?:
      (?<=[pP]) (?i: ass (?: \b | [wcp] ) | wd?\b | in\b )
    | (?<= [ ] [kK] ) (?i: ey \b )                                             # wifi key
    | (?<=\d) (?: (?: \D{{0,3}}+ [ (]{{0,2}}+ \d ){{3}}                 # four digits
        | [A-Z]? [ ] \d [A-Z]{{2}}                                           # a postcode
        | [A-Z\d ]{{5}} | (?<= [A-Z\d ]{{6}} ) | [a-z\d]{{0,4}}+ [ -] {_MIXED_GROUP}  # a key
        | (?<= (?i: ße | se | r\. | at | an ) [ ] \d )                       # Hauptstraße 1
        | \w? ,? [ ] (?: \S++ [ ] ){{0,3}}?
          (?i: {_STREETS} | {_VAGUER_STREETS} | rue | chemin | impasse ) \b )
    | (?<=[CARV]) (?: alle | venida | ua | ia ) [ ]
    | (?<=[:-]) (?: [\da-fA-F]{{0,4}} [:-] | [A-Z\d]{{4}} ) )                  # in groups""",
    re.VERBOSE,
)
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


def drop_secrets(text: str) -> str:
    if not _HINT.search(text):
        return text
    return _SECRET.sub(lambda found: " " if _is_secret(found) else found[0], drop_passwords(text))


def _is_secret(found: re.Match[str]) -> bool:
    if number := found["number"]:
        is_long = sum(map(str.isdigit, number)) >= _DIGITS_IN_A_LONG_NUMBER
        could_be_one = is_long or _LOCAL_PHONE.fullmatch(number)
        return bool(could_be_one and not _ORDINARY_NUMBER.fullmatch(number))
    if address := found["ip"]:
        with suppress(ValueError):
            return "." in address or (any(map(str.isdigit, address)) and bool(ip_address(address)))
        return False
    return found.lastgroup is not None
