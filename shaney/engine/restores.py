"""Which channels have yet to be told that a restore lost their later choices."""

import logging
from collections.abc import Awaitable, Callable

from shaney.engine.runtime import Runtime
from shaney.store.admin.restore import note_told, shut_out_unknown_time, untold_channels
from shaney.wording import moment

log = logging.getLogger(__name__)


class Restores:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._untold: dict[int, int] = {}  # By channel: the backup's time, as a Discord id.

    def start(self) -> None:
        """Look whether the store is a backup. Call this before anything can be learned."""
        found = self._runtime.save(
            None, lambda session: (shut_out_unknown_time(session), untold_channels(session))
        )
        self._runtime.tasks.spawn(self._load(found))

    async def tell(self, channel_id: int, post: Callable[[int], Awaitable[bool]]) -> None:
        """Have a channel told, if it is due. `post` gets the backup's time, and says if it did."""
        since = self._untold.pop(channel_id, None)  # So that no other call posts meanwhile.
        if since is None:
            return
        if await post(since):
            self._runtime.save(None, note_told, channel_id)
        else:
            self._untold[channel_id] = since

    async def _load(self, found: Awaitable[tuple[int | None, dict[int, int]]]) -> None:
        since, self._untold = await found
        if since is not None:
            log.warning(
                "This store is a backup from %s. It cannot know of opt-outs, erasures or settings "
                "made since, so it learns nothing that was written between then and now.",
                moment(since),
            )
