import asyncio
import logging
import shutil
from contextlib import ExitStack, suppress
from functools import partial
from random import Random

import pytest

from shaney.bot import history
from shaney.bot.serving import make_bot, run_bot
from shaney.config import Settings
from shaney.engine import Engine, runtime
from shaney.engine.history import gaps, pages
from shaney.store.opening import open_store
from tests import helpers
from tests.loopback.gateway import TOKEN
from tests.loopback.limits import BRISK_SECOND
from tests.shared import CHAT
from tests.waiting import until


class Host:
    """Runs the whole bot in the test's own process, as `shaney run` wires it."""

    def __init__(self, discord, folder, clock):
        self.discord, self.folder, self.clock = discord, folder, clock
        self._session = None

    async def start(self, **settings):
        settings = Settings(**{"data_dir": self.folder, "cooldown_seconds": 0} | settings)
        self._open = ExitStack()
        opening = open_store(settings, create=True, patience=0.1, clock=self.clock)
        self.store = self._open.enter_context(opening)
        make_engine = partial(Engine, self.store, settings, Random(1))
        self.bot = await make_bot(make_engine, settings.shards, TOKEN, say=lambda _: None)
        self.engine = self.bot.engine
        self._session = asyncio.create_task(run_bot(self.bot, TOKEN))
        await until(lambda: self._is_ready() or (self._session.done() and self._session.result()))
        return self

    def _is_ready(self):
        clients = self.bot.gateway.clients.values()
        return len(clients) == self.bot.gateway.shard_count and all(c.is_ready() for c in clients)

    def event(self, name):
        return self.bot.gateway.clients[0].wait_for(name, timeout=20)

    def snapshot(self, channel):
        return self.engine._chains.peek(frozenset([channel.id]))

    async def stop(self):
        if session := self._session:
            self._session = None
            session.cancel()
            with self._open, pytest.raises(asyncio.CancelledError):
                await session
            self.discord.gateway.sessions.clear()

    async def restart(self, **settings):
        await self.stop()
        await self.start(**settings)

    async def enable(self, channel, chat=CHAT):
        await self.discord.command(channel, "shaney enable", history=0)
        return [self.discord.say(channel, line) for line in chat]

    async def heard_everything(self):
        """Wait until every event so far has been handled and written."""
        await self.discord.gateway.ping()
        await asyncio.sleep(0)
        await self.engine.erasures.wait()
        await self.engine._runtime.intake.drain()

    async def caught_up(self, channel):
        await until(lambda: self.engine.progress(channel.id).is_caught_up)
        await self.heard_everything()

    async def stored(self, channel):
        await self.heard_everything()
        return helpers.stored(self.store, channel.id)

    async def comes_to_store(self, channel, texts):
        with suppress(AssertionError):
            await until(lambda: helpers.stored(self.store, channel.id) == texts, pause=0.05)
        assert await self.stored(channel) == texts

    async def finished_responding(self):
        """Wait until no listener is still at work on a message, so that no post can follow."""
        await self.discord.gateway.ping()
        await until(lambda: not any("on_message" in t.get_name() for t in asyncio.all_tasks()))

    async def timer_is_idle(self, channel):
        """Wait until only a new message could start the channel's timer."""
        await self.caught_up(channel)
        await self.finished_responding()
        await until(lambda: channel.id not in self.bot.timers._running)

    async def sweep(self):
        await self.heard_everything()
        await self.engine.janitor.sweep()

    async def confirm(self, channel, name, **options):
        """Run a command, press its red button, and return the final answer."""
        return await (await self.discord.command(channel, name, **options)).press()

    async def says(self, channel, topic, times=6):
        """All that it says when asked about a topic a few times."""
        return " ".join([await self.discord.ask(channel, topic) for _ in range(times)]).lower()


@pytest.fixture(autouse=True)
def brisk_history(monkeypatch):
    monkeypatch.setattr(history, "REST_SECONDS", BRISK_SECOND)
    monkeypatch.setattr(runtime, "FIRST_WAIT_SECONDS", 0.05)
    monkeypatch.setattr(pages, "SECONDS_BEFORE_ASKING_AGAIN", (0, 0))
    monkeypatch.setattr(gaps, "SECONDS_PER_PAGE", 0)
    monkeypatch.setattr(gaps, "SECONDS_PER_MESSAGE", 0)


@pytest.fixture(autouse=True)
def patience_with_the_disk(monkeypatch):
    """Other tests' writes can stall a commit for longer than a reply would wait."""
    monkeypatch.setattr(runtime, "_SECONDS_TO_SETTLE", 10)


@pytest.fixture
async def idle_host(discord, room, tmp_path, clock, caplog, new_data_folder):
    caplog.set_level(logging.INFO, "shaney")
    host = Host(discord, shutil.copytree(new_data_folder, tmp_path / "data"), clock)
    yield host
    await host.stop()
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture
async def host(idle_host):
    return await idle_host.start()
