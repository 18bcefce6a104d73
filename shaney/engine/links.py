"""Links between members and the senders of imported chats."""

from dataclasses import dataclass

from shaney.engine.chains.cache import ChainCache
from shaney.engine.runtime import Runtime
from shaney.models import Sender
from shaney.store.messages import senders


@dataclass
class Links:
    runtime: Runtime
    chains: ChainCache  # They count members by author, so they are loaded afresh after a change.

    async def senders_in(self, channel_id: int) -> list[Sender]:
        return await self.runtime.read(senders.in_channel, channel_id)

    async def find(self, channel_id: int, name: str) -> Sender | None:
        """Find a sender by their very name, or else by that name in another case."""
        await self.runtime.write(senders.recall, channel_id, name)
        name = " ".join(name.split())
        known = await self.senders_in(channel_id)
        alike = [each for each in known if each.name.casefold() == name.casefold()]
        return min(alike, key=lambda each: each.name != name, default=None)

    async def offer(self, sender: Sender, member_id: int) -> None:
        await self.runtime.write(senders.offer, sender, member_id)

    async def preview(self, sender: Sender) -> senders.Preview:
        return await self.runtime.read(senders.preview, sender)

    async def accept(self, sender: Sender, shown: senders.Preview) -> bool:
        is_linked = await self.runtime.write(senders.accept, sender, shown.last_sequence)
        self.chains.unload_all_with(sender.channel_id)
        return is_linked

    async def undo(self, sender: Sender) -> None:
        await self.runtime.write(senders.unlink, sender)
        self.chains.unload_all_with(sender.channel_id)
