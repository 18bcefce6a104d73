"""From raw Discord messages to the text that may be stored.

    look at <link> **now**  -->  look at ▯ now

Markup, links, secrets and commands go. What is dropped from within a line leaves a hole, which no
sentence may run across. The rules repeat until nothing changes, so removing one thing never
uncovers another, and a cleaned text can be cleaned again.
"""

import unicodedata
from collections.abc import Sequence
from functools import partial
from itertools import compress, count
from operator import ne

from shaney.text.batch import HOLE, SPARE_SPACE, Rule, in_batches, in_turn, join, rejoin, split
from shaney.text.secrets.links import drop_links
from shaney.text.secrets.passwords import drop_passwords
from shaney.text.secrets.shapes import drop_glued, drop_shapes

_JOINERS = "\u200c\u200d\U000e0020-\U000e007f"  # Only emoji and some scripts need these.
_AROUND_CONTROLS = "\x01-\t\x0b-\x1f\x7f-\xad\u0600-\u206f\ufeff-\U000e001f"  # Quicker to seek.

without_markup = in_turn(
    partial(unicodedata.normalize, "NFC"),
    # An inline picture, or a hole that touches anything but the mark that ends its clause
    Rule(rf"\ufffc | {HOLE} (?: (?<= \S. ) | (?= [^\s.,!?] | [.,!?]++ \w ) )", f" {HOLE} "),
    # Other line breaks and spaces, and then terminal colours and all else that is invisible
    Rule(r"\r\n(?!\0) | [\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]", "\n"),
    Rule(r"[\t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]", " "),
    Rule(
        rf"""\x1b \[ [\d;]{{0,20}} [A-Za-z] | (?<= [ -~] ) [{_JOINERS}]++
        | [{_AROUND_CONTROLS}] (?<= [\p{{Cc}}\p{{Cf}}] ) (?<! [{HOLE}{_JOINERS}] )"""
    ),
    # ```a block```, `code` and ||a spoiler||
    Rule(
        r"""(?: (?<!\0) \n )? ``` [^\0]*? (?: ``` (?: \n (?!\0) )? | (?= \n\0 ) )
        | `` [^\0]+? `` | ` [^`\0]++ ` | \|\| [^\0]+? \|\|\|?""",
        f" {HOLE} ",
    ),
    # > one line, or >>> all the rest
    Rule(r"^ [ ]*+ > (?: >> (?= \s ) [^\0]* (?= \n\0 ) | [ ] .* | $ )"),
    # <@1>'s, <#1>, <t:1700000000:R>, <id:browse>, </babble:1> and @everyone
    Rule(
        r"""< (?: @[!&]?\d++ | \#\d++ | t:-?\d++(?::\w)? | id:[\w:-]{1,50}
              | /[^<>:\n]{1,100}:\d++ ) > (?: ['’]s\b )?
        | @ (?: everyone | here | /all )""",
        f" {HOLE} ",
    ),
    # [the docs](https://example.com) leaves its label, unless it is an image.
    Rule(
        r"""(?: (!)\[ | \[ ) ([^\[\]\n]*+) \]
        \( [ ]? <? \w++ : (?: [^\s()]++ | \( [^\s()]*+ \) )*+ [^()\n]*+ \)""",
        f"${{1:+ {HOLE} :$2}}",
    ),
    # The shrug, however many of its marks are escaped
    Rule(r"¯ \\++ _ \(ツ\) \\? _ / ¯", r"¯\\_(ツ)_/¯"),
    # \_ and \*. Around \*a word\* they stay, or a second cleaning would take it for emphasis.
    Rule(
        r"""\\ (?<! [¯\\]\\ )
        (?: (?<! \w\\ ) \* [^\s*\\] [^*\n]{0,100}? \\\* (*SKIP)(*FAIL) | ([*_~>\#\[\]().-]) )""",
        "$1",
    ),
    Rule(
        r"""(?| # **bold**, but not 2*3*4, *️⃣, or the stars in "sh*t f*ck"
          (?<! [\\*] ) (\*{1,3}+) (?! [\s\ufe0f\u20e3] )
          (?! (?<= \p{L&}\* | \p{L&}\*\* ) [^*\n]*?[ ] )
          ( (?= [^*\n]*? [^\W_] ) [^*\n]++ ) (?<! [\s\\] ) (?<! \*.\* ) \1 (?! [\ufe0f\d] )
        | (?<! [^\s("] ) (_{1,3}+) (?!\s) ([^_\n]++) (?<!\s) \1 (?! [^\W_] )  # but not snake_case
        | (~~) ([^~\n]++) ~~
        )""",
        "$2",
    ),
)


