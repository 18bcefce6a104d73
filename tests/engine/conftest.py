from dataclasses import replace
from random import Random

import pytest

from shaney.engine import Engine
from tests.helpers import enable


class Unreadable:
    def obstacle(self, channel):
        return "there is no Discord"

    def is_connected(self, guild_id):
        return False


@pytest.fixture
async def start(store, settings):
    running = []

    async def start(**changes):
        if running:
            assert await running.pop().stop(20)
        running.append(Engine(store, replace(settings, **changes), Random(1), 7, Unreadable()))
        running[0].start()
        return running[0]

    enable(store)
    yield start
    await running[0].stop(20)
