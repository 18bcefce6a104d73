"""The bot's own posts are remembered, so that their words can be traced and the best ranked."""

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
    """A source is a run of words in a post, with the message that it was taken from."""

    words: str
    message: Message


class Posts:
    """This records where each post's words came from, and how many reactions it has."""

    def __init__(self, runtime: Runtime, erasures: Erasures) -> None:
        self._runtime = runtime
        self._erasures = erasures

    def add(self, post_id: int, place: Place, utterance: Utterance) -> None:
        self._runtime.write(add_post, post_id, place, utterance.parts)

    async def sources_of(self, guild_id: int, post_id: int) -> list[Source] | None:
        """Return a post's sources in order, less any erased, or None if it is not on record."""
        await self._runtime.settle()
        queued = set(self._runtime.intake.erasing)
        unsaved = list(self._erasures.unsaved)
        return await self._runtime.read(_sources_of, guild_id, post_id, queued, unsaved)

    async def with_copies(
        self, messages: Sequence[Message], channel_ids: Sequence[int]
    ) -> Selection:
        """Select some messages, and all others in these channels with the very same text."""
        texts = {message.text for message in messages}
        ids = await self._runtime.read(selections.ids_with_texts, channel_ids, texts)
        return Selection(channel_ids, ids=sorted({*ids, *(message.id for message in messages)}))

    def add_reactions(self, post_id: int, change: int) -> None:
        """Change a post's count of reactions, unless the queue has no room to spare."""
        if not self._runtime.intake.is_full:
            self._runtime.write(add_reactions, post_id, change)

    def set_reactions(self, post_id: int, count: int) -> None:
        self._runtime.write(set_reactions, post_id, count)

    async def best(self, channel_ids: Collection[int], since: int, most: int) -> list[Post]:
        """Return the posts with the most reactions since some time, at most `most` of them."""
        await self._runtime.settle()
        return await self._runtime.read(best_posts, channel_ids, since, most)


def _sources_of(
    session: Session, guild_id: int, post_id: int, queued: set[int], unsaved: Sequence[Erasure]
) -> list[Source] | None:
    parts = parts_of(session, guild_id, post_id)
    if parts is None:
        return None
    ids = [part.message_id for part in parts]
    stored = selections.by_text_id(session, Selection(ids=ids))
    channel_ids = frozenset(message.channel_id for message in stored.values())
    coverage = Coverage(channel_ids, feed.cursor(session), feed.OLDEST)
    erased = erased_since(session, coverage, guild_id, unsaved, newcomer_time=0, among=ids)
    gone = queued | (erased or set())
    found = []
    for part in parts:
        message = stored.get(part.key)
        if message and message.id not in gone:
            words = [word for sentence in sentences(recleaned(message.text)) for word in sentence]
            found.append(Source(join_words(words[part.start : part.start + part.length]), message))
    return found
