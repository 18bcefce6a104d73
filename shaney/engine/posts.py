"""The bot's own posts are remembered, so that their words can be traced and the best ranked."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from shaney.clock import time_of
from shaney.engine.chains.follower import Coverage
from shaney.engine.erasing import Erasures
from shaney.engine.history import HistoryError
from shaney.engine.history.gaps import Recheck
from shaney.engine.history.pages import PageReader
from shaney.engine.runtime import Runtime
from shaney.engine.speaker import Subject
from shaney.models import Message, MessageRef, Place, Post, Selection
from shaney.store import journal, progress
from shaney.store.messages import feed, selections
from shaney.text.cleaning import clean_all
from shaney.text.sentences import sentences
from shaney.text.words import join_words
from shaney.voice import Part, Utterance


class Source(NamedTuple):
    words: str
    message: Message


@dataclass
class Posts:
    _runtime: Runtime
    _erasures: Erasures
    _pages: PageReader
    _recheck: Recheck

    def add(self, post_id: int, place: Place, said: Utterance, about: Subject | None) -> None:
        """Record a post. A witness, which only showed that others say so too, is an empty part."""
        used = {part.message_id for part in said.parts}
        parts = [
            *said.parts,
            *(Part(each, 0, 0, 0) for each in said.source_ids if each not in used),
        ]
        post = Post(post_id, place, reactions=0)
        self._runtime.write(journal.add_post, post, parts, about.id if about else None)

    def add_copy(self, post_id: int, copy_id: int) -> None:
        self._runtime.write(journal.copy_post, post_id, copy_id)

    async def subject_of(self, post_id: int) -> int | None:
        """Return the id of the member whom a post is about, if any. It is 0 after an opt-out."""
        return await self._runtime.read_settled(journal.subject_of, post_id)

    async def sources_of(self, guild_id: int, post_id: int) -> list[Source] | None:
        """Return a post's sources in order, less any erased, or None if it is not on record."""
        if (traced := await self._trace(guild_id, post_id)) is None:
            return None
        return [Source(_words_of(part, of), of) for part, of in traced if of and part.length]

    async def authors_if_intact(
        self, guild_id: int, post_id: int, channel_ids: Collection[int]
    ) -> set[int | None] | None:
        """Return whose words are in a post, if all of its sources stand, and in these channels."""
        if not (traced := await self._trace(guild_id, post_id)):
            return None
        authors = set()
        for part, message in traced:
            if message is None or message.channel_id not in channel_ids:
                return None
            is_unverifiable = message.claimed_thread_id is not None
            contains_secret = clean_all([message.text]) != [message.text]
            if is_unverifiable or contains_secret:
                return None
            if part.length:
                authors.add(message.author_id)
        return authors

    async def unseen_sources(self, guild_id: int, post_id: int) -> list[MessageRef]:
        parts = await self._runtime.read_settled(journal.parts_of, guild_id, post_id)
        ids = [part.message_id for part in parts or ()]
        refs = await self._runtime.read(progress.refs_by_id, guild_id, ids)
        return [ref for ref in refs if not self._recheck.has_seen(ref)]

    async def confirm_sources(self, guild_id: int, post_id: int) -> None:
        """Ask Discord about a post's unseen sources one at a time, so that no reply is held up."""
        ids = [ref.id for ref in await self.unseen_sources(guild_id, post_id)]
        with suppress(HistoryError):
            for ref in await self._recheck.unseen(guild_id, ids):
                await self._pages.ask_for(ref)

    def recounted(self, channel_id: int) -> set[int]:
        """Return the set of posts whose reactions Discord has counted since the last gap."""
        return self._pages.states[channel_id].recounted

    async def with_copies(self, messages: list[Message], channel_ids: list[int]) -> Selection:
        """Select some messages, and all others in these channels with the very same text."""
        texts = {message.text for message in messages}
        ids = await self._runtime.read(selections.ids_with_texts, channel_ids, texts)
        return Selection(channel_ids, ids=sorted({*ids, *(message.id for message in messages)}))

    def add_reactions(self, post_id: int, change: int) -> None:
        """Change a post's count of reactions, unless the queue has no room to spare."""
        if not self._runtime.intake.is_full:
            self._runtime.write(journal.add_reactions, post_id, change)

    def set_reactions(self, post_id: int, count: int) -> None:
        self._runtime.write(journal.set_reactions, post_id, count)

    async def best(self, channel_ids: Collection[int], since: int, limit: int) -> list[Post]:
        return await self._runtime.read_settled(journal.best_posts, channel_ids, since, limit)

    async def _trace(self, guild_id: int, post_id: int) -> list[tuple[Part, Message | None]] | None:
        """Return each part of a post, with its message if that still stands."""
        parts = await self._runtime.read_settled(journal.parts_of, guild_id, post_id)
        if parts is None:
            return None
        ids = [part.message_id for part in parts]
        cursor = await self._runtime.read(feed.cursor)
        stored = await self._runtime.read(selections.by_text_id, Selection(ids=ids))
        coverage = Coverage(frozenset(m.channel_id for m in stored.values()), cursor, feed.OLDEST)
        gone = await self._erasures.since(coverage, guild_id, among=ids)
        standing = {
            key: message
            for key, message in sorted(stored.items(), reverse=True)
            if message.guild_id == guild_id and gone is not None and message.id not in gone
        }
        # A witness has no key, so its edits are told by their time. Of copies, the first counts.
        unedited = {each.id: each for each in standing.values() if each.version < time_of(post_id)}
        return [(p, standing.get(p.key) if p.length else unedited.get(p.message_id)) for p in parts]


def _words_of(part: Part, message: Message) -> str:
    words = [word for each in sentences(clean_all([message.text])[0]) for word in each]
    return join_words(words[part.start : part.start + part.length])
