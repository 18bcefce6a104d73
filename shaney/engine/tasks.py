"""Background work. It does not die: it is tried again, whatever went wrong."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from shaney.engine.health import Health, Part, unforeseen
from shaney.engine.intake import Intake
from shaney.errors import ShaneyError, StorageError
from shaney.translation import tr

log = logging.getLogger(__name__)

T = TypeVar("T")

FIRST_WAIT_SECONDS = 1.0
_MAX_WAIT_SECONDS = 600
_MAX_WAIT_SECONDS_FOR_STORAGE = 30

# Whether nobody is waiting for the current task's requests, so that they give way to all others.
is_background = ContextVar("is_background", default=False)


class ObstacleError(ShaneyError):
    """The bot lacks a right. That is a server's own choice, so the operator is not warned."""


class Tasks:
    def __init__(self, health: Health, intake: Intake) -> None:
        self._health = health
        self._intake = intake
        self._running: set[asyncio.Task[Any]] = set()
        self._wake_ups: dict[Part, asyncio.Event] = defaultdict(asyncio.Event)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start background work, which ends with the engine."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._reap)
        return task

    async def retry(self, part: Part, work: Callable[[], Awaitable[T]]) -> T:
        """Try some work until it succeeds, ever less often, and keep its fault in the table.

        From now on, the calling task's requests to Discord count as background work.
        """
        is_background.set(True)
        seconds = FIRST_WAIT_SECONDS
        while True:
            wake_up = self._wake_ups[part]
            try:
                result = await work()
            except StorageError as error:
                self.report(error)
                self._health.failing(part, tr("Storage is failing."))
                seconds = min(seconds, _MAX_WAIT_SECONDS_FOR_STORAGE)
            except ObstacleError as error:
                self._health.failing(part, error.text)
            except Exception as error:
                cause = error.text if isinstance(error, ShaneyError) else unforeseen(error)
                self._health.failing(part, cause, f"Failed at {part}: {cause}")
            else:
                self._health.working(part)
                return result
            with suppress(TimeoutError):
                await asyncio.wait_for(wake_up.wait(), seconds)
            seconds = min(2 * seconds, _MAX_WAIT_SECONDS)

    def wake(self, part: Part) -> None:
        if wake_up := self._wake_ups.pop(part, None):
            wake_up.set()

    async def repeat(
        self, part: Part, chore: Callable[[], Awaitable[None]], seconds: float
    ) -> None:
        while True:
            await self.retry(part, chore)
            await asyncio.sleep(seconds)

    def report(self, error: BaseException) -> None:
        """Note a failure that must harm nothing else."""
        if not isinstance(error, StorageError):
            log.error("Background work failed.", exc_info=error)
        elif not self._health.storage_fault:
            self._health.storage_failing(error)
            self._intake.drain()  # Retried until storage is back, which ends the fault.

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    def _reap(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.report(error)
