import json
import re
from contextlib import suppress

import pytest

from shaney.errors import ShaneyError
from shaney.imports import detect, files
from shaney.imports.options import Format, Overrides
from tests.imports.logs import INVENTED, NAMED, NAMES, SAID, STAMPED, log
from tests.imports.reading import read, records, saved
from tests.shared import CHAT, SHARED, needs_shared, real_chat


@pytest.mark.parametrize("frame", STAMPED)
def test_a_log_with_stamps_is_read_where_a_mark_ends_each_name_and_else_refused(tmp_path, frame):
    path = saved(tmp_path, "a.txt", "Chat with Ann\n\n" + log(frame))
    if re.search(r":\{2\}.*\{0\}[:\t(]", frame):
        found = records(path)
        assert [record.text for record in found] == SAID
        assert all(name in record.author for name, record in zip(NAMES, found, strict=True))
    else:
        with pytest.raises(ShaneyError, match="kind of log whose names or stamps cannot be told"):
            read(path)


def test_a_stamped_log_loses_its_header_notices_and_placeholders(tmp_path):
    more = '21:30 - Cy joined the room\n21:31 - Ann: [Sticker]\n21:32 - Ann: <Cy "soup?"> yes\n'
    chat = "Members: Ann, Cy\n" + log("21:{2} - {0}: {1}") + more
    assert read(saved(tmp_path, "a.txt", chat)) == [*SAID, "yes"]


@pytest.mark.parametrize("frame", INVENTED)
def test_no_frame_is_learned(tmp_path, frame):
    with suppress(ShaneyError):
        assert read(saved(tmp_path, "a.txt", log(frame))) == SAID


@pytest.mark.parametrize("frame", NAMED)
def test_names_before_their_words_are_read_as_chat(tmp_path, frame):
    found = records(saved(tmp_path, "a.txt", log(frame)))
    assert [record.text for record in found] == SAID
    assert all(name in record.author for name, record in zip(NAMES, found, strict=True))


def test_a_chat_loses_its_header_notices_and_addressees_and_keeps_its_further_lines(tmp_path):
    chat = (
        "Log of the garden\nann: is it open\nor not\nbo joined\n--- 2024-03-14 ---\n"
        "bo: ann: it is\nann: good\nbo: note: bring twine\n"
    )
    found = [(record.author, record.text) for record in records(saved(tmp_path, "a.txt", chat))]
    assert found == [
        ("ann", "is it open"),
        ("ann", "or not"),
        ("bo", "it is"),
        ("ann", "good"),
        ("bo", "note: bring twine"),
    ]


@pytest.mark.parametrize("frame", ["{0}: {1}", "{0}\n{1}\n"])
def test_a_name_that_comes_late_is_still_a_name(tmp_path, frame):
    said = [f"{SAID[0]} {number}" for number in range(1100)]
    chat = log(frame, said) + frame.format("Cy Late", "hello")
    assert read(saved(tmp_path, "a.txt", chat)) == [*said, "hello"]


@pytest.mark.parametrize(
    "line", ["password: rutabaga", "pin: 7395", "bo: password: rutabaga", "||he did: rutabaga||"]
)
def test_a_secret_does_not_lose_its_cue_as_if_that_were_a_name(tmp_path, line):
    said = " ".join(read(saved(tmp_path, "a.txt", f"{log(NAMED[0])}{line}\npassword: turnip7")))
    assert SAID[0] in said and not {"rutabaga", "rutabaga||", "7395", "turnip7"} & {*said.split()}


@pytest.mark.parametrize("frame", ["{1}", "{0}: {1}"])
def test_talk_that_a_bridge_relayed_loses_its_names(tmp_path, frame):
    said = [f"[slack] <cy> {text}" if at % 2 else text for at, text in enumerate(SAID)]
    found = records(saved(tmp_path, "a.txt", log(frame, said)))
    assert [record.text for record in found] == SAID
    assert [record.author == "cy" for record in found] == [False, True] * 4


VERSE = ["The gate is green, the pond is deep,", "And all the beans have gone to sleep."]


@pytest.mark.parametrize("frame", ["{0}:\n{1}\n", "{0}: {1}\n", "{0}\n{1}\n", "{0}. {1}\n"])
def test_a_play_is_read_without_its_speakers(tmp_path, frame):
    speeches = [f"Hear me {number} times,\n" + "\n".join(VERSE) for number in range(8)]
    found = read(saved(tmp_path, "a.txt", log(frame, speeches)))
    assert found == [speech.replace("\n", " ") for speech in speeches]


@pytest.mark.parametrize(
    "poem",
    [
        "".join(f"I asked the {thing} — it would not say —\n" for thing in "abcdefgh"),
        "".join(f"{n}\n\nA verse of {n} lines,\n{VERSE[0]}\n{VERSE[1]}\n\n" for n in range(9)),
        "".join(f"O my rake\nwe dug {n} rows,\n{VERSE[0]}\n{VERSE[1]}\n\n" for n in range(9)),
        "".join(f"- {line}\n" for line in CHAT[:12]),
        "".join(f"<@{n}>: {line} https://example.org/{n}\n" for n, line in enumerate(CHAT[:12])),
    ],
    ids=["dashes", "numbered", "refrain", "list", "mentions"],
)
def test_what_typed_text_repeats_is_no_frame(tmp_path, poem):
    assert len(read(saved(tmp_path, "a.txt", poem))) >= 8


