"""Keeping two processes from serving the same servers from one store."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from shaney.config import Shards
from shaney.errors import ShaneyError
from shaney.store import file_claims, server_claims
from shaney.store.database import Database

Shard = tuple[int, int]  # The count, and the id.


@contextmanager
def claim(
    database: Database, shards: Shards, on_loss: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """`on_loss` is called from another thread, if a rival took over during an outage."""
    mine = [(shards.count or 1, shard_id) for shard_id in shards.ids or ()] or [(1, 0)]

    def overlaps(other: Shard) -> bool:
        # Two shards share servers exactly when their ids agree modulo both counts' divisor.
        return any((key - other[1]) % math.gcd(count, other[0]) == 0 for count, key in mine)

    if database.file:
        taking = file_claims.take(database.file, mine, overlaps)
    else:
        taking = server_claims.take(database, mine, overlaps, on_loss)
    with taking as is_taken:
        if not is_taken:
            raise ShaneyError(
                f"Another Shaney is already running on {database.name} with the same shards. "
                "Stop it first, or give each process its own SHANEY_SHARD_IDS."
            )
        yield


def is_claimed(database: Database) -> bool:
    return bool(file_claims.held(database.file) if database.file else server_claims.alive(database))
