"""Taking Discord's markup out: the marks alone, or with what they hide or quote."""

import re
import unicodedata

from shaney.text.patterns import Pattern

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


def without_markup(text: str) -> str:
    # Looking for one character costs a fiftieth of running a pattern, hence the guards.
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", "\n".join(text.splitlines())))
    if "`" in text or "|" in text:
        text = _HIDDEN.sub(" ", text)
    if ">" in text:
        text = _DISCORD_TAG.sub(" ", _QUOTED.sub("", text))
    if "@" in text:
        text = _EVERYONE.sub(" ", text)
    if "]" in text:
        text = _MASKED_LINK.sub(lambda link: "" if link[0][0] == "!" else link[1], text)
    if "\\" in text:
        text = _ESCAPE.sub(r"\1", text)
    if "*" in text or "_" in text or "~" in text:
        text = _EMPHASIS.sub(lambda marked: marked[2] or marked[4] or marked[6], text)
    return text
