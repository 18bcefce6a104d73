import gzip
import json
from contextlib import suppress
from datetime import datetime
from random import Random

import pytest

from shaney.clock import to_time
from shaney.errors import ShaneyError
from shaney.imports import corpus, files
from shaney.imports.options import DateOrder, Overrides
from shaney.imports.survey import Survey
from tests.imports.reading import read, records, saved, zipped
from tests.imports.samples import ANSWERED, ASKED, EXPORTS, ROOM, exported
from tests.shared import SHARED, needs_shared

CASES = SHARED / "cases" / "files"


def lines(texts):
    return sorted("\n".join(texts).split("\n"))


@pytest.mark.parametrize("form", ["file", "folder", "zip", "zip in a folder"])
@pytest.mark.parametrize("name", EXPORTS)
def test_only_what_people_typed_is_read_with_who_spoke(tmp_path, name, form):
    if form.startswith("zip"):
        path = saved(tmp_path, "export.zip", zipped(EXPORTS[name]))
    else:
        for file_name, data in EXPORTS[name].items():
            saved(tmp_path, file_name, data)
        (file,) = corpus.open_path(tmp_path, Overrides()).files
        path = file.entry.path
        assert file.format == name
    path = tmp_path if "folder" in form else path
    assert lines(read(path)) == lines([ASKED, ANSWERED])
    speakers = {"subtitles": 0, "discord-package": 1}.get(name, 2)
    assert len({record.author for record in records(path)} - {None}) == speakers


@pytest.mark.parametrize("name", ["telegram", "messenger", "slack"])
def test_json_is_known_in_any_order_and_under_a_comment(tmp_path, name):
    data = json.loads(next(data for data in EXPORTS[name].values() if "nine" in data))
    path = saved(tmp_path, "a.json", f"// from my phone\n{json.dumps(data, sort_keys=True)}")
    assert lines(read(path)) == lines([ASKED, ANSWERED])


def slack_day(**more):
    return json.dumps([{"user": "U1", "ts": "1710406800.0", "text": "hi"} | more])


def chat_of(**message):
    return json.dumps({"messages": [message]})


@pytest.mark.parametrize(
    ("export", "author", "name"),
    [
        ({"a.json": chat_of(content="hi", author={"id": "5", "name": "ann"})}, "5", "ann"),
        (
            {"a.json": chat_of(content="hi", author={"id": "5", "name": "ann", "nickname": "A"})},
            "5",
            "A",
        ),
        ({"a.json": chat_of(content="hi", author={"id": "5", "name": 7})}, "5", None),
        ({"a.jsonl": '{"author": "Ann", "text": "hi"}'}, "Ann", None),
        ({"a.csv": exported("csv", "lunch", ROOM, "hi")}, "5", "ann"),
        ({"a.csv": "Author,Content\nann,hi"}, "ann", None),
        ({"a.html": exported("html", "lunch", ROOM, "hi")}, "5", "Ann"),
        ({"a.json": chat_of(text="hi", from_id="user7", **{"from": "Ann"})}, "user7", "Ann"),
        ({"a.json": chat_of(content="hi", sender_name="ZoÃ©")}, "ZoÃ©", "Zoé"),
        ({"a/2024-03-14.json": slack_day(user_profile={"real_name": "Ann"})}, "U1", "Ann"),
        ({"a/2024-03-14.json": slack_day(), "users.json": '[{"id": "U1", "na'}, "U1", None),
        (
            {"a/2024-03-14.json": slack_day(), "users.json": '[{"id": "U1", "name": "ann"}]'},
            "U1",
            "ann",
        ),
        (
            {
                "Account/user.json": '{"id": "5", "username": "ann", "global_name": null}',
                f"Messages/c{ROOM}/messages.json": '[{"ID": 1, "Contents": "hi"}]',
            },
            "5",
            "ann",
        ),
    ],
)
def test_a_sender_has_a_name_where_the_author_is_not_it(tmp_path, export, author, name):
    (record,) = records(saved(tmp_path, "export.zip", zipped(export)))
    assert (record.author, record.name) == (author, name)


@pytest.mark.parametrize(
    ("stamp", "moment"),
    [
        ("06.03.2024 09:05:40", datetime(2024, 3, 6, 9, 5, 40)),
        ("06.03.2024 09:05:40 UTC+01:00", datetime(2024, 3, 6, 8, 5, 40)),
        ("06.03.2024 09:05:40 UTC-03:30", datetime(2024, 3, 6, 12, 35, 40)),
        ("6.3.2024 9:05 UTC+01:00", datetime(2024, 3, 6, 8, 5)),
    ],
)
def test_a_telegram_page_gives_the_day_first_and_its_zone(tmp_path, stamp, moment):
    page = (
        '<div class="page_body chat_page"><div class="message">'
        f'<div class="date" title="{stamp}"></div><div class="text">hi</div></div></div>'
    )
    (record,) = records(saved(tmp_path, "a.html", page))
    assert record.checked_time() == to_time(moment)


@pytest.mark.parametrize(
    ("inside", "why"),
    [("<b>" * 200, "nested too deeply"), ("word " * 300_000, "too long"), ("hi", "cut off")],
    ids=["deep", "long", "cut"],
)
def test_a_bad_page_is_refused_with_its_line(tmp_path, inside, why):
    page = f"<html>\n<div data-message-id=1><div class=chatlog__content>{inside}"
    with pytest.raises(ShaneyError, match=f"line 2: .*{why}"):
        records(saved(tmp_path, "a.html", page))


def test_a_name_counts_in_the_length_of_the_heading(tmp_path):
    path = saved(tmp_path, "a.json", chat_of(content="hi", author={"id": "5", "name": "a" * 1000}))
    with pytest.raises(ShaneyError, match="heading is over"):
        Survey.of(corpus.open_path(path, Overrides()))


