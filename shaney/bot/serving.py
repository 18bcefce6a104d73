"""The bot's life: it logs in, starts the engine, serves, and saves its queue on the way out."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from shaney.bot import commands, login
from shaney.bot.client import Client
from shaney.bot.commands.setup.imports import announce_upload
from shaney.bot.gateway import Gateway
from shaney.bot.history import DiscordHistory
from shaney.bot.speaking import Bot
from shaney.config import Shards
from shaney.engine import Engine
from shaney.errors import UnavailableError

log = logging.getLogger(__name__)

MakeEngine = Callable[[int, DiscordHistory], Engine]  # Given the bot's id.
Say = Callable[[str], None]

_FLUSH_SECONDS = 25

_NOT_FLUSHED = "Stopped while storage was failing. The next start catches up on what it can."


async def serve(make_engine: MakeEngine, shards: Shards, token: str, say: Say) -> None:
    """Run the bot until SIGTERM or Ctrl-C."""
    session = asyncio.current_task()
    assert session

    def cancel_once() -> None:
        if not session.cancelling():  # A second signal must not cut the flush short.
            session.cancel()

    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # On Windows, asyncio itself handles Ctrl-C.
            asyncio.get_running_loop().add_signal_handler(number, cancel_once)
    with suppress(asyncio.CancelledError):
        await run_bot(await make_bot(make_engine, shards, token, say), token)


async def make_bot(make_engine: MakeEngine, shards: Shards, token: str, say: Say) -> Bot:
    account = await login.look_up(token)
    say(f"Invite the bot with: {login.invite_link(account.application)}")
    shard_count = shards.count or account.shard_count
    if seconds := account.logins.seconds_to_hold_back(shard_count):
        warning = "Discord allows only %d more logins today, so this one waits %.0f s."
        log.warning(warning, account.logins.remaining, seconds)
        await asyncio.sleep(seconds)
    gateway = Gateway(shard_count, shards.ids or range(shard_count))
    history = DiscordHistory(gateway)
    return Bot(make_engine(account.bot_id, history), gateway, history, account)


async def run_bot(bot: Bot, token: str) -> None:
    """Run the bot until this task is cancelled, and then save all that it has taken in."""
    engine = bot.engine
    try:
        with login.explaining_refusals():
            async with AsyncExitStack() as closing:
                clients = []
                for shard_id in bot.gateway.shard_ids:
                    client = await closing.enter_async_context(Client(bot, shard_id))
                    clients.append(client)
                    bot.gateway.clients[shard_id] = client
                    await commands.add_to(client.tree)
                    await login.log_in(client, token)
                    if shard_id == 0:
                        await _register_commands(client)
                closing.callback(engine.tasks.cancel)  # Before the clients close.
                engine.start()
                engine.tasks.spawn(_resume_when_ready(bot, clients))
                await _stay_connected(clients)
    finally:
        if not await engine.stop(_FLUSH_SECONDS):
            raise UnavailableError(_NOT_FLUSHED)


async def _stay_connected(clients: list[Client]) -> None:
    connections: list[asyncio.Task[None]] = []
    try:
        for client in clients:
            # Discord wants a pause between one shard's connection and the next.
            await client.before_identify_hook(client.shard_id, initial=not connections)
            connections.append(asyncio.create_task(client.stay_connected()))
        await asyncio.gather(*connections)
    finally:
        for connection in connections:
            connection.cancel()


async def _resume_when_ready(bot: Bot, clients: list[Client]) -> None:
    for client in clients:
        await client.wait_until_ready()
    servers = sum(len(client.guilds) for client in clients)
    log.info("Ready as %s, in %d server(s).", clients[0].user, servers)
    for backfill in await bot.engine.resume(partial(announce_upload, bot)):
        bot.engine.tasks.spawn(bot.report_when_done(backfill))


async def _register_commands(client: Client) -> None:
    """Register the slash commands. If that fails or is slow, it goes on in the background."""
    was_tried = asyncio.Event()

    async def register() -> None:
        try:
            with login.explaining_refusals():
                await client.tree.sync()
        finally:
            was_tried.set()

    tasks = client.engine.tasks
    tasks.spawn(tasks.retry("the registration of slash commands", register))
    with suppress(TimeoutError):
        await asyncio.wait_for(was_tried.wait(), timeout=10)
