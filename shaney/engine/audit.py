"""Recording who changed or erased what: in the server's log, and without text in the operator's."""

import logging
from collections.abc import Collection

from shaney.engine.runtime import Runtime
from shaney.models import LogEntry
from shaney.store import audit

log = logging.getLogger(__name__)

_COMMANDS_SHOWN = 200


class Audit:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def record(self, entry: LogEntry) -> None:
        where = "" if entry.channel_id == entry.guild_id else f", channel {entry.channel_id}"
        log.info(
            "User %d ran %s in server %d%s.", entry.user_id, entry.command, entry.guild_id, where
        )
        self._runtime.write(audit.add, entry)

    async def entries(self, guild_id: int, channel_ids: Collection[int] | None) -> list[LogEntry]:
        await self._runtime.settle()
        return await self._runtime.read(audit.newest, guild_id, channel_ids, _COMMANDS_SHOWN)
