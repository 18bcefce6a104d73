"""The one path from a request to an utterance that uses nothing erased."""

import asyncio
from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from shaney.engine.chains.cache import ChainCache
from shaney.engine.chains.follower import Coverage, Snapshot, SourceChannels
from shaney.engine.erasing import Erasures
from shaney.engine.history.gaps import Recheck
from shaney.engine.runtime import Runtime
from shaney.engine.settings import SettingsCache
from shaney.models import Channel, MessageRef, Selection
from shaney.store.messages import feed, laughs, selections
from shaney.store.store import Session
from shaney.text.cleaning import without_holes
from shaney.text.sentences import sentences
from shaney.text.words import fold, is_punctuation
from shaney.voice import ChatMessage, RecentPosts, Rules, Utterance, Voice, speech
from shaney.voice.imitation import can_imitate, portrait, scene, typical_line
from shaney.voice.index.voice import excerpt

MAX_REQUESTS = 20  # To Discord, for one post.
SECONDS_TO_WAIT_FOR_MORE = 10  # For a large chain, if its small one has nothing to say.
_MAX_ATTEMPTS = 6
_RAMBLE_WORDS = 60
_MAX_LOOKED_UP = 10_000  # Of one member's messages, or of those that may have changed.
_USES_OF_A_KNOWN_WORD = 5  # Fewer may all be questions about it, or erased.

Cast = list[Collection[int]]  # The ids of each imitated member's messages.


class Subject(NamedTuple):
    id: int
    name: str
    is_asker: bool  # Anyone else has to allow imitation.


@dataclass(frozen=True)
class Request:
    """What kind of utterance is wanted. Its texts are already cleaned."""

    about: str | None = ""  # None means whatever was said last.
    sentences: int = 1
    exchange: tuple[str, ...] = ()  # Messages to reply to, in place of a topic.
    opening: str = ""  # To be finished.
    subject: Subject | None = None
    order: int | None = None  # For a rambling paragraph.
    like: tuple[int, ...] = ()  # A member to imitate, or several for a scene.
    asked: bool = True  # Unasked, silence is better than repeating itself.
    emoji_ids: frozenset[int] | None = None  # The custom emoji that can be shown, if not all.
    answering: int = 0  # The id of the message that it answers, which is no material for that.
    form: Literal["motto", "typical", "emoji"] | None = None  # For a poster, /guess or a reaction.
    accepts: Callable[[str], bool] | None = None  # A test that each sentence must pass.
    is_trial: bool = False  # Only to find out if it can speak, so nothing is confirmed or kept.
    only_seen: bool = False  # Whether to use only messages that need no confirming.

    @property
    def topic(self) -> str:
        return "\n".join([self.about or "", self.opening, *self.exchange[-1:]])


def utter(
    voice: Voice, rng: Random, request: Request, rules: Rules, cast: Cast
) -> Utterance | None:
    about = "\n".join(rules.talk) if request.about is None else request.about
    opening = request.opening
    if not all(can_imitate(voice, message_ids) for message_ids in cast):
        return None
    if len(cast) > 1:
        return scene(voice, rng, cast, about, rules)
    if request.subject:
        return portrait(voice, rng, request.subject.name, rules)
    if cast:
        rules = replace(rules, only=cast[0])
    if request.form == "motto":
        return speech.motto(voice, rng, about, rules)
    if request.form == "typical":
        return typical_line(voice, rng, rules)
    if request.form == "emoji":
        return speech.emoji_reaction(voice, rng, request.exchange[-1], rules)
    if request.exchange:
        return speech.reply(voice, rng, request.exchange, rules)
    if request.order:
        return speech.ramble(voice, rng, request.order, rules, _RAMBLE_WORDS, about, opening)
    if opening:
        return speech.finish(voice, rng, opening, about, rules, request.sentences)
    return speech.remark(voice, rng, about, rules, request.sentences)


