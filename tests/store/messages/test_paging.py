"""Reading several channels a page at a time: nothing is missed, and no page costs a whole scan."""

from random import Random

import pytest
from sqlalchemy import event

from shaney.engine.erasing import Search, _search_step
from shaney.models import PendingUpload, Selection
from shaney.store.messages import feed, gate, uploads
from tests.helpers import CHANNEL, GUILD, at, enable, message

CHANNELS, ELSEWHERE = list(range(10, 20)), 99
PAGE = 50
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class
    WHERE relname LIKE ANY (ARRAY['messages%%', 'texts%%'])
"""


def say(store, channel_ids, first=1):
    """Store a message in each of these channels in turn, and return them."""
    for channel_id in set(channel_ids):
        enable(store, channel_id)
    said = [message(second, channel=each) for second, each in enumerate(channel_ids, first)]
    for start in range(0, len(said), gate.MAX_BATCH):
        store.write(gate.admit, said[start : start + gate.MAX_BATCH], asked=True)
    return said


def forwards(session):
    after, has_more, ids = 0, True, []
    while has_more:
        page, has_more = feed.added(session, CHANNELS, after, PAGE)
        ids += [each.id for each in page]
        after = page[-1].key if page else after
    return ids


def backwards(session):
    reach, ids = feed.NEWEST, []
    while reach != feed.OLDEST:
        page, reach = feed.older(session, CHANNELS, reach, PAGE // len(CHANNELS))
        ids += [each.id for each in page]
    return sorted(ids)


def latest(session):
    return [each.id for each in feed.added(session, CHANNELS, 0, PAGE, is_last=True)[0]]


def searching(session):
    search = Search(Selection(CHANNELS), "words")
    while _search_step(session, search):
        pass
    return sorted(search.found)


def work(session, read):
    """Count the instructions that SQLite runs, in hundreds, or the rows that PostgreSQL reads."""
    if session.sql.dialect.name == "sqlite":
        steps, driver = [], session.sql.connection.driver_connection
        driver.set_progress_handler(lambda: steps.append(1), 100)
        read(session)
        driver.set_progress_handler(None, 1)
        return len(steps)
    before = session.sql.exec_driver_sql(ROWS_READ).scalar()
    read(session)
    return session.sql.exec_driver_sql(ROWS_READ).scalar() - before


def test_pages_miss_nothing_however_the_talk_is_spread(store):
    rng = Random(1)
    bursts = [CHANNELS, [ELSEWHERE], CHANNELS[:1], CHANNELS + [ELSEWHERE] * 90, [ELSEWHERE]]
    said = say(store, [each for burst in bursts for each in rng.choices(burst, k=400)])
    ids = [each.id for each in said if each.channel_id != ELSEWHERE]
    for read in (forwards, backwards, searching):
        assert store.read(read) == ids
    assert store.read(latest) == ids[::-1][:PAGE]


def test_a_search_sees_an_unfinished_upload_and_a_chain_does_not(store):
    say(store, [CHANNEL])
    store.write(uploads.begin, PendingUpload(1, GUILD, CHANNEL, CHANNEL))
    store.write(uploads.write, 1, [message(2, imported=True, uploaded=True)])
    assert store.read(searching) == [at(1), at(2)]
    for read in (forwards, backwards, latest):
        assert store.read(read) == [at(1)]


def test_ten_times_the_messages_cost_ten_times_as_much_to_read(store):
    def costs():
        if not store.database.file:
            store.database.maintain("ANALYZE")  # As PostgreSQL does by itself.
        return [store.read(work, read) for read in (forwards, backwards, searching, latest)]

    said = say(store, CHANNELS * 100)
    small = costs()
    say(store, CHANNELS * 900, first=len(said) + 1)
    for before, after, limit in zip(small, costs(), [12, 12, 12, 1.2], strict=True):
        assert 0 < after < limit * before


@pytest.mark.parametrize("count", [1, 10])
def test_a_page_of_older_messages_takes_no_statement_for_each_channel(store, count):
    say(store, CHANNELS * 10)
    statements = []
    with store.reading() as session:
        event.listen(session.sql, "before_cursor_execute", lambda *_: statements.append(1))
        feed.older(session, CHANNELS[:count], feed.NEWEST, 5)
    assert len(statements) == 3
