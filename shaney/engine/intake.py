"""The one ordered queue through which every change reaches the store."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from shaney.engine.health import Health
from shaney.errors import StorageError
from shaney.models import Deletion, Message
from shaney.store import progress
from shaney.store.messages import gate, removals
from shaney.store.store import P, Query, Session, Store, T

log = logging.getLogger(__name__)

CAPACITY = 30_000  # Past this, new messages are dropped and later read from history.
_RETRY_SECONDS = 0.5
_SECONDS_TO_GATHER = 0.25  # A commit costs about the same for one event as for fifty.


@dataclass(slots=True)
class _Event:
    """An event is a new, edited or deleted message. Consecutive events share a transaction."""

    change: Message | Deletion
    moves_mark: bool = False  # Whether the next catch-up may start after this message.

    @property
    def erased_ids(self) -> Sequence[int]:
        """These messages' stored text must not be used again, being deleted or edited."""
        if isinstance(self.change, Deletion):
            return self.change.message_ids
        return [self.change.id] if self.change.version else []


@dataclass(slots=True)
class _Job:
    """A job is a transaction of its own, with a future for its result."""

    query: Callable[[Session], Any]
    done: asyncio.Future[Any]


class Intake:
    """The intake queues changes, writes them in order, and retries while storage is failing.

    Nothing here awaits before it queues, so the order of calls is the order of writes.
    """

    def __init__(self, store: Store, health: Health) -> None:
        self._store = store
        self._health = health
        self._queue: deque[_Event | _Job] = deque()
        self._has_work = asyncio.Event()
        self._is_urgent = asyncio.Event()  # Set unless only a few new messages are queued.
        self._progress = asyncio.Condition()
        self._written = 0  # How many items have left the queue.
        self._failures = 0
        self._latest_text: dict[int, int] = {}  # By channel: the number of its newest queued text.
        self.erasing: Counter[int] = Counter()  # Ids whose edit or delete is still in the queue.

    @property
    def is_full(self) -> bool:
        return len(self._queue) >= CAPACITY

    def holds_text_for(self, channel_ids: Iterable[int]) -> bool:
        """Say whether any text from these channels is still waiting to be written."""
        return any(self._latest_text.get(key, 0) > self._written for key in channel_ids)

    def add(self, change: Message | Deletion, *, moves_mark: bool = False) -> None:
        """Queue a new message, an edit or a deletion."""
        event = _Event(change, moves_mark)
        self._append(event)
        if isinstance(change, Message) and change.text:
            self._latest_text[change.channel_id] = self._written + len(self._queue)
        if erased := event.erased_ids:
            self.erasing.update(erased)

    def submit(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        """Queue a transaction. The future resolves once it is durable, however long that takes."""
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._append(_Job(lambda session: query(session, *args, **kwargs), done))
        return done

    def drain(self) -> asyncio.Future[None]:
        """Return a future that resolves once storage works and all queued so far is written."""
        return self.submit(lambda session: None)

    async def settle(self, seconds: float) -> bool:
        """Wait until all queued so far is written. Return False on a failure or a timeout."""
        target = self._written + len(self._queue)
        failures = self._failures
        if self._queue:
            self._is_urgent.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), self._progress:
                await self._progress.wait_for(
                    lambda: self._written >= target or self._failures > failures
                )
        return self._written >= target

    async def run(self, on_loss: Callable[[], None]) -> None:
        """Write the queue until cancelled. `on_loss` is called if a bug costs some events."""
        with ThreadPoolExecutor(1, "intake") as writer:
            while True:
                await self._has_work.wait()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SECONDS_TO_GATHER):
                        await self._is_urgent.wait()
                try:
                    await self._write_next(writer, on_loss)
                    self._health.storage_working()
                except StorageError as error:
                    self._health.storage_failing(error)
                    self._failures += 1
                async with self._progress:
                    self._progress.notify_all()
                if self._health.storage_fault:
                    await asyncio.sleep(_RETRY_SECONDS)

    def _append(self, item: _Event | _Job) -> None:
        self._queue.append(item)
        self._has_work.set()
        if isinstance(item, _Job) or item.erased_ids or len(self._queue) >= gate.LARGEST_BATCH:
            self._is_urgent.set()

    async def _write_next(self, writer: ThreadPoolExecutor, on_loss: Callable[[], None]) -> None:
        """Write what heads the queue, which is either one job or a batch of events."""
        events = self._leading_events()
        job = self._queue[0] if isinstance(self._queue[0], _Job) else None
        query = job.query if job else partial(_take_in, events=events)
        try:
            result = await asyncio.wrap_future(writer.submit(self._store.write, query))
            if job and not job.done.cancelled():
                job.done.set_result(result)
        except StorageError:
            raise  # It all stays queued, to be tried again.
        except Exception as error:
            if job and not job.done.cancelled():
                job.done.set_exception(error)
            else:
                log.exception("Could not take in some changes.")
                on_loss()
        if erased := [key for event in events for key in event.erased_ids]:
            self.erasing -= Counter(erased)
        for _ in range(1 if job else len(events)):
            self._queue.popleft()
            self._written += 1
        if not self._queue:
            self._has_work.clear()
            self._is_urgent.clear()

    def _leading_events(self) -> list[_Event]:
        """Return the events that are queued ahead of the first job, up to one batch of them."""
        events = []
        for item in islice(self._queue, gate.LARGEST_BATCH):
            if isinstance(item, _Job):
                break
            events.append(item)
        return events


def _take_in(session: Session, events: list[_Event]) -> None:
    """Store a batch of events, and move each channel's mark up to its newest message."""
    messages = []
    newest: dict[int, int] = {}
    for event in events:
        change = event.change
        if isinstance(change, Deletion):
            removals.apply_deletion(session, change)
            continue
        messages.append(change)
        if event.moves_mark:
            newest[change.channel_id] = max(change.id, newest.get(change.channel_id, 0))
    if messages:
        gate.admit(session, messages)
        progress.move_marks(session, newest)
