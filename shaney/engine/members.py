"""Members' own choices and data. They hold in every server, so the store has the last word."""

from collections import Counter

from shaney.corpus.readers.json_messages import json_line
from shaney.engine.runtime import Runtime
from shaney.models import Member, Selection
from shaney.store import members, selections
from shaney.store.store import Session

BYTES_PER_FILE = 8_000_000  # Under Discord's smallest upload limit.


class Members:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._unsaved_refusals: Counter[int] = Counter()

    async def member(self, user_id: int) -> Member:
        return await self._runtime.read(members.find, user_id)

    async def allows_imitation(self, user_id: int) -> bool:
        return not self._unsaved_refusals[user_id] and (await self.member(user_id)).imitation

    def allow_imitation(self, user_id: int, allowed: bool) -> None:
        saving = self._runtime.write(members.allow_imitation, user_id, allowed)
        if not allowed:
            self._unsaved_refusals[user_id] += 1
            saving.add_done_callback(lambda _: self._unsaved_refusals.subtract([user_id]))

    def opt_in(self, user_id: int, at: int) -> None:
        self._runtime.write(members.opt_in, user_id, at)

    async def export(self, user_id: int) -> list[bytearray]:
        """All of their messages, as files of JSON Lines."""
        await self._runtime.settle()
        return await self._runtime.read(_export, user_id)


def _export(session: Session, user_id: int) -> list[bytearray]:
    files: list[bytearray] = []
    for kept in selections.oldest_first(session, Selection(author_id=user_id)):
        if not files or len(files[-1]) > BYTES_PER_FILE:
            files.append(bytearray())
        place = {"server": kept.guild_id, "channel": kept.channel_id, "thread": kept.thread_id}
        files[-1] += json_line(kept.id, user_id, kept.time, kept.text, **place).encode()
    return files
