"""The `shaney` command in a process of its own, forked from one that has done the imports."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess, run
from tempfile import TemporaryDirectory

from tests.loopback.redirect import redirect

SHANEY = Path(sys.executable).with_name("shaney")

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "tests.preloaded"])


class Fork:
    """Looks like a `Popen`, and starts in a tenth of the time."""

    def __init__(self, arguments, folder, environment, **files):
        self._process = _FORKS.Process(target=_main, args=[arguments, folder, environment, files])
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds):
        self._process.join(seconds)
        self._process.kill()
        return self.poll()


def run_shaney(arguments, stdin, folder, environment):
    if "PYTHONHASHSEED" in environment:  # Only a new interpreter heeds it.
        options = {"cwd": folder, "env": environment, "encoding": "utf-8", "timeout": 120}
        return run([SHANEY, *arguments], input=stdin, capture_output=True, **options)
    with TemporaryDirectory() as name:
        files = {stream: Path(name, stream) for stream in ("stdin", "stdout", "stderr")}
        files["stdin"].write_text(stdin, "utf-8")
        exit_code = Fork(arguments, folder, environment, **files).wait(120)
        output = [files[stream].read_text("utf-8") for stream in ("stdout", "stderr")]
    return CompletedProcess(arguments, exit_code, *output)


def _main(arguments, folder, environment, files):
    from shaney.cli import main

    # With no loopback to go to, discord.py gets an address that it cannot use.
    redirect(environment.get("LOOPBACK_DISCORD", "nowhere"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream, file in files.items():
        setattr(sys, stream, Path(file).open("r" if stream == "stdin" else "a", buffering=1))  # noqa: SIM115
    sys.argv = ["shaney", *arguments]
    main()
