"""From a raw Discord message to the text that may be stored."""

import re
from collections.abc import Sequence
from string import printable

from shaney.text.commands import is_command, is_usual_command
from shaney.text.leaks import LONG_RUN, without_leaks
from shaney.text.markup import without_markup
from shaney.text.screening import ANY, DIGITS, EDGE, LETTERS, Screen, other_than
from shaney.text.secrets import drop_secrets

_MOST_PASSES = 6
# <@1>: hello
_OPENING_MENTIONS = re.compile(r"(?:<@!?\d++>[,:]? ++)*+")
# "## ", "- " or "1. ", and marks that were left at the start when something was dropped
_OPENING_MARKS = re.compile(r"(?:(?:#{1,6}|-#|[-*+•]|\d{1,3}\.) |(?:[,:;.]++|\( ?\))(?: |$))++")
# The space in "like this !", and brackets with nothing left in them
_ORPHANED_MARK = re.compile(r" (?:(?=[.,!?]++(?: |$))|\( ?\))")

_MAY_BE_UNTIDY = Screen(
    (ANY, other_than(printable[:-5] + EDGE) + "`|>@]\\*_~"),  # Markup, and what is invisible.
    (".:", other_than(" .:" + EDGE)),  # example.com
    (" ", " .,!?" + EDGE),
    ("(", " )"),
    (EDGE, other_than(LETTERS + EDGE)),
    ("!", LETTERS),  # m!play
    words=["localhost"],
    run=LONG_RUN - 1,
)
_MAY_BE_SECRET_OR_A_COMMAND = Screen(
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
