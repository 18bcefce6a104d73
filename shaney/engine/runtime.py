"""What every part of the engine works with: the store, the threads and background tasks."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from shaney.config import Settings
from shaney.engine.health import Health, Part, unforeseen
from shaney.engine.intake import Intake
from shaney.errors import ShaneyError, StorageError
from shaney.store.store import P, Query, Store, T
from shaney.translation import tr

_SECONDS_TO_SETTLE = 1


log = logging.getLogger(__name__)


FIRST_WAIT_SECONDS = 1.0
_MAX_WAIT_SECONDS = 600
_MAX_WAIT_SECONDS_FOR_STORAGE = 30

# Whether nobody is waiting for the current task's requests, so that they give way to all others.
is_background = ContextVar("is_background", default=False)


class Runtime:
    def __init__(self, store: Store, config: Settings) -> None:
        self.store = store
        self.config = config
        self.health = Health()
        self.intake = Intake(store, self.health)
        self.tasks = Tasks(self.health, self.intake)
        self.write = self.intake.submit  # Queues a transaction, and returns its future.
        self.save = self.intake.save  # The same, for a choice or an erasure.
        # Threads that compute at once slow each other by far more than half, so there is one.
        self._worker = ThreadPoolExecutor(1, "voice")
        self._one_step_at_a_time = asyncio.Lock()

    async def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a query in a thread. It does not see changes that are still queued."""
        return await asyncio.to_thread(lambda: self.store.read(query, *args, **kwargs))

    async def read_settled(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        await self.settle()
        return await self.read(query, *args, **kwargs)

    async def settle(self) -> None:
        """Give what was just heard a moment to reach the store."""
        if not self.intake.is_stuck:
            await self.intake.settle(_SECONDS_TO_SETTLE)

    async def compute(self, work: Callable[..., T], *args: object) -> T:
        """Run work that needs the processor on the one thread that is kept for it."""
        return await asyncio.wrap_future(self._worker.submit(work, *args))

    async def compute_step(self, work: Callable[..., T], *args: object) -> T:
        """Run a short step of some long work. An utterance waits for one such step at most."""
        async with self._one_step_at_a_time:
            return await self.compute(work, *args)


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
