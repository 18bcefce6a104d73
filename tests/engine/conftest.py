import asyncio
from random import Random

import pytest

from shaney.engine import Connection, Engine
from tests.helpers import enable


class Unreadable:
    def obstacle(self, channel):
        return "there is no Discord"


NEVER_READY = Connection(
    bot_id=7,
    history=Unreadable(),
    is_connected=lambda guild_id: False,
    wait_until_ready=lambda: asyncio.Event().wait(),
    report_backfill=None,
    announce_upload=None,
)


@pytest.fixture
async def start(store, settings):
    running = []

    async def start(**changes):
        if running:
            assert await running.pop().stop(20)
        running.append(Engine(store, settings.model_copy(update=changes), Random(1)))
        running[0].start(NEVER_READY)
        return running[0]

    enable(store)
    yield start
    await running[0].stop(20)
