"""Taking Discord's markup out of a batch: the marks alone, or with what they hide or quote."""

import unicodedata
from functools import partial

from shaney.text.batch import HOLE, Rule, in_turn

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
