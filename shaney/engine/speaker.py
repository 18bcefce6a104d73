"""The one path from a request to an utterance that uses nothing erased."""

import asyncio
import sys
from collections import OrderedDict
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from shaney.engine.chains import newest
from shaney.engine.chains.cache import ChainCache
from shaney.engine.chains.follower import Coverage, Snapshot, SourceChannels
from shaney.engine.erasing import Erasures, erased_since
from shaney.engine.history.pages import PageReader
from shaney.engine.history.protocol import HistoryError
from shaney.engine.history.recheck import Recheck
from shaney.engine.requests import Request, utter
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, MessageRef, Selection
from shaney.store.messages import feed, selections
from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.sentences import sentences
from shaney.voice import RecentPosts, Rules, Utterance

MAX_REQUESTS = 20  # To Discord, for one post.
SECONDS_FOR_REQUESTS = 2.0
_MAX_ATTEMPTS = 8
_CAUTIOUS_ATTEMPTS = 2  # The last attempts use only messages that need no confirming.
_ATTEMPTS_AT_NOVELTY = 3
_RECENT_MESSAGES = 4
_MAX_LOOKED_UP = 10_000  # Of one member's messages, or of those that may have changed.
_ATTEMPTS_FROM_THE_NEWEST = 3
_CHANNELS_WITH_POSTS = 2000
_SHARE_FOR_POSTS = 1 / 8  # Of the memory budget, at most.


@dataclass(frozen=True)
class SpeakResult:
    """A result holds an utterance, or else what is needed to explain why there is none."""

    channel: Channel
    coverage: Coverage  # Not the snapshot, which a waiting post would keep in memory.
    utterance: Utterance | None = None
    message_count: int = 0  # Without an utterance: how many it had to work with.
    is_catching_up: bool = False  # Without one: whether it had more, but could not confirm them.
    is_filtered: bool = False  # Without one: whether only the filter or the blocks were in the way.


