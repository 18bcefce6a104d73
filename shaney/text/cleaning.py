"""From a raw Discord message to the text that may be stored."""

import re
import unicodedata

from shaney.text.commands import is_command, is_usual_command
from shaney.text.leaks import drop_leaks, may_leak
from shaney.text.patterns import CUSTOM_EMOJI, Pattern
from shaney.text.secrets import drop_secrets

# Most chat is short words and simple punctuation, which need no cleaning at all.
_PLAIN = re.compile(
    r"""(?=[a-zA-Z]) (?:
      (?: [a-zA-Z0-9'"(),?!;/+=%$&#^-]{1,14}+ [.:]*+ | :-?[()DPp] )
      (?: [ ] (?! [.,!?] | \([ )] | \Z ) | \Z )
    )++""",
    re.VERBOSE,
)
_OPENING_MENTIONS = re.compile(r"(?:<@!?\d++>[,:]? ++)*+")
_INVISIBLE = Pattern(
    r"\x1b\[[\d;]{0,20}[A-Za-z]"  # terminal colours
    r"|(?V1)[[\p{Cc}\p{Cs}\p{Cf}]--[\t\n\r\u200c\u200d\U000e0020-\U000e007f]]"
    r"|(?<=[ -~])[\u200c\u200d\U000e0020-\U000e007f]+"  # Only emoji and some scripts need these.
)
_HIDDEN = re.compile(r"\n?```.*?(?:```\n?|\Z)|``.+?``|`[^`]+`|\|\|.+?\|\|\|?", re.DOTALL)
_QUOTED = re.compile(r"^ *>>>\s(?s:.*)|^ *>(?: .*|$)", re.MULTILINE)
_OPENING_MARKS = re.compile(r"(?:(?:#{1,6}|-#|[-*+•]|\d{1,3}\.) |(?:[,:;.]++|\( ?\))(?: |$))++")
_MASKED_LINK = re.compile(r"!?\[([^\[\]\n]*+)\]\( ?<?\w++:(?:[^\s()]|\([^\s()]*+\))*+[^()\n]*+\)")
_ESCAPE = re.compile(r"(?<![¯\\])\\([*_~>#\[\]().-])")
_EMPHASIS = re.compile(
    r"(\*{1,3}+)(?![\s\ufe0f\u20e3])((?=[^*\n]*?[^\W_])[^*\n]++)(?<!\s)(?<!\*.\*)\1(?![\ufe0f\d])"
    r"|(?<![^\s(\"])(_{1,3}+)(?!\s)([^_\n]++)(?<!\s)\3(?![^\W_])"
    r"|(~~)([^~\n]++)~~"
)
_DISCORD_TAG = re.compile(
    r"<(?:@[!&]?\d+|#\d+|t:-?\d+(?::\w)?|id:[\w:-]{1,50}|/[^<>:\n]{1,100}:\d+)>(?:['’]s\b)?"
)
_EVERYONE = re.compile(r"@(?:everyone|here|/all)")
_CUSTOM_EMOJI = re.compile(f"({CUSTOM_EMOJI})")
_ORPHANED_MARK = re.compile(r" (?:(?=[.,!?]++(?: |$))|\( ?\))")


def clean(message: str) -> str:
    """The part of a message that may be learned, which is often nothing.

    The result is a fixed point, so removing one thing never uncovers another, and exported
    text imports unchanged.
    """
    return recleaned(tidy(message))


def recleaned(tidied: str) -> str:
    """Also for text that an earlier version stored, which must obey today's rules."""
    for _ in range(4):
        if (text := drop_secrets(tidied)) == tidied:
            return "" if is_command(text) else text
        tidied = tidy(text)
    return ""


def tidy(message: str) -> str:
    """Without markup, links and commands. Imported messages are recognised by this form."""
    if message.startswith("<@"):
        message = _OPENING_MENTIONS.sub("", message, 1)
    message = message.rstrip().replace("  ", " ")
    for _ in range(6):
        if is_usual_command(message):
            break
        if _PLAIN.fullmatch(message) and "localhost" not in message:
            return message
        before, message = message, _clean_once(message)
        if message == before:
            return message
    return ""


def _clean_once(text: str) -> str:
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
    if "\n" in text:
        return "\n".join(filter(None, map(_clean_line, text.split("\n"))))
    return _clean_line(text)


def _clean_line(line: str) -> str:
    if may_leak(line):
        line = " ".join([word if len(word) < 15 and word.isalnum() else _without_leaks(word)
                         for word in line.split()])  # fmt: skip
    if "  " in line or not line.isprintable():
        line = " ".join(line.split())
    line = line.strip()
    if not line[:1].isalpha() and (marks := _OPENING_MARKS.match(line)):
        line = line[marks.end() :]
    return _ORPHANED_MARK.sub("", line)


def _without_leaks(word: str) -> str:
    """Drop leaks, but spare custom emoji, whose ids look like keys."""
    if not may_leak(word):
        return word
    if "://" in word:
        return drop_leaks(word)
    pieces = _CUSTOM_EMOJI.split(word)
    pieces[::2] = map(drop_leaks, pieces[::2])
    return "".join(pieces)
