"""Telling another bot's command from chat."""

import re

_USUAL = re.compile(r"!{1,2}\w|(?:[?.$%;+=~&>/-]|[a-z]{1,2}!)[^\W\d_]{2}[\w-]*(?!\S)")
_COMMAND = re.compile(
    r"""
      !{1,2} \w                                          # !play
    | (?! [;=] [DPp] \Z )                                # but not an emoticon on its own
      (?: [?.,$%;+=~&>/\\^-] | [$%;+=&>,-]{2}            # ,ban  -p  ;;play
        | (?i: [a-z]{1,4} ) [!;$>] | [a-zA-Z] \? | [b-hj-zB-HJ-Z] \. (?= \w{3} )  # pk;edit  m.help
      ) [^\W\d_] [\w-]*+ (?! \S )
    """,
    re.VERBOSE,
)


def is_usual_command(text: str) -> bool:
    """The commonest kinds. Imports are recognised by what this lets through, so it must stay."""
    return bool(_USUAL.match(text))


def is_command(text: str) -> bool:
    return bool(_COMMAND.match(text))
