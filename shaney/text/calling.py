"""Calling the bot by name, as in "shaney, hello" and "thanks shaney!"."""

import re
from collections.abc import Iterable

from shaney.text.cleaning import is_command
from shaney.text.patterns import CUSTOM_EMOJI

# "shaney, hello", but not "shaney's" or "shaney.py"
_AFTER_AN_OPENING = r"(?![\w'’-]|\.\w)[,:!]?"
# "thanks shaney!", or with an emoticon or an emoji after it
_AT_THE_END = rf"(?=(?:{CUSTOM_EMOJI}|<3|[:;=]-?[dpo3]\b|\bxd\b|\W){{0,9}}+\Z)"


def without_name(text: str, names: Iterable[str]) -> str | None:
    """Return a text less the name that opens or ends it, or None if none of them does."""
    for name in names:
        if name.lower() in text.lower():
            called = rf"\*{{0,3}}@?{re.escape(name)}\*{{0,3}}+"
            opens = rf"\A{called}{_AFTER_AN_OPENING}"
            ends = rf"(?:,?\s|,){called}{_AT_THE_END}"
            rest, count = re.subn(f"(?i){opens}|{ends}", "", text)
            if count and not is_command(text):
                return f" {rest}"
    return None


def asks_for_help(cleaned: str) -> bool:
    return cleaned.lower().rstrip("?!.") == "help"
