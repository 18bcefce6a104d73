"""The one ordered queue through which every change reaches the store.

While the database is locked or down, the whole queue waits. Two other faults would stop it for
good, so there an item steps aside, and goes back to the front to be tried again:

    held      The disk is full. Choices and erasures go ahead, into the room that is kept for them.
    failed    A choice or an erasure raised an error of its own. Everything else goes ahead.
"""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Container, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any

from shaney.engine.changes import Event, Item, Job, take_in
from shaney.engine.health import STORAGE, Health
from shaney.errors import StorageError, StorageFault
from shaney.models import Deletion, Laughs, Message
from shaney.store.messages import gate
from shaney.store.reserve import Reserve, WaitingChoices
from shaney.store.store import P, Query, Session, Store, T

log = logging.getLogger(__name__)

CAPACITY = 30_000  # Past this, new messages are dropped and later read from history.
_SECONDS_TO_GATHER = 0.25  # A commit costs about the same for one event as for fifty.
FIRST_RETRY_SECONDS = 0.5
_MAX_RETRY_SECONDS = 30
_NOT_SAVED = StorageError(StorageFault.FAULTY, "a change could not be written")


class Intake:
    """Queues changes, writes them in order, and retries while storage is failing.

    Nothing here awaits before it queues, so the order of calls is the order of writes.
    """

    def __init__(self, store: Store, health: Health) -> None:
        self._store = store
        self._health = health
        self._reserve = Reserve(store.database)
        self._waiting = WaitingChoices(store)
        self._queue: deque[Item] = deque()
        self._held: list[Item] = []
        self._failed: list[Item] = []
        self._no_room: StorageError | None = None  # Set while the disk is taken to be full.
        self._retry_at = 0.0
        self._retried_to = 0  # The number of the last item that went back to the front.
        self._retry_seconds = FIRST_RETRY_SECONDS
        self._has_work = asyncio.Event()
        self._is_urgent = asyncio.Event()  # Set unless only a few new messages are queued.
        self._progress = asyncio.Condition()
        self._count = 0  # How many items have ever been queued.
        self._failures = 0
        self.erasing: Counter[int] = Counter()  # Ids whose edit or delete is not yet written.
        self.is_stuck = False  # Whether the whole queue is waiting for the database.

    @property
    def is_full(self) -> bool:
        return len(self._queue) + len(self._held) >= CAPACITY

    def holds_text_for(self, channel_ids: Container[int], except_id: int = 0) -> bool:
        """Say whether any text from these channels, but for one message's, is yet to be written."""
        changes = (item.change for item in self._queue if isinstance(item, Event))
        texts = (change for change in changes if isinstance(change, Message) and change.text)
        return any(each.channel_id in channel_ids and each.id != except_id for each in texts)

    def add(self, change: Message | Deletion | Laughs, *, moves_mark: bool = False) -> None:
        event = Event(change, moves_mark)
        self._append(event)
        if erased := event.erased_ids:
            self.erasing.update(erased)

    def submit(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        """Queue a transaction. The future resolves once it is durable, or with its own error."""
        return self._add_job(lambda session: query(session, *args, **kwargs)).done

    def save(
        self, subject: Hashable, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """Queue a choice or an erasure, which may use the reserve, and is retried after any error.

        The retries end if a later choice with the same `subject` is saved, unless that is None.
        """
        job = self._add_job(lambda session: query(session, *args, **kwargs))
        job.is_vital = True
        job.subject = subject
        job.if_no_room = partial(self._waiting.add, query, args)
        self._retry_at = 0  # Earlier ones get their chance to go first.
        return job.done

    def repeat_if_held(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Have the erasure that was just queued run again, after any messages that it overtakes."""
        self._add_job(lambda session: query(session, *args, **kwargs)).only_if_held = True

    def drain(self) -> asyncio.Future[None]:
        """Return a future that resolves once storage works and all queued so far has been tried."""
        self._retry_at = 0
        return self.submit(lambda session: None)

    async def settle(self, seconds: float) -> bool:
        """Wait until all queued so far is written or held. Return False on a failure or timeout."""
        target = self._count
        failures = self._failures

        def is_over() -> bool:  # Unless the whole queue is stuck, each item gets its turn.
            return self._is_past(target) or (self.is_stuck and self._failures > failures)

        await self._wait(is_over, seconds)
        return self._is_past(target) and self._failures == failures and not self._failed

    async def flush(self, seconds: float) -> bool:
        """Wait through failures until only what a catch-up can replace is left, and say if so."""
        lease = self._store.database.lease

        def is_flushed() -> bool:
            return not (self._queue or self._failed)

        self._retry_at = 0
        self._has_work.set()
        await self._wait(lambda: is_flushed() or bool(lease and lease.is_lost), seconds)
        return is_flushed()

    async def run(self, on_loss: Callable[[], None]) -> None:
        """Write the queue until cancelled. `on_loss` is called if a bug costs some events."""
        with ThreadPoolExecutor(1, "intake") as writer:
            while True:
                await self._wait_for_work()
                if self._queue:
                    await self._write_next(writer, on_loss)
                async with self._progress:
                    self._progress.notify_all()
                if self.is_stuck:
                    await asyncio.sleep(FIRST_RETRY_SECONDS)

    def _add_job(self, query: Callable[[Session], Any]) -> Job:
        job = Job(query, asyncio.get_running_loop().create_future())
        self._append(job)
        return job

    def _append(self, item: Item) -> None:
        self._count += 1
        item.number = self._count
        self._queue.append(item)
        self._has_work.set()
        if isinstance(item, Job) or item.erased_ids or len(self._queue) >= gate.MAX_BATCH:
            self._is_urgent.set()

    def _is_past(self, number: int) -> bool:
        return not self._queue or self._queue[0].number > number

    async def _wait(self, condition: Callable[[], bool], seconds: float) -> None:
        if self._queue:
            self._is_urgent.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), self._progress:
                await self._progress.wait_for(condition)

    async def _wait_for_work(self) -> None:
        if not self._queue:
            self._has_work.clear()
            self._is_urgent.clear()
        is_retrying = bool(self._failed or self._no_room)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._retry_at - time.monotonic() if is_retrying else None):
                await self._has_work.wait()
            async with asyncio.timeout(_SECONDS_TO_GATHER):
                await self._is_urgent.wait()
        if is_retrying and time.monotonic() >= self._retry_at:
            self._retry_at = time.monotonic() + self._retry_seconds
            if self._failed:
                self._retry_seconds = min(2 * self._retry_seconds, _MAX_RETRY_SECONDS)
            earlier = sorted(self._held + self._failed, key=attrgetter("number"))
            self._queue.extendleft(reversed(earlier))
            self._held, self._failed, self._no_room = [], [], None
            if not earlier:
                self.submit(lambda session: None)  # To find out whether there is room again.
            self._retried_to = earlier[-1].number if earlier else self._count
            self._has_work.set()
            self._is_urgent.set()

    async def _write_next(self, writer: ThreadPoolExecutor, on_loss: Callable[[], None]) -> None:
        head = self._queue[0]
        if self._no_room and not head.is_vital:
            while self._queue and not self._queue[0].is_vital:
                self._held.append(held := self._queue.popleft())
                if isinstance(held, Job):
                    held.only_if_held = False
            return
        if isinstance(head, Job) and head.only_if_held:
            self._queue.popleft()
            return
        events = self._leading_events()
        query = head.query if isinstance(head, Job) else partial(take_in, events=events)
        items: Sequence[Item] = events or [head]
        try:
            result = await asyncio.wrap_future(writer.submit(self._write, query))
        except StorageError as error:
            is_full = self._no_room and error.fault == StorageFault.FULL
            if is_full and isinstance(head, Job) and head.if_no_room and not head.has_failed:
                await asyncio.wrap_future(writer.submit(head.if_no_room))
            self._meet_storage_error(items, error)
        except Exception as error:
            if not head.has_failed:
                log.exception("Could not write a change.")
            self.is_stuck = False
            self._fail(items, error)
            self._health.storage_failing(self._no_room or _NOT_SAVED)
            if not all(event.is_vital for event in events):
                on_loss()
        else:
            self.is_stuck = False
            self._succeed(items, result)

    def _write(self, query: Callable[[Session], T]) -> T:
        """Run a transaction, in the writer's thread. Only a vital one is run without room."""
        self._waiting.save()
        if self._no_room:
            with self._reserve.lent():
                return self._store.write(query)
        self._waiting.make_room()
        self._reserve.fill()
        return self._store.write(query)

    def _meet_storage_error(self, items: Sequence[Item], error: StorageError) -> None:
        self._health.storage_failing(error)
        self.is_stuck = error.fault != StorageFault.FULL
        if self.is_stuck:
            self._failures += 1
        elif self._no_room:  # Not even the reserve was enough, but it may be for the next.
            self._fail(items, error)
        else:
            self._no_room = error
            self._put_off_retry()

    def _succeed(self, items: Sequence[Item], result: object) -> None:
        erased: Counter[int] = Counter()
        for item in items:
            self._queue.popleft()
            if isinstance(item, Event):
                erased.update(item.erased_ids)
            else:
                item.finish(result)
                for earlier in list(filter(item.replaces, self._failed)):
                    self._failed.remove(earlier)
                    earlier.finish(None)
        if erased:
            self.erasing -= erased
        if not (self._no_room or self._failed) and self._is_past(self._retried_to):
            self._health.working(STORAGE)
            self._retry_seconds = FIRST_RETRY_SECONDS

    def _fail(self, items: Sequence[Item], error: Exception) -> None:
        self._failures += 1
        self._put_off_retry()
        for item in items:
            self._queue.popleft()
            item.has_failed = True
            if item.is_vital:
                self._failed.append(item)
            elif isinstance(item, Job) and not item.done.cancelled():
                item.done.set_exception(error)
                item.done.exception()  # It is logged, so asyncio need not log it too.

    def _put_off_retry(self) -> None:
        self._retry_at = max(self._retry_at, time.monotonic() + FIRST_RETRY_SECONDS)

    def _leading_events(self) -> list[Event]:
        events: list[Event] = []
        for item in islice(self._queue, gate.MAX_BATCH):
            if isinstance(item, Job) or (self._no_room and not item.is_vital):
                break
            if events and (events[0].has_failed or item.has_failed):
                break  # One that has failed goes alone, to take no others down with it.
            events.append(item)
        return events
