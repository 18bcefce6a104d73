"""Who may write: one process at a time, and on PostgreSQL only the one that has the shards."""

import threading
import time

import psycopg
import pytest

from shaney.config import Settings, Shards
from shaney.errors import StorageError
from shaney.store import locks
from shaney.store.cipher import new_key
from shaney.store.locks import lock_shards
from shaney.store.messages import texts
from shaney.store.opening import open_store
from shaney.store.settings import all_channels
from shaney.store.store import _WRITE_LOCK
from tests.helpers import enable


def test_a_checkpoint_and_a_write_never_overlap(tmp_path):
    settings = Settings(data_dir=tmp_path)
    with open_store(settings, create=True) as one, open_store(settings, patience=0.02) as other:
        with one.database.write_lock(), pytest.raises(StorageError, match="locked"):
            enable(other)
        with one.database.writing(), pytest.raises(StorageError, match="locked"):
            texts.scrub(other)
        enable(other)


@pytest.mark.parametrize("has_rival", [True, False])
def test_dropped_locks_are_taken_again_unless_a_rival_has_been_and_gone(
    postgres, monkeypatch, has_rival
):
    settings = Settings(database_url=postgres.new_database(), key=new_key())
    is_awake, is_lost, beat = threading.Event(), threading.Event(), locks._beat
    monkeypatch.setattr(locks, "HEARTBEAT_SECONDS", 0.02)
    monkeypatch.setattr(
        locks, "_beat", lambda connection: not is_awake.is_set() or beat(connection)
    )
    with (
        open_store(settings, create=True) as store,
        open_store(settings) as other,
        lock_shards(store.database, Shards(2, (0, 1)), is_lost.set),
    ):
        with psycopg.connect(settings.database_url) as admin:  # As a restart would.
            admin.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks JOIN pg_database "
                "ON oid = database WHERE locktype = 'advisory' AND datname = current_database()"
            )
        if has_rival:
            with lock_shards(other.database, Shards(4, (3,))):
                pass
            with pytest.raises(StorageError, match="taken over"):
                enable(store)
        is_awake.set()
        deadline = time.monotonic() + 20
        while not (is_lost.wait(0.01) or locks.is_in_use(other.database)):
            assert time.monotonic() < deadline
        assert is_lost.is_set() == has_rival
        if not has_rival:
            enable(store)


def test_a_writer_that_froze_within_a_statement_loses_its_turn(postgres, monkeypatch):
    settings = Settings(database_url=postgres.new_database(), key=new_key())
    with open_store(settings, create=True) as frozen, open_store(settings, patience=0.1) as other:
        with frozen.database.connect() as connection:
            driver = connection.connection.driver_connection.pgconn
            driver.enter_pipeline_mode()  # Unless it is synced, the statement never ends.
            driver.send_query_params(b"SELECT pg_advisory_xact_lock(%d)" % _WRITE_LOCK, [])
            driver.send_flush_request()
            driver.flush()
            driver.get_result()
            with pytest.raises(StorageError):
                enable(other)
            monkeypatch.setattr("shaney.store.store.SILENT_SECONDS", 0.1)
            enable(other)
            connection.invalidate()
        assert other.read(all_channels)


def test_a_successor_outwaits_a_rival_that_froze_in_a_write(postgres, monkeypatch):
    settings = Settings(database_url=postgres.new_database(), key=new_key())
    with open_store(settings, create=True) as frozen, open_store(settings, patience=0.1) as other:
        with frozen.database.writing() as connection:
            shown = connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout")
            assert shown.scalar() == "45s"
        monkeypatch.setattr("shaney.store.store.SILENT_SECONDS", 0.5)
        with (
            pytest.raises(StorageError),
            frozen.database.writing(),
            lock_shards(other.database, Shards()),
        ):
            enable(other)
        assert other.read(all_channels)
