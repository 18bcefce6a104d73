from dataclasses import replace
from itertools import permutations

import pytest

from shaney.clock import DAY, time_of
from shaney.store import channels, erasing, feed, gate, guilds, history, members
from shaney.store.gate import Verdict
from shaney.store.models import Backfill, Deletion, Place
from shaney.store.selection import Selection
from tests.helpers import AUTHOR, CHANNEL, GUILD, at, message, stored

HERE = Place(GUILD, CHANNEL, CHANNEL)


@pytest.fixture(autouse=True)
def enabled(store):
    store.write(channels.enable, GUILD, CHANNEL, at(0), 0)


def verdict(store, one, asked=False):
    (found,) = store.write(gate.admit, [one], asked=asked)
    return found


def test_a_message_is_stored_once_a_channel_and_as_written(store):
    store.write(channels.enable, GUILD, 11, at(0), 0)
    text = "'); DROP TABLE messages; -- 猫 %s"
    store.write(gate.admit, [message(1, text), message(1, text), message(1, text, channel=11)])
    assert verdict(store, message(1, text)) == Verdict.KNOWN
    store.write(erasing.delete_messages, Deletion(Place(GUILD, 11, 11), [at(1)]))
    assert (stored(store), stored(store, 11)) == ([text], [])


@pytest.mark.parametrize("last", ["third", ""])
def test_the_newest_version_wins_in_any_order(store, last):
    for second, order in enumerate(permutations(range(3)), 1):
        for version in order:
            verdict(store, message(second, ["first", "second", last][version], version=version))
    assert stored(store) == [last] * 6 * bool(last)


def test_nothing_comes_from_uninvited_places_or_times(store):
    store.write(channels.disable, CHANNEL, at(10), caught_up=True)
    store.write(channels.enable, GUILD, CHANNEL, at(20), 0)
    assert verdict(store, message(1, channel=99), asked=True) == Verdict.UNINVITED
    assert verdict(store, message(15), asked=True) == Verdict.UNINVITED
    assert (
        verdict(store, replace(message(15), id=7, imported=True), asked=True) == Verdict.UNINVITED
    )
    assert verdict(store, message(-5)) == Verdict.UNINVITED
    assert verdict(store, message(-5), asked=True) == Verdict.LEARNED
    assert verdict(store, message(5)) == verdict(store, message(25)) == Verdict.LEARNED


def test_an_opt_out_holds_for_imports_and_opting_in_restores_nothing(store):
    store.write(members.opt_out, AUTHOR)
    assert verdict(store, message(1, imported=True), asked=True) == Verdict.OPTED_OUT
    store.write(members.opt_in, AUTHOR, at(10))
    assert verdict(store, message(1), asked=True) == Verdict.OPTED_OUT
    assert verdict(store, message(11)) == Verdict.LEARNED


def test_an_interrupted_opt_out_can_be_found_and_finished(store):
    verdict(store, message(1))
    store.write(members.opt_out, AUTHOR)
    assert store.read(members.half_erased) == [AUTHOR]
    store.write(erasing.erase_step, Selection(author_id=AUTHOR), for_good=True)
    assert store.read(members.half_erased) == []


def test_after_a_reset_only_what_is_asked_for_comes_back(store):
    store.write(gate.admit, [message(1), message(2)])
    doomed = store.write(channels.begin_reset, GUILD, None, at(10))
    store.write(gate.admit, [message(2, "edited meanwhile", version=1), message(11, "new")])
    store.write(erasing.erase_step, doomed, for_good=False)
    assert stored(store) == ["new"]
    assert verdict(store, message(1)) == Verdict.UNINVITED
    assert verdict(store, message(1), asked=True) == Verdict.LEARNED


def test_retention_spares_imports(store, clock):
    store.write(gate.admit, [message(1, "live"), message(2, "imported", imported=True)])
    store.write(channels.change, CHANNEL, retention=DAY)
    clock.ahead = 2 * DAY
    store.write(erasing.erase_step, Selection([CHANNEL], expired_at=time_of(at(9))), for_good=False)
    assert verdict(store, message(1), asked=True) == Verdict.EXPIRED
    assert stored(store) == ["imported"]


def test_a_deleted_thread_lets_nothing_more_in(store):
    store.write(erasing.close_thread, Place(GUILD, CHANNEL, 77))
    assert verdict(store, message(1, thread=77), asked=True) == Verdict.ERASED
    assert verdict(store, message(1, thread=78)) == Verdict.LEARNED


def test_a_page_erases_only_what_it_proves_gone(store):
    older, gone, kept = message(1, "older"), message(3, "gone"), message(4, "kept")
    spared = [message(5, "imported", imported=True), message(6, "in a thread", thread=77)]
    store.write(gate.admit, [older, gone, kept, *spared])
    cursor = store.read(feed.cursor)
    verdict(store, message(7, "arrived since"))
    store.write(
        history.take_page, history.Page(HERE, [kept], {kept.id}, range(at(2), at(9)), cursor.added)
    )
    assert stored(store) == ["older", "kept", "imported", "in a thread", "arrived since"]


def test_a_backfill_that_was_ended_takes_no_more_pages(store):
    backfill = Backfill(CHANNEL, at(1), None, None, CHANNEL)
    page = history.Page(HERE, [message(-1)], {at(-1)}, range(0), 0)
    store.write(history.save_backfill, backfill)
    assert [store.write(history.advance_backfill, backfill, page)] == store.read(
        history.every_backfill
    )
    store.write(channels.begin_reset, GUILD, CHANNEL, at(2))
    assert store.write(history.advance_backfill, backfill, page) is None


def test_the_feed_tells_each_change_once_and_forgets_its_log_after_a_day(store, clock):
    store.write(gate.admit, [message(1, "one"), message(2, "two")])
    cursor = store.read(feed.cursor)
    verdict(store, message(1, "edited", version=1))
    with store.reading() as session:
        assert [m.text for batch in feed.added_since(session, CHANNEL, cursor) for m in batch] == [
            "edited"
        ]
        assert feed.erased_since(session, CHANNEL, cursor, 9) == [at(1)]
        changed, later = feed.changed_channels(session, cursor)
        assert changed == {CHANNEL} and feed.changed_channels(session, later)[0] == set()
    assert store.write(erasing.prune_log_step) == 0
    clock.ahead = 2 * DAY
    assert store.write(erasing.prune_log_step) == 1


def test_a_roll_call_concerns_only_this_bot_and_its_own_shards(store, clock):
    for guild_id, bot_id in [(1, 7), (2, 7), (3, 7), (4, 8)]:
        store.write(guilds.arrive, guild_id, bot_id)
    store.write(guilds.roll_call, 7, {1}, lambda guild_id: guild_id != 3)
    clock.ahead = 8 * DAY
    assert (store.read(guilds.long_gone, 7), store.read(guilds.long_gone, 8)) == ([2], [])
