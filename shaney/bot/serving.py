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
from shaney.bot.history import DiscordHistory
from shaney.bot.speaking import Bot
from shaney.engine import Connection, Engine
from shaney.errors import UnavailableError

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 25
_SECONDS_TO_REGISTER = 10


async def serve(engine: Engine, token: str, say: Callable[[str], None]) -> None:
    """Run the bot until SIGTERM or Ctrl-C. `say` shows a line to the operator."""
    session = asyncio.create_task(run_bot(Bot(engine), token, say))
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # On Windows, asyncio itself handles Ctrl-C.
            asyncio.get_running_loop().add_signal_handler(number, _cancel_once, session)
    with suppress(asyncio.CancelledError):
        await session


async def run_bot(bot: Bot, token: str, say: Callable[[str], None]) -> None:
    """Run the bot until this task is cancelled, and then save all that it has taken in."""
    try:
        with login.explaining_refusals():
            async with AsyncExitStack() as closing:
                clients, history = await _log_in(bot, token, say, closing)
                closing.callback(bot.engine.runtime.cancel_tasks)  # Before the clients close.
                bot.engine.start(_connection(bot, clients, history))
                await _stay_connected(clients)
    finally:
        if not await bot.engine.stop(_FLUSH_SECONDS):
            raise UnavailableError(
                "Stopped while storage was failing. The next start catches up on what it can."
            )


async def _log_in(
    bot: Bot, token: str, say: Callable[[str], None], closing: AsyncExitStack
) -> tuple[list[Client], DiscordHistory]:
    """Log in one client for each of this process's shards. `closing` will close them."""
    shards = bot.engine.config.shards
    found = await login.look_up(token)
    say(f"Invite the bot with: {login.invite_link(found.application)}")
    bot.id = found.bot_id
    bot.privacy_policy_url = found.application.privacy_policy_url
    bot.shard_count = shards.count or found.shard_count
    if seconds := found.logins.seconds_to_hold_back(bot.shard_count):
        log.warning(
            "Discord allows only %d more logins today, so this one waits %.0f s.",
            found.logins.remaining,
            seconds,
        )
        await asyncio.sleep(seconds)
    shard_ids = shards.ids or range(bot.shard_count)
    history = DiscordHistory(bot.client_for, share=len(shard_ids) / bot.shard_count)
    clients = []
    for shard_id in shard_ids:
        client = await closing.enter_async_context(Client(bot, shard_id, history))
        bot.clients[shard_id] = client
        clients.append(client)
        await commands.add_to(client.tree)
        await login.log_in(client, token)
        if shard_id == 0:
            await _register_commands(client)
    return clients, history


def _connection(bot: Bot, clients: list[Client], history: DiscordHistory) -> Connection:
    return Connection(
        bot_id=bot.id,
        history=history,
        is_connected=bot.is_connected,
        wait_until_ready=partial(_wait_until_ready, clients),
        report_backfill=bot.report_when_done,
        announce_upload=partial(announce_upload, bot),
    )


async def _stay_connected(clients: list[Client]) -> None:
    """Keep every client connected, until Discord refuses one of them for good."""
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


async def _wait_until_ready(clients: list[Client]) -> None:
    for client in clients:
        await client.wait_until_ready()
    servers = sum(len(client.guilds) for client in clients)
    log.info("Ready as %s, in %d server(s).", clients[0].user, servers)


async def _register_commands(client: Client) -> None:
    """Register the slash commands. If that fails or is slow, it goes on in the background."""

    async def register() -> None:
        with login.explaining_registration():
            await client.tree.sync()

    is_settled = asyncio.Event()
    retries = client.engine.history.pages.retries
    work = retries.run("registration of slash commands", register, lambda _: is_settled.set())
    client.engine.runtime.spawn(work).add_done_callback(lambda _: is_settled.set())
    with suppress(TimeoutError):
        await asyncio.wait_for(is_settled.wait(), _SECONDS_TO_REGISTER)


def _cancel_once(session: asyncio.Task[None]) -> None:
    if not session.cancelling():  # A second signal must not cut the flush short.
        session.cancel()
