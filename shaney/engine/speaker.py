"""The one path from a request to an utterance that uses nothing erased."""

import asyncio
from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from shaney.engine.chains.cache import ChainCache
from shaney.engine.chains.follower import Coverage, Snapshot, SourceChannels
from shaney.engine.erasing import Erasures
from shaney.engine.history.gaps import Recheck
from shaney.engine.requests import Request, utter
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, Selection
from shaney.store.messages import feed, laughs, selections
from shaney.store.store import Session
from shaney.text.cleaning import without_holes
from shaney.text.sentences import sentences
from shaney.text.words import fold, is_punctuation
from shaney.voice import ChatMessage, RecentPosts, Rules, Utterance, Voice
from shaney.voice.index.voice import excerpt
from shaney.voice.speech import is_filter_to_blame

MAX_REQUESTS = 20  # To Discord, for one post.
SECONDS_TO_WAIT_FOR_MORE = 10  # For a large chain, if its small one has nothing to say.
_MAX_ATTEMPTS = 6
_MAX_LOOKED_UP = 10_000  # Of one member's messages, or of those that may have changed.
_USES_OF_A_KNOWN_WORD = 5  # Fewer may all be questions about it, or erased.

Cast = list[Collection[int]]  # The ids of each imitated member's messages.


@dataclass(frozen=True)
class SpeakResult:
    """An utterance, or else what is needed to explain why there is none."""

    channel: Channel
    coverage: Coverage  # Not the snapshot, which a waiting post would keep in memory.
    utterance: Utterance | None = None
    message_count: int = 0  # Without an utterance: how many it had to work with.
    is_catching_up: bool = False  # Without one: whether it has more, but cannot use them yet.
    is_filtered: bool = False  # Without one: whether only the filter or the blocks were in the way.


