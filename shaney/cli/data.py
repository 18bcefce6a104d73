"""The commands that work on the store: export, forget and move."""

import asyncio
import sys
from random import Random

from shaney.cli.terminal import progress, say
from shaney.config import Shards, load_settings
from shaney.engine import Engine
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.formats.json_messages import json_line
from shaney.models import Erasure, Selection
from shaney.store.admin.backup import copy_store
from shaney.store.locks import lock_shards
from shaney.store.messages import selections
from shaney.store.opening import open_store
from shaney.store.settings import find_channel
from shaney.store.store import locate


def export(channel_id: int) -> None:
    with open_store(load_settings()) as store, store.reading() as session:
        if find_channel(session, channel_id) is None:
            raise ShaneyError(f"{store.database.name} knows no channel {channel_id}.")
        everything = Selection([channel_id])
        with progress(
            "Exporting", selections.count_by_channel(session, everything).total()
        ) as advance:
            for kept in selections.oldest_first(session, everything):
                sys.stdout.write(json_line(kept.id, kept.author_id, kept.time, kept.text))
                advance(1)


def forget(user_id: int) -> None:
    async def opt_out() -> int:
        engine, erasure = Engine(store, settings, Random()), Erasure.of_member(user_id)
        engine.start()
        count = await engine.erasures.count(erasure.selection)
        erasing = engine.erase(erasure)
        while not (await asyncio.wait([erasing], timeout=1))[0]:
            if fault := engine.runtime.health.fault("storage"):
                raise UnavailableError(f"{fault}. Run this again once it works.")
        await engine.janitor.scrub()
        await engine.stop(0)
        return max(count, erasing.result())  # A running bot may have taken some of the steps.

    settings = load_settings()
    with open_store(settings) as store, progress("Erasing", None):
        erased = asyncio.run(opt_out())
    print(f"Erased {erased:,} message(s). User {user_id} is opted out until they opt in.")


def move(url: str) -> None:
    settings = load_settings()
    target = locate(url, settings.data_dir)
    with (
        open_store(settings) as store,
        lock_shards(store.database, Shards()),  # A running bot would write past the copy.
        progress("Copying", None) as advance,
    ):
        copy_store(store, target, advance)
    print(f"Copied everything to {target.set(query={})}")
    say(
        f"Now set SHANEY_DATABASE_URL to it, and SHANEY_KEY to the key in {store.cipher.source}. "
        f"Once the bot runs there, delete {store.database.name}, which erasures no longer reach."
    )
