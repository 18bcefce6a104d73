import re
from pathlib import Path

import shaney.voice

LAYERS = [
    "arrays",
    "index",
    "rules",
    "search",
    "judge",
    "walks",
    "secrets",
    "draft",
    "speech",
    "imitation",
    "__init__",
]


def test_the_voice_imports_one_way():
    package = Path(shaney.voice.__file__).parent
    for path in package.rglob("*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for imported in re.findall(r"^from shaney\.voice\.(\w+)", path.read_text("utf-8"), re.M):
            assert LAYERS.index(imported) <= LAYERS.index(own), f"{path} imports {imported}"