@dataclass
class Speaker:
    """The speaker drafts utterances, and makes sure that their source messages still stand.

    A message is "seen" if it cannot have been edited or deleted without our hearing of it. Discord
    is asked about any other before its words are posted.
    """

    runtime: Runtime
    settings: SettingsCache
    erasures: Erasures
    chains: ChainCache
    pages: PageReader
    recheck: Recheck
    rng: Random
    _posts: OrderedDict[int, RecentPosts] = field(default_factory=OrderedDict)  # By channel.

    async def speak(
        self, channel: Channel, channel_ids: SourceChannels, request: Request
    ) -> SpeakResult:
        """Draft an utterance, confirm its source messages, and try again if any has changed."""
        await self.recheck.settle_claims(channel.guild_id, channel_ids, SECONDS_FOR_REQUESTS)
        requests_left = MAX_REQUESTS
        only_seen = False
        for attempt in range(1, _MAX_ATTEMPTS + 1):
            posts = self._posts.get(channel.id)
            result = await self.draft(channel, channel_ids, request, only_seen=only_seen)
            if result.utterance is None:
                return replace(result, is_catching_up=only_seen)
            unseen = await self.recheck.unseen(channel.guild_id, result.utterance.source_ids)
            requests_left -= len(unseen)
            is_confirmed = not unseen or (requests_left >= 0 and await self._confirm(unseen))
            if is_confirmed and await self._is_current(result):
                if attempt <= _ATTEMPTS_AT_NOVELTY and self._was_said_since(posts, result):
                    continue
                self._remember(channel.id, result.utterance)
                return result
            if not is_confirmed or attempt == _MAX_ATTEMPTS - _CAUTIOUS_ATTEMPTS:
                requests_left = 0
                only_seen = True
        return SpeakResult(channel, result.coverage, is_catching_up=True)

    async def may_post(self, result: SpeakResult) -> bool:
        """Say whether a result may still be posted, at the moment before it is sent."""
        channel = result.channel
        utterance = result.utterance
        if utterance and await self.recheck.unseen(channel.guild_id, utterance.source_ids):
            return False  # A gap in the events has opened since they were confirmed.
        return await self._is_current(result) and self.settings.may_speak(channel.id)

    async def draft(
        self,
        channel: Channel,
        channel_ids: SourceChannels,
        request: Request,
        *,
        only_seen: bool = False,
    ) -> SpeakResult:
        """Compose an utterance without asking Discord about its source messages."""
        self.chains.note_source_channels(channel.id, channel_ids)
        snapshot = await self.chains.snapshot(channel_ids, request.answering)
        while (gone := await self._erased(channel, snapshot.coverage)) is None:
            self.chains.unload(channel_ids)  # So much is erased that it is cheaper to start afresh.
            snapshot = await self.chains.snapshot(channel_ids)
        if request.asked and await newest.has_news_of(
            self.runtime, snapshot, request.topic, request.answering
        ):
            result = await self._draft_from_newest(channel, snapshot, request, only_seen)
            if result:
                return result
        return await self._draft_from(channel, snapshot, gone, request, only_seen)

    async def _draft_from_newest(
        self, channel: Channel, usual: Snapshot, request: Request, only_seen: bool
    ) -> SpeakResult | None:
        """Try to speak from the newest messages alone, without copying any in the usual chain."""
        snapshot = await newest.snapshot_of_newest(self.runtime, usual.coverage.channel_ids)
        gone = await self._erased(channel, snapshot.coverage)
        if gone is None:
            return None
        is_crowded = usual.voice.conversation.is_crowded
        for _ in range(_ATTEMPTS_FROM_THE_NEWEST):
            result = await self._draft_from(channel, snapshot, gone, request, only_seen, is_crowded)
            if not (result.utterance and result.utterance.is_on_topic):
                return None
            if not newest.parrots_any(result.utterance.text, usual):
                return result
        return None

    async def _draft_from(
        self,
        channel: Channel,
        snapshot: Snapshot,
        gone: set[int],
        request: Request,
        only_seen: bool,
        is_crowded: bool = False,
    ) -> SpeakResult:
        """Compose an utterance from a snapshot, less the messages that are `gone`."""
        channel_ids = snapshot.coverage.channel_ids
        recent = await self.runtime.read(feed.newest, channel.id, _RECENT_MESSAGES)
        if request.answering:
            gone = gone | {request.answering}
        unusable = gone
        if only_seen:
            unusable = gone | await self._unseen(channel, snapshot)
        rules = Rules(
            erased=unusable,
            blocked=self.settings.blocked(channel.guild_id),
            emoji_ids=request.emoji_ids,
            posts=self._posts.get(channel.id, RecentPosts()),
            laughs=await self.chains.laughs(channel_ids),
            talk=[message.text for message in recent if message.id not in gone],
            is_crowded=is_crowded,
            may_repeat=request.asked,
            accepts=request.accepts,
        )
        cast = [await self._written_by(user_id, channel_ids) for user_id in request.like]
        # Many cold channels asked at once must not line up ahead of a warm one.
        compute = self.runtime.compute_step if snapshot.is_growing else self.runtime.compute
        return await compute(_compose, channel, snapshot, request, rules, cast, self.rng)

    async def _written_by(self, user_id: int, channel_ids: SourceChannels) -> Collection[int]:
        """Return the ids of the messages from which a member may be imitated."""
        theirs = Selection(list(channel_ids), author_id=user_id)
        return await self.runtime.read(selections.imitable_ids, theirs, _MAX_LOOKED_UP)

    async def _unseen(self, channel: Channel, snapshot: Snapshot) -> set[int]:
        """Return a snapshot's unseen messages. All but the newest are assumed to be so."""
        ids = np.sort(snapshot.voice.conversation.ids).tolist()
        unseen = await self.recheck.unseen(channel.guild_id, ids[-_MAX_LOOKED_UP:])
        return {*ids[:-_MAX_LOOKED_UP], *(ref.id for ref in unseen)}

    async def _confirm(self, refs: list[MessageRef]) -> bool:
        """Ask Discord about some messages, and say whether it answered for all in time."""
        is_answered = True
        try:
            async with asyncio.timeout(SECONDS_FOR_REQUESTS), asyncio.TaskGroup() as requests:
                for ref in refs:
                    requests.create_task(self.pages.ask_for(ref))
        except* (HistoryError, TimeoutError):
            is_answered = False
        return is_answered

    async def _is_current(self, result: SpeakResult) -> bool:
        """Say whether an utterance is still free of erased messages and blocked phrases."""
        utterance = result.utterance
        if utterance is None:
            return True
        gone = await self._erased(result.channel, result.coverage, utterance.source_ids)
        is_blocked = self.settings.blocked(result.channel.guild_id).found_in(utterance.text)
        return gone is not None and gone.isdisjoint(utterance.source_ids) and not is_blocked

    async def _erased(
        self, channel: Channel, coverage: Coverage, among: Sequence[int] | None = None
    ) -> set[int] | None:
        """Return the ids that must not be spoken from, or None if there are too many."""
        # These are copied before the read, so an erasure that is saved meanwhile is not missed.
        queued = set(self.runtime.intake.erasing)
        unsaved = list(self.erasures.unsaved)
        newcomer_time = self.settings.newcomer_time(channel.guild_id)
        gone = await self.runtime.read(
            erased_since, coverage, channel.guild_id, unsaved, newcomer_time, among
        )
        if gone is None:
            return None
        return gone | queued | self.runtime.intake.erasing.keys()

    def _was_said_since(self, earlier: RecentPosts | None, result: SpeakResult) -> bool:
        """Say whether a draft repeats a post that was made meanwhile, as in a burst of calls."""
        posts = self._posts.get(result.channel.id)
        if posts is None or posts is earlier or result.utterance is None:
            return False
        return any(map(posts.recalls, sentences(result.utterance.text)))

    def _remember(self, channel_id: int, utterance: Utterance) -> None:
        """Remember a post, so that the channel does not hear it again soon."""
        posts = utterance.after(self._take_posts(channel_id))
        self._posts[channel_id] = posts
        self.chains.bytes_in_posts += _size_of(posts)
        max_bytes = _SHARE_FOR_POSTS * self.runtime.config.memory_mb * 1_000_000
        while len(self._posts) > _CHANNELS_WITH_POSTS or self.chains.bytes_in_posts > max_bytes:
            self._take_posts(next(iter(self._posts)))

    def _take_posts(self, channel_id: int) -> RecentPosts:
        """Take a channel's recent posts out of memory and out of the budget, and return them."""
        if channel_id not in self._posts:
            return RecentPosts()
        posts = self._posts.pop(channel_id)
        self.chains.bytes_in_posts -= _size_of(posts)
        return posts


def _size_of(posts: RecentPosts) -> int:
    """Return the bytes that some recent posts take, which they keep in flat strings and arrays."""
    return sum(map(sys.getsizeof, vars(posts).values()))


def _compose(
    channel: Channel,
    snapshot: Snapshot,
    request: Request,
    rules: Rules,
    cast: list[Collection[int]],
    rng: Random,
) -> SpeakResult:
    """Compose an utterance or, failing that, find out why there is none."""
    voice = snapshot.voice
    same_luck = copy(rng)
    if utterance := utter(voice, rng, request, rules, cast):
        return SpeakResult(channel, snapshot.coverage, utterance)
    unfiltered = replace(rules, blocked=Blocklist())
    if request.asked and utter(voice, same_luck, request, unfiltered, cast):
        return SpeakResult(channel, snapshot.coverage, is_filtered=True)
    usable = list(cast[0]) if cast else voice.conversation.ids
    count = np.isin(usable, list(rules.erased), invert=True).sum()
    return SpeakResult(channel, snapshot.coverage, message_count=int(count))
