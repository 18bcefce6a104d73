"""Laughing reactions, in each format that has any. The samples are model-written."""

import json

import pytest

from tests.imports.reading import records, saved

JOKE = "a good joke"
EXPORTS = {
    "own.jsonl": json.dumps(
        {"text": JOKE, "reactions": {"😂": 3, "👍": 9, "🤣": "many", "💀": -1}}
    ),
    "exporter.csv": (
        "AuthorID,Author,Date,Content,Attachments,Reactions\n"
        f'5,ann,2024-03-14T09:05:00Z,{JOKE},,"😂 (2),👍 (9),kekw (1)"\n'
    ),
    "exporter.txt": (
        f"{'=' * 62}\nGuild: Office\nChannel: lunch\n{'=' * 62}\n\n"
        f"[14.03.2024 09:05] ann\n{JOKE}\n\n{{Reactions}}\n😂 (2) 👍 (9) kekw\n"
    ),
    "exporter.html": (
        "<html><div data-message-id=1217760000000000001>"
        f"<div class=chatlog__content>{JOKE}</div><div class=chatlog__reactions>"
        + "".join(
            f"<div class=chatlog__reaction><img class=chatlog__emoji alt={emoji}> "
            f"<span class=chatlog__reaction-count>{count}</span></div>"
            for emoji, count in [("😂", 2), ("👍", 9), ("kekw", 1)]
        )
        + "</div></div></html>"
    ),
    "slack/2024-03-14.json": json.dumps(
        [
            {"type": "message", "user": "U1", "ts": "1710406800.0", "text": JOKE}
            | {"reactions": [{"name": "joy", "count": 3}, {"name": "+1", "count": 9}]}
        ]
    ),
    "telegram.json": json.dumps(
        {
            "name": "Lunch",
            "type": "private_group",
            "id": 1,
            "messages": [
                {"id": 1, "type": "message", "date_unixtime": "1710406920", "text": JOKE}
                | {"reactions": [{"emoji": "🤣", "count": 3}, {"type": "paid", "count": 9}]}
            ],
        }
    ),
    "telegram.html": (
        '<html><div class="page_body chat_page"><div class="message default" id="message2">'
        f'<div class="from_name">Ann</div><div class="text">{JOKE}</div><span class="reactions">'
        '<span class="reaction"><span class="emoji">🤣</span><span class="count">2</span></span>'
        '<span class="reaction"><span class="emoji">😂</span><div class="userpic"></div></span>'
        "</span></div></div></html>"
    ),
    "messenger.json": json.dumps(
        {
            "participants": [{"name": "Ann"}],
            "messages": [
                {"sender_name": "Ann", "timestamp_ms": 1710406860000, "content": JOKE}
                | {"reactions": [{"reaction": e.encode().decode("latin-1")} for e in "😆😆😂👍"]}
            ],
        }
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_only_the_laughing_ones_count(tmp_path, name):
    (record,) = records(saved(tmp_path, name, EXPORTS[name]))
    assert (record.text, record.laughs) == (JOKE, 3)
