import os
import subprocess
import sys
import time
from contextlib import closing
from itertools import count

import pytest

from shaney.errors import ShaneyError
from shaney.imports import child, files
from shaney.imports.child import Child
from shaney.imports.importer import read_upload


async def first(function, *args):
    with closing(Child()) as running:
        await running.start(function, *args)
        return await running.receive()


async def test_an_endless_child_gives_its_items_in_order_until_it_is_closed():
    with closing(Child()) as running:
        await running.start(count, 5)
        assert [await running.receive() for _ in range(3)] == [5, 6, 7]


async def test_an_error_keeps_its_translations():
    entry = files.in_memory("a.json", b'{"text": "cut', files.Limits())
    with pytest.raises(ShaneyError, match=r"a\.json, line 1: the file is cut off") as caught:
        await first(read_upload, entry, None, 1, None, 10)
    assert "Zeile 1" in caught.value.text.in_language("de")


async def test_a_bug_comes_with_its_traceback():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        await first(divmod, 1, 0)


async def test_a_child_that_dies_gives_a_clear_error():
    with pytest.raises(ShaneyError, match="stopped unexpectedly"):
        await first(os._exit, 1)


async def test_time_is_limited(monkeypatch):
    monkeypatch.setattr(child, "MAX_SECONDS", 0.01)
    with pytest.raises(ShaneyError, match="too long"):
        await first(time.sleep, 600)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
async def test_memory_is_limited():
    with pytest.raises(ShaneyError, match="too much memory"):
        await first(bytearray, child.MAX_MEMORY_BYTES)


PARENT = """
import asyncio, os, time
from shaney.imports.child import Child

async def main():
    child = Child()
    await child.start(map, time.sleep, [0, 600])
    await child.receive()
    os._exit(0)

asyncio.run(main())
"""


def test_a_busy_child_ends_with_its_parent():
    # The child shares this pipe, so the call returns only when both have ended.
    ended = subprocess.run([sys.executable, "-c", PARENT], stderr=subprocess.PIPE, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_the_child_imports_neither_the_bot_nor_the_database_nor_the_voice():
    code = "import sys, shaney.imports.child, shaney.imports.importer, shaney.store.cipher"
    modules = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"])
    assert not {b"discord", b"sqlalchemy", b"shaney.voice"} & set(modules.split())
