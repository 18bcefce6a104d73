"""Remembering posts, to trace their words and to rank them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from shaney.engine.chains.follower import Coverage
from shaney.engine.erasing import Erasures, erased_since
from shaney.engine.runtime import Runtime
from shaney.models import Erasure, Message, Place, Post, Selection
from shaney.store.journal import add_post, add_reactions, best_posts, parts_of, set_reactions
from shaney.store.messages import feed, selections
from shaney.store.store import Session
from shaney.text.cleaning import recleaned
from shaney.text.sentences import sentences
from shaney.text.words import join_words
from shaney.voice import Utterance


class Source(NamedTuple):
    words: str
    message: Message


class Posts:
    def __init__(self, runtime: Runtime, erasures: Erasures) -> None:
        self._runtime = runtime
        self._erasures = erasures

    def add(self, post_id: int, place: Place, utterance: Utterance) -> None:
        self._runtime.write(add_post, post_id, place, utterance.parts)

    async def sources_of(self, guild_id: int, post_id: int) -> list[Source] | None:
        """In the order of the post, less what has been erased. None if it has no record of it."""
        await self._runtime.settle()
        queued, unsaved = set(self._runtime.intake.erasing), list(self._erasures.unsaved)
        return await self._runtime.read(_sources_of, guild_id, post_id, queued, unsaved)

    async def with_copies(
        self, messages: Sequence[Message], channel_ids: Sequence[int]
    ) -> Selection:
        """Some messages, and all others with the very same text."""
        texts = {message.text for message in messages}
        ids = await self._runtime.read(selections.with_texts, channel_ids, texts)
        return Selection(channel_ids, ids=sorted({*ids, *(message.id for message in messages)}))

    def add_reactions(self, post_id: int, change: int) -> None:
        if not self._runtime.intake.is_full:
            self._runtime.write(add_reactions, post_id, change)

    def set_reactions(self, post_id: int, count: int) -> None:
        self._runtime.write(set_reactions, post_id, count)

    async def best(self, channel_ids: Collection[int], since: int, most: int) -> list[Post]:
        await self._runtime.settle()
        return await self._runtime.read(best_posts, channel_ids, since, most)


def _sources_of(
    session: Session, guild_id: int, post_id: int, queued: set[int], unsaved: Sequence[Erasure]
) -> list[Source] | None:
    if (parts := parts_of(session, guild_id, post_id)) is None:
        return None
    ids = [part.message_id for part in parts]
    stored = selections.by_text_id(session, Selection(ids=ids))
    channel_ids = frozenset(message.channel_id for message in stored.values())
    extent = Coverage(channel_ids, feed.cursor(session), feed.OLDEST)
    gone = queued | (erased_since(session, extent, guild_id, unsaved, 0, ids) or set())
    found = []
    for part in parts:
        if (message := stored.get(part.key)) and message.id not in gone:
            words = [word for sentence in sentences(recleaned(message.text)) for word in sentence]
            found.append(Source(join_words(words[part.start : part.start + part.length]), message))
    return found
