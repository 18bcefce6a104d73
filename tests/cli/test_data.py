import json

import pytest

from tests.shared import SHARED, needs_shared

INTO = ["--guild", 1, "--channel", 10]
ROWS = [
    {
        "id": "900000000000000001",
        "author": "5",
        "time": "2026-01-02T03:04:05.678901+00:00",
        "text": "first 猫",
    },
    {
        "id": "900000000000000002",
        "author": "6",
        "time": "2026-01-02T03:04:06+00:00",
        "text": "two\nlines",
    },
]


@pytest.fixture
def chat(tmp_path):
    (tmp_path / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    return "chat.jsonl"


def exported(shaney, channel=10, **variables):
    return [
        json.loads(line)
        for line in shaney("export", "--channel", channel, **variables).stdout.splitlines()
    ]


def test_export_and_import_keep_every_message_whole(shaney, tmp_path, chat):
    (tmp_path / "lines.txt").write_text("lol\nlol\nhttps://example.com\n")
    result = shaney("import", "lines.txt", chat, *INTO)
    assert "Learned 4" in result.stdout and "1 with no text to learn" in result.stdout
    assert "lines.txt: no author ids" in result.stderr and str(tmp_path / "data") in result.stderr
    first = exported(shaney)
    assert first[2:] == ROWS
    (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, first)))
    shaney("import", "out.jsonl", "--guild", 1, "--channel", 11)
    assert exported(shaney, 11) == first


def test_an_export_shows_no_marker_and_imports_with_its_holes(shaney, tmp_path):
    (tmp_path / "a.txt").write_text(
        "ask <@5> about 猫 https://example.com/a now, or <#6>.\n", "utf-8"
    )
    shaney("import", "a.txt", *INTO)
    (first,) = exported(shaney)
    assert (first["text"], first["holes"]) == ("ask about 猫 now, or.", [3, 11, 19])
    misplaced = first | {"holes": [*first["holes"], 3, 0, -1, 2, 4, 99, "3", None]}
    (tmp_path / "out.jsonl").write_text(json.dumps(misplaced))
    shaney("import", "out.jsonl", "--guild", 1, "--channel", 11)
    assert exported(shaney, 11) == [first]


def test_one_bad_file_adds_nothing(shaney, tmp_path, chat):
    (tmp_path / "bad.jsonl").write_text('{"text": "fine"}\n{"text": "x", "time": "teatime"}')
    result = shaney("import", chat, "bad.jsonl", *INTO)
    assert result.returncode == 2 and "bad.jsonl, line 2" in result.stderr
    assert not (tmp_path / "data").exists()


@needs_shared
def test_ids_that_a_spreadsheet_rounded_are_refused(shaney):
    result = shaney("import", SHARED / "cases/exports/dce-resaved-by-spreadsheet.csv", *INTO)
    assert result.returncode == 2 and "an id has been rounded" in result.stderr


def test_forget_erases_a_user_and_holds_through_an_import(shaney, chat):
    shaney("import", chat, *INTO)
    assert "Erased 1" in shaney("forget", "--user", 5).stdout
    assert "1 from members who opted out" in shaney("import", chat, *INTO).stdout
    assert exported(shaney) == ROWS[1:]


@pytest.mark.parametrize(
    "arguments", [["export", "--channel", 1], ["forget", "--user", 1], ["backup", "b.db"]]
)
def test_other_commands_refuse_where_there_is_no_store(shaney, tmp_path, arguments):
    result = shaney(*arguments)
    assert result.returncode == 2 and "no store" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_moving_to_postgresql(shaney, tmp_path, chat, postgres):
    shaney("import", chat, *INTO)
    shaney("forget", "--user", 5)
    url = postgres.new_database()
    assert shaney("move", url).returncode == 0
    assert "needs SHANEY_KEY" in shaney("export", "--channel", 10, SHANEY_DATABASE_URL=url).stderr
    there = {"SHANEY_DATABASE_URL": url, "SHANEY_KEY": (tmp_path / "data/shaney.key").read_text()}
    shaney("import", chat, *INTO, **there)
    assert exported(shaney, **there) == ROWS[1:]
