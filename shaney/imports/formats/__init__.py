"""The readers: one module for each service, or kind of file.

For each format, one function tells whether a file is in it, and another yields its records.
What several share is here: patterns for people's names, and for the notices in notices.toml.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

# The `re` module has no class for capitals. Those of European scripts all lie below U+2000.
CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x2000))))}]"
# A name that is not listed anywhere is taken to run on for as long as its words have capitals.
FULL_NAME = rf"{CAPITAL}\S*+(?:(?<!\W) {CAPITAL}[^\W\d]++(?:['’-][^\W\d]++)?){{1,2}}"


@cache
def notices(service: str, kind: str, layout: str = "{}") -> re.Pattern[str]:
    lists = tomllib.loads(Path(__file__).with_name("notices.toml").read_text("utf-8"))
    return re.compile(layout.replace("{}", "|".join(lists[service][kind])))
