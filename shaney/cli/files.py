"""Opening the paths named on the command line, and saying how each is read."""

import codecs
from collections import Counter
from pathlib import Path

from shaney.cli.terminal import say
from shaney.errors import ShaneyError
from shaney.imports.corpus import Corpus, open_path
from shaney.imports.options import Format, Overrides

_GUESSES = {
    Format.PROSE: "prose, a paragraph at a time (--format lines overrides this)",
    Format.LINES: "lines, one message a line (--format prose overrides this)",
}


def open_paths(paths: list[Path], overrides: Overrides) -> list[Corpus]:
    try:
        "".encode(codecs.lookup(overrides.encoding or "utf-8").name)
    except LookupError:
        raise ShaneyError(f"{overrides.encoding!r} is not the name of a text encoding.") from None
    corpora = [open_path(path, overrides) for path in paths]
    files = [file for corpus in corpora for file in corpus.files]
    for corpus in corpora:
        if corpus.passed_over:
            say(f"{corpus.label}: passing over {corpus.passed_over:,} file(s) that hold no chat.")
    for file in files:
        if not file.entry.size:
            say(f"{file.entry.label} is empty.")
    for kind, count in Counter(file.format for file in files).items():
        if not overrides.format and kind in _GUESSES:
            first = next(file.entry.label for file in files if file.format == kind)
            others = f" and {count - 1:,} more" if count > 1 else ""
            say(f"Reading {first}{others} as {_GUESSES[kind]}.")
    return corpora
