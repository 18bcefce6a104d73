"""The errors that Shaney expects. Their messages are for people, and say what to do."""

from enum import StrEnum


class ShaneyError(Exception):
    """Bad usage, settings or input."""


class UnavailableError(ShaneyError):
    """Something that Shaney relies on is failing for now; trying later may work."""


class StorageFault(StrEnum):
    LOCKED = "locked"
    FULL = "full"
    DAMAGED = "damaged"
    UNREACHABLE = "unreachable"


class StorageError(UnavailableError):
    """Its message is the database's own, and can name the host's machines. `fault` cannot."""

    def __init__(self, fault: StorageFault, cause: str) -> None:
        super().__init__(f"Storage is failing: {cause}")
        self.fault = fault
