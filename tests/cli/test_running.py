"""The installed `shaney run` and `shaney doctor`, as processes."""

import asyncio
import os
import pty
import re
import shutil
import signal
import ssl
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from shaney.bot.login import Logins
from shaney.config import Settings
from shaney.store.cipher import new_key
from shaney.store.opening import open_store
from shaney.text.cleaning import clean
from tests.forking import SHANEY
from tests.helpers import stored
from tests.killing import kill_during_erasures, kill_under_load
from tests.loopback.gateway import TOKEN
from tests.loopback.process import environment
from tests.loopback.world import OTHER_MEMBER
from tests.shared import CHAT, SECRETS, SHARED, real_chat
from tests.waiting import until


def on_disk(folder, channel):
    with open_store(Settings(data_dir=folder)) as store:
        return stored(store, channel.id)


async def test_thousands_of_messages_through_a_restart(discord, room, spawn, tmp_path):
    chat = real_chat(5000) if SHARED.exists() else CHAT * 50
    bot = await (await spawn(forks=False)).ready()
    assert "permissions=274878008384" in bot.output and str(tmp_path / "data") in bot.output
    await discord.command(room, "shaney enable")
    for text in chat:
        discord.say(room, text)
    await discord.gateway.ping()
    assert await bot.stop(signal.SIGTERM) == 0
    assert on_disk(tmp_path / "data", room) == list(filter(None, map(clean, chat)))
    again = await (await spawn()).ready()
    # Its first answers may come from the newest messages alone, while the rest are loading.
    assert "printer" in " ".join([await discord.ask(room, "printer?") for _ in range(20)]).lower()
    second = await spawn()
    assert await second.exit_code() == 2 and "already running" in second.output
    assert await again.stop(signal.SIGINT) == 0
    assert TOKEN not in bot.output + again.output and "printer" not in bot.output + again.output


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"DISCORD_TOKEN": ""}, "New Application"),
        ({"DISCORD_TOKEN": "wrong"}, "Reset Token"),
        ({}, "Message Content Intent"),
        ({"SHANEY_DATA_DIR": "/dev/null/data"}, "set SHANEY_DATA_DIR"),
        ({"SHANEY_MEMROY_MB": "1"}, "Did you mean SHANEY_MEMORY_MB"),
    ],
)
async def test_a_fatal_fault_says_what_to_do(discord, spawn, variables, advice):
    discord.gateway.has_intent = False
    bot = await spawn(**variables)
    assert await bot.exit_code() == 2 and advice in bot.output


async def test_doctor_checks_each_part(discord, spawn, tmp_path):
    async def verdicts(**variables):
        doctor = await spawn("doctor", **variables)
        return await doctor.exit_code(), [line.split()[1] for line in doctor.output.splitlines()]

    assert await verdicts(DISCORD_TOKEN="wrong") == (2, ["FAILED", "skipped", "FAILED", "skipped"])
    with open_store(Settings(data_dir=tmp_path / "data"), create=True):
        assert await verdicts() == (0, ["ok", "ok", "note", "ok", "note", "ok", "ok", "note"])
    discord.gateway.has_intent = False
    discord.application = dict.fromkeys(["bot_public", "bot_require_code_grant"], True)
    discord.application["interactions_endpoint_url"] = "https://example.com"
    discord.application["privacy_policy_url"] = "https://example.com/privacy"
    discord.commands = [{"name": "babble"}]
    marks = ["ok", "FAILED", "FAILED", "FAILED", "note", "ok", "ok", "ok", "FAILED"]
    assert await verdicts(SHANEY_KEY=new_key()) == (2, marks)


async def test_doctor_gives_each_remedy(discord, spawn):
    discord.application = {"bot_public": True}
    discord.gateway.connects_to_refuse, discord.gateway.refusal_status = 1, 403
    discord.fail("list_commands", 403, code=50001)
    doctor = await spawn("doctor")
    assert await doctor.exit_code() == 2 and not discord.gateway.identifies
    for remedy in ("Install Link to None", "Privacy Policy URL", "firewall", "Guild Install"):
        assert remedy in doctor.output


async def test_doctor_numbers_the_steps_to_a_token(spawn):
    doctor = await spawn("doctor", DISCORD_TOKEN="")
    assert await doctor.exit_code() == 2
    assert re.findall(r"^  (\d)\. ", doctor.output, re.MULTILINE) == list("12345")


async def test_a_refused_handshake_is_explained_at_start(discord, spawn):
    discord.gateway.connects_to_refuse = 10**6
    bot = await spawn()
    await until(lambda: "refused the handshake with status 503" in bot.output)
    assert "outage" in bot.output and TOKEN not in bot.output and not bot.has_ended()


