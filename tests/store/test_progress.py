import pytest

from shaney.clock import FOREVER, time_of
from shaney.config import Settings
from shaney.models import Place, Selection
from shaney.store import progress
from shaney.store.messages import gate, selections
from tests.helpers import CHANNEL, GUILD, at, enable, message


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path / "data")


def steps(session, query, *arguments):
    """How many instructions SQLite runs for a query."""
    taken = []
    session.sql.connection.driver_connection.set_progress_handler(lambda: taken.append(1), 1)
    query(session, *arguments)
    session.sql.connection.driver_connection.set_progress_handler(None, 1)
    return len(taken)


@pytest.mark.parametrize(
    "lookup",
    [
        (progress.newest_in, Place(GUILD, CHANNEL, CHANNEL), FOREVER),
        (progress.newest_id, CHANNEL),
        (progress.oldest_id, CHANNEL),
        (progress.refs_before, CHANNEL, FOREVER, 100),
        (progress.refs_within, Place(GUILD, CHANNEL, CHANNEL), range(at(0), at(9999))),
        (selections.exists, Selection([CHANNEL], expired_at=time_of(at(9999)))),
    ],
    ids=lambda lookup: lookup[0].__name__,
)
def test_looking_for_discords_own_messages_does_not_wade_through_imports(store, lookup):
    enable(store)
    imported = [message(second, imported=True) for second in range(1, 1001)]
    store.write(gate.admit, imported, asked=True)
    assert 0 < store.read(steps, *lookup) < len(imported)


@pytest.mark.parametrize(
    "lookup",
    [
        (selections.exists, Selection([CHANNEL], expired_at=time_of(at(9999)))),
        (progress.newest_id, CHANNEL),
        (progress.channels_with_claims, [CHANNEL]),
    ],
    ids=lambda lookup: lookup[0].__name__,
)
def test_a_channels_own_export_neither_expires_nor_is_waded_through(store, lookup):
    enable(store)
    own = [message(second, imported=True, is_from_here=True) for second in range(1, 1001)]
    store.write(gate.admit, own, asked=True)
    assert not store.read(*lookup)
    assert 0 < store.read(steps, *lookup) < len(own)
