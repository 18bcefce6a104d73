"""Taking Discord's markup out: the marks alone, or with what they hide or quote."""

import re
import unicodedata
from collections.abc import Callable

from shaney.text.patterns import Pattern
from shaney.text.prefilter import EDGE, Trigger, other_than

_PRINTABLE = "".join(map(chr, range(ord(" "), ord("~") + 1)))
_INVISIBLE = Pattern(
    r"\x1b\[[\d;]{0,20}[A-Za-z]"  # terminal colours
    r"|(?V1)[[\p{Cc}\p{Cs}\p{Cf}]--[\t\n\r\u200c\u200d\U000e0020-\U000e007f]]"
    r"|(?<=[ -~])[\u200c\u200d\U000e0020-\U000e007f]+"  # Only emoji and some scripts need these.
)
# ```a block```, `code` and ||a spoiler||
_HIDDEN = re.compile(r"\n?```.*?(?:```\n?|\Z)|``.+?``|`[^`]+`|\|\|.+?\|\|\|?", re.DOTALL)
# > one line, or >>> all the rest
_QUOTED = re.compile(r"^ *>>>\s(?s:.*)|^ *>(?: .*|$)", re.MULTILINE)
# <@1>'s, <#1>, <t:1700000000:R>, <id:browse> and </babble:1>
_DISCORD_TAG = re.compile(
    r"<(?:@[!&]?\d+|#\d+|t:-?\d+(?::\w)?|id:[\w:-]{1,50}|/[^<>:\n]{1,100}:\d+)>(?:['’]s\b)?"
)
_EVERYONE = re.compile(r"@(?:everyone|here|/all)")
# [the docs](https://example.com)
_MASKED_LINK = re.compile(r"!?\[([^\[\]\n]*+)\]\( ?<?\w++:(?:[^\s()]|\([^\s()]*+\))*+[^()\n]*+\)")
# \*, but not the arm of ¯\_(ツ)_/¯
_ESCAPE = re.compile(r"(?<![¯\\])\\([*_~>#\[\]().-])")
_EMPHASIS = re.compile(
    # **bold**, but not 2*3*4 or *️⃣
    r"(\*{1,3}+)(?![\s\ufe0f\u20e3])((?=[^*\n]*?[^\W_])[^*\n]++)(?<!\s)(?<!\*.\*)\1(?![\ufe0f\d])"
    # _slanted_, but not snake_case
    r"|(?<![^\s(\"])(_{1,3}+)(?!\s)([^_\n]++)(?<!\s)\3(?![^\W_])"
    # ~~struck~~
    r"|(~~)([^~\n]++)~~"
)


def _link_label(link: re.Match[str]) -> str:
    is_image = link[0].startswith("!")
    return "" if is_image else link[1]


def _emphasised_words(marked: re.Match[str]) -> str:
    return marked[2] or marked[4] or marked[6]


# The rules in order: the characters of which each needs one, its pattern, and what it leaves.
_RULES: list[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    ("`|", _HIDDEN, " "),
    (">", _QUOTED, ""),
    (">", _DISCORD_TAG, " "),
    ("@", _EVERYONE, " "),
    ("]", _MASKED_LINK, _link_label),
    ("\\", _ESCAPE, r"\1"),
    ("*_~", _EMPHASIS, _emphasised_words),
]
_MARKS = "".join(marks for marks, _, _ in _RULES)
_ANY_MARK = re.compile(f"[{re.escape(_MARKS)}]")
MARKUP_TRIGGER = Trigger(characters=_MARKS + other_than(_PRINTABLE + EDGE))


def without_markup(text: str) -> str:
    """The words that a reader sees, without code, spoilers, quotations and mentions."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", "\n".join(text.splitlines()))
    text = unicodedata.normalize("NFC", text)
    if not _ANY_MARK.search(text):
        return text
    for marks, pattern, replacement in _RULES:
        for mark in marks:
            if mark in text:  # This costs a fiftieth of running the pattern.
                text = pattern.sub(replacement, text)
                break
    return text
