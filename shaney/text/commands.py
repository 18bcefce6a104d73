"""Telling another bot's command from chat."""

import re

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


def is_command(text: str) -> bool:
    return bool(_COMMAND.match(text))
