"""What every part of the engine works with: the store, the threads and background tasks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from shaney.config import Settings
from shaney.engine.health import Health, back_off
from shaney.engine.intake import Intake
from shaney.errors import StorageError
from shaney.store import locks
from shaney.store.store import P, Query, Store, T
from shaney.translation import Text

log = logging.getLogger(__name__)

_SECONDS_TO_SETTLE = 1
_SECONDS_TO_SAVE = 10
_SECONDS_TO_CONFIRM_LOCK = 1


class Runtime:
    """The runtime keeps blocking work off the event loop, and owns the background tasks."""

    def __init__(self, store: Store, config: Settings) -> None:
        self.store = store
        self.config = config
        self.health = Health()
        self.intake = Intake(store, self.health)
        self.write = self.intake.submit  # Queues a transaction, and returns its future.
        self.save = self.intake.save  # The same, for a choice or an erasure.
        # Threads that compute at once slow each other by far more than half, so there is one.
        self._worker = ThreadPoolExecutor(1, "voice")
        self._one_step_at_a_time = asyncio.Lock()
        self._tasks: set[asyncio.Task[Any]] = set()

    async def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a query in a thread. It does not see changes that are still queued."""
        return await asyncio.to_thread(lambda: self.store.read(query, *args, **kwargs))

    async def settle(self) -> None:
        """Give what was just heard a moment to reach the store."""
        if not self.intake.is_stuck:
            await self.intake.settle(_SECONDS_TO_SETTLE)

    async def is_saved(self) -> bool:
        """Wait for all changes so far, and say whether they are durable.

        If storage is failing they are not, but they stay queued.
        """
        return await self.intake.settle(_SECONDS_TO_SAVE)

    async def holds_lock(self) -> bool:
        """Say whether it is known that no other process has taken over this one's servers."""
        database = self.store.database
        lease = database.lease
        if lease is None:  # A locked file stays locked for as long as the process lives.
            return True
        try:
            async with asyncio.timeout(_SECONDS_TO_CONFIRM_LOCK):
                return await asyncio.to_thread(locks.confirm, database, lease)
        except (StorageError, TimeoutError):
            return lease.is_fresh

    async def compute(self, work: Callable[..., T], *args: object) -> T:
        """Run work that needs the processor on the one thread that is kept for it."""
        return await asyncio.wrap_future(self._worker.submit(work, *args))

    async def compute_step(self, work: Callable[..., T], *args: object) -> T:
        """Run a short step of some long work. An utterance waits for one such step at most."""
        async with self._one_step_at_a_time:
            return await self.compute(work, *args)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start background work, which ends with the engine."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    async def retry(self, name: Text, work: Callable[[], Awaitable[T]]) -> T:
        """Try some work until it succeeds, ever less often. Status names it while it is failing."""
        waits = back_off()
        while True:
            try:
                result = await work()
            except StorageError as error:
                self.report(error)
            except Exception as error:
                self.health.chore_failing(name, error)
            else:
                self.health.chore_working(name)
                return result
            await asyncio.sleep(next(waits))

    def repeat(
        self,
        seconds: float,
        chore: Callable[[], Awaitable[None]],
        name: Text,
        *,
        at_once: bool = False,
    ) -> None:
        """Do a chore every so many seconds, and retry whenever it fails."""

        async def forever() -> None:
            await asyncio.sleep(0 if at_once else seconds)
            while True:
                await self.retry(name, chore)
                await asyncio.sleep(seconds)

        self.spawn(forever())

    def report(self, error: BaseException) -> None:
        """Note a failure that must harm nothing else."""
        if not isinstance(error, StorageError):
            log.error("Background work failed.", exc_info=error)
        elif not self.health.storage_fault:
            self.health.storage_failing(error)
            self.intake.drain()  # Retried until storage is back, which ends the fault.

    def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _reap(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.report(error)
