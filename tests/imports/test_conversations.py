import json

import pytest

from shaney.errors import ShaneyError
from shaney.imports.corpus import open_path
from shaney.imports.options import Overrides
from shaney.imports.survey import ChoiceNeededError, Survey, choose
from tests.imports.reading import read, saved, zipped
from tests.imports.samples import DIRECT, EXPORTS, ROOM, exported

KINDS = ["json", "csv", "html", "txt"]


def chosen(path, *names):
    survey = Survey.of(open_path(path, Overrides()))
    choose([survey], names, False, int(ROOM))
    records = (record for file in survey.corpus.files for record in file.records())
    return sorted(record.text for record in records if record.chat in survey.chosen)


def listing(path):
    with pytest.raises(ChoiceNeededError) as caught:
        chosen(path)
    return sorted(map(str, caught.value.listing))


@pytest.fixture(params=["folder", "zip"])
def packed(request, tmp_path):
    def pack(files):
        if request.param == "zip":
            return saved(tmp_path, "export.zip", zipped(files))
        for name, data in files.items():
            saved(tmp_path, name, data)
        return tmp_path

    return pack


@pytest.mark.parametrize("kind", KINDS)
def test_an_exporters_channels_take_a_choice(packed, kind):
    path = packed(
        {
            f"Office - lunch [{ROOM}].{kind}": exported(kind, "lunch", ROOM, "soup"),
            f"Office - lunch [{ROOM}] [part 2].{kind}": exported(kind, "lunch", ROOM, "bread"),
            f"Office - ann [{DIRECT}].{kind}": exported(kind, "ann", DIRECT, "a private word"),
        }
    )
    assert listing(path) == [
        f"Office - ann [{DIRECT}]: 1 message",
        f"Office - lunch [{ROOM}]: 2 messages",
    ]
    for name in ("lunch", "#lunch", "Office - lunch", ROOM):
        assert chosen(path, name) == ["bread", "soup"]


@pytest.mark.parametrize("kind", KINDS)
def test_channels_are_told_apart_under_other_file_names(packed, kind):
    path = packed(
        {
            f"a/lunch.{kind}": exported(kind, "lunch", ROOM, "soup"),
            f"a/lunch [part 2].{kind}": exported(kind, "lunch", ROOM, "bread"),
            f"b/lunch.{kind}": exported(kind, "ann", DIRECT, "a private word"),
        }
    )
    assert sorted(line.rpartition(": ")[2] for line in listing(path)) == ["1 message", "2 messages"]


def test_one_channel_needs_no_choice_though_renamed_or_in_several_formats(packed):
    files = {f"Office - {k} [{DIRECT}].{k}": exported(k, k, DIRECT, f"in {k}") for k in KINDS}
    assert chosen(packed(files)) == ["in csv", "in html", "in json", "in txt"]


def test_files_that_name_no_channel_need_no_choice(packed):
    files = {"a.jsonl": '{"text": "soup"}', "b.csv": "text\nbread", "c.txt": "tea"}
    assert chosen(packed(files)) == ["bread", "soup", "tea"]


def test_rooms_of_one_name_on_two_networks_are_two_conversations(packed):
    rooms = {"libera/#garden": "beans", "oftc/#garden": "peas"}
    path = packed({f"{room}/2024-03-14.log": f"[09:05] <ann> {t}" for room, t in rooms.items()})
    assert listing(path) == [f"#garden [{room}]: 1 message" for room in rooms]
    assert chosen(path, "oftc/#garden") == ["peas"]
    with pytest.raises(ChoiceNeededError, match="Several conversations are called"):
        chosen(path, "#garden")


def test_so_are_those_of_two_slack_workspaces(packed):
    day = json.dumps([{"user": "U1", "ts": "1710406800.0", "text": "soup"}])
    assert len(listing(packed({f"{team}/lunch/2024-03-14.json": day for team in "ab"}))) == 2


@pytest.mark.parametrize(
    "layout",
    [
        "#garden/{}-03-14.log",
        "#garden/{}/03/14.log",
        "#garden/{}/03-14.log",
        "{}/03/14/#garden.txt",
        "libera/{}/#garden.03-14.log",
        "libera_#garden_{}0314.log",
        "#garden.{}-03.log",
    ],
)
def test_a_rooms_days_are_one_conversation(packed, layout):
    path = packed({layout.format(year): "[09:05] <ann> beans" for year in (2023, 2024)})
    assert chosen(path) == ["beans", "beans"]


def test_subtitles_that_were_sent_in_a_chat_are_not_read(packed):
    files = {"WhatsApp Chat with Lunch.txt": "3/14/24, 9:05 AM - Ann: soup"} | EXPORTS["subtitles"]
    assert read(packed(files)) == ["soup"]


def test_metas_html_is_refused_whatever_lies_beside_it(packed):
    files = {
        "messages/inbox/ann_1/message_1.html": "<html><div>Ann</div><div>soup</div></html>",
        "files/no-data.txt": "You have no data in this section",
        "files/menu.txt": "soup of the day",
    }
    with pytest.raises(ShaneyError, match=r"message_1\.html.*as JSON"):
        read(packed(files))


def test_the_first_faulty_line_is_the_one_named(tmp_path):
    rows = ["AuthorID,Content", "9.1E+17,hello there", "9.2E+17,Pinned a message.", '1,"cut off']
    with pytest.raises(ShaneyError, match="line 2: an id has been rounded"):
        chosen(saved(tmp_path, "chat.csv", "\n".join(rows)))
