"""Standard error: notes and progress bars. Standard output is for results alone."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import typer

from shaney.errors import ShaneyError

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(text: str) -> None:
    """File names may be in the text, and must not steer the terminal."""
    print(_CONTROLS.sub("?", text), file=sys.stderr, flush=True)


def confirm(question: str, is_confirmed: bool) -> None:
    if not is_confirmed and not (sys.stdin.isatty() and typer.confirm(question, err=True)):
        advice = "" if sys.stdin.isatty() else f" {question} Add --yes to do so."
        raise ShaneyError(f"Nothing was changed.{advice}")


@contextmanager
def progress(task: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar, and the function that moves it. There is none unless a person is watching."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield partial(bar.advance, bar.add_task(task, total=total))
