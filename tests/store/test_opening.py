import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import select, text

from shaney.config import Settings, Shards
from shaney.errors import ShaneyError
from shaney.models import Backfill, Channel, LogEntry, Member, Message, Server
from shaney.store import locks, progress
from shaney.store.backups import back_up, copy_store
from shaney.store.cipher import Cipher, new_key
from shaney.store.journal import add_log_entry, newest_log_entries
from shaney.store.locks import is_in_use, lock_shards
from shaney.store.messages import gate
from shaney.store.opening import migrate, open_store
from shaney.store.rekey import reseal
from shaney.store.schema import FORMAT, messages, metadata
from shaney.store.settings import all_channels, all_servers, find_member
from shaney.store.store import Database, locate
from shaney.wording import Outcome
from tests.helpers import enable, message, stored
from tests.store import format_1

FORMATS = Path(__file__).with_name("formats")
FORMATS_KEY = "A" * 43 + "="


@pytest.fixture(autouse=True)
def quick_heartbeat(monkeypatch):
    monkeypatch.setattr(locks, "HEARTBEAT_SECONDS", 0.05)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_whole(store):
    """What each file in `formats` holds."""
    assert stored(store, 10) == ["from a file", "plain words", "猫 in a thread, edited"]
    assert store.read(all_channels) == [Channel(10, 1, True, True, 60_000_000, 0.1, 0, 5)]
    assert store.read(progress.mark, 10) == 400
    assert store.read(find_member, 21).opted_out
    assert store.read(find_member, 20) == Member(20, imitation=True)
    assert store.read(all_servers) == [Server(1, frozenset(["a blocked phrase"]))]
    assert store.read(progress.all_backfills) == [Backfill(10, 500, 10, None, 10, 110, 3, 2)]
    for key, verdict in [(130, Outcome.ERASED), (250, Outcome.UNINVITED), (600, Outcome.LEARNED)]:
        late = Message(key, 1, 10, None, 20, 9, "late")
        assert store.write(gate.admit, [late], asked=True) == {verdict: 1}


@pytest.fixture(params=sorted(path.stem for path in FORMATS.iterdir()))
def released(request, tmp_path):
    (tmp_path / "old").mkdir()
    with closing(sqlite3.connect(tmp_path / "old" / "shaney.db")) as database:
        database.executescript((FORMATS / f"{request.param}.sql").read_text())
    with open_store(Settings(data_dir=tmp_path / "old", key=FORMATS_KEY)) as store:
        yield store


def test_every_released_format_opens_whole(released):
    with released.reading() as session:
        assert compare_metadata(MigrationContext.configure(session.sql), metadata) == []
    assert_whole(released)


def test_a_copy_and_a_backup_of_it_carry_everything(released, settings, tmp_path):
    target = locate(settings.database_url, tmp_path)
    copy_store(released, target, lambda _: None)
    with pytest.raises(ShaneyError, match="already holds"):
        copy_store(released, target, lambda _: None)
    (tmp_path / "restored").mkdir()
    with open_store(Settings(database_url=str(target), key=FORMATS_KEY)) as moved:
        back_up(moved, tmp_path / "restored" / "shaney.db", lambda _: None)
        assert_whole(moved)
    with open_store(Settings(data_dir=tmp_path / "restored", key=FORMATS_KEY)) as restored:
        assert_whole(restored)


def test_a_new_store_has_the_schema_and_the_newest_format(store):
    with store.reading() as session:
        context = MigrationContext.configure(session.sql)
        assert context.get_current_revision() == FORMAT
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize(("old", "lacks_index"), [("1", False), ("2", False), ("2", True)])
def test_an_older_format_keeps_its_messages_and_gains_every_index(
    settings, tmp_path, old, lacks_index
):
    config = Config()
    config.set_main_option("script_location", "shaney.store:migrations")
    url = locate(settings.database_url, tmp_path)
    columns = "sequence, id, guild_id, channel_id, time, version, imported"
    with closing(Database(url, 5)) as database, database.writing() as connection:
        config.attributes["connection"] = connection
        with Operations.context(MigrationContext.configure(connection)):
            format_1.create_tables()
        command.stamp(config, "1")
        row = "1, 7, 1, 10, 0, 0, true, 'sealed'"
        connection.execute(text(f"INSERT INTO messages ({columns}, text) VALUES ({row})"))
        command.upgrade(config, old)
        if lacks_index:
            connection.execute(text("DROP INDEX messages_from_discord"))
        migrate(connection)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        kept = select(messages.c["id", "imported", "is_from_here", "upload_id"])
        assert connection.execute(kept).all() == [(7, True, False, None)]


