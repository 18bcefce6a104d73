"""What every part of the engine works with: the store, the threads and background tasks."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from shaney.config import Settings
from shaney.engine.health import Health
from shaney.engine.intake import Intake
from shaney.engine.tasks import Tasks
from shaney.store.store import P, Query, Store, T

_SECONDS_TO_SETTLE = 1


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
