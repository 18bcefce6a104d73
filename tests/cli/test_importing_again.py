"""Importing files again, into the store that release 0.3.0 made of them.

`imported.sql` is a dump of that store. 0.3.0 imported each of `FILES` into a channel of its own,
numbered from 10, and then erased the first and the last message of each.
"""

import html
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from shaney.cli.app import app

KEY = "A" * 43 + "="
# Model-written, and cleaned otherwise by 0.3.0.
TEXTS = [
    "ask <@5> about https://example.com/soup today",
    "that sh*t is f*cking **great** ¯\\_(ツ)_/¯",
    "vraiment ? oui\u202f! voilà : du thé",
    "ask <@5> about https://example.com/soup today",
]


def telegram(number, text):
    parts = [{"type": "mention", "text": "@bo"}, f" {text}", {"type": "code", "text": "ls"}, "ok"]
    return {"id": number, "from_id": "user7", "date_unixtime": "1710406920", "text": parts}


def each(template, spell=str):
    return "".join(template.format(spell(text)) for text in TEXTS)


FILES = {
    "lines.txt": each("{}\n"),
    "own.jsonl": each('{{"author": "5", "text": {}}}\n', json.dumps),
    "exporter.json": json.dumps(
        [
            {"author": {"id": "5"}, "content": f"{text} @Bo#soup", "mentions": [{"name": "Bo"}]}
            for text in TEXTS
        ]
    ),
    "exporter.csv": "AuthorID,Author,Date,Content\n" + each('5,a,2024-03-14,"{} @bo in #soup"\n'),
    "exporter.txt": f"{'=' * 62}\nGuild: a\n"
    + each("[14.03.2024 09:05] ann\n@bo, see (#soup) @Bo Lee#tea {} :blob:\n\n"),
    "slack.json": json.dumps(
        [{"user": "U1", "ts": "1710406800.0", "text": f"<@U2>: {t} <#C1>, hm"} for t in TEXTS]
    ),
    "result.json": json.dumps({"id": 1, "messages": [telegram(*e) for e in enumerate(TEXTS)]}),
    "messages.html": '<div class="page_body chat_page">'
    + each(
        '<div class="message"><div class="text"><a>@bo</a> {}<pre>ls</pre></div></div>', html.escape
    ),
}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.mark.parametrize(("channel", "name"), list(enumerate(FILES, 10)))
def test_nothing_doubles_and_nothing_revives(tmp_path, monkeypatch, channel, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHANEY_KEY", KEY)
    Path("data").mkdir()
    with closing(sqlite3.connect("data/shaney.db")) as database:
        database.executescript(Path(__file__).with_name("imported.sql").read_text("utf-8"))
    Path("chat").mkdir()
    Path("chat", name).write_text(FILES[name], "utf-8")
    before = run("export", "--channel", channel)
    summary = run("import", Path("chat", name), "--guild", 1, "--channel", channel)
    assert "Learned 0 messages, and skipped 4." in summary
    assert "2 already known" in summary and "2 deleted, edited or forgotten" in summary
    assert run("export", "--channel", channel) == before and before.count("\n") == 2