@dataclass(frozen=True)
class SpeakResult:
    """An utterance, or else what is needed to explain why there is none."""

    channel: Channel
    request: Request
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

    async def speak(self, channel: Channel, ids: SourceChannels, request: Request) -> SpeakResult:
        """Draft until Discord confirms the source messages, or else use only those seen."""
        requests_left = MAX_REQUESTS
        for _ in range(_MAX_ATTEMPTS):
            result = await self.draft(channel, ids, request)
            if not (unseen := await self.unseen_sources(result)):
                return result
            requests_left -= len(unseen)
            if requests_left < 0 or not await self.recheck.confirm(unseen):
                break
            if await self.is_current(result):
                return result
        result = await self.draft(channel, ids, replace(request, only_seen=True))
        return replace(result, is_catching_up=result.utterance is None)

    async def unseen_sources(self, result: SpeakResult) -> list[MessageRef]:
        said = result.utterance
        return await self.recheck.unseen(result.channel.guild_id, said.source_ids) if said else []

    async def is_current(self, result: SpeakResult) -> bool:
        if not (said := result.utterance):
            return True
        guild_id = result.channel.guild_id
        hold = self.settings.newcomer_time(guild_id)
        gone = await self.erasures.since(result.coverage, guild_id, hold, said.source_ids)
        is_blocked = self.settings.blocked(guild_id).found_in(said.text)
        return gone is not None and gone.isdisjoint(said.source_ids) and not is_blocked

    async def draft(self, channel: Channel, ids: SourceChannels, request: Request) -> SpeakResult:
        """Compose an utterance without asking Discord about its source messages."""
        while True:
            snapshot = await self.chains.snapshot(ids, request.answering)
            loading = self.chains.loading(ids)
            if request.asked and not snapshot.is_small and await self._is_news(request, snapshot):
                newest = await self.chains.newest(ids)
                result = await self._draft_from(newest, channel, request, snapshot.voice)
                if result and result.utterance and result.utterance.is_on_topic:
                    return result
            if (result := await self._draft_from(snapshot, channel, request)) is None:
                self.chains.unload(ids)  # So much is erased that it starts afresh.
            elif result.utterance or not loading:
                return result
            elif not (await asyncio.wait([loading], timeout=SECONDS_TO_WAIT_FOR_MORE))[0]:
                return replace(result, is_catching_up=True)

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
        self, snapshot: Snapshot, channel: Channel, request: Request, whole: Voice | None = None
    ) -> SpeakResult | None:
        """Compose an utterance from a snapshot, or return None if too much of it is erased."""
        hold = self.settings.newcomer_time(channel.guild_id)
        if (gone := await self.erasures.since(snapshot.coverage, channel.guild_id, hold)) is None:
            return None
        if request.answering:
            gone.add(request.answering)
        recent, counts, cast = await self.runtime.read(_read_context, snapshot, channel, request)
        unseen = set()
        if request.only_seen:  # All but the newest are assumed to be unseen.
            ids = np.sort(snapshot.voice.conversation.ids).tolist()
            refs = await self.recheck.unseen(channel.guild_id, ids[-_MAX_LOOKED_UP:])
            unseen = {*ids[:-_MAX_LOOKED_UP], *(ref.id for ref in refs)}
        rules = Rules(
            erased=gone | unseen,
            blocked=self.settings.blocked(channel.guild_id),
            emoji_ids=request.emoji_ids,
            laughs=counts,
            talk=[without_holes(message.text) for message in recent if message.id not in gone],
            whole=whole,
            is_asked=request.asked,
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
            return SpeakResult(channel, request, snapshot.coverage, utterance)
        if request.asked and speech.is_filter_to_blame(speak, rng_before, rules):
            return SpeakResult(channel, request, snapshot.coverage, is_filtered=True)
        usable = list(cast[0]) if cast else snapshot.voice.conversation.ids
        count = np.isin(usable, list(rules.erased), invert=True).sum()
        return SpeakResult(channel, request, snapshot.coverage, message_count=int(count))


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
