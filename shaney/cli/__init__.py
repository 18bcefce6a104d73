"""The `shaney` command. It wires the other packages together."""

import io
import sys

from shaney import process
from shaney.cli.app import app
from shaney.cli.terminal import say
from shaney.errors import ShaneyError, UnavailableError


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = "utf-8-sig" if stream is sys.stdin else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")
    process.set_up()
    try:
        app(prog_name="shaney")
    except ShaneyError as error:
        say(str(error))
        # Exit 2 tells a supervisor that starting again would not help.
        sys.exit(1 if isinstance(error, UnavailableError) else 2)
    except OSError as error:  # Such as a full disk under standard output.
        say(f"{error.filename or 'Cannot go on'}: {error.strerror}")
        sys.exit(1)
