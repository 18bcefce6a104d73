"""The one path from a request to an utterance that uses nothing erased."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from shaney.engine.chains.cache import ChainCache
from shaney.engine.chains.follower import Coverage, Snapshot, SourceChannels
from shaney.engine.erasing import Erasures, erased_since
from shaney.engine.history.pages import PageReader
from shaney.engine.history.protocol import HistoryError
from shaney.engine.history.recheck import Recheck
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, MessageRef, Selection
from shaney.store.messages import feed, selections
from shaney.voice import Rules, Utterance, Voice, finish, ramble, remark, reply, scene
from shaney.voice.rules import REMEMBERED_POSTS

# What can be asked of the speaker, and which of the voice's ways of speaking serves it.

_WORDS_IN_A_RAMBLE = 60


@dataclass(frozen=True)
class Request:
    """Its texts are cleaned."""

    about: str | None = ""  # None means whatever was said last.
    sentences: int = 1
    exchange: tuple[str, ...] = ()  # Messages to reply to, in place of a topic.
    opening: str = ""  # To be finished.
    order: int | None = None  # For a rambling paragraph.
    like: tuple[int, ...] = ()  # A member to imitate, or several for a scene.
    asked: bool = True  # Unasked, silence is better than repeating itself.


def compose(
    voice: Voice, rng: Random, request: Request, rules: Rules, cast: Sequence[Collection[int]]
) -> Utterance | None:
    """`cast` has the ids of each imitated member's messages."""
    about = "\n".join(rules.talk) if request.about is None else request.about
    if len(cast) > 1:
        return scene(voice, rng, cast, about, rules)
    if cast:
        rules = replace(rules, only=cast[0])
    if request.exchange:
        return reply(voice, rng, request.exchange, rules, may_react=request.asked)
    if request.order:
        return ramble(voice, rng, request.order, rules, _WORDS_IN_A_RAMBLE, about, request.opening)
    if request.opening:
        return finish(voice, rng, request.opening, about, rules, request.sentences)
    return remark(voice, rng, about, rules, request.sentences)


MOST_REQUESTS = 20  # To Discord, for one post.
SECONDS_FOR_REQUESTS = 2.0
_MOST_ATTEMPTS = 8
_RECENT_MESSAGES = 4
_CHOSEN_MESSAGES = 10_000  # Of one member, or of those seen.
_CHANNELS_WITH_POSTS = 2000


@dataclass(frozen=True)
class SpeakResult:
    channel: Channel
    extent: Coverage  # Not the snapshot, which a waiting post would keep in memory.
    utterance: Utterance | None = None
    message_count: int = 0  # Without an utterance: how many it had to work with.
    is_catching_up: bool = False  # Without one: whether it had more, but could not confirm them.


