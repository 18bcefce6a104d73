"""What all shards share, and when Shaney speaks up: on a mention, by chance, or on the timer."""

import asyncio

import discord

from shaney.bot import authors, outbox, places, reading
from shaney.bot.exchanges import Exchanges
from shaney.bot.places import GuildPlace
from shaney.bot.posting import POINTER, Posting
from shaney.bot.sharing import Sharing
from shaney.bot.timers import Timers
from shaney.bot.turns import Turns
from shaney.engine import Engine
from shaney.engine.backfills import Run
from shaney.engine.request import Request
from shaney.text.cleaning import clean
from shaney.wording import backfill_progress


class Bot:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.id = 0
        self.shard_count = 1
        self.clients: dict[int, discord.Client] = {}  # By shard.
        self.connected: set[int] = set()
        self.sharing = Sharing(engine)
        self.posting = Posting(engine, self.sharing, self._is_in_touch)
        self.turns = Turns(engine.settings.cooldown_seconds)
        self.timers = Timers(engine, self._speak_on_timer)
        self._exchanges = Exchanges()

    def client_for(self, guild_id: int) -> discord.Client:
        return self.clients[self._shard_of(guild_id)]

    def is_connected(self, guild_id: int) -> bool:
        return self._shard_of(guild_id) in self.connected

    async def respond_to(self, message: discord.Message, place: GuildPlace) -> None:
        """React to a person's message, if there is cause to."""
        if authors.is_ignored(self.engine, place.guild.id, message.author):
            return
        channel = self.engine.enabled(places.channel_id(place))
        is_addressed = reading.is_addressed_to(self.id, message)
        if channel is None:
            can_point = is_addressed and not places.missing_to_post(place)
            if can_point and self.turns.take_to_point(place.id):
                await self.posting.post(place, POINTER, message)
            return
        self.timers.person_spoke(place, message.id)
        if is_addressed:
            await self._answer(message, place)
        elif (
            self.engine.rng.random() * 100 < channel.chance
            and (topic := clean(message.content))
            and not authors.is_newcomer(self.engine, channel.guild_id, message.author)
            and self.turns.take_to_chime_in(channel, message.author.id)
        ):
            await self._speak(place, Request(exchange=(topic,), asked=False))

    def take_turn(self, place: GuildPlace, author: authors.Author) -> str | None:
        """Count an answer to a member against the limits, or say why there can be none."""
        engine, guild_id = self.engine, place.guild.id
        if authors.is_ignored(engine, guild_id, author):
            return "This server's moderators have asked me not to answer you."
        channel = engine.channel(guild_id, places.channel_id(place))
        is_newcomer = authors.is_newcomer(engine, guild_id, author)
        return self.posting.obstacle(place) or self.turns.take_to_answer(
            channel, author.id, is_newcomer
        )

    async def report_when_done(self, run: Run) -> None:
        """For a backfill whose command's answer can no longer be edited."""
        await asyncio.wait([run.task])
        channel, place_id = self.engine.enabled(run.backfill.channel_id), run.backfill.report_to
        if run.is_complete and channel and place_id and self.engine.may_speak(channel.id):
            place = self.client_for(channel.guild_id).get_partial_messageable(place_id)
            await outbox.post(
                place, f"The backfill is finished: {backfill_progress(run.backfill)}."
            )

    async def _answer(self, message: discord.Message, place: GuildPlace) -> None:
        if self.take_turn(place, message.author):
            return
        if reading.prompt(message).lower().rstrip("?!.") == "help":
            await self.posting.post(place, "`/help` shows what you can do with me.", message)
        else:
            await self._speak(place, Request(exchange=self._exchanges.up_to(message)), message)

    async def _speak_on_timer(self, place: GuildPlace) -> None:
        if self.turns.take_on_timer(places.channel_id(place)):
            await self._speak(place, Request(about=None, asked=False))

    async def _speak(
        self, place: GuildPlace, request: Request, reply_to: discord.Message | None = None
    ) -> None:
        self.timers.shaney_spoke(place)
        await self.posting.speak_in(place, request, reply_to)

    def _is_in_touch(self, guild: discord.Guild) -> bool:
        """Or else a delete, or a change of rights, could have gone unheard."""
        is_current = self.client_for(guild.id).get_guild(guild.id) is guild  # A login replaces it.
        return self.is_connected(guild.id) and is_current and not guild.unavailable

    def _shard_of(self, guild_id: int) -> int:
        return (guild_id >> 22) % self.shard_count
