import gzip
import json

import pytest

from shaney.errors import ShaneyError
from shaney.imports import streams
from shaney.imports.corpus import open_path
from shaney.imports.options import Format, Overrides
from tests.imports.reading import read, records, saved
from tests.shared import SHARED, needs_shared

LINES = [
    "the café was shut, so we went home",
    "naïve of me to think it’d be open",
    "très bien, à demain",
]
JSON_LINES = "".join(json.dumps({"text": line}, ensure_ascii=False) + "\n" for line in LINES)
CSV = "AuthorID,Author,Date,Content\n" + "".join(
    f'1,a,2026-01-02T03:04:05Z,"{line}"\n' for line in LINES
)
FILES = {"chat.txt": "\n".join(LINES), "chat.jsonl": JSON_LINES, "chat.csv": CSV}


@needs_shared
def test_every_shape_of_export_yields_the_same_messages():
    folder = SHARED / "cases" / "exports"
    expected = (folder / "expected.txt").read_text("utf-8").splitlines()
    files = [file.entry.path for file in open_path(folder, Overrides()).files]
    assert len(files) >= 8
    assert {path.name: read(path) for path in files} == {path.name: expected for path in files}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_encodings_and_line_ends_make_no_difference(tmp_path, name, encoding, line_end):
    data = FILES[name].replace("\n", line_end).encode(encoding)
    assert read(saved(tmp_path, name, data)) == LINES
    assert read(saved(tmp_path, f"{name.upper()}.gz", gzip.compress(data))) == LINES


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"My export\n,,,\n{CSV},,,\n"),
        (
            "a.csv",
            "sep=;\n"
            + CSV.replace(',"', ';"')
            .replace("1,a,", "1;a;")
            .replace("D,Author,Date,", "D;Author;Date;"),
        ),
        ("a.txt", CSV),
        ("a.txt", JSON_LINES),
        ("a.json", json.dumps([{"message": line} for line in LINES], indent=2)),
        ("a.json", json.dumps({"guild": {}, "messages": [{"content": line} for line in LINES]})),
    ],
)
def test_other_ordinary_shapes(tmp_path, name, text):
    assert read(saved(tmp_path, name, text)) == LINES


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("opening", "gap", "ending"), [("", "\n", ""), ("", "\n\n// a note\n", ""), ("[\n", ",\n", "]")]
)
def test_json_in_blocks_keeps_each_line_number(tmp_path, monkeypatch, indent, opening, gap, ending):
    monkeypatch.setattr(streams, "_BLOCK_CHARS", 500)
    monkeypatch.setattr(streams, "_MIN_CHARS_AHEAD", 20)
    rows = [json.dumps({"text": f"word {n}", "more": [{}, {}]}, indent=indent) for n in range(100)]
    rows[50] = rows[50].replace("word ", "word\t")  # Only the standard decoder allows this.
    text = opening + gap.join(rows) + ending
    lines = [text[: text.index(row)].count("\n") + 1 for row in rows]
    found = records(saved(tmp_path, "a.json", text))
    assert [(each.line, int(each.text[5:])) for each in found] == list(
        zip(lines, range(100), strict=True)
    )
    for fault, why in [
        ('{"text" 1}', "the JSON of"),
        ('{"a": 1}', "expected a"),
        ("7", "expected a"),
    ]:
        with pytest.raises(ShaneyError, match=f"line {lines[80]}: {why}"):
            read(saved(tmp_path, "a.json", text.replace(rows[80], fault)))


def test_an_export_loses_its_mentions_bots_and_system_lines(tmp_path):
    person = {"author": {"id": "1"}, "mentions": [{"name": "", "nickname": "user two"}]}
    rows = [
        person | {"type": " REPLY", "content": "@user\xa0two good idea"},
        person | {"type": "ChannelPinnedMessage", "content": "Pinned a message."},
        {"author": {"id": "2", "isBot": True}, "content": "beep"},
    ]
    assert read(saved(tmp_path, "a.json", json.dumps({"messages": rows}))) == ["good idea"]


@pytest.mark.parametrize("first_accent_at", [2**17 - 1, 2**17, 2**20 - 1])
def test_an_accent_far_into_a_file_is_still_read_right(tmp_path, first_accent_at):
    filler = ("word " * 200 + "\n") * 1100
    text = filler[: first_accent_at - len("\nthe caf")] + "\n" + LINES[0]
    assert read(saved(tmp_path, "a.txt", text))[-1] == LINES[0]


def test_a_book_is_read_by_the_paragraph_without_its_licence(tmp_path):
    book = saved(
        tmp_path,
        "book.txt",
        "The Project Gutenberg eBook. You may copy it.\n\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK A TALE ***\n\nCHAPTER I\n\n"
        "It was a dark night, and the\nlamps were _all_ out.\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK A TALE ***\n\nThe full licence follows.\n",
    )
    assert read(book) == ["It was a dark night, and the lamps were all out."]
    assert "CHAPTER I" in read(book, format=Format.LINES)


def test_a_japanese_book_loses_its_readings_and_notes(tmp_path):
    book = saved(
        tmp_path, "book.txt", "［＃８字下げ］一\n　朝の海《うみ》は静かだ。\n「舟を出そう」\n"
    )
    assert read(book) == ["朝の海は静かだ。", "「舟を出そう」"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "binary"),
        ("a.jsonl", JSON_LINES[:-9], "line 3: the file is cut off"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "line 2: the file is cut off"),
        (
            "a.jsonl",
            '{"text": "a"}\n{"text" "b"} and more',
            "line 2: the JSON of this message is broken",
        ),
        ("a.jsonl", '{"text": "a",}', "line 1: JSON allows no comma"),
        ("a.jsonl", '{"text": "a"}\n{"words": "a"}', "line 2: expected a message"),
        ("a.jsonl", '{"words": "a"}\n{"text": "a"}', "line 1: expected a message"),
        ("a.json", '{"text":' + "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"text": "' + "a" * 3_000_000, "over 1,000,000 characters"),
        ("a.txt", "a " * 600_000, "over 1,000,000 characters"),
        ("a.csv", CSV[:-9], "line 4: the file is cut off"),
        ("a.csv", "one,two\n1,2\n", "no header"),
        ("a.txt.gz", gzip.compress(JSON_LINES.encode(), mtime=0)[:-20], "cut off"),
        ("a.txt", "14.03. 09:05 | orla | hi\n" * 3, "“00.00. 00:00 \\| xxxx.*--format lines"),
        ("a.log", "Mar 14 09:05:01 host cron: started\n" * 3, "--format lines"),
        ("a.txt", "2024-03-14 09:05:00 - INFO: started\n" * 3, "--format lines"),
        ("a.json", '{"state_size": 2, "chain": "[]"}', "markovify.*original text"),
        ("a.brain", b"SQLite format 3\0" + bytes(range(256)) * 9, "cobe.*original text"),
        ("a.zip", b"PK\x03\x04 and no more", "cut off or broken"),
        ("a.html", "<!DOCTYPE html><p>hi", "unknown format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_the_place_and_the_cause(tmp_path, name, data, cause):
    with pytest.raises(ShaneyError, match=f"{name}.*{cause}"):
        read(saved(tmp_path, name, data))


def test_an_unknown_encoding_is_refused(shaney, tmp_path):
    result = shaney("babble", saved(tmp_path, "a.txt", "words"), "--encoding", "klingon")
    assert result.returncode == 2 and "not the name of a text encoding" in result.stderr
