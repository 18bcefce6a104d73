"""status, backup, rekey and the log, as the operator meets them."""

import re
import signal
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pytest

from shaney.cli.run import STEPS
from shaney.models import Server
from shaney.store.cipher import new_key
from shaney.store.opening import open_store
from shaney.store.settings import all_servers, save_server
from tests.forking import SHANEY
from tests.helpers import stored
from tests.loopback.process import environment
from tests.shared import CHAT
from tests.waiting import until

INTO = ["--guild", 1, "--channel", 10]
# Dies just before or just after the transaction that changes the key.
KILLED_REKEY = """
import os
from shaney.cli import main
from shaney.store.store import Store
write = Store.write
def die(*_):
    os.kill(os.getpid(), 9)
def write_and_die(store, query, *args):
    die(write(store, lambda session: (query(session, *args), "WHEN" == "before" and die())))
Store.write = write_and_die
main()
"""


def variables(settings):
    return {"SHANEY_DATABASE_URL": settings.database_url or "", "SHANEY_KEY": settings.key or ""}


async def test_status_and_the_log_tell_what_is_going_on(discord, room, spawn, shaney, settings):
    def status():
        result = shaney("status", **variables(settings))
        return result.returncode, result.stdout

    assert status()[0] == 1
    bot = await (await spawn(SHANEY_LOG_LEVEL="debug", **variables(settings))).ready()
    await discord.command(room, "shaney enable")
    discord.say(room, "some private words")
    await discord.gateway.drop(resumable=True)
    discord.remove_bot(other := discord.add_guild())
    await until(lambda: f"Removed from server {other}" in bot.output)
    code, output = status()
    assert code == 0 and f"channel {room.id}: 1 message, enabled" in output
    assert version("shaney") in output and "MB" in output
    await bot.stop()
    for event in (
        "Starting Shaney",
        "disconnected",
        "resumed",
        f"Joined server {other}",
        "Stopped",
    ):
        assert event in bot.output
    assert "private words" not in bot.output and status()[0] == 1


def test_the_version(shaney):
    assert shaney("--version").stdout == f"Shaney {version('shaney')}\n"


def test_backups_go_to_a_folder_or_to_standard_output(shaney, tmp_path):
    (tmp_path / "a.txt").write_text("some words")
    shaney("import", "a.txt", *INTO)
    assert [shaney("backup", target).returncode for target in ("kept/", "kept")] == [0, 0]
    assert len(list(tmp_path.glob("kept/shaney-20*.db"))) == 2
    piped = subprocess.check_output([SHANEY, "backup", "-"], cwd=tmp_path, env=environment())
    assert piped.startswith(b"SQLite format 3") and not (tmp_path / "-").exists()


def test_a_new_key_opens_everything_and_imports_are_still_recognised(shaney, tmp_path, settings):
    (tmp_path / "a.txt").write_text("\n".join(CHAT))
    old, key_file = (
        variables(settings),
        tmp_path / ("new.key" if settings.key else "data/shaney.key"),
    )
    shaney("import", "a.txt", *INTO, **old)
    old["SHANEY_KEY"] = settings.key or key_file.read_text().strip()
    server = Server(1, frozenset(["piano"]), language="sv", allowed=frozenset(["sambo"]))
    with open_store(settings) as store:
        store.write(save_server, server)
    assert "--key-file" in shaney("rekey", "--yes", **old).stderr
    options = ["--key-file", key_file] if settings.key else []
    assert "Old backups" in shaney("rekey", "--yes", *options, **variables(settings)).stderr
    new = old | {"SHANEY_KEY": key_file.read_text().strip()}
    assert "not the key" in shaney("export", "--channel", 10, **old).stderr
    assert "Learned 0" in shaney("import", "a.txt", *INTO, **new).stdout
    with open_store(replace(settings, key=new["SHANEY_KEY"])) as store:
        assert stored(store) == CHAT and store.read(all_servers) == [server]
    assert key_file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_killed_rekey_leaves_a_store_that_opens(shaney, tmp_path, when):
    (tmp_path / "a.txt").write_text("some words")
    shaney("import", "a.txt", *INTO)
    old_key = (tmp_path / "data/shaney.key").read_text()
    command = [sys.executable, "-c", KILLED_REKEY.replace("WHEN", when), "rekey", "--yes"]
    assert subprocess.run(command, cwd=tmp_path, env=environment()).returncode == -signal.SIGKILL
    assert "some words" in shaney("export", "--channel", 10).stdout
    assert ((tmp_path / "data/shaney.key").read_text() == old_key) == (when == "before")


def test_the_first_run_s_steps_are_in_an_order_that_the_portal_allows():
    assert STEPS.index("Install Link to None") < STEPS.index("switch off Public Bot")


def test_the_service_and_its_commands_find_the_database_s_password(shaney, postgres, tmp_path):
    root = Path(__file__).parents[2]
    unit, script, manual = (
        (root / name).read_text()
        for name in ("config/shaney.service", "config/shaney.sh", "docs/operating.md")
    )
    name, path = re.search(r"^Environment=(\w+)=(/var/lib/shaney/.+)$", unit, re.M).groups()
    assert f"\nexport {name}={path}\n" in script and path in manual
    (tmp_path / "a.txt").write_text("some words")
    (file := tmp_path / "passwords").touch(mode=0o600)
    file.write_text("*:*:*:guarded:turnip\n")
    url = postgres.new_database_with_password("turnip")
    given = {"SHANEY_DATABASE_URL": url, "SHANEY_KEY": new_key()}
    assert "no password" in shaney("import", "a.txt", *INTO, **given).stderr
    assert "Learned 1" in shaney("import", "a.txt", *INTO, **given, **{name: file}).stdout


def test_numpy_is_kept_to_one_thread(tmp_path):
    program = """
import atexit, threadpoolctl
from shaney.cli import main
atexit.register(lambda: print({pool["num_threads"] for pool in threadpoolctl.threadpool_info()}))
main()
"""
    command = [sys.executable, "-c", program, "babble"]
    asking_for_two = environment(OPENBLAS_NUM_THREADS=2)
    output = subprocess.check_output(command, cwd=tmp_path, env=asking_for_two, text=True)
    pools = output.splitlines()[-1]
    assert pools == "{1}" or (pools == "set()" and sys.platform == "darwin")  # A Mac has no pool.
