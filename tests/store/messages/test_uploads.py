from dataclasses import replace

import pytest

from shaney.models import PendingUpload, Reason
from shaney.store.cipher import Cipher, new_key
from shaney.store.messages import feed, gate, uploads
from shaney.store.rekey import reseal
from shaney.wording import Outcome
from tests.helpers import AUTHOR, CHANNEL, GUILD, enable, erase, message, stored

FIRST, SECOND = 1, 2


def uploaded(second, **more):
    return message(second, f"uploaded {second}", imported=True, uploaded=True, **more)


def discard(store, upload_id):
    while store.write(uploads.discard_step, upload_id):
        pass


@pytest.fixture(autouse=True)
def half_uploaded(store):
    enable(store)
    store.write(gate.admit, [message(1, "there before")])
    store.write(uploads.begin, PendingUpload(FIRST, GUILD, CHANNEL, CHANNEL))
    store.write(uploads.write, FIRST, [uploaded(1), uploaded(2), uploaded(3, author=7)])


def test_an_upload_counts_only_once_it_is_finished_and_then_for_good(store):
    assert stored(store) == ["there before"]
    assert len(store.read(feed.newest, CHANNEL, 9)) == 1
    assert len(store.read(feed.older, [CHANNEL], feed.NEWEST, 9)[0]) == 1
    store.write(uploads.finish, FIRST)
    discard(store, FIRST)
    assert stored(store) == ["there before", "uploaded 2", "uploaded 3"]


@pytest.mark.parametrize("reason", [Reason.RESET, Reason.FORGET, Reason.CHANNEL_GONE])
def test_an_erasure_in_its_channel_cancels_it_even_at_the_last_moment(store, reason):
    erase(store, reason, channel_ids=[11])
    assert store.write(uploads.note_written, FIRST, 2)
    erase(store, reason, channel_ids=[CHANNEL], author_id=999)
    assert [each.learned for each in store.read(uploads.unfinished)] == [None]
    assert store.write(uploads.write, FIRST, [uploaded(4)]) is None
    assert not store.write(uploads.note_written, FIRST, 2)
    assert not store.write(uploads.finish, FIRST)


def test_an_opt_out_takes_only_that_members_part(store):
    erase(store, Reason.OPT_OUT, author_id=AUTHOR)
    store.write(uploads.write, FIRST, [uploaded(4), uploaded(5, author=7)])
    store.write(uploads.finish, FIRST)
    assert stored(store) == ["uploaded 3", "uploaded 5"]


def test_discarding_it_loses_nothing_that_came_another_way(store):
    assert store.write(gate.admit, [message(2, "from Discord")]) == {Outcome.LEARNED: 1}
    store.write(uploads.begin, PendingUpload(SECOND, GUILD, CHANNEL, CHANNEL))
    assert store.write(uploads.write, SECOND, [uploaded(3)]) == {Outcome.LEARNED: 1}
    store.write(uploads.finish, SECOND)
    discard(store, FIRST)
    assert stored(store) == ["there before", "from Discord", "uploaded 3"]
    assert store.read(uploads.unfinished) == []


def test_a_new_key_opens_an_upload_that_was_unfinished(store):
    cipher = Cipher(new_key(), "A new key")
    store.write(reseal, cipher, lambda _: None)
    store.write(uploads.finish, FIRST)
    assert len(stored(replace(store, cipher=cipher))) == 3
