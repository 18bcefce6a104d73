"""What is failing just now. Each fault is logged once, however long it lasts."""

import logging
from collections.abc import Iterator

from shaney.errors import StorageError, StorageFault
from shaney.translation import Text

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 0.5
_MAX_RETRY_SECONDS = 30


def back_off() -> Iterator[float]:
    """Yield how many seconds to wait after each failure in a row."""
    seconds = FIRST_RETRY_SECONDS
    while True:
        yield seconds
        seconds = min(2 * seconds, _MAX_RETRY_SECONDS)


class Health:
    """Health keeps the current fault of each named part, such as storage or a channel's history."""

    def __init__(self) -> None:
        self._faults: dict[str, str] = {}
        self.storage_fault: StorageFault | None = None
        self.failing_chores: set[Text] = set()

    def failing(self, part: str, cause: str) -> None:
        """Note that a part is failing, and log the cause if the fault is new."""
        if part not in self._faults:
            log.warning("%s. Shaney keeps running, and will try again.", cause.rstrip("."))
        self._faults[part] = cause

    def working(self, part: str) -> None:
        """Note that a part works, and log its recovery if it was failing."""
        if self._faults.pop(part, None):
            log.info("Recovered: %s.", part)

    def fault(self, part: str) -> str | None:
        """Return why a part is failing, or None if it works."""
        return self._faults.get(part)

    def chore_failing(self, name: Text, error: Exception) -> None:
        if name not in self.failing_chores:
            log.error("Failed at %s. Shaney will try again.", name, exc_info=error)
        self.failing_chores.add(name)

    def chore_working(self, name: Text) -> None:
        if name in self.failing_chores:
            log.info("Recovered: %s.", name)
        self.failing_chores.discard(name)

    def storage_failing(self, error: StorageError) -> None:
        self.storage_fault = error.fault
        self.failing("storage", str(error))

    def storage_working(self) -> None:
        self.storage_fault = None
        self.working("storage")
