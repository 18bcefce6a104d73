"""The errors that Shaney expects. Their messages are for people, and say what to do."""

import errno
from enum import StrEnum

from shaney.translation import Text, Value, tr, verbatim


class ShaneyError(Exception):
    """The root of all expected errors. Raised as it is, it means bad usage, settings or input."""

    @property
    def text(self) -> Text:
        message = self.args[0] if self.args else ""
        return message if isinstance(message, Text) else verbatim(str(self))


def user_error(template: str, /, **values: Value) -> ShaneyError:
    """Make an error whose message, as with `tr`, is translated for whoever sees it."""
    return ShaneyError(tr(template, **values))


class UnavailableError(ShaneyError):
    """Something that Shaney relies on is failing for now; trying later may work."""


class StorageFault(StrEnum):
    """The way in which a database failed, in a word that is safe to show to anyone."""

    LOCKED = "locked"
    FULL = "full"
    DAMAGED = "damaged"
    UNREACHABLE = "unreachable"
    FAULTY = "faulty"  # A write raised an error that nothing expects.

    @classmethod
    def of(cls, error: OSError) -> "StorageFault":
        return cls.FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else cls.UNREACHABLE


class StorageError(UnavailableError):
    """The database failed. Its words can name the host's machines, so members see only `fault`."""

    def __init__(self, fault: StorageFault, cause: str) -> None:
        super().__init__(f"Storage is failing: {cause}")
        self.fault = fault
