import json

import pytest
from click.testing import CliRunner

from shaney.cli.app import app
from shaney.config import Settings
from shaney.errors import ShaneyError
from shaney.models import FIRST_MADE_UP_ID, Reason, Selection
from shaney.store.messages import selections
from shaney.store.opening import open_store
from shaney.text.batch import HOLE
from tests import helpers
from tests.imports.reading import saved, zipped
from tests.imports.samples import (
    ANSWERED,
    ASKED,
    DIRECT,
    EXPORTS,
    OWNER,
    PACKAGE,
    ROOM,
    TELEGRAM_ACCOUNT,
    exported,
)

KEY = "A" * 43 + "="


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHANEY_KEY", KEY)
    with open_store(Settings(data_dir=tmp_path / "data", key=KEY), create=True) as store:
        yield store


def run(path, *options, channel=10):
    arguments = ["import", path, "--guild", 1, "--channel", channel, *options]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def kept(store, channel=10):
    return store.read(lambda session: [*selections.oldest_first(session, Selection([channel]))])


@pytest.mark.parametrize("name", EXPORTS)
def test_a_second_import_doubles_nothing_revives_nothing_and_stores_no_name(store, tmp_path, name):
    path = saved(tmp_path, "export.zip", zipped(EXPORTS[name]))
    run(path, "--all-chats")
    first, *rest = kept(store)
    assert first.text == ASKED + f" {HOLE}" * (name == "discord-txt") and "Ann" not in str(
        kept(store)
    )
    assert (first.author_id != rest[0].author_id) == (name not in ("subtitles", "discord-package"))
    helpers.erase(store, ids=[first.id])
    assert "Learned 0" in run(path.rename("renamed.zip"), "--all-chats").stdout
    assert kept(store) == rest


def test_an_interrupted_import_finishes_without_doubling(store, tmp_path):
    lines = [f"message {number % 7}" for number in range(50)]
    for count in (20, 50, 50):
        run(saved(tmp_path, "a.txt", "\n".join(lines[:count])))
    assert helpers.stored(store) == lines


def test_messages_keep_the_ids_that_the_first_release_gave_them(store, tmp_path):
    """Though their dates, mentions and secrets are now read otherwise."""
    rows = ['"5","a","06/03/2024 09:05","@Bo Lee **ring** 415-555-0134 in #garden"'] * 2
    rows.append('"5","a","13/03/2024 09:06","ok"')
    run(saved(tmp_path, "a.csv", "\n".join(["AuthorID,Author,Date,Content", *rows])))
    assert [(message.id, message.text) for message in kept(store)] == [
        (8074083811325800518, f"ring {HOLE} in {HOLE}"),
        (8074083811325800519, f"ring {HOLE} in {HOLE}"),
        (5328222967282817652, "ok"),
    ]


def test_the_exporters_oldest_csv_loses_its_tags_and_keeps_its_ids(store, tmp_path):
    row = '"ann#1234";"14-Mar-18 09:05 PM";"ask @Bo Lee in #lunch :blob:";"";'
    run(saved(tmp_path, "a.csv", f"Author;Date;Content;Attachments;\n{row}\n"))
    assert [(m.id, m.text) for m in kept(store)] == [(5316698696565678337, f"ask {HOLE} in {HOLE}")]


@pytest.mark.parametrize("kind", ["json", "csv", "html", "txt"])
def test_an_exporters_file_is_the_same_alone_and_chosen_from_a_folder(store, tmp_path, kind):
    saved(tmp_path, f"all/ann [{DIRECT}].{kind}", exported(kind, "ann", DIRECT, "a private word"))
    path = saved(tmp_path, f"all/lunch [{ROOM}].{kind}", exported(kind, "lunch", ROOM, "soup"))
    with pytest.raises(ShaneyError, match=r"(?s)2 conversations.*--all-chats"):
        run(path.parent)
    assert not kept(store)
    run(path)
    assert "Learned 0" in run(path.parent, "--chat", "lunch").stdout
    assert [(message.text, message.thread_id) for message in kept(store)] == [("soup", None)]