@needs_shared
def test_every_real_case_yields_what_is_expected():
    expectations = sorted(CASES.glob("*.expected.txt"))
    assert len(expectations) >= 29
    for expected in expectations:
        name = expected.name.partition(".")[0]
        (path,) = (
            p
            for p in [CASES / name, *CASES.glob(f"{name}.*")]
            if p.exists() and ".expected" not in p.name
        )
        assert {*lines(read(path))} == {*expected.read_text("utf-8").splitlines()}, name


@pytest.mark.parametrize(
    "opening",
    [
        "3/14/24, 9:05\u202fPM - ",
        "14/3/2024, 9:05 p.\xa0m. - ",
        "14/03/2024, 9:05 in the evening - ",
        "2024-03-14, 9:05 p.m. - ",
        "14.03.24 à 21:05 - ",
        "2024-03-14, 21 h 05 - ",
        "14.3.2024 klo 21.05 - ",
        "14-03-24 21:05 - ",
        "2024. 3. 14. 오후 9:05 - ",
        "2024/3/14 晚上9:05 - ",
        "\u200f١٤\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ",
        "14/3/67 21:05 - ",
        "21:05, 14/03/2024 - ",
        "Mar 14, 2024, 9:05 PM - ",
        "[14/03/2024 21:05:00] ",
        "\u200e[14.03.24, 9:05:00 PM] ",
        "[2024/3/14 下午9:05:00] ",
        "[14/3/2567 BE, 21:05:00] ",
        "14/3/24, 21:05:00: ",
    ],
)
def test_whatsapp_in_any_locale(tmp_path, opening):
    (record,) = records(saved(tmp_path, "chat.txt", f"{opening}+1 555 010 0199: at 9:30: fine\n"))
    moment = datetime(2067 if "/67" in opening else 2024, 3, 14, 21, 5)
    assert (record.text, record.checked_time()) == ("at 9:30: fine", to_time(moment))


def dated(tmp_path, written, **overrides):
    rows = "".join(f"1,a,{date} 09:05,words\n" for date in written)
    path = saved(tmp_path, "a.csv", f"AuthorID,Author,Date,Content\n{rows}")
    return [record.checked_time() for record in records(path, **overrides)]


@pytest.mark.parametrize(
    ("written", "order"),
    [
        (["06/03/2024", "13/03/2024"], None),
        (["03/06/2024", "03/13/2024"], None),
        (["6.3.2024 klo"], None),
        (["06/03/2024", "02/04/2024"], None),
        (["06/03/2024"], DateOrder.DAY_FIRST),
    ],
)
def test_the_file_decides_whether_the_day_comes_first(tmp_path, written, order):
    assert dated(tmp_path, written, dates=order)[0] == to_time(datetime(2024, 3, 6, 9, 5))


def test_where_nothing_decides_it_says_so(tmp_path):
    with pytest.raises(corpus.BadLineError, match=r"06/03/2024.*--dates day-first"):
        dated(tmp_path, ["06/03/2024"])


def test_an_exporters_tags_are_read_as_their_live_forms(tmp_path):
    row = {
        "author": {"id": "1"},
        "content": "@Night Shift see #Big Hall [voice] or #🌱-garden, at 9:30:15 :gone: #1 :blob:",
        "inlineEmojis": [{"id": "55", "name": "blob", "isAnimated": True}],
    }
    path = saved(tmp_path, "a.json", json.dumps({"messages": [row]}))
    assert read(path) == ["see or, at 9:30:15 #1 <a:blob:55>"]


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.zip", lambda: zipped({"a.txt": bytes(30_000_000)}), "400 times"),
        ("a.txt.gz", lambda: gzip.compress((b" " * 999 + b"\n") * 30_000), "400 times"),
        ("a.zip", lambda: zipped({f"{n}.txt": "" for n in range(101)}), "100 files"),
        ("a.zip", lambda: zipped({"a.txt": Random(1).randbytes(20_000_001).hex()}), "40 MB"),
    ],
)
def test_an_archive_past_a_limit_is_refused(name, content, limit):
    entry = files.in_memory(name, content(), files.Limits(100, 40_000_000))
    with pytest.raises(ShaneyError, match=limit):
        Survey.of(corpus.open_entry(entry, Overrides()))


def damaged(data, rng):
    at, length = rng.randrange(len(data)), rng.choice([0, 1, 3, 20, 10**6])
    pieces = [b"", b"null", b"[]", b"{}", b"7", b'"', b"\n", b"<![", b"\xff", b"\\ud800", b"9" * 30]
    if rng.random() < 0.3 and (colon := data.find(b'": ', at)) > 0:  # A value of the wrong type.
        return (
            data[: colon + 3]
            + rng.choice([*pieces[1:5], b"[{}]", b"1e999"])
            + b', "x": '
            + data[colon + 3 :]
        )
    return data[:at] + rng.choice([*pieces, rng.randbytes(length % 100)]) + data[at + length :]


@pytest.mark.parametrize("name", EXPORTS)
def test_a_damaged_file_gives_messages_or_a_clear_error(name):
    rng, sound = Random(name), {key: data.encode() for key, data in EXPORTS[name].items()}
    for attempt in range(120):
        victim = max(sound, key=lambda key: len(sound[key]) * rng.random())
        content = zipped(sound | {victim: damaged(sound[victim], rng)})
        entry = files.in_memory(
            "a.zip", content if attempt % 4 else damaged(content, rng), files.Limits()
        )
        with suppress(ShaneyError):
            survey = Survey.of(corpus.open_entry(entry, Overrides()))
            assert survey.messages.total() <= 12