def self_signed(folder):
    key, now = Ed25519PrivateKey.generate(), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    pem = serialization.Encoding.PEM
    (folder / "server.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + builder.sign(key, None).public_bytes(pem)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    return context


@pytest.mark.parametrize(("command", "exit_code"), [("run", 1), ("doctor", 2)])
async def test_an_untrusted_certificate_is_explained(spawn, tmp_path, command, exit_code):
    server = await asyncio.start_server(lambda *_: None, "127.0.0.1", 0, ssl=self_signed(tmp_path))
    async with server:
        url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        child = await spawn(command, LOOPBACK_DISCORD=url)
        assert await child.exit_code() == exit_code
    assert "not trusted (self" in child.output and "Install Certificates" in child.output
    assert TOKEN not in child.output


async def test_with_few_logins_left_it_holds_back(discord, spawn):
    discord.logins["remaining"] = 10
    bot = await spawn()
    await until(lambda: "this one waits 86400 s" in bot.output)
    assert await bot.stop() == 0 and not discord.gateway.identifies


@pytest.mark.parametrize("shard_count", [1, 16])
def test_a_day_of_restarts_never_uses_up_the_logins(shard_count):
    left, seconds, waits = 1000, 86_400, []
    while seconds > 0:
        waits.append(Logins(1000, left, seconds * 1000).seconds_to_hold_back(shard_count))
        seconds, left = seconds - waits[-1] - 1, left - shard_count
    assert left > 0 and not any(waits[:40])


@pytest.mark.parametrize("pastes_token", [True, False])
async def test_the_first_run_on_a_terminal(discord, room, tmp_path, pastes_token):
    (tmp_path / ".env").write_text("# mine\nDISCORD_TOKEN=\nOTHER=kept")
    keyboard, terminal = pty.openpty()
    screen = bytearray()
    asyncio.get_running_loop().add_reader(keyboard, lambda: screen.extend(os.read(keyboard, 4096)))
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    variables = environment(discord, DISCORD_TOKEN="")
    child = await asyncio.create_subprocess_exec(
        SHANEY, "run", cwd=tmp_path, env=variables, start_new_session=True, **streams
    )

    async def answer(prompt, line):
        await until(lambda: prompt in screen)
        screen.clear()
        os.write(keyboard, f"{line}\n".encode())

    try:
        if pastes_token:
            await answer(b"Paste the token", "mistyped")
            await answer(b"Paste the token", TOKEN)
            await until(lambda: b"Ready as" in screen)
            assert TOKEN.encode() not in screen and (tmp_path / ".env").stat().st_mode & 0o077 == 0
            assert (tmp_path / ".env").read_text() == f"# mine\nOTHER=kept\nDISCORD_TOKEN={TOKEN}\n"
        else:
            await answer(b"Paste the token", "")
            await answer(b"> ", "PIANO")
            await until(lambda: b"piano" in screen)
            await answer(b"> ", "\x04")  # Ctrl-D
            await until(lambda: f"{SHANEY} chat FILE".encode() in screen)
            assert b"WhatsApp" in screen
            await child.wait()
    finally:
        if child.returncode is None:
            child.terminate()
        exit_code = await child.wait()
        asyncio.get_running_loop().remove_reader(keyboard)
    assert exit_code == 0


async def test_import_forget_and_backup_work_while_the_bot_runs(discord, room, spawn, tmp_path):
    await (await spawn()).ready()
    await discord.command(room, "shaney enable")
    for line in SECRETS:
        discord.say(room, line, OTHER_MEMBER)
    await discord.ask(room)
    (tmp_path / "chat.txt").write_text("\n".join(CHAT))
    await (
        await spawn("import", "chat.txt", "--guild", room.guild_id, "--channel", room.id)
    ).exit_code()
    assert "goose" in await discord.ask(room, "goose")
    await (await spawn("forget", "--user", OTHER_MEMBER)).exit_code()
    assert "zanzibar" not in await discord.ask(room, "zanzibar")

    (tmp_path / "restored").mkdir()
    backup = await spawn("backup", "restored/shaney.db")
    assert await backup.exit_code() == 0 and "Keep the key" in backup.output
    shutil.copy(tmp_path / "data/shaney.key", tmp_path / "restored")
    assert on_disk(tmp_path / "restored", room) == CHAT


async def test_kill_9_under_load_loses_nothing(discord, room, tmp_path):
    await kill_under_load(discord, room, tmp_path, kills=2, rng=Random(1))


async def test_an_erasure_finishes_after_kill_9(discord, tmp_path):
    kinds = ["reset", "forget phrase"]  # The soak has every kind.
    left_behind = await kill_during_erasures(discord, tmp_path, kinds, 4000, Random(1))
    assert any(left_behind), "no kill came in time to test anything"


async def test_two_shards_survive_a_kill_and_a_database_restart(discord, spawn, postgres):
    rooms = [discord.add_channel(discord.add_guild(shard, of=2)) for shard in range(2)]
    url, key = postgres.new_database(), new_key()

    async def start(shard):
        shared = {"SHANEY_DATABASE_URL": url, "SHANEY_KEY": key, "SHANEY_SHARD_COUNT": 2}
        return await (await spawn(**shared, SHANEY_SHARD_IDS=shard)).ready()

    _, second = await asyncio.gather(start(0), start(1))
    assert discord.requests["bulk_set_application_commands"] == 1
    for room in rooms:
        await discord.command(room, "shaney enable")
        for line in CHAT[:40]:
            discord.say(room, line)
    for line in SECRETS:
        discord.say(rooms[1], line, OTHER_MEMBER)
    assert "zanzibar" in await discord.ask(rooms[1], "zanzibar")
    await (await discord.command(rooms[0], "privacy optout", by=OTHER_MEMBER)).press()
    assert "zanzibar" not in await discord.ask(rooms[1], "zanzibar")

    await second.stop(signal.SIGKILL)
    await asyncio.to_thread(postgres.control, "stop")
    try:
        for room in rooms:
            for line in CHAT[40:]:
                discord.say(room, line)
        assert "Storage is failing" in (await discord.command(rooms[0], "shaney status")).text
    finally:
        await asyncio.to_thread(postgres.control, "start")
    await start(1)
    with open_store(Settings(database_url=url, key=key)) as store:
        await until(lambda: all(stored(store, room.id) == CHAT for room in rooms))
    for room in rooms:
        await discord.ask(room)
    assert [len(discord.posts_in(room)) for room in rooms] == [2, 4]
