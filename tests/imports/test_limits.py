import json

import pytest

from shaney.errors import ShaneyError
from shaney.imports import corpus, files
from shaney.imports.options import Overrides
from shaney.imports.survey import Survey

LIMITS = files.Limits(entries=300, message_characters=100_000, messages=400)
WHATSAPP = "1/1/24, 9:05 AM - Ann: hello\n"


def entry(name, content):
    return files.in_memory(name, content.encode() if isinstance(content, str) else content, LIMITS)


def opened(name, content, **overrides):
    return corpus.open_entry(entry(name, content), Overrides(**overrides))


def telegram(*chats):
    listed = [{"name": str(n), "messages": each} for n, each in enumerate(chats)]
    return json.dumps({"chats": {"list": listed}})


def test_long_records_come_whole_and_a_few_at_a_time():
    texts = [f"{n} " + "word " * 6000 for n in range(20)]
    (file,) = opened("a.json", json.dumps([{"text": text} for text in texts])).files
    batches = list(corpus.batched(file.records(), size=50))
    assert max(map(len, batches)) == 1
    assert [record.text for batch in batches for record in batch] == texts


TOO_MUCH = {
    "line.txt": ("a " * 50_001, "the line is over 100,000 characters"),
    "text.json": (json.dumps({"text": "a " * 50_001}), "one message is over 100,000 characters"),
    "lines.txt": (WHATSAPP * 2 + ("a" * 999 + "\n") * 101, "one message is over 100,000"),
    "row.csv": ("Content\n" + ('"' + "a" * 999 + '\n",') * 101, "one row is over 100,000"),
    "book.txt": ("A book.\n" + "so it goes,\n" * 9000 + ("a" * 999 + "\n") * 101, "one paragraph"),
    "name.json": (json.dumps({"text": "a", "author": "a" * 1000}), "heading is over 1,000"),
    "accents.txt": ("a" + "\u0301\u0316" * 5001, "over 10,000 combining marks"),
    "result.json": (telegram(*[[{"text": "hello"}]] * 301), "over 300 conversations"),
    "many.txt": ("hello\n" * 401, "far more than a server may upload"),
    "blank.txt": ("\n" * 2000, "lines are blank"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_what_no_chat_holds_is_refused(name, monkeypatch):
    monkeypatch.setattr(files, "_BLANK_LINES_ALLOWED", 1000)
    content, why = TOO_MUCH[name]
    with pytest.raises(ShaneyError, match=why):
        Survey.of(opened(name, content))
