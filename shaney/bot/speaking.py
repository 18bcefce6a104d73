"""When Shaney speaks up: when it is called, by chance, or on a timer."""

import asyncio
from functools import partial

import discord

from shaney.bot import messages, places
from shaney.bot.gateway import Gateway
from shaney.bot.history import DiscordHistory
from shaney.bot.login import Account
from shaney.bot.messages import subject_in
from shaney.bot.pacing import Timers, Turns
from shaney.bot.places import GuildPlace
from shaney.bot.posting import POINTER, Posting
from shaney.bot.sharing import Sharing
from shaney.engine import Engine
from shaney.engine.history.backfill import RunningBackfill
from shaney.engine.speaker import Request
from shaney.text.calling import asks_for_help
from shaney.text.cleaning import clean
from shaney.translation import Text, joined, tr
from shaney.wording import MORE_UNREAD, backfill_counts, moment

IGNORED = tr("This server's moderators have asked me not to answer you.")
_SHARE_OF_CHIMES_AS_EMOJI = 1 / 3


class Bot:
    def __init__(
        self, engine: Engine, gateway: Gateway, history: DiscordHistory, account: Account
    ) -> None:
        self.engine = engine
        self.gateway = gateway
        self.history = history
        self.id = account.bot_id
        self.privacy_policy_url = account.application.privacy_policy_url
        self.sharing = Sharing(engine)
        self.turns = Turns(engine.config.cooldown_seconds)
        self.timers = Timers(engine, self._speak_on_timer)
        self.posting = Posting(engine, self.sharing, gateway, self.timers)
        self._exchanges = messages.Exchanges()

    async def respond_to(self, message: discord.Message, place: GuildPlace) -> None:
        if messages.is_ignored(self.engine, place.guild.id, message.author):
            return
        if not (channel := self.posting.enabled_in(place)):
            await self._point_to_enable(message, place)
            return
        self.timers.person_spoke(place, message.id)
        if place.id == channel.id or isinstance(places.channel_of(place), discord.ForumChannel):
            await self.engine.restores.tell(channel.id, partial(self._post_restored, place))
        if messages.is_addressed_to(self.id, message):
            await self._answer(message, place)
        elif self.engine.rng.random() * 100 < channel.chance:
            await self._chime_in(message, place)

    def refusal(self, place: GuildPlace, author: messages.Author) -> Text | None:
        """Why a member can have no answer in a place however long they wait, or else None."""
        if messages.is_ignored(self.engine, place.guild.id, author):
            return IGNORED
        return self.posting.obstacle(place)

    def take_turn(
        self, place: GuildPlace, author: messages.Author, *, counts: bool = True
    ) -> Text | None:
        """Say why a member can have no answer now, or else take a turn, if it `counts`."""
        if refusal := self.refusal(place, author):
            return refusal
        is_new = messages.is_newcomer(self.engine, place.guild.id, author)
        return self.turns.take_to_answer(place, author.id, is_new, counts=counts)

    async def report_when_done(self, running: RunningBackfill) -> None:
        """Post a backfill's result where it was asked for, if its command can no longer say it."""
        await asyncio.wait([running.task])
        backfill = running.backfill
        channel = self.engine.settings.enabled(backfill.channel_id)
        if not (running.is_complete and channel and backfill.report_to):
            return
        place = self.gateway.client_for(channel.guild_id).get_channel(backfill.report_to)
        if not isinstance(place, GuildPlace) or isinstance(place, discord.ForumChannel):
            return
        if not (isinstance(place, discord.Thread) and place.archived):  # A post would wake it.
            unread = MORE_UNREAD if backfill.has_hit_limit else None
            finished = joined(tr("The backfill is finished."), backfill_counts(backfill), unread)
            await self.posting.post_if_allowed(place, finished)

    async def _post_restored(self, place: GuildPlace, backed_up_at: int) -> bool:
        notice = tr(
            "My data had to be restored from a backup of {time}, so I have lost every choice made "
            "since then. If you opted out or erased messages after that, please do it again with "
            "`/privacy`. Moderators: please redo any later blocks, erasures and settings.",
            time=moment(backed_up_at),
        )
        return await self.posting.post_if_allowed(place, notice)

    async def _answer(self, message: discord.Message, place: GuildPlace) -> None:
        if self.take_turn(place, message.author):
            return
        mentioned = [person for person in message.mentions if person.id != self.id]
        typed = messages.prompt_in(message)
        prompt = messages.with_names(typed, mentioned)
        if asks_for_help(prompt):
            await self.posting.post(place, tr("`/help` shows what you can do with me."), message)
        else:
            exchange = self._exchanges.up_to(message, prompt)
            subject = await subject_in(self.engine, place, message.author, typed, mentioned)
            request = Request(exchange=exchange, subject=subject, answering=message.id)
            await self.posting.speak_in(place, request, message)

    async def _point_to_enable(self, message: discord.Message, place: GuildPlace) -> None:
        """Say how to enable the bot, but only to one who pings it, and never during a pause."""
        settings = self.engine.settings
        channel = settings.channel(place.guild.id, places.channel_id(place))
        paused_until = max(channel.paused_until, settings.server(place.guild.id).paused_until)
        if not messages.mentions(self.id, message) or paused_until > self.engine.now():
            return
        if not places.missing_to_post(place) and self.turns.pointers.allows(place.id):
            await self.posting.post(place, POINTER, message)

    async def _chime_in(self, message: discord.Message, place: GuildPlace) -> None:
        topic = clean(message.content)
        if not topic or messages.is_newcomer(self.engine, place.guild.id, message.author):
            return
        if not self.turns.take_to_chime_in(place, message.author.id):
            return
        request = Request(exchange=(topic,), asked=False, answering=message.id)
        only_reacts = self.engine.rng.random() < _SHARE_OF_CHIMES_AS_EMOJI
        if not (only_reacts and await self.posting.react(place, request, message)):
            await self.posting.speak_in(place, request, message)

    async def _speak_on_timer(self, place: GuildPlace) -> None:
        if self.turns.posts.allows(places.channel_id(place)):
            await self.posting.speak_in(place, Request(about=None, asked=False))
