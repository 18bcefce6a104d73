"""The wording of other programs' notices, which notices.toml lists."""

import re
import tomllib
from functools import cache
from pathlib import Path


@cache
def pattern(service: str, kind: str, layout: str = "{}") -> re.Pattern[str]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return re.compile(layout.replace("{}", "|".join(lists[service][kind])))