@dataclass
class Speaker:
    runtime: Runtime
    choices: SettingsCache
    erasures: Erasures
    chains: ChainCache
    walker: PageReader
    recheck: Recheck
    rng: Random
    _posts: OrderedDict[int, deque[str]] = field(default_factory=OrderedDict)

    async def speak(
        self, channel: Channel, sources: SourceChannels, request: Request
    ) -> SpeakResult:
        """Speak, confirm the sources with Discord, and speak again if any has changed."""
        requests_left, only_seen = MOST_REQUESTS, False
        for attempt in range(1, _MOST_ATTEMPTS + 1):
            speech = await self.draft(channel, sources, request, only_seen=only_seen)
            if speech.utterance is None:
                return replace(speech, is_catching_up=only_seen)
            unseen = await self.recheck.unseen(channel.guild_id, speech.utterance.source_ids)
            requests_left -= len(unseen)
            is_confirmed = not unseen or (requests_left >= 0 and await self._ask_for(unseen))
            if is_confirmed and await self._is_current(speech):
                self._remember(channel.id, speech.utterance.text)
                return speech
            if not is_confirmed or attempt == _MOST_ATTEMPTS - 2:
                requests_left, only_seen = 0, True
        return SpeakResult(channel, speech.extent, is_catching_up=True)

    async def may_post(self, speech: SpeakResult) -> bool:
        """Whether all is still as it was, for a post that is about to leave."""
        channel, said = speech.channel, speech.utterance
        if said and await self.recheck.unseen(channel.guild_id, said.source_ids):
            return False  # There has been a gap.
        return await self._is_current(speech) and self.choices.may_speak(channel.id)

    async def draft(
        self,
        channel: Channel,
        sources: SourceChannels,
        request: Request,
        *,
        only_seen: bool = False,
    ) -> SpeakResult:
        """An utterance whose sources have not been confirmed."""
        self.chains.note_sources(channel.id, sources)
        snapshot = await self.chains.snapshot(sources)
        while (gone := await self._erased(channel, snapshot.extent)) is None:
            self.chains.unload(sources)
            snapshot = await self.chains.snapshot(sources)
        recent = await self.runtime.read(feed.newest, channel.id, _RECENT_MESSAGES)
        rules = Rules(
            erased=gone | await self._unseen(channel, snapshot) if only_seen else gone,
            blocked=self.choices.blocked(channel.guild_id),
            posts=list(self._posts.get(channel.id, ())),
            talk=[heard.text for heard in recent if heard.id not in gone],
            may_repeat=request.asked,
        )
        cast = [await self._written_by(user_id, sources) for user_id in request.like]
        # Many cold channels asked at once must not line up ahead of a warm one.
        compute = self.runtime.compute_step if snapshot.is_growing else self.runtime.compute
        return await compute(_compose, channel, snapshot, request, rules, cast, self.rng)

    async def _written_by(self, user_id: int, sources: SourceChannels) -> Collection[int]:
        theirs = Selection([*sources], author_id=user_id)
        return await self.runtime.read(selections.imitable, theirs, _CHOSEN_MESSAGES)

    async def _unseen(self, channel: Channel, snapshot: Snapshot) -> set[int]:
        """Only the newest are looked up. All the others count as unseen."""
        ids = np.sort(snapshot.voice.conversation.ids).tolist()
        unseen = await self.recheck.unseen(channel.guild_id, ids[-_CHOSEN_MESSAGES:])
        return {*ids[:-_CHOSEN_MESSAGES], *(original.id for original in unseen)}

    async def _ask_for(self, originals: list[MessageRef]) -> bool:
        """False if Discord is slow or failing."""
        is_answered = True
        try:
            async with asyncio.timeout(SECONDS_FOR_REQUESTS), asyncio.TaskGroup() as requests:
                for original in originals:
                    requests.create_task(self.walker.ask_for(original))
        except* (HistoryError, TimeoutError):
            is_answered = False
        return is_answered

    async def _is_current(self, speech: SpeakResult) -> bool:
        if (said := speech.utterance) is None:
            return True
        gone = await self._erased(speech.channel, speech.extent, said.source_ids)
        is_blocked = self.choices.blocked(speech.channel.guild_id).found_in(said.text)
        return gone is not None and gone.isdisjoint(said.source_ids) and not is_blocked

    async def _erased(
        self, channel: Channel, extent: Coverage, among: Sequence[int] | None = None
    ) -> set[int] | None:
        # Looked at before the read, so that every erasure is in the one or the other.
        queued, unsaved = set(self.runtime.intake.erasing), list(self.erasures.unsaved)
        guild_id, newcomer_time = channel.guild_id, self.choices.newcomer_time(channel.guild_id)
        gone = await self.runtime.read(
            erased_since, extent, guild_id, unsaved, newcomer_time, among
        )
        return None if gone is None else gone | queued | self.runtime.intake.erasing.keys()

    def _remember(self, channel_id: int, text: str) -> None:
        self._posts.setdefault(channel_id, deque(maxlen=REMEMBERED_POSTS)).append(text)
        self._posts.move_to_end(channel_id)
        if len(self._posts) > _CHANNELS_WITH_POSTS:
            self._posts.popitem(last=False)


def _compose(
    channel: Channel,
    snapshot: Snapshot,
    request: Request,
    rules: Rules,
    cast: list[Collection[int]],
    rng: Random,
) -> SpeakResult:
    voice = snapshot.voice
    if said := compose(voice, rng, request, rules, cast):
        return SpeakResult(channel, snapshot.extent, said)
    usable = list(cast[0]) if cast else voice.conversation.ids
    count = np.isin(usable, list(rules.erased), invert=True).sum()
    return SpeakResult(channel, snapshot.extent, message_count=int(count))
