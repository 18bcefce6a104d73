"""Telling another bot's command from chat."""

import re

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
