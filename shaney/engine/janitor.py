"""Erasing what has outlived its welcome, and scrubbing what was erased from the disk."""

import asyncio
from collections.abc import Callable

from shaney.engine.choices import Choices
from shaney.engine.erasures import Erasures
from shaney.engine.runtime import Runtime
from shaney.models import Channel, Erasure, Reason, Selection
from shaney.store import audit, posts, removals, selections, servers, texts

ROUND_SECONDS = 60


class Janitor:
    def __init__(self, runtime: Runtime, choices: Choices, erasures: Erasures) -> None:
        self._runtime = runtime
        self._choices = choices
        self._erasures = erasures
        # By server. While it is not, an invitation back would go unheard.
        self.is_connected: Callable[[int], bool] = lambda _: False

    def expiry(self, channel: Channel, retention: int) -> Erasure:
        too_old = Selection([channel.id], expired_at=self._runtime.store.clock() - retention)
        return Erasure(Reason.EXPIRY, too_old, channel.guild_id)

    async def sweep(self) -> None:
        """One round. It must wait until Discord has said which servers the bot is in."""
        await self._erasures.resume()
        for channel in self._choices.channels():
            expiry = self.expiry(channel, channel.retention)
            if channel.retention and await self._runtime.read(selections.exists, expiry.selection):
                await self._erasures.erase(expiry)
        for guild_id in await self._runtime.write(servers.long_gone, self._choices.bot_id):
            if self._runtime.settings.shards.owns(guild_id) and self.is_connected(guild_id):
                everything = Selection(await self._erasures.channel_ids(guild_id))
                await self._erasures.erase(Erasure(Reason.CHANNEL_GONE, everything, guild_id))
                self._choices.drop_server(guild_id)
        while await self._runtime.write(removals.prune_log):
            pass
        await self._runtime.write(audit.prune)
        await self._runtime.write(posts.prune)
        await self.scrub()

    async def scrub(self) -> None:
        await asyncio.to_thread(texts.scrub, self._runtime.store)
