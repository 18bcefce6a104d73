"""People's secrets: those with a shape, which are dropped, and words that merely could be one.

Each pattern starts only at the head of a run and never backtracks far, which keeps it linear.
"""

import re
from contextlib import suppress
from ipaddress import ip_address

from shaney.text.patterns import CUSTOM_EMOJI

_STREETS = "street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|crescent|terrace|parkway|highway"
_VAGUER_STREETS = "way|drive|dr|court|ct|place|pl|close|square|gardens|grove|circle|row|walk"
_NO_STREET_NAME = (
    "the|a|an|of|on|in|to|or|and|is|with|more|way|other|different|hard|flash|thumb|minutes?|"
    "miles?|hours?"
)
_NO_PASSWORD = (
    "a|an|the|my|your|not|wrong|right|correct|incorrect|invalid|required|needed|set|stored|"
    "blank|empty|being|in|on|for|that|just|still|too|and|but|it|i"
)
_SHAPES = {
    # GB82 WEST 1234 5698 7654 32
    "iban": r"(?i:[a-z]{2}\d\d ?[a-z\d]{4}(?: ?(?=[a-z]{0,3}\d)[a-z\d]{4}){2,7}(?: ?\d{1,3})?)\b",
    # 7KQ2M-X9PLD-4TRB8
    "product_key": r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,9}\b",
    # 00:1b:44:11:3a:b7
    "hardware_address": r"(?i:(?:[\da-f]{2}[:-]){5}[\da-f]{2})\b",
    # 192.0.2.17:8080, [2001:db8::1]
    "ip_address": r"(?<![.:])\[?(?P<ip>\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
    r"|(?i:(?:[\da-f]{0,4}:){2,7}[\da-f]{0,4})(?![\w:]))\]?(?:[:/%]\w{1,8}\b)?",
    # 42 Wallaby Way, 221b baker street
    "street": rf"\d{{1,5}}[a-zA-Z]?,? (?:"
    rf"(?:(?:[A-Z][\w'.]*+|\d+[a-z]{{2}}) ){{1,3}}(?=[A-Z])(?i:{_STREETS}|{_VAGUER_STREETS})"
    rf"|(?i:(?:(?!(?:{_NO_STREET_NAME}) )[\w']++ ){{1,2}}(?:{_STREETS})"
    rf"|(?<=\d\d )(?!(?:{_NO_STREET_NAME}) )[a-z]{{4,}}+ (?:{_VAGUER_STREETS})))\b",
    # 12 rue des Lilas, Calle Mayor 5, Hauptstraße 12
    "street_abroad": r"\d{1,4},? (?i:rue|chemin|impasse) (?:(?:de|du|des|la) ){0,2}[\w'-]++"
    r"|(?:Calle|Avenida|Rua|Via) (?:[^\W\d]++,? ){1,3}\d{1,4}\b"
    r"|[^\W\d]{2,25} ?(?i:straße|strasse|str\.|gasse|straat|gatan) \d{1,4}[a-z]?\b",
    # SW1A 1AA
    "postcode": r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b(?<![KMGT]B)",
    # password is swordfish, PIN: 1234
    "password": r"(?i:(?:pass(?:word|wd|code|phrase)|pwd?|pin(?=\W+(?:is )?\d))"
    rf"(?: for(?: \w++){{1,2}}?)?(?: is:? | was | ?[:=] ?)(?!(?:{_NO_PASSWORD})\b))\S++",
    # +44 7700 900123, (415) 555-0134, 4111 1111 1111 1234, 078-05-1120
    "number": r"[+＋]?\(?\d(?:(?:\)? ?\(?|[ ]?[./\-‐‑–－][ ]?)\d){6,}+(?:x\d{1,5})?",
}
_SECRET = re.compile(
    rf"{CUSTOM_EMOJI}|(?<![a-zA-Z\d])(?:"
    + "|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items())
    + ")"
)
# Something that every shape has. It opens with one of a few characters, which is quick to find.
_HINT = re.compile(
    rf"""[\d:\-pPCARV] (?:
      (?<=\d) (?: (?: \D{{0,3}} \d ){{3}} | [A-Z]? [ ] \d [A-Z]{{2}}        # digits, a postcode
        | \w? ,? [ ] (?: \S++ [ ] ){{0,3}}?
          (?i: {_STREETS} | {_VAGUER_STREETS} | rue | chemin | impasse ) \b )
    | (?<= (?i: ße | se | r\. | at | an ) [ ] \d )                           # Hauptstraße 1
    | (?<=[CARV]) (?: alle | venida | ua | ia ) [ ]
    | (?<=[:-]) (?: [\da-fA-F]{{0,4}} [:-] | [A-Z\d]{{4}} )                   # in groups
    | (?<=[pP]) (?i: ass | w | in\b ) )""",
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
_LOCAL_PHONE = re.compile(r"[+＋].*|\d{3,4}[-‐‑–－](?!\d000)\d{4}")
_DIGITS_IN_A_LONG_NUMBER = 9


def drop_secrets(text: str) -> str:
    if not _HINT.search(text):
        return text
    return _SECRET.sub(lambda found: " " if _is_secret(found) else found[0], text)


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
