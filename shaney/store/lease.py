"""On PostgreSQL, the record of which process took each shard last.

A lock cannot tell its holder that it was lost, nor that a rival has been and gone meanwhile. This
record can, and it outlasts a restart of the database. Like SQLite's lock files it is no part of the
stored data, so it has no migration and is in no backup.
"""

import secrets
import time
from collections.abc import Iterable
from math import gcd
from typing import NamedTuple

from sqlalchemy import Connection, MetaData, Table, func, select

from shaney.store.columns import keys, numbers

SILENT_SECONDS = 45.0  # After which a process is taken for dead.

_leases = Table("leases", MetaData(), *keys("total", "id"), *numbers("holder"))


class Shard(NamedTuple):
    """One of the equal shares into which Discord divides a bot's servers."""

    total: int
    id: int

    def overlaps(self, others: Iterable["Shard"]) -> bool:
        # Two shards do exactly when their ids are congruent modulo the GCD of their totals.
        return any((self.id - other.id) % gcd(self.total, other.total) == 0 for other in others)


class Lease:
    """One process's claim to some shards, which ends for good when another takes any of them."""

    def __init__(self, shards: list[Shard]) -> None:
        self.shards = shards
        self.is_lost = False
        self._holder = secrets.randbits(63)
        self.fresh_until = 0.0  # By the monotonic clock. Each heartbeat moves it on.

    @property
    def is_fresh(self) -> bool:
        """Whether the last heartbeat is so recent that no rival would take its holder for dead."""
        return not self.is_lost and time.monotonic() < self.fresh_until

    def take(self, connection: Connection) -> None:
        _leases.create(connection, checkfirst=True)
        for row in connection.execute(select(_leases)).all():
            if Shard(row.total, row.id).overlaps(self.shards):
                connection.execute(_leases.delete().filter_by(holder=row.holder))
        rows = [shard._asdict() | {"holder": self._holder} for shard in self.shards]
        connection.execute(_leases.insert(), rows)

    def is_held(self, connection: Connection) -> bool:
        """Whether the database still names this holder. In a write, that holds until the commit."""
        if not connection.scalar(select(func.count()).where(_leases.c.holder == self._holder)):
            self.is_lost = True
        return not self.is_lost
