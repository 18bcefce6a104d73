from dataclasses import replace
from itertools import permutations

import pytest

from shaney.clock import DAY, time_of
from shaney.models import Deletion, Erasure, Reason, Selection, Server
from shaney.store.messages import erasures, feed, gate, removals
from shaney.store.settings import (
    note_presence,
    opt_in,
    opt_out,
    save_server,
    servers_long_gone,
    sync_presence,
)
from shaney.wording import Outcome
from tests.helpers import AUTHOR, CHANNEL, GUILD, at, enable, erase, message, stored


@pytest.fixture(autouse=True)
def enabled(store):
    enable(store)


def verdict(store, one, asked=False):
    (found,) = store.write(gate.admit, [one], asked=asked)
    return found


def test_a_message_is_stored_once_a_channel_and_as_written(store):
    enable(store, 11)
    text = "'); DROP TABLE messages; -- 猫 %s"
    store.write(gate.admit, [message(1, text), message(1, text), message(1, text, channel=11)])
    assert verdict(store, message(1, text)) == Outcome.KNOWN
    erase(store, channel_ids=[11])
    assert (stored(store), stored(store, 11)) == ([text], [])


@pytest.mark.parametrize("last", ["third", ""])
def test_the_newest_version_wins_in_any_order(store, last):
    for second, order in enumerate(permutations(range(3)), 1):
        for version in order:
            verdict(store, message(second, ["first", "second", last][version], version=version))
    assert stored(store) == ([last] * 6 if last else [])


def test_nothing_comes_from_uninvited_places_or_times(store):
    enable(store, second=10, enabled=False)
    enable(store, second=20)
    assert verdict(store, message(1, channel=99), asked=True) == Outcome.UNINVITED
    assert verdict(store, message(15), asked=True) == Outcome.UNINVITED
    assert (
        verdict(store, replace(message(15), id=7, imported=True), asked=True) == Outcome.UNINVITED
    )
    assert verdict(store, message(-5)) == Outcome.UNINVITED
    assert verdict(store, message(-5), asked=True) == Outcome.LEARNED
    assert verdict(store, message(5)) == verdict(store, message(25)) == Outcome.LEARNED


def test_an_opt_out_holds_for_imports_and_opting_in_restores_nothing(store):
    store.write(opt_out, AUTHOR)
    assert verdict(store, message(1, imported=True), asked=True) == Outcome.OPTED_OUT
    store.write(opt_in, AUTHOR, at(10))
    assert verdict(store, message(1), asked=True) == Outcome.OPTED_OUT
    assert verdict(store, message(11)) == Outcome.LEARNED


def test_a_deletion_keeps_out_a_message_that_comes_later(store):
    store.write(removals.apply_deletion, Deletion(GUILD, None, [at(1)]))
    assert verdict(store, message(1, thread=77)) == Outcome.ERASED


def test_after_a_reset_only_what_is_asked_for_comes_back(store):
    store.write(gate.admit, [message(1), message(2)])
    _, reset = store.write(
        erasures.begin, Erasure(Reason.RESET, Selection([CHANNEL]), GUILD, at(10))
    )
    store.write(gate.admit, [message(2, "edited meanwhile", version=1), message(11, "new")])
    store.write(erasures.step, reset)
    assert stored(store) == ["new"]
    assert verdict(store, message(1)) == Outcome.UNINVITED
    assert verdict(store, message(1), asked=True) == Outcome.LEARNED


def test_retention_spares_imports(store, clock):
    store.write(gate.admit, [message(1, "live"), message(2, "imported", imported=True)])
    enable(store, retention=DAY)
    clock.ahead = 2 * DAY
    erase(store, Reason.EXPIRY, channel_ids=[CHANNEL], expired_at=time_of(at(9)))
    assert verdict(store, message(1), asked=True) == Outcome.EXPIRED
    assert stored(store) == ["imported"]


def test_a_deleted_thread_lets_nothing_more_in(store):
    erase(store, Reason.THREAD_GONE, thread_id=77)
    assert verdict(store, message(1, thread=77), asked=True) == Outcome.ERASED
    assert verdict(store, message(1, thread=78)) == Outcome.LEARNED


def test_the_feed_tells_each_change_once_and_forgets_its_log_after_a_day(store, clock):
    store.write(gate.admit, [message(1, "one"), message(2, "two")])
    cursor = store.read(feed.cursor)
    verdict(store, message(1, "edited", version=1))
    with store.reading() as session:
        page, _ = feed.added(session, [CHANNEL], cursor.added, 9)
        assert [added.text for added in page] == ["edited"]
        assert [row.message_id for row in feed.removed(session, [CHANNEL], cursor.removed, 9)] == [
            at(1)
        ]
        assert feed.has_changed(session, [CHANNEL], cursor)
        assert not feed.has_changed(session, [CHANNEL], feed.cursor(session))
    assert store.write(removals.prune_log) == 0
    clock.ahead = 2 * DAY
    assert store.write(removals.prune_log) == 1


def test_a_roll_call_concerns_only_this_bot_and_its_own_shards(store, clock):
    for guild_id, bot_id in [(1, 7), (2, 7), (3, 7), (4, 8)]:
        store.write(save_server, Server(guild_id))
        store.write(note_presence, bot_id, [guild_id])
    store.write(sync_presence, 7, {1}, lambda guild_id: guild_id != 3)
    clock.ahead = 8 * DAY
    assert (store.read(servers_long_gone, 7), store.read(servers_long_gone, 8)) == ([2], [])
