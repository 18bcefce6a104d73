"""Which messages of a history page are from ignored members. Pages carry no roles."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from shaney.engine.choices import Choices
from shaney.engine.history import History
from shaney.models import Message


class Ignoring:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._roles: dict[int, dict[int, Collection[int]]] = defaultdict(dict)  # By server, author.

    async def marked(self, history: History, messages: Sequence[Message]) -> list[Message]:
        return [
            replace(message, is_ignored=True)
            if await self._is_ignored(history, message)
            else message
            for message in messages
        ]

    def forget_roles(self, guild_id: int) -> None:
        """For when a new walk through history begins."""
        self._roles.pop(guild_id, None)

    async def _is_ignored(self, history: History, message: Message) -> bool:
        server, author_id = self._choices.server(message.guild_id), message.author_id or 0
        if not server.ignored_roles:
            return server.ignores(author_id, ())
        known = self._roles[server.id]
        if author_id not in known:
            known[author_id] = await history.roles(server.id, author_id)
        return server.ignores(author_id, known[author_id])