def test_an_irc_log_is_the_same_under_any_path(store, tmp_path):
    for name in ("garden.log", "logs-2024-06-01/garden.log", "2024/06/01/a.log", "a-20240601.log"):
        run(saved(tmp_path, name, "[09:05] <ann> soup\n[09:05] <ann> soup\n"))
    assert helpers.stored(store) == ["soup", "soup"]


def test_an_account_takes_a_choice(store, tmp_path, shaney):
    path = saved(tmp_path, "result.json", TELEGRAM_ACCOUNT)
    refusal = shaney("import", path, "--guild", 1, "--channel", 10, SHANEY_KEY=KEY)
    assert refusal.returncode == 2 and not refusal.stdout and not kept(store)
    assert all(part in refusal.stderr for part in ("Lunch [1]: ", "Ann", "--chat", "--all-chats"))
    with pytest.raises(ShaneyError, match="no conversation called “Dinner”"):
        run(path, "--chat", "Lunch", "--chat", "Dinner")
    run(path, "--chat", "lunch")
    question, answer = kept(store)
    assert (question.text, answer.text, answer.reply_to) == (
        ASKED,
        f"{ANSWERED} {HOLE}",
        question.id,
    )
    assert question.id >= FIRST_MADE_UP_ID
    run(path, "--all-chats")
    assert "a private word" in helpers.stored(store)


def test_a_discord_package_gives_only_this_channel_and_names_its_owner(store, tmp_path):
    path = saved(tmp_path, "package.zip", zipped(PACKAGE))
    with pytest.raises(ShaneyError, match=f"lunch in Office .{ROOM}"):
        run(path)
    run(path, channel=ROOM)
    found = kept(store, int(ROOM))
    assert [(m.text, m.author_id) for m in found] == [(ASKED, OWNER), (ANSWERED, OWNER)]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "it is empty"),
        ("[]", "read as json, it gives none"),
        (json.dumps([{"text": "https://example.com"}]), "1 with no text"),
    ],
)
def test_an_import_that_finds_no_message_says_why(store, tmp_path, content, why):
    with pytest.raises(ShaneyError, match=why):
        run(saved(tmp_path, "a.json", content))


@pytest.mark.parametrize("first", ["chat", "lines"])
def test_a_chat_is_the_same_with_its_names_or_without(store, tmp_path, first):
    path = saved(tmp_path, "a.txt", "Our log\nann: soup\nbo: tea\nann: soup\nbo: bread\nbo: jam")
    run(path, "--format", first)
    helpers.erase(store, ids=[each.id for each in kept(store) if "soup" in each.text])
    before = kept(store)
    assert "Learned 0" in run(path).stdout
    assert kept(store) == before and len(before) >= 3


def test_a_name_that_is_a_discord_id_is_reached_by_an_opt_out(store, tmp_path):
    helpers.erase(store, Reason.OPT_OUT, author_id=OWNER)
    run(saved(tmp_path, "a.txt", f"{OWNER}: soup\nbo: tea\n{OWNER}: bread"))
    assert helpers.stored(store) == ["tea"]


READ_OTHERWISE = {
    "bridge.log": "09:05 <bridge> <42rakes> soup\n09:06 <bo> 42rakes: tea\n",
    "android.txt": "14.03.24, 09:07 - Ann: ja \u200egern\n"
    "14.03.24, 09:08 - Bo: Live-Standort wird geteilt.\nkomm her\n",
    "ios.txt": "\u200f[14.3.2024, 9:06:00] Ann: nice \u200fהתמונה הושמטה\n",
    "play.txt": "".join(
        f"{name}:\nHear me,\nand dig {name * 2}.\n\n" for name in ["Ann", "Bo"] * 2
    ),
}


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("bridge.log", [9204939856608557022, 6617453605723854140]),
        ("android.txt", [8491421797554665934, 6670588188766673991]),
        ("ios.txt", [4914940369825481048]),
        (
            "play.txt",
            [8176024575802758907, 4874293759543700282, 8176024575802758908, 4874293759543700283],
        ),
    ],
)
def test_a_file_that_is_now_read_otherwise_keeps_the_ids_of_the_second_release(
    store, tmp_path, name, ids
):
    run(saved(tmp_path, name, READ_OTHERWISE[name]), "--encoding", "utf-8")
    assert [message.id for message in kept(store)] == ids
