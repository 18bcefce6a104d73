"""What is failing just now. Each fault is logged once, however long it lasts."""

import logging
import traceback
from pathlib import Path

from shaney.errors import StorageError, StorageFault
from shaney.translation import Text, tr

log = logging.getLogger(__name__)

# What can fail, in words for the log. A chore concerns every server, so its name is translated.
Part = str | Text

STORAGE = "storage"
# These take the id of a channel or, for threads, of a server.
history_of = "the history of channel {}".format
backfill_of = "the backfill of channel {}".format
posting_in = "posting in channel {}".format
threads_of = "the threads of server {}".format


class Health:
    def __init__(self) -> None:
        self.faults: dict[Part, Text] = {}  # Each one's cause, in words for an admin.
        self.storage_error: StorageError | None = None  # Its words can name the host's machines.
        self._logged: set[Part] = set()

    @property
    def storage_fault(self) -> StorageFault | None:
        return self.storage_error.fault if self.storage_error else None

    @property
    def failing_chores(self) -> list[Text]:
        return sorted((part for part in self.faults if isinstance(part, Text)), key=str)

    def failing(self, part: Part, cause: Text, warning: str | None = None) -> None:
        """Note a fault, and log any `warning` unless this fault has had one."""
        self.faults[part] = cause
        if warning and part not in self._logged:
            self._logged.add(part)
            log.warning("%s. Shaney keeps running, and will try again.", warning.rstrip("."))

    def working(self, part: Part) -> None:
        self.faults.pop(part, None)
        if part == STORAGE:
            self.storage_error = None
        if part in self._logged:
            self._logged.remove(part)
            log.info("Recovered: %s.", part)

    def storage_failing(self, error: StorageError) -> None:
        self.storage_error = error
        self.failing(STORAGE, tr("Storage is failing."), str(error))


def describe_fault(error: Exception) -> str:
    """Say what an unforeseen error is and where it arose. Its own words may quote a message."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} ({Path(frame.filename).name}:{frame.lineno})"


def unforeseen(error: Exception) -> Text:
    return tr("There was an unexpected {error}.", error=describe_fault(error))
