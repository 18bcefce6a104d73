"""From a request to an utterance that uses nothing erased."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from shaney.engine.eraser import Eraser
from shaney.engine.health import Health
from shaney.engine.intake import Intake
from shaney.engine.room import MOST_ERASURES_FOLLOWED, Snapshot
from shaney.engine.rooms import Loaded, Rooms
from shaney.errors import UnavailableError
from shaney.store import feed, guilds
from shaney.store.models import Channel
from shaney.store.store import Session, Store
from shaney.text.phrases import Phrases
from shaney.voice import Heard, Rules, remark, reply

_SETTLE_SECONDS = 1
_LONGEST_HUSH_SECONDS = 60
_RECENT_MESSAGES = 4
_IMITATED_MESSAGES = 10_000

_phrases = lru_cache(maxsize=256)(Phrases)


@dataclass(frozen=True)
class Request:
    about: str | None = ""  # Cleaned text. None means whatever was said last.
    sentences: int = 1
    exchange: tuple[str, ...] = ()  # Cleaned messages to reply to, in place of a topic.
    like: int | None = None  # A member to imitate.
    asked: bool = True  # Unasked, silence is better than repeating itself.
    is_trial: bool = False  # Only to see whether it can speak.


@dataclass(frozen=True)
class Speech:
    text: str | None  # None if there is too little to recombine.
    messages: int
    is_on_topic: bool = True


@dataclass(frozen=True)
class _Present:
    """How the store stands now, compared with a snapshot."""

    erased: set[int]
    has_news: bool
    blocked: Phrases
    recent: list[Heard]
    imitated: list[Heard]


@dataclass
class Speaker:
    store: Store
    intake: Intake
    rooms: Rooms
    eraser: Eraser
    health: Health
    rng: Random

    async def speak(self, channel: Channel, request: Request) -> Speech:
        loaded = self.rooms.enter(channel.id)
        snapshot, present = await self._up_to_date(channel, loaded, request)
        speech = await asyncio.to_thread(
            _compose, snapshot, present, request, list(loaded.posts), self.rng
        )
        if speech.text and not request.is_trial:
            loaded.posts.append(speech.text)
        return speech

    async def _up_to_date(
        self, channel: Channel, loaded: Loaded, request: Request
    ) -> tuple[Snapshot, _Present]:
        snapshot = loaded.room.snapshot
        if (not snapshot or snapshot.is_small) and not self.health.fault("storage"):
            await self.intake.settle(_SETTLE_SECONDS)  # What was just typed should count.
        if snapshot and not snapshot.is_stale(self.store.clock()):
            present = await self._present(channel, snapshot, request)
            has_changed = present.has_news or present.erased
            much_is_gone = len(present.erased) >= min(
                snapshot.messages / 10, MOST_ERASURES_FOLLOWED
            )
            if not (has_changed and (snapshot.is_small or much_is_gone)):
                return snapshot, present
        while True:
            await self._wait_for_eraser(channel)
            snapshot = await self.rooms.refresh(channel.id, loaded)
            present = await self._present(channel, snapshot, request)
            if len(present.erased - self.intake.erasing.keys()) < MOST_ERASURES_FOLLOWED:
                return snapshot, present

    async def _present(self, channel: Channel, snapshot: Snapshot, request: Request) -> _Present:
        await self._wait_for_eraser(channel)
        # Looked at before the read, so that every erasure is in the one or the other.
        queued = set(self.intake.erasing)
        return await asyncio.to_thread(self.store.read, _look, channel, snapshot, request, queued)

    async def _wait_for_eraser(self, channel: Channel) -> None:
        try:
            async with asyncio.timeout(_LONGEST_HUSH_SECONDS):
                await self.eraser.wait(channel.guild_id)
        except TimeoutError:
            raise UnavailableError("Storage is slow to finish an erasure") from None


def _look(
    session: Session,
    channel: Channel,
    snapshot: Snapshot,
    request: Request,
    queued: Collection[int],
) -> _Present:
    def newest(most: int, author_id: int | None = None) -> list[Heard]:
        batches = feed.newest_first(session, channel.id, author_id, most)
        return [entry for batch in batches for entry in batch if entry.id not in queued]

    erased = feed.erased_since(session, channel.id, snapshot.cursor, MOST_ERASURES_FOLLOWED)
    return _Present(
        {*erased, *queued},
        feed.any_added_since(session, channel.id, snapshot.cursor),
        _phrases(guilds.blocked(session, channel.guild_id)),
        newest(_RECENT_MESSAGES),
        newest(_IMITATED_MESSAGES, request.like) if request.like else [],
    )


def _compose(
    snapshot: Snapshot, present: _Present, request: Request, posts: list[str], rng: Random
) -> Speech:
    recent = [message.text for message in present.recent]
    about = "\n".join(recent) if request.about is None else request.about
    only = [message.id for message in present.imitated] if request.like else None
    rules = Rules(present.erased, only, present.blocked, posts, recent, request.asked)
    if request.exchange:
        said = reply(snapshot.voice, rng, request.exchange, rules, may_react=request.asked)
    else:
        said = remark(snapshot.voice, rng, about, rules, request.sentences)
    messages = snapshot.messages if only is None else len(only)
    return Speech(said.text, messages, said.is_on_topic) if said else Speech(None, messages)
