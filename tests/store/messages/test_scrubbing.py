from random import Random

import psutil
import pytest
from sqlalchemy import select

from shaney.config import Settings
from shaney.store.messages import gate, texts
from shaney.store.messages.selections import WITH_TEXT
from shaney.store.opening import open_store
from shaney.store.schema import messages
from shaney.store.schema import texts as text_rows
from tests.helpers import enable, erase, message, stored


@pytest.fixture
def store(tmp_path):
    rng = Random(1)
    with open_store(Settings(data_dir=tmp_path), create=True) as store:
        enable(store)
        for start in range(0, 20_000, 2000):
            sizes = enumerate(rng.choices([5, 30, 60, 200, 900], k=2000), start)
            store.write(gate.admit, [message(n, "x" * k, author=1 + n % 12) for n, k in sizes])
        texts.scrub(store)
        yield store


def sealed(store):
    query = select(messages.c.author_id, text_rows.c.sealed).select_from(WITH_TEXT)
    return store.read(lambda session: session.sql.execute(query).all())


def on_disk(folder, rows):
    content = b"".join(path.read_bytes() for path in folder.iterdir())
    pieces = {content[at : at + 8] for at in range(0, len(content), 8)}
    return [row for row in rows if any(row.sealed[at : at + 8] in pieces for at in range(8))]


@pytest.mark.parametrize("compacts", [False, True])
def test_not_even_a_stray_copy_of_an_erased_text_is_left(store, tmp_path, monkeypatch, compacts):
    monkeypatch.setattr(texts, "_MIN_BYTES_COMPACTED", 0 if compacts else 10**9)
    rows, size = sealed(store), store.database.file.stat().st_size
    for author in range(1, 11):
        erase(store, author_id=author)
    kept = stored(store)
    texts.scrub(store)
    assert {row.author_id for row in on_disk(tmp_path, rows)} == {11, 12}
    assert (store.database.file.stat().st_size < size) == compacts and stored(store) == kept


def test_an_edit_writes_little_and_its_old_text_leaves_the_disk(store, tmp_path):
    first, before = min(sealed(store)[:1]), psutil.Process().io_counters().write_chars
    store.write(gate.admit, [message(0, "no typo", author=1, version=1)])
    texts.scrub(store)
    assert psutil.Process().io_counters().write_chars - before < 200_000
    assert first not in sealed(store) and not on_disk(tmp_path, [first])