def test_a_refusal_shows_a_shape_and_nothing_of_the_file(tmp_path):
    path = saved(tmp_path, "a.txt", "21:05\tÄnn\u202e\x1b小😀\tsoup\n" * 3)
    with pytest.raises(ShaneyError, match=r"“00:00⇥xxxx\*⇥xxxx”"):
        read(path, encoding="utf-8")


@pytest.mark.parametrize(
    "export",
    [
        {"messages": [{"sender": "@ann:example.org", "content": {"body": "soup"}}]},
        {"messages": [{"creator": {"user_type": "Bot"}, "text": "soup"}]},
        {"conversations": [{"messages": [{"content": "soup"}]}]},
        {"comments": [{"message": {"body": "soup"}}] * 40_000},
        [{"body": "soup"}],
        [["Ann", "soup"]],
        {"words": "soup"},
    ],
)
def test_an_unknown_json_export_is_refused_as_one(tmp_path, export):
    with pytest.raises(ShaneyError, match=r"a\.json: this is a kind of JSON export"):
        read(saved(tmp_path, "a.json", json.dumps(export)))


@pytest.mark.parametrize("form", ["model", "sorted", "chain", "indented chain", "saved twice"])
def test_a_large_markovify_model_is_refused_as_one(tmp_path, form):
    chain = [[["___BEGIN__", "___BEGIN__"], {f"word{n}": 1 for n in range(90_000)}]]
    model = {"state_size": 2, "chain": json.dumps(chain)}
    saved_model = {
        "model": lambda: json.dumps(model),
        "sorted": lambda: json.dumps(model, sort_keys=True),
        "chain": lambda: json.dumps(chain),
        "indented chain": lambda: json.dumps(chain, indent=1),
        "saved twice": lambda: json.dumps(json.dumps(model)),
    }[form]()
    with pytest.raises(ShaneyError, match="saved by markovify"):
        read(saved(tmp_path, "a.json", saved_model))


@pytest.mark.parametrize("more_lines", ["", "and bread\nand tea\n"])
@pytest.mark.parametrize(
    "opening",
    [
        "Mar 14, 9:05 PM - Bo Lee: ",
        "Mar 14, 9:05\u202fPM - Bo Lee: ",
        "9:05pm, Mar 14 - Bo Lee: ",
        "14 Mar 21:05 - Bo Lee: ",
        "21h05 14 de Mar - Bo Lee: ",
        "[3/13, 8:00 PM] Bo Lee: ",
        "[20:00, 13/3] Bo Lee: ",
        "(09:05:01) bo: ",
        "[Bo Lee] [오후 9:05] ",
        "Bo Lee, [14.03.2024 09:05]\n",
        "Bo Lee, [Mar 14, 2024 at 9:05 PM]\n",
        "Bo Lee — 03/14/2024 9:05 AM\n",
        "bo — Yesterday at 9:05 AM\n",
        "Bo Lee  9:05 AM\n",
        "Bo Lee\n9:05 AM\n",
        "Bo Lee 9:05 AM\n",
        "bo (09:05:01): ",
        "bo\t2024-03-14 09:05\t",
        "bo 2024-03-14 09:05:00\n",
        "0:00:01.000,0:00:02.000\n",
        "{0}{25}",
        "[10][25]",
        "[00:12.50]",
    ],
)
def test_a_log_that_no_reader_knows_is_refused_without_showing_a_name(
    tmp_path, opening, more_lines
):
    path = saved(tmp_path, "a.txt", f"{opening}some soup\n{more_lines}" * 3)
    with pytest.raises(ShaneyError, match="--format lines") as caught:
        read(path)
    assert "Lee" not in str(caught.value)
    assert any("some soup" in text for text in read(path, format=Format.LINES))


@pytest.mark.parametrize(
    "lines",
    [
        ["see you at 9:30", "make it 10:15", "9:30 is too early", "ok, 10:15", "Fine by me"],
        ["the train (9:05) was late", "the next (9:35) too", "we won 3:10", "John 3:16 says so"],
        ["1:10 And he said: go on", "and they went", "1:11 And she said: stay", "and they stayed"],
        ["lunch - 12:30", "tea - 16:00", *CHAT[:20]],
    ],
)
def test_talk_of_times_is_no_log(tmp_path, lines):
    assert len(read(saved(tmp_path, "a.txt", "\n".join(lines)))) == len(lines)


@pytest.mark.parametrize("signature", ["({})", "[{}]", "- {}"])
def test_a_name_after_a_message_of_two_lines_is_not_learned(tmp_path, signature):
    texts = (line.rstrip(".!?").replace(" ", "\n", 1) for line in CHAT[:40])
    lines = (f"21:{n:02} {text} {signature.format(f'nick{n}')}" for n, text in enumerate(texts))
    with pytest.raises(ShaneyError, match="kind of log"):
        read(saved(tmp_path, "a.txt", "\n".join(lines)))


@needs_shared
def test_no_stretch_of_real_chat_or_of_a_book_is_taken_for_a_log():
    book = (SHARED / "corpora" / "books" / "austen-emma.txt").read_text("utf-8")
    for text in (book, "\n".join(real_chat(10_000))):
        lines = text.split("\n")[100:10_000]
        for at in range(0, len(lines), 100):
            entry = files.in_memory(
                "a.txt", "\n".join(lines[at : at + 100]).encode(), files.Limits()
            )
            kind = detect.recognise(files.TextFile(entry, Overrides(encoding="utf-8")))
            assert kind in (Format.PROSE, Format.LINES)
