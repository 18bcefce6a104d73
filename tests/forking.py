"""The `shaney` command in a process of its own, forked from one that has done the imports."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess, run
from tempfile import TemporaryDirectory

from tests.loopback.process import SHANEY

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "pytest",
        "alembic.command",
        "psycopg",
        "shaney.engine",
        "shaney.cli.talk",
        "shaney.cli.data",
    ]
)
_STREAMS = {"stdin": "r", "stdout": "w", "stderr": "w"}


def run_shaney(arguments, stdin, folder, environment):
    if "PYTHONHASHSEED" in environment:  # Only a new interpreter heeds it.
        options = {"cwd": folder, "env": environment, "encoding": "utf-8", "timeout": 120}
        return run([SHANEY, *arguments], input=stdin, capture_output=True, **options)
    with TemporaryDirectory() as name:
        streams = Path(name)
        (streams / "stdin").write_text(stdin, "utf-8")
        child = _FORKS.Process(target=_main, args=[arguments, streams, folder, environment])
        child.start()
        child.join(120)
        child.kill()
        output = [(streams / each).read_text("utf-8") for each in ("stdout", "stderr")]
    return CompletedProcess(arguments, child.exitcode, *output)


def _main(arguments, streams, folder, environment):
    from shaney.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for name, mode in _STREAMS.items():
        setattr(sys, name, (streams / name).open(mode))
    sys.argv = ["shaney", *arguments]
    main()