@dataclass
class Speaker:
    """Drafts utterances, and makes sure that their source messages still stand.

    A message is "seen" if it cannot have been edited or deleted without our hearing of it. Discord
    is asked about any other before its words are posted.
    """

    runtime: Runtime
    settings: SettingsCache
    erasures: Erasures
    chains: ChainCache
    recheck: Recheck
    rng: Random

    async def speak(
        self, channel: Channel, channel_ids: SourceChannels, request: Request
    ) -> SpeakResult:
        """Draft until Discord confirms the source messages, or else use only those seen."""
        requests_left = MAX_REQUESTS
        for _ in range(_MAX_ATTEMPTS):
            result = await self.draft(channel, channel_ids, request)
            if result.utterance is None:
                return result
            unseen = await self.recheck.unseen(channel.guild_id, result.utterance.source_ids)
            if not unseen:
                return result
            requests_left -= len(unseen)
            if requests_left < 0 or not await self.recheck.confirm(unseen):
                break
            if await self.is_current(channel, result.coverage, result.utterance):
                return result
        result = await self.draft(channel, channel_ids, request, only_seen=True)
        return replace(result, is_catching_up=result.utterance is None)

    async def is_current(self, channel: Channel, coverage: Coverage, utterance: Utterance) -> bool:
        hold = self.settings.newcomer_time(channel.guild_id)
        gone = await self.erasures.since(coverage, channel.guild_id, hold, utterance.source_ids)
        is_blocked = self.settings.blocked(channel.guild_id).found_in(utterance.text)
        return gone is not None and gone.isdisjoint(utterance.source_ids) and not is_blocked

    async def draft(
        self,
        channel: Channel,
        channel_ids: SourceChannels,
        request: Request,
        *,
        only_seen: bool = False,
    ) -> SpeakResult:
        """Compose an utterance without asking Discord about its source messages."""
        while True:
            snapshot = await self.chains.snapshot(channel_ids, request.answering)
            loading = self.chains.loading(channel_ids)
            if news := await self._draft_from_news(snapshot, channel, request, only_seen):
                return news
            result = await self._draft_from(snapshot, channel, request, only_seen)
            if result is None:
                self.chains.unload(channel_ids)  # So much is erased that it starts afresh.
            elif result.utterance or not loading:
                return result
            elif not (await asyncio.wait([loading], timeout=SECONDS_TO_WAIT_FOR_MORE))[0]:
                return replace(result, is_catching_up=True)

    async def _draft_from_news(
        self, large: Snapshot, channel: Channel, request: Request, only_seen: bool
    ) -> SpeakResult | None:
        """Speak from the newest messages, if the topic came up after a large chain's snapshot."""
        if large.is_small or not request.asked or not await self._is_news(request, large):
            return None
        newest = await self.chains.newest(large.coverage.channel_ids)
        result = await self._draft_from(newest, channel, request, only_seen, large.voice)
        return result if result and result.utterance and result.utterance.is_on_topic else None

    async def _is_news(self, request: Request, snapshot: Snapshot) -> bool:
        """Say if the topic has a word that a snapshot hardly knows, and a later message has."""
        chain = snapshot.voice.chain
        uses = {word: chain.occurrences(chain.states([word])) for word in _words(request.topic)}
        if not (lacking := {word for word in uses if len(uses[word]) < _USES_OF_A_KNOWN_WORD}):
            return False
        channel_ids, cursor, _ = snapshot.coverage
        if self.runtime.intake.holds_text_for(channel_ids, request.answering):
            await self.runtime.settle()
        later, _ = await self.runtime.read(feed.added, channel_ids, cursor.added, 250, is_last=True)
        said = "\n".join(excerpt(each.text) for each in later if each.id != request.answering)
        return bool(said) and not lacking.isdisjoint(await self.runtime.compute(_words, said))

    async def _draft_from(
        self,
        snapshot: Snapshot,
        channel: Channel,
        request: Request,
        only_seen: bool,
        whole: Voice | None = None,
    ) -> SpeakResult | None:
        """Compose an utterance from a snapshot, or return None if too much of it is erased."""
        hold = self.settings.newcomer_time(channel.guild_id)
        if (gone := await self.erasures.since(snapshot.coverage, channel.guild_id, hold)) is None:
            return None
        if request.answering:
            gone.add(request.answering)
        recent, counts, cast = await self.runtime.read(_read_context, snapshot, channel, request)
        rules = Rules(
            erased=gone | await self._unseen(channel, snapshot) if only_seen else gone,
            blocked=self.settings.blocked(channel.guild_id),
            emoji_ids=request.emoji_ids,
            laughs=counts,
            talk=[without_holes(message.text) for message in recent if message.id not in gone],
            whole=whole,
            may_repeat=request.asked,
            accepts=request.accepts,
        )
        # Many cold channels asked at once must not line up ahead of a warm one.
        is_cold = self.chains.loading(snapshot.coverage.channel_ids)
        compute = self.runtime.compute_step if is_cold else self.runtime.compute
        return await compute(self._compose, snapshot, channel, request, rules, cast)

    def _compose(
        self, snapshot: Snapshot, channel: Channel, request: Request, rules: Rules, cast: Cast
    ) -> SpeakResult:
        def speak(rng: Random, rules: Rules) -> Utterance | None:
            return utter(snapshot.voice, rng, request, rules, cast)

        # Only the voice's thread reads and changes these, so each of a burst knows the one before.
        rules = replace(rules, posts=self.chains.posts.get(channel.id, RecentPosts()))
        rng_before = copy(self.rng)
        if utterance := speak(self.rng, rules):
            posts = utterance.after(rules.posts)
            if not request.is_trial and posts.size() <= self.chains.posts.maxsize:
                self.chains.posts[channel.id] = posts
            return SpeakResult(channel, snapshot.coverage, utterance)
        if request.asked and is_filter_to_blame(speak, rng_before, rules):
            return SpeakResult(channel, snapshot.coverage, is_filtered=True)
        usable = list(cast[0]) if cast else snapshot.voice.conversation.ids
        count = np.isin(usable, list(rules.erased), invert=True).sum()
        return SpeakResult(channel, snapshot.coverage, message_count=int(count))

    async def _unseen(self, channel: Channel, snapshot: Snapshot) -> set[int]:
        """Return a snapshot's unseen messages. All but the newest are assumed to be so."""
        ids = np.sort(snapshot.voice.conversation.ids).tolist()
        unseen = await self.recheck.unseen(channel.guild_id, ids[-_MAX_LOOKED_UP:])
        return {*ids[:-_MAX_LOOKED_UP], *(ref.id for ref in unseen)}


def _read_context(
    session: Session, snapshot: Snapshot, channel: Channel, request: Request
) -> tuple[list[ChatMessage], dict[int, int], Cast]:
    channel_ids = snapshot.coverage.channel_ids
    counts = laughs.newest(session, channel_ids) if snapshot.is_small else snapshot.laughs
    theirs = [Selection(list(channel_ids), author_id=user_id) for user_id in request.like]
    cast: Cast = [selections.imitable_ids(session, each, _MAX_LOOKED_UP) for each in theirs]
    return feed.newest(session, channel.id, limit=4), counts, cast


def _words(text: str) -> set[str]:
    return {fold(word) for words in sentences(text) for word in words if not is_punctuation(word)}
