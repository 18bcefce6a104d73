"""From a raw Discord message to the text that may be stored."""

import re
import unicodedata
from collections.abc import Sequence
from string import printable

from shaney.text.patterns import Pattern
from shaney.text.prefilter import ANY, DIGITS, EDGE, LETTERS, Prefilter, other_than
from shaney.text.secrets.links import LONG_RUN, without_leaks
from shaney.text.secrets.shapes import drop_secrets

_MOST_PASSES = 6
# <@1>: hello
_OPENING_MENTIONS = re.compile(r"(?:<@!?\d++>[,:]? ++)*+")
# "## ", "- " or "1. ", and marks that were left at the start when something was dropped
_OPENING_MARKS = re.compile(r"(?:(?:#{1,6}|-#|[-*+•]|\d{1,3}\.) |(?:[,:;.]++|\( ?\))(?: |$))++")
# The space in "like this !", and brackets with nothing left in them
_ORPHANED_MARK = re.compile(r" (?:(?=[.,!?]++(?: |$))|\( ?\))")

_MAY_BE_UNTIDY = Prefilter(
    (ANY, other_than(printable[:-5] + EDGE) + "`|>@]\\*_~"),  # Markup, and what is invisible.
    (".:", other_than(" .:" + EDGE)),  # example.com
    (" ", " .,!?" + EDGE),
    ("(", " )"),
    (EDGE, other_than(LETTERS + EDGE)),
    ("!", LETTERS),  # m!play
    words=["localhost"],
    run=LONG_RUN - 1,
)
_MAY_BE_SECRET_OR_A_COMMAND = Prefilter(
    (DIGITS, ANY),
    ("-", LETTERS.upper()),  # ABCD-EFGH-IJKL
    (":", ":"),
    (EDGE, other_than(LETTERS + EDGE)),
    ("!;$>?.", LETTERS),  # pk;edit
    (";", " "),  # pk; edit
    ("kK", "!"),  # pk! edit
    words=["pass", "pw", " key"],
)


def clean(message: str) -> str:
    """The part of a message that may be learned, which is often nothing.

    The result is a fixed point, so removing one thing never uncovers another, and exported
    text imports unchanged.
    """
    return recleaned(tidy(message))


def clean_all(messages: Sequence[str]) -> list[str]:
    """The same as `clean` for each, and several times faster."""
    texts = list(map(_trimmed, messages))
    changing = list(range(len(texts)))
    for _ in range(_MOST_PASSES):
        caught = [changing[at] for at in _MAY_BE_UNTIDY.caught([texts[at] for at in changing])]
        changing = []
        for at in caught:
            if (tidier := _tidied_once(texts[at])) != texts[at]:
                texts[at] = tidier
                changing.append(at)
    for at in changing:
        texts[at] = ""
    return recleaned_all(texts)


def recleaned(tidied: str) -> str:
    """Also for text that an earlier version stored, which must obey today's rules."""
    for _ in range(_MOST_PASSES):
        if (text := drop_secrets(tidied)) == tidied:
            return "" if is_command(text) else text
        tidied = tidy(text)
    return ""


def recleaned_all(tidied: Sequence[str]) -> list[str]:
    texts = list(tidied)
    for at in _MAY_BE_SECRET_OR_A_COMMAND.caught(texts):
        texts[at] = recleaned(texts[at])
    return texts


def tidy(message: str) -> str:
    """Without markup, links and the usual commands. Imports are recognised by this form."""
    text = _trimmed(message)
    for _ in range(_MOST_PASSES):
        if (tidier := _tidied_once(text)) == text:
            return text
        text = tidier
    return ""


def _trimmed(message: str) -> str:
    if message.startswith("<@"):
        message = _OPENING_MENTIONS.sub("", message, 1)
    return message.rstrip().replace("  ", " ")


def _tidied_once(text: str) -> str:
    if is_usual_command(text):
        return ""
    if "\n" in (text := without_markup(text)):
        return "\n".join(filter(None, map(_tidy_line, text.split("\n"))))
    return _tidy_line(text)


def _tidy_line(line: str) -> str:
    line = without_leaks(line)
    if "  " in line or not line.isprintable():
        line = " ".join(line.split())
    line = line.strip()
    if not line[:1].isalpha() and (marks := _OPENING_MARKS.match(line)):
        line = line[marks.end() :]
    return _ORPHANED_MARK.sub("", line)


# Telling another bot's command from chat.

_USUAL = re.compile(r"!{1,2}\w|(?:[?.$%;+=~&>/-]|[a-z]{1,2}!)[^\W\d_]{2}[\w-]*(?!\S)")
_COMMAND = re.compile(
    r"""
    (?! [a-zA-Z']*+ [ ] )                                # Most chat is ruled out at its first word.
    (?: !{1,3} \w                                        # !play
      | (?! [;=] [DPp] \Z )                              # but not an emoticon on its own
        (?: [?.,$%;+=~&>/\\^-] | [$%;+=&>,-]{2}          # ,ban  -p  ;;play
          | \.\. | \?\? | //                             # ..help
          | (?i: [b-df-hj-np-tv-xz]{1,2} ; | pk! ) [ ]   # pk; edit, but no word such as "so; "
          | (?i: [a-z]{1,4} ) [!;$>] | [a-zA-Z] \? | [b-hj-zB-HJ-Z] \. (?= \w{3} )  # t!rank  m.help
        ) (?: \d (?= [^\W\d_]{4} ) )?                    # ?8ball, but not $5k
        [^\W\d_] [\w-]*+ (?! \S ) )
    """,
    re.VERBOSE,
)


def is_usual_command(text: str) -> bool:
    """The commonest kinds. Imports are recognised by what this lets through, so it must stay."""
    return bool(_USUAL.match(text))


def is_command(text: str) -> bool:
    return bool(_COMMAND.match(text))


# Taking Discord's markup out: the marks alone, or with what they hide or quote.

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