def test_a_newer_format_is_refused(store, settings):
    store.write(
        lambda session: session.sql.execute(text("UPDATE alembic_version SET version_num = '99'"))
    )
    with pytest.raises(ShaneyError, match="newer"), open_store(settings, create=True):
        pass
    assert (
        store.read(lambda session: session.sql.scalar(text("SELECT * FROM alembic_version")))
        == "99"
    )


def test_a_wrong_key_is_refused(store, settings):
    wrong = replace(settings, key=new_key())
    with pytest.raises(ShaneyError, match="not the key"), open_store(wrong, create=True):
        pass


@pytest.mark.parametrize(
    "key", [None, new_key(), "too short"], ids=["missing", "wrong", "malformed"]
)
def test_without_its_key_a_store_is_left_untouched(tmp_path, key):
    with open_store(Settings(data_dir=tmp_path), create=True):
        (tmp_path / "shaney.key").unlink()
    before = contents(tmp_path)
    with (
        pytest.raises(ShaneyError, match="key"),
        open_store(Settings(data_dir=tmp_path, key=key), create=True),
    ):
        pass
    assert contents(tmp_path) == before


def test_the_data_folder_is_private(tmp_path):
    with open_store(Settings(data_dir=tmp_path / "data"), create=True) as store:
        enable(store)
        assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_a_store_is_created_only_on_request(settings):
    with pytest.raises(ShaneyError, match="no store"), open_store(settings):
        pass
    assert not settings.data_dir.exists()


def test_many_may_create_a_store_at_once(settings):
    def start(second):
        with open_store(settings, create=True) as store:
            enable(store)
            store.write(gate.admit, [message(second)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start, range(1, 5)))
    with open_store(settings) as store:
        assert len(stored(store)) == 4


@pytest.mark.parametrize(
    ("other", "overlaps"),
    [
        (Shards(), True),
        (Shards(4, (1, 2)), True),
        (Shards(2, (1,)), True),
        (Shards(4, (2, 3)), False),
    ],
)
def test_two_bots_may_share_a_store_but_no_shard(store, other, overlaps):
    with lock_shards(store.database, Shards(4, (0, 1))):
        refusal = pytest.raises(ShaneyError, match="already running") if overlaps else nullcontext()
        with refusal, lock_shards(store.database, other):
            pass
    with lock_shards(store.database, other):
        assert is_in_use(store.database)


def test_a_silent_holder_is_taken_over_and_other_programs_locks_are_ignored(postgres, monkeypatch):
    monkeypatch.setattr(locks, "SILENT_SECONDS", 0.5)
    url, is_lost = postgres.new_database(), threading.Event()
    with (
        open_store(Settings(database_url=url, key=new_key()), create=True) as store,
        psycopg.connect(url) as other_program,
    ):
        other_program.execute("SELECT pg_advisory_lock(1, 0), pg_advisory_lock(7)")
        beat, frozen = locks._beat, []

        def beat_unless_first(connection):
            frozen[:] = frozen or [connection]
            return (connection is frozen[0] and not has_woken.is_set()) or beat(connection)

        has_woken = threading.Event()
        monkeypatch.setattr(locks, "_beat", beat_unless_first)
        with (
            lock_shards(store.database, Shards(), is_lost.set),
            lock_shards(store.database, Shards()),
        ):
            has_woken.set()
            assert is_lost.wait(20)


def test_a_sqlite_that_is_too_old_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(ShaneyError, match=r"SQLite 3\.35"), open_store(Settings(data_dir=tmp_path)):
        pass


def test_a_rekey_carries_everything_and_stops_a_writer_with_the_old_key(released, tmp_path):
    entry = LogEntry(1, 1, 1, 20, released.clock(), "block", "a word")
    released.write(add_log_entry, entry)
    key = new_key()
    released.write(reseal, Cipher(key, "new"), lambda _: None)
    with pytest.raises(ShaneyError, match="not the key"):
        released.write(gate.admit, [Message(700, 1, 10, None, 20, 9, "late")])
    with open_store(Settings(data_dir=tmp_path / "old", key=key)) as store:
        assert_whole(store)
        assert store.read(newest_log_entries, 1, [1], 9) == [entry]
        assert store.cipher.fingerprint("x") == released.cipher.fingerprint("x")


def test_a_rekeyed_store_keeps_its_fingerprints_from_the_moment_it_is_migrated(tmp_path):
    first_key = new_key()
    with closing(sqlite3.connect(tmp_path / "shaney.db")) as database, database:
        database.executescript((FORMATS / "2.sql").read_text())
        sealed = Cipher(FORMATS_KEY, "present").seal_one(first_key)
        database.execute("UPDATE state SET id_key = ?", [sealed])
    with open_store(Settings(data_dir=tmp_path, key=FORMATS_KEY)) as store:
        assert store.cipher.fingerprint("x") == Cipher(first_key, "first").fingerprint("x")
