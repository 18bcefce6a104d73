"""A child process that runs a generator, with limits on its time and memory.

    parent ── stdin:  the function and its arguments ──> child
           <─ stdout: each item, or an error ───────────

Everything is pickled through the two pipes, so nothing is on the disk or a command line. A full
pipe pauses the child, and a closed one ends it. `multiprocessing` is not used because its children
import the parent's main module, and it starts a further process to watch them.
"""

import asyncio
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO, Any

from shaney.errors import ShaneyError
from shaney.translation import tr

MAX_SECONDS = 600  # Discord lets a command be answered for 15 minutes.
MAX_MEMORY_BYTES = 250_000_000  # As allocated, which is about twice what is resident.
_SAVING_MEMORY = {
    "OPENBLAS_NUM_THREADS": "1",
    "NUMPY_MADVISE_HUGEPAGE": "0",
    "MALLOC_MMAP_THRESHOLD_": "500000",  # So that a large buffer is given back once it is freed.
}


class Child:
    """The parent's side: `start` once, `receive` each item, and always `close`."""

    def __init__(self) -> None:
        self._seconds_left: float = MAX_SECONDS
        env = os.environ | _SAVING_MEMORY | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-m", __name__]
        self._process = Popen(command, stdin=PIPE, stdout=PIPE, env=env)

    async def start(self, function: Callable[..., Iterable[object]], *args: object) -> None:
        await self._wait_for(_send, (function, args), self._process.stdin)

    async def receive(self) -> Any:
        item = await self._wait_for(pickle.load, self._process.stdout)
        if isinstance(item, Exception):
            raise item
        return item

    def close(self) -> None:
        with suppress(OSError), self._process:  # What was still to be sent no longer can be.
            self._process.kill()

    async def _wait_for(self, transfer: Callable[..., Any], *args: object) -> Any:
        """Use a pipe. Only this waiting counts against the time limit, so a slow store does not."""
        started = time.monotonic()
        try:
            return await asyncio.wait_for(asyncio.to_thread(transfer, *args), self._seconds_left)
        except TimeoutError:
            problem = tr("Reading that file took too long. Upload it in smaller parts.")
        except (EOFError, OSError, pickle.UnpicklingError):
            problem = tr(
                "Reading that file stopped unexpectedly, perhaps for lack of memory. "
                "Try again, or upload it in smaller parts."
            )
        finally:
            self._seconds_left -= time.monotonic() - started
        raise ShaneyError(problem)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    _limit_memory()
    results = sys.stdout.buffer
    try:
        function, args = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_exit_with_parent, daemon=True).start()
        for item in function(*args):
            _send(item, results)
    except ShaneyError as error:
        _send(error, results)
    except MemoryError:
        problem = tr("Reading that file took too much memory. Upload it in smaller parts.")
        _send(ShaneyError(problem), results)
    except Exception:
        _send(RuntimeError(traceback.format_exc()), results)  # A bug, for the parent to log.


def _send(item: object, pipe: IO[bytes]) -> None:
    pickle.dump(item, pipe)
    pipe.flush()


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would put its data on the disk.
        with suppress(ValueError):  # The host's own limit is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
        with suppress(OSError):  # If Linux runs out of memory, it kills this and not the parent.
            Path("/proc/self/oom_score_adj").write_text("1000")


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Returns when the pipe closes, however the parent ended.
    os._exit(1)


if __name__ == "__main__":
    with suppress(BrokenPipeError):  # The parent has ended.
        main()
