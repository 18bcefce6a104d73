"""Notes, questions and progress bars. They go to standard error, and only results to stdout."""

import codecs
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from shaney.errors import ShaneyError
from shaney.imports.options import Format, Overrides

if TYPE_CHECKING:
    from shaney.imports.corpus import Corpus
    from shaney.imports.files import Entry

STDIN = Path("-")

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_GUESSES = {
    Format.PROSE: "prose, a paragraph at a time (--format lines overrides this)",
    Format.CHAT: "chat, with a name before each message (--format lines overrides this)",
    Format.LINES: "lines, one message a line (--format prose overrides this)",
}


def say(text: str) -> None:
    """Print a note. Control characters are replaced, so no file name can steer the terminal."""
    print(_CONTROLS.sub("?", text), file=sys.stderr, flush=True)


def confirm(question: str, is_confirmed: bool) -> None:
    if not is_confirmed and not (sys.stdin.isatty() and click.confirm(question, err=True)):
        advice = "" if sys.stdin.isatty() else f" {question} Add --yes to do so."
        raise ShaneyError(f"Nothing was changed.{advice}")


@contextmanager
def progress(task: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar if a person is watching, and yield the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield partial(bar.advance, bar.add_task(task, total=total))


def _standard_input() -> "Entry":
    """Read all of standard input, and give it the suffix that such a file would have."""
    from shaney.imports.files import Limits, in_memory
    from shaney.imports.formats.table import find_header

    content = sys.stdin.buffer.read() if sys.stdin else b""
    header = find_header(content[:1000].decode(errors="replace"))
    suffix = ".csv" if header and len(header.columns) > 1 else ""
    suffix = {b"\x1f\x8b\x08": ".gz", b"PK\x03": ".zip"}.get(content[:3], suffix)
    return in_memory(f"stdin{suffix}", content, Limits())


def open_paths(paths: Sequence[Path], overrides: Overrides) -> "list[Corpus]":
    """Open the paths named on the command line, and say how each will be read."""
    from shaney.imports.corpus import open_entry, open_path  # Late, so that `--help` is quick.

    try:
        "".encode(codecs.lookup(overrides.encoding or "utf-8").name)
    except LookupError:
        raise ShaneyError(f"{overrides.encoding!r} is not the name of a text encoding.") from None
    corpora = [
        open_entry(_standard_input(), overrides) if path == STDIN else open_path(path, overrides)
        for path in paths
    ]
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
    for file in files[:10]:
        if example := file.left_out():
            say(
                f"{file.entry.label}: leaving out what is around the text, such as “{example}” "
                "(--format lines keeps it)."
            )
    return corpora
