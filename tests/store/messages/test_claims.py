import pytest

from shaney.models import Place, Reason, Selection
from shaney.store import progress
from shaney.store.messages import gate, selections
from tests.helpers import CHANNEL, GUILD, at, enable, erase, message, stored

THREAD = at(1)  # A thread has the id of the message that it was started from.
ITSELF, ITS_THREAD = (Place(GUILD, CHANNEL, key) for key in (CHANNEL, THREAD))


def import_thread(store, places):
    enable(store)
    store.write(gate.admit, [message(1, imported=True)])  # Earlier, and with no claim.
    exported = [message(second, imported=True, claimed_thread_id=THREAD) for second in (1, 2)]
    store.write(gate.admit, exported)
    assert store.read(progress.channels_with_claims, [CHANNEL, 11]) == [CHANNEL]
    while store.write(progress.settle_claims, CHANNEL, places):
        pass


@pytest.mark.parametrize(
    ("places", "origins"),
    [
        ([ITSELF, ITS_THREAD], [(True, None), (True, THREAD)]),
        ([ITS_THREAD], [(True, THREAD), (True, THREAD)]),
        ([ITSELF], [(False, None), (False, None)]),
    ],
    ids=["a thread", "a forum post", "somewhere else"],
)
def test_a_claim_holds_only_for_a_thread_that_discord_lists(store, places, origins):
    import_thread(store, places)
    kept = store.read(selections.by_text_id, Selection([CHANNEL]))
    assert [(kept[key].is_from_here, kept[key].thread_id) for key in sorted(kept)] == origins
    assert not store.read(progress.channels_with_claims, [CHANNEL])


def test_a_deleted_thread_takes_no_real_message_that_a_file_put_in_it(store):
    enable(store, 11)
    store.write(gate.admit, [message(2, "the real one", channel=11)])
    import_thread(store, [ITS_THREAD])
    erase(store, Reason.THREAD_GONE, thread_id=THREAD)
    assert (stored(store), stored(store, 11)) == ([], ["the real one"])
