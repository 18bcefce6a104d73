import runpy
from dataclasses import make_dataclass

import pytest

from shaney import models
from shaney.models import Channel, Message, Server
from shaney.store import progress
from shaney.store import settings as choices
from shaney.store.messages import feed, gate, selections
from shaney.store.rows import select_fields
from shaney.store.schema import members
from shaney.voice import ChatMessage
from tests.helpers import AUTHOR, CHANNEL, GUILD, at, enable, message


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("Channel", choices),
        ("Server", choices),
        ("Member", choices),
        ("Message", gate),
        ("Message", selections),
        ("Backfill", progress),
    ],
)
def test_a_field_with_no_column_stops_the_import(monkeypatch, name, module):
    model = getattr(models, name)
    grown = make_dataclass(name, [("mood", int, 0)], bases=(model,), frozen=model is not Message)
    monkeypatch.setattr(models, name, grown)
    with pytest.raises(TypeError, match=f"{name}.mood has no column"):
        runpy.run_path(module.__file__)


def test_columns_follow_the_names_of_the_fields_and_not_the_order_of_the_table(store):
    shuffled = make_dataclass("Shuffled", ["imitation", "double", "id"])
    query = select_fields(shuffled, members, double=members.c.id * 2)
    store.write(choices.allow_imitation, 7, True)
    with store.reading() as session:
        assert shuffled(*session.sql.execute(query).one()) == shuffled(True, 14, 7)


def test_every_setting_comes_back_as_it_was_saved(store):
    channel = Channel(CHANNEL, GUILD, True, True, 2, 3.5, 4, 5, True, True, "listen", True)
    server = Server(GUILD, frozenset({"a", "b c"}), "off", 6, frozenset({7}), frozenset({8}))
    store.write(choices.save_channel, channel, at(0))
    store.write(choices.save_server, server)
    assert store.read(choices.all_channels) == [channel]
    assert store.read(choices.all_servers) == [server]


def test_every_part_of_a_message_comes_back_under_its_own_name(store):
    enable(store)
    sent = message(1, thread=77, version=2, imported=True, reply_to=3, tenure=4, uploaded=True)
    store.write(gate.admit, [sent])
    assert store.read(selections.by_text_id, models.Selection([CHANNEL])) == {1: sent}
    assert store.read(feed.newest, CHANNEL, 9) == [
        ChatMessage(
            text=sent.text, key=1, id=sent.id, author=AUTHOR, place=77, time=sent.time, reply_to=3
        )
    ]
