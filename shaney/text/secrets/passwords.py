"""Passwords and door codes, which have no shape and are known only by the words that announce them.

Nothing shows where a password ends, so the rest of its sentence goes with it.
"""

import re

from shaney.text.patterns import CUSTOM_EMOJI
from shaney.text.prefilter import DIGITS, Trigger

# A quick look for a word that every announcement has.
_CUE = re.compile(r"pass(?:\b|[wcp])|pwd?\b|pin\b|code\b|comb[io]| key\b")
PASSWORD_TRIGGER = Trigger(characters=DIGITS, words=["pass", "pw", " key"])
_PASSWORD = r"(?:pass[ ]?(?:word|wd|code|phrase)s?|pwd?|(?:wi-?fi|wpa|wep|network)[ ]key)\b"
# " for the guest network" or ", by the way,", but no new clause
_ASIDE = r"(?:,?[ ](?!(?:and|but|or|so|if|when|then|because)\b)[^\s,.!?:=]{1,30}+){0,6}?,?"
# " is", "'s", ":", " will be", "? it's", but not " :)"
_IS = r"""(?:
      (?: ['’]s | [ ] (?: is | was | are | (?: will | should | would | must | might ) [ ] be )
        | [.?]? [ ] it (?: ['’]?s | [ ] is ) | [ ] (?: changed | reset | set ) [ ] to
      ) (?: [:,.…]{1,3}+ \s? | \s )
    | (?! [ ] : \S (?!\S) ) [ ]? (?: [-=]> | [:=→] ) \s? | [ ] [-–—] [ ] )"""
# "changed the wifi "
_CHANGED = r"(?:chang(?:e|ed|ing)|(?:re)?set|updated?|switched)[ ](?:[\w'’-]{1,30}+[ ]){0,3}?"
# "7395", "now 12-34-56"
_DIGITS_FOLLOW = r"(?=(?:[a-z]{1,8}[ ])?[#*\"']?\d(?:[ -]?\d){3})"
_CODE = r"(?:(?:key)?code|combination|combo|pin)(?:[ ]number)?\b"
_ANNOUNCEMENTS = [
    # the password to the wifi is swordfish
    rf"{_PASSWORD} {_ASIDE} {_IS}",
    # hulu pass: bumblebee
    rf"pass (?: [ ] for {_ASIDE} )? {_IS}",
    # I changed the password to rutabaga
    rf"{_CHANGED} (?: {_PASSWORD} | pass\b ) {_ASIDE} (?: [ ] back )? [ ] to [ ]",
    # password "swordfish", log in with password swordfish
    rf"{_PASSWORD} [ ] (?=[\"“])",
    rf"(?: ^ | with[ ] | use[ ] | wi-?fi[ ] ) {_PASSWORD} [ ] (?= \S++ $ )",
    # the garage code is 7395, changed the code to 7395, pin 4821
    rf"{_CODE} {_ASIDE} (?: {_IS} | [ ] to [ ] ) {_DIGITS_FOLLOW}",
    r"(?: pin | passcode | (?: door | gate | garage | alarm ) [ ] code ) [ ] (?=\d{4})",
    rf"pin {_IS} (?=\d)",
]
# the battle pass is out, the error code is 1603
_OTHER_MEANING = (
    r"(?:battle|season|game|day|bus|boarding|parking|ski|free|first|second|a|to|it|will|shall)"
    r"[ ]pass\b(?![ ](?:word|code|phrase))|(?:error|exit|status)[ ]code"
)
_ANNOUNCED = re.compile(
    rf"""{CUSTOM_EMOJI} | (?<![a-z\d]) (?=[a-z]) (?: {_OTHER_MEANING}
    | (?: {"|".join(_ANNOUNCEMENTS)} ) (?P<rest> \S++ (?: (?<![.!?]) [ ] \S++ )*+ ) )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# swordfish is the wifi password
_NAMED_AFTERWARDS = re.compile(
    r"(?<!\S)(?=\S++ [ia]s )(?!(?:what|where|which|how|why|that|this|it|here|there|so|and|or)[ ])"
    rf"\S++ [ia]s (?:the|my|our) (?:\w++ )?{_PASSWORD}",
    re.IGNORECASE,
)
# my password is still wrong, and the password is not needed
_STATE = (
    r"(?:wrong|right|(?:in)?correct|(?:in)?valid|required|needed|set|stored|saved|blank|empty"
    r"|working|accepted|fine|ok|weak|strong|long|short|same|different|protected|expired|lol)\b"
)
_FILLER = r"(?:not|still|just|now|too|so|very|being|and|but|or|the|my|your|it|is|was|password)\b"
_ONLY_A_REMARK = re.compile(rf"(?:(?:{_FILLER},? )*+{_STATE}[,.!? ]*+)++", re.IGNORECASE)


def drop_passwords(text: str) -> str:
    """Drop each announced password or code, with the rest of its sentence."""
    if not _CUE.search(text.lower()):
        return text
    return _NAMED_AFTERWARDS.sub(" ", _ANNOUNCED.sub(_what_stays, text))


def _what_stays(found: re.Match[str]) -> str:
    rest = found["rest"]
    if not rest or _ONLY_A_REMARK.fullmatch(rest):
        return found[0]
    return "\n"  # The next sentence must not run on from what is left of this one.