_MAX_PASSES = 8  # A message that is still changing after so many is dropped.

# <@1>: hello
_OPENING_MENTIONS = Rule(r"\0\n \K (?: <@!?\d++> [,:]? [ ]++ )++")
_COMMAND = Rule(
    r"""\0\n \K
    (?: !{1,3} \w                                        # !play
      | (?! [;=] [DPp] \n\0 )                            # but not an emoticon on its own
        (?: [?.,$%;+=~&>/\\^-] | [$%;+=&>,-]{2}          # ,ban  -p  ;;play
          | \.\. | \?\? | //                             # ..help
          | (?i: [b-df-hj-np-tv-xz]{1,2} ; | pk! ) [ ]   # pk; edit, but no word such as "so; "
          | (?i: [a-z]{1,4} ) [!;$>] | [a-zA-Z] \? | [b-hj-zB-HJ-Z] \. (?= \w{3} )  # t!rank  m.help
        ) (?: \d (?= [^\W\d_]{4} ) )?                    # ?8ball, but not $5k
        [^\W\d_] [\w-]*+ (?! \S )
    ) [^\0]* (?= \n\0 )"""
)
_close_gaps = in_turn(
    # Holes side by side are one, and brackets or quotes around a hole go with it.
    Rule(
        rf"""[(<\["“«] [ ]*+ {HOLE} [ ]*+ [)>\]"”»] | {HOLE} (?: [ ,]*+ {HOLE} )++""",
        f" {HOLE} ",
    ),
    # The space in "like this .", empty brackets, and other spare space
    Rule(
        rf"""[ ]++ (?: (?= [.,]++\s ) | (?<= {HOLE}[ ] ) (?= [.,!?]++\s ) | \( [ ]? \) )
        | {SPARE_SPACE}"""
    ),
    # "## ", "- " or "1. ", and whatever was left at the start when something was dropped
    Rule(
        rf"""^ (?: (?: \#{{1,6}} | -\# | [-*+•] | \d{{1,3}}\. ) [ ]
                 | (?: {HOLE} [,:;.]*+ | [,:;.]++ | \( [ ]? \) ) (?: [ ] | $ ) | {HOLE} )++"""
    ),
)
# The second stage is slow, so it waits until the first has nothing more to change.
_STAGES = (
    in_turn(without_markup, drop_links, _close_gaps),
    in_turn(_COMMAND, drop_passwords, drop_glued, drop_shapes),
)


def clean_all(messages: Sequence[str]) -> list[str]:
    """Return the part of each message that may be learned, which is often nothing."""
    return in_batches(messages, lambda some: _until_stable(_OPENING_MENTIONS(join(some)), some))


def _until_stable(batch: str, before: list[str], stage: int = 1, passes: int = 0) -> list[str]:
    if passes == _MAX_PASSES:
        return [""] * len(before)
    if stage:
        batch = rejoin(before := _until_stable(batch, before, stage - 1, passes))
    texts = split(_STAGES[stage](batch))
    if changed := list(compress(count(), map(ne, before, texts))):
        again = [texts[at] for at in changed]
        cleaner = _until_stable(rejoin(again), again, stage, passes + 1)
        for at, text in zip(changed, cleaner, strict=True):
            texts[at] = text
    return texts


def clean(message: str) -> str:
    """Clean a prompt, a name or any other text that is not to be learned, and close its holes."""
    (text,) = clean_all([message])
    return clean(without_holes(text)) if HOLE in text else text


def without_holes(cleaned: str) -> str:
    return cleaned.replace(f" {HOLE}", "").replace(HOLE, "")


def is_clean(sentence: str) -> bool:
    """Whether some words have no hole, and spell no markup, link, secret or command."""
    plain = sentence.replace("*", "x")  # Its stars are escaped when it is posted.
    return HOLE not in plain and clean_all([plain]) == [plain]


def is_command(text: str) -> bool:
    return _COMMAND.is_in(join([text]))
