import json
import threading

import pytest

from shaney.errors import ShaneyError
from shaney.imports import corpus, files, steps
from shaney.imports.options import Overrides
from shaney.imports.survey import Survey
from tests.imports.reading import zipped

LIMITS = files.Limits(entries=300, message_characters=100_000)
WHATSAPP = "1/1/24, 9:05 AM - Ann: hello\n"
BIG = 1_000_000


@pytest.fixture(autouse=True)
def _steps_end_only_by_size(monkeypatch):
    monkeypatch.setattr(steps, "_SECONDS_TO_WAIT", None)


def entry(name, content):
    return files.in_memory(name, content.encode() if isinstance(content, str) else content, LIMITS)


def opened(name, content, **overrides):
    return corpus.open_entry(entry(name, content), Overrides(**overrides))


def telegram(*chats):
    listed = [{"name": str(n), "messages": each} for n, each in enumerate(chats)]
    return json.dumps({"chats": {"list": listed}})


NO_RECORD = {
    "blank.txt": "hello\n" + (" " * 99 + "\n") * (BIG // 100),
    "empty rows.csv": "Content\n" + ("," * 99 + "\n") * (BIG // 100),
    "settings.json": json.dumps({"messages": [], "other": ["x" * 100] * (BIG // 100)}),
    "no messages.html": '<p class="chatlog__">' + ("<b>" + "x" * 93 + "</b>") * (BIG // 100),
    "before a first cue.vtt": "WEBVTT\n" + ("x" * 99 + "\n") * (BIG // 100),
}


@pytest.mark.parametrize("name", NO_RECORD)
def test_reading_pauses_where_a_file_gives_no_record(name):
    batches = list(opened(name, NO_RECORD[name], encoding="utf-8").batches(size=250))
    assert len(batches) >= BIG // 70_000
    assert sum(len(batch.records) for batch in batches) <= 1


def test_reading_pauses_while_it_looks_ahead_for_the_order_of_dates():
    content = WHATSAPP.replace("hello", "hello " * 160) * 1000
    batches = opened("chat.txt", content, encoding="utf-8").batches(size=250)
    assert next(n for n, batch in enumerate(batches) if batch.records) >= len(content) // 70_000


def test_reading_pauses_while_it_looks_for_a_first_accent():
    batches = opened("a.txt", "hello there\n" * (BIG // 12)).batches(size=250)
    assert next(n for n, batch in enumerate(batches) if batch.records) >= BIG // 140_000


def test_reading_pauses_among_the_chats_that_were_not_chosen():
    archive = opened("result.json", telegram([{"text": "hello"}] * 2500, [{"text": "the last"}]))
    last = list(archive.files[0].records())[-1]
    batches = list(archive.batches(chats={last.chat}, size=250))
    assert len(batches) >= 10
    assert [record for batch in batches for record in batch.records] == [last]


def test_long_records_come_whole_and_a_few_at_a_time():
    texts = [f"{n} " + "word " * 6000 for n in range(20)]
    batches = list(opened("a.json", json.dumps([{"text": t} for t in texts])).batches(size=250))
    assert max(len(batch.records) for batch in batches) == 1
    assert [record.text for batch in batches for record in batch.records] == texts


def test_a_zip_of_many_files_is_opened_in_steps():
    archive = entry("a.zip", zipped({f"{n}.txt": "hello" for n in range(300)}))
    *pauses, found = corpus.open_in_steps(archive, Overrides())
    assert len(pauses) >= 6 and not any(pauses) and len(found.files) == 300


def test_a_call_that_does_not_pause_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(steps, "_SECONDS_TO_WAIT", 0)
    returns = threading.Event()
    reading = steps.in_steps(map(returns.wait, [20]), 100)
    assert next(reading) == []
    returns.set()
    assert [item for step in reading for item in step] == [True]


def test_a_reader_that_is_given_up_ends():
    def endless():
        while True:
            yield threading.current_thread()
            steps.spend(1)

    reading = steps.in_steps(endless(), 1)
    (reader,) = next(reading)
    reading.close()
    reader.join(20)
    assert not reader.is_alive()


TOO_MUCH = {
    "line.txt": ("a " * 50_001, "the line is over 100,000 characters"),
    "text.json": (json.dumps({"text": "a " * 50_001}), "one message is over 100,000 characters"),
    "lines.txt": (WHATSAPP * 2 + ("a" * 999 + "\n") * 101, "one message is over 100,000"),
    "row.csv": ("Content\n" + ('"' + "a" * 999 + '\n",') * 101, "one row is over 100,000"),
    "book.txt": ("A book.\n" + "so it goes,\n" * 9000 + ("a" * 999 + "\n") * 101, "one paragraph"),
    "name.json": (json.dumps({"text": "a", "author": "a" * 1000}), "heading is over 1,000"),
    "accents.txt": ("a" + "\u0301\u0316" * 5001, "over 10,000 combining marks"),
    "result.json": (telegram(*[[{"text": "hello"}]] * 301), "over 300 conversations"),
    "blank.txt": ("\n" * 2000, "lines are blank"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_what_no_chat_holds_is_refused(name, monkeypatch):
    monkeypatch.setattr(files, "_HARMLESS_BLANK_LINES", 1000)
    content, why = TOO_MUCH[name]
    with pytest.raises(ShaneyError, match=why):
        all(Survey(opened(name, content)).steps())
