"""From a raw Discord message to the text that may be stored.

    message --tidy--> no markup or links --recleaned--> no secrets or commands

Each step repeats until nothing changes. The `_all` functions give the same results for a batch,
and save time by skipping the texts that set off no rule's trigger.
"""

import re
from collections.abc import Sequence

from shaney.text.markup import MARKUP_TRIGGER, without_markup
from shaney.text.prefilter import DIGITS, EDGE, LETTERS, Prefilter, Trigger, other_than
from shaney.text.secrets.glued import drop_glued
from shaney.text.secrets.links import LEAK_TRIGGER, without_leaks
from shaney.text.secrets.passwords import CUE_TRIGGER, PASSWORD_TRIGGER, drop_passwords
from shaney.text.secrets.shapes import SHAPE_TRIGGERS, drop_shapes

_MAX_PASSES = 6  # A message that is still changing after so many is dropped.
_OPENS_WITH_NO_LETTER = (EDGE, other_than(LETTERS + EDGE))

# <@1>: hello
_OPENING_MENTIONS = re.compile(r"(?:<@!?\d++>[,:]? ++)*+")
# "## ", "- " or "1. ", and marks that were left at the start when something was dropped
_OPENING_MARKS = re.compile(r"(?:(?:#{1,6}|-#|[-*+•]|\d{1,3}\.) |(?:[,:;.]++|\( ?\))(?: |$))++")
_OPENING_MARKS_TRIGGER = Trigger(pairs=[_OPENS_WITH_NO_LETTER])
# The space in "like this !", and brackets with nothing left in them
_ORPHANED_MARK = re.compile(r" (?:(?=[.,!?]++(?: |$))|\( ?\))")
_ORPHANED_MARK_TRIGGER = Trigger(pairs=[(" ", ".,!?"), ("(", " )")])
# Spaces that are doubled, or at either end of a line
_SPACING_TRIGGER = Trigger(pairs=[(" ", " " + EDGE), (EDGE, " ")])

# The commonest commands. `tidy` drops these, so the pattern must never change.
_USUAL_COMMAND = re.compile(r"!{1,2}\w|(?:[?.$%;+=~&>/-]|[a-z]{1,2}!)[^\W\d_]{2}[\w-]*(?!\S)")
_USUAL_COMMAND_TRIGGER = Trigger(pairs=[_OPENS_WITH_NO_LETTER, ("!", LETTERS)])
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
_COMMAND_TRIGGER = Trigger(
    pairs=[_OPENS_WITH_NO_LETTER, ("!;$>?.", LETTERS + DIGITS), (";", " "), ("kK", "!")]
)

_MAY_BE_UNTIDY = Prefilter(
    _USUAL_COMMAND_TRIGGER,
    MARKUP_TRIGGER,
    LEAK_TRIGGER,
    _SPACING_TRIGGER,
    _OPENING_MARKS_TRIGGER,
    _ORPHANED_MARK_TRIGGER,
)
_MAY_BE_SECRET_OR_A_COMMAND = Prefilter(PASSWORD_TRIGGER, *SHAPE_TRIGGERS, _COMMAND_TRIGGER)
_MAY_HAVE_A_CUE = Prefilter(CUE_TRIGGER)


def clean(message: str) -> str:
    """The part of a message that may be learned, which is often nothing.

    The result is a fixed point, so removing one thing never uncovers another, and exported
    text imports unchanged.
    """
    return recleaned(tidy(message))


def clean_all(messages: Sequence[str]) -> list[str]:
    """Clean each of many messages, several times faster than `clean` would."""
    texts = list(messages)
    changing = list(_MAY_BE_UNTIDY.caught(texts))  # These include all that need trimming.
    for at in changing:
        texts[at] = _trimmed(texts[at])
    for _ in range(_MAX_PASSES):
        caught = _caught_among(changing, texts, _MAY_BE_UNTIDY)
        changing = []
        for at in caught:
            tidier = _tidied_once(texts[at])
            if tidier != texts[at]:
                texts[at] = tidier
                changing.append(at)
    for at in changing:
        texts[at] = ""
    return recleaned_all(texts)


def recleaned(tidied: str) -> str:
    """Drop secrets and commands from text that is tidy, or that an earlier version stored."""
    for _ in range(_MAX_PASSES):
        text = drop_shapes(drop_glued(drop_passwords(tidied)))
        if text == tidied:
            return "" if is_command(text) else text
        tidied = tidy(text)
    return ""


def recleaned_all(tidied: Sequence[str]) -> list[str]:
    """Reclean each of many texts, several times faster than `recleaned` would."""
    texts = list(tidied)
    caught = _MAY_BE_SECRET_OR_A_COMMAND.caught(texts)
    cued = set(_caught_among(caught, texts, _MAY_HAVE_A_CUE))
    for at in caught:
        text = texts[at]
        # The rest are plain ASCII, most with no more than a digit, and need only two rules.
        if at in cued or drop_shapes(text) != text or is_command(text):
            texts[at] = recleaned(text)
    return texts


def tidy(message: str) -> str:
    """Remove markup, links and the commonest commands from a message.

    The ids of imported messages derive from the result, so it must never change.
    """
    text = _trimmed(message)
    for _ in range(_MAX_PASSES):
        tidier = _tidied_once(text)
        if tidier == text:
            return text
        text = tidier
    return ""


def is_command(text: str) -> bool:
    """Whether a message is a command for another bot."""
    return bool(_COMMAND.match(text))


def _caught_among(indexes: Sequence[int], texts: list[str], prefilter: Prefilter) -> Sequence[int]:
    """Those of some indexes whose texts a prefilter catches."""
    if len(indexes) == len(texts):
        return prefilter.caught(texts)
    return [indexes[at] for at in prefilter.caught([texts[at] for at in indexes])]


def _trimmed(message: str) -> str:
    if message.startswith("<@"):
        message = _OPENING_MENTIONS.sub("", message, 1)
    return message.rstrip().replace("  ", " ")


def _tidied_once(text: str) -> str:
    if _USUAL_COMMAND.match(text):
        return ""
    text = without_markup(text)
    if "\n" in text:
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
