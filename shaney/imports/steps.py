"""Cutting the reading of a file into short steps, so that other work gets a turn between them.

A reader may pass over megabytes without a record to yield: blank lines, settings, or a first look
at the dates. So it runs on a thread of its own, while its caller waits, and whatever takes in text
calls `spend`. That pauses the reader, however deep in its work, once a step's worth is spent.

    caller   next() ......... [items]     other work     next() ......... []
    reader          spend spend pause ..........................spend spend pause
"""

import threading
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

T = TypeVar("T")

# A library call, such as listing a zip, does not pause. The caller waits this long for it.
_SECONDS_TO_WAIT = 0.02

_current: ContextVar["_Worker[Any] | None"] = ContextVar("worker", default=None)


def in_steps(items: Iterable[T], step_characters: int) -> Iterator[list[T]]:
    """Yield the items that each step of a lazy iterable gives, which may be none."""
    worker = _Worker(items, step_characters)
    worker.start()
    try:
        while True:
            try:
                found, is_last = worker.steps.get(timeout=_SECONDS_TO_WAIT)
            except Empty:
                yield []
                continue
            if is_last and worker.error:
                raise worker.error
            yield found
            if is_last:
                return
            worker.may_go_on.put(True)
    finally:
        worker.may_go_on.put(False)


def spend(characters: int) -> None:
    """Count some work, and pause if it ends a step. Outside `in_steps`, this does nothing."""
    if worker := _current.get():
        worker.characters_left -= characters
        if worker.characters_left <= 0:
            worker.pause()


class _Worker(threading.Thread, Generic[T]):
    """Goes through an iterable, and hands over the items that it has found at each pause."""

    def __init__(self, items: Iterable[T], step_characters: int) -> None:
        super().__init__(name="reader", daemon=True)
        self.steps: SimpleQueue[tuple[list[T], bool]] = SimpleQueue()
        self.may_go_on: SimpleQueue[bool] = SimpleQueue()
        self.error: BaseException | None = None
        self.characters_left = step_characters
        self._step_characters = step_characters
        self._items = items
        self._found: list[T] = []

    def run(self) -> None:
        token = _current.set(self)
        try:
            for item in self._items:
                self._found.append(item)
        except GeneratorExit:
            pass  # The caller has stopped asking.
        except BaseException as error:
            self.error = error
        _current.reset(token)
        self.steps.put((self._found, True))

    def pause(self) -> None:
        self.steps.put((self._found, False))
        self._found = []
        self.characters_left = self._step_characters
        if not self.may_go_on.get():
            raise GeneratorExit
