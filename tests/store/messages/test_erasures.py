import json
from dataclasses import fields, replace

from sqlalchemy import text

from shaney.models import Erasure, Reason, Selection
from shaney.store.messages import erasures

# As version 0.2.0 writes it.
STORED = (
    '{"channel_ids": [10, 11], "thread_id": 77, "author_id": 100, "ids": [5, 6], '
    '"since": 3, "expired_at": 4, "stored_by": 0}'
)
SELECTION = Selection(
    channel_ids=[10, 11],
    thread_id=77,
    author_id=100,
    ids=[5, 6],
    since=3,
    expired_at=4,
    stored_by=0,
)


def test_an_erasure_is_stored_in_the_released_form(store):
    store.write(erasures.begin, Erasure(Reason.FORGET, replace(SELECTION, stored_by=None), 1))
    with store.reading() as session:
        query = text("SELECT reason, guild_id, CAST(selection AS TEXT) FROM erasures")
        assert session.sql.execute(query).all() == [("forget", 1, STORED)]


def test_an_erasure_in_the_released_form_is_read_whole(store):
    insert = text(f"INSERT INTO erasures (reason, selection) VALUES ('forget', '{STORED}')")
    store.write(lambda session: session.sql.execute(insert))
    assert list(store.read(erasures.under_way).values()) == [Erasure(Reason.FORGET, SELECTION)]


def test_every_condition_of_a_selection_is_stored():
    """One that was left out would widen an erasure after a restart."""
    assert len(fields(Selection)) == len(json.loads(STORED))


def test_the_reasons_keep_their_stored_names():
    assert {"reset", "opt-out", "forget", "expiry", "thread gone", "channel gone"} <= set(Reason)
