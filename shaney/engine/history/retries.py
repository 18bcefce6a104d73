"""Background requests to Discord do not die: they are tried again, whatever went wrong."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from shaney.engine.history.protocol import HistoryError, is_background, unforeseen
from shaney.engine.runtime import Runtime
from shaney.errors import ShaneyError, StorageError
from shaney.translation import Text, tr

T = TypeVar("T")
OnTrouble = Callable[[Text], None]  # Takes why some work is held up, in words for an admin.

FIRST_WAIT_SECONDS = 1.0
_MAX_WAIT_SECONDS = 600


class ObstacleError(HistoryError):
    """The bot lacks a right. That is a server's own choice, so the operator is not warned."""


class Retries:
    """This repeats work that fails, with a wait that doubles each time."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._wake_ups: dict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def run(
        self, part: str, work: Callable[[], Awaitable[T]], on_trouble: OnTrouble = lambda _: None
    ) -> T:
        """Try some work until it succeeds. `part` names it in the log and in the engine's health.

        From now on, the calling task's requests count as background work.
        """
        is_background.set(True)
        seconds = FIRST_WAIT_SECONDS
        while True:
            wake_up = self._wake_ups[part]
            try:
                result = await work()
            except Exception as error:
                on_trouble(self._report(part, error))
            else:
                self._runtime.health.working(part)
                return result
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await wake_up.wait()
            seconds = min(2 * seconds, _MAX_WAIT_SECONDS)

    def wake(self, part: str) -> None:
        """Cut short the wait of any work on a part."""
        if wake_up := self._wake_ups.pop(part, None):
            wake_up.set()

    def _report(self, part: str, error: Exception) -> Text:
        """Tell the operator of a failure, and return its cause in words for an admin."""
        if isinstance(error, StorageError):
            self._runtime.report(error)
            return tr("Storage is failing.")  # Its own words can name the host's machines.
        trouble = error.text if isinstance(error, ShaneyError) else unforeseen(error)
        if not isinstance(error, ObstacleError):
            self._runtime.health.failing(part, f"Trouble with the {part}: {trouble}")
        return trouble
