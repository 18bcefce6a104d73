"""What members have chosen for themselves, their own data, and their links to imported senders.

Their choices hold in every server, and another process may change them, so none is cached.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from shaney.engine.chains.cache import ChainCache
from shaney.engine.erasing import Erasures
from shaney.engine.runtime import Runtime
from shaney.imports.formats.json_messages import json_line
from shaney.models import Erasure, Member, Selection, Sender
from shaney.store.messages import selections, senders
from shaney.store.settings import allow_imitation, find_member, opt_in, opt_out
from shaney.store.store import Session

BYTES_PER_FILE = 8_000_000  # Of an export. This is under Discord's smallest upload limit.


class Members:
    """Reads and saves members' choices. A refusal counts even before it is saved."""

    def __init__(self, runtime: Runtime, erasures: Erasures) -> None:
        self._runtime = runtime
        self._erasures = erasures
        self._unsaved_refusals: Counter[int] = Counter()

    async def find(self, user_id: int) -> Member:
        return await self._runtime.read(find_member, user_id)

    async def has_opted_out(self, user_id: int, since: int) -> bool:
        """Say whether a member has opted out since some Discord id, even if they are back."""
        is_unsaved = Erasure.of_member(user_id) in self._erasures.unsaved
        return is_unsaved or (await self.find(user_id)).learn_from > since

    async def allows_imitation(self, user_id: int) -> bool:
        return not self._unsaved_refusals[user_id] and (await self.find(user_id)).imitation

    async def all_allow_imitation(self, user_ids: Iterable[int | None]) -> bool:
        """Say whether all of some members may be imitated. An unknown author never may."""
        return all([each is not None and await self.allows_imitation(each) for each in user_ids])

    async def imitable_in(self, channel_ids: Collection[int]) -> list[int]:
        found = await self._runtime.read_settled(selections.imitable_authors, channel_ids)
        return [user_id for user_id in found if not self._unsaved_refusals[user_id]]

    def allow_imitation(self, user_id: int, allowed: bool) -> None:
        saving = self._runtime.save(("imitation", user_id), allow_imitation, user_id, allowed)
        if not allowed:
            self._unsaved_refusals[user_id] += 1
            saving.add_done_callback(lambda _: self._unsaved_refusals.subtract([user_id]))

    def opt_in(self, user_id: int, at: int) -> None:
        self._runtime.save(("learning", user_id), opt_in, user_id, at)

    def overrule_opt_in(self, user_id: int) -> None:
        """Follow an opt-out, so that no opt-in that is still being retried can undo it."""
        self._runtime.save(("learning", user_id), opt_out, user_id)

    async def export(self, user_id: int) -> list[bytearray]:
        return await self._runtime.read_settled(_export, user_id)


def _export(session: Session, user_id: int) -> list[bytearray]:
    files: list[bytearray] = []
    for kept in selections.oldest_first(session, Selection(author_id=user_id)):
        if not files or len(files[-1]) > BYTES_PER_FILE:
            files.append(bytearray())
        line = json_line(kept, server=kept.guild_id, channel=kept.channel_id, thread=kept.thread_id)
        files[-1] += line.encode()
    return files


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
