"""Taking out the markup of Markdown notes and of tweets."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from shaney.text.batch import HOLE, Rule, in_turn

_RETWEET = re.compile(r"\b[RM]T:? @\w+:?")
_ENTITY = re.compile(r"&(?:amp;)*(amp|lt|gt|quot|apos|nbsp|#\d{2,6});")

FRONT_MATTER = re.compile(r"(---|\+\+\+)\s*\n[\w-]+ ?[:=]")
_FENCE = re.compile(r"\s*(```|~~~|\$\$|<!--)(?!.*(?:\1|-->))")
# A heading, a table's row, a ruled line, a link's address, or a line that the next underlines
_NOT_PROSE = re.compile(r"\s*(?:#{1,6} |\||[-=*_:| ]{3,}\n|\[[^^].*\]: )|.*\n[=-]{3,}$")
_CODE = re.compile(r"(?: {4}|\t)(?!\s*(?:[-*+]|\d+[.)]) )")
_inline = in_turn(
    Rule(r"`++ [^`]++ `++ | !\[\[ .*? \]\] | !\[ [^\]]*+ \] \( [^)]*+ \)", HOLE),
    # A check box, a footnote's mark, a comment or a tag
    Rule(
        r"""(?<= [-*+.][ ] ) \[[ xX]\][ ] | \[\^ [^\]]++ \] :?
        | <!--.*?--> | </?[a-z]++ (?:[ ][^<>]*+)? /?>"""
    ),
    # [[page|label]], [label](page.md) and [label][1]
    Rule(r"\[\[ (?: [^\]|]*+ \| )? ([^\]]++) \]\]", "$1"),
    Rule(r"\[ ([^\[\]]*+) \] (?: \( [^)]*+ \) | \[ [^\]]*+ \] )", "$1"),
)


def without_tweet_marks(text: str) -> str:
    """Remove "RT @ann:", and undo the escaping of "&", "<" and ">"."""
    if "T" in text and "@" in text:
        text = _RETWEET.sub(lambda found: HOLE if found.start() else "", text).lstrip()
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]};"), text)
    return text


def without_markdown(lines: Iterable[str]) -> Iterator[str]:
    closer = None
    prose = ""
    for number, (line, below) in enumerate(pairwise(chain(map(str.rstrip, lines), [""]))):
        both = f"{line}\n{below}"
        if closer:
            closer = None if closer in f"\n{line}\n" else closer
        elif "|" in below and not below.strip("-:| "):  # A table, which ends at a blank line.
            closer, prose = "\n\n", ""
        elif fence := (number == 0 and FRONT_MATTER.match(both)) or _FENCE.match(line):
            closer, prose = fence[1].replace("<!--", "-->"), ""
        elif _NOT_PROSE.match(both) or (not prose and _CODE.match(line)):
            prose = ""
        else:
            prose = _inline(line)
        yield prose
