import pytest

from shaney.errors import ShaneyError
from shaney.imports.detect import telling_line
from shaney.imports.options import Format
from tests.imports.reading import read, saved
from tests.shared import CHAT, SHARED, needs_shared, real_chat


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


@needs_shared
def test_no_stretch_of_real_chat_or_of_a_book_is_taken_for_a_log():
    book = (SHARED / "corpora" / "books" / "austen-emma.txt").read_text("utf-8")
    for text in (book, "\n".join(real_chat(20_000))):
        lines = list(filter(None, map(str.strip, text.split("\n"))))
        assert not any(telling_line(lines[at : at + 100]) for at in range(0, len(lines), 100))
