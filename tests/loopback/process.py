"""The `shaney` command as a real process, which can reach only the loopback Discord."""

import asyncio
import os
import signal
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

from tests.forking import SHANEY, Fork
from tests.loopback.gateway import TOKEN
from tests.waiting import until

_HERE = Path(__file__).parent


def environment(discord=None, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SHANEY_", "DISCORD_"))}
    if discord:
        inherited |= {
            "PYTHONPATH": os.pathsep.join(map(str, [_HERE / "site", _HERE.parents[1]])),
            "LOOPBACK_DISCORD": discord.url,
            "DISCORD_TOKEN": TOKEN,
            "SHANEY_COOLDOWN_SECONDS": "0",
        }
    return inherited | {name: str(value) for name, value in variables.items()}


class Process:
    def __init__(self, child, log):
        self.child = child
        self._log = log

    @classmethod
    async def start(cls, discord, folder, *arguments, forks=True, **variables):
        """Unless it `forks`, it is the installed command, and starts as slowly as a user's."""
        arguments = [*map(str, arguments or ["run"])]
        variables, log = environment(discord, **variables), NamedTemporaryFile("ab")  # noqa: SIM115
        if forks:
            files = {"stdin": os.devnull, "stdout": log.name, "stderr": log.name}
            return cls(await asyncio.to_thread(Fork, arguments, folder, variables, **files), log)
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        options = {"cwd": folder, "env": variables, **streams}
        return cls(await asyncio.to_thread(subprocess.Popen, [SHANEY, *arguments], **options), log)

    @property
    def output(self):
        return Path(self._log.name).read_text("utf-8", "replace")

    def has_ended(self):
        return self.child.poll() is not None

    async def ready(self):
        await until(lambda: "Ready as" in self.output or self.has_ended(), seconds=60, pause=0.01)
        assert "Ready as" in self.output, self.output
        return self

    async def exit_code(self):
        await until(self.has_ended, seconds=60, pause=0.01)
        return self.child.poll()

    async def stop(self, how=signal.SIGTERM):
        if not self.has_ended():
            os.kill(self.child.pid, how)
        return await self.exit_code()
