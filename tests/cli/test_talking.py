import gzip
import io
import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.shared import CHAT, SHARED, needs_shared


@needs_shared
@pytest.mark.parametrize("books", ["shakespeare-complete.txt", "austen-*"])
def test_books_give_the_same_hundred_sentences_on_every_run(shaney, tmp_path, books):
    found = sorted((SHARED / "corpora" / "books").glob(books))
    kept = 3000 // len(found)
    for book in found:  # Both ends, where Project Gutenberg's own words are.
        lines = book.read_bytes().splitlines(keepends=True)
        (tmp_path / book.name).write_bytes(b"".join(lines[:kept] + lines[-kept:]))
    arguments = [*(book.name for book in found), "-n", 100, "--order", 1, "--seed", 7]
    first, second = (shaney("babble", *arguments, PYTHONHASHSEED=seed) for seed in (1, 2))
    assert len(first.stdout.splitlines()) == 100 and first.stdout == second.stdout
    assert "gutenberg" not in first.stdout.lower() and "prose" in first.stderr


def test_babble_needs_no_file_and_stores_nothing(shaney, tmp_path):
    first, second = (
        shaney("babble", "-n", 3, "--about", "piano", "--seed", 1, PYTHONHASHSEED=n) for n in (1, 2)
    )
    assert ["piano" in line for line in first.stdout.splitlines()] == [True] * 3
    assert first.stdout == second.stdout and list(tmp_path.iterdir()) == []


def test_the_sample_gives_varied_babble_with_no_stamps_or_names(shaney):
    said = shaney("babble", "-n", 200, "--seed", 1).stdout
    assert len(set(said.splitlines())) >= 195 and not re.search(r"\d:\d|[<>]|model-written", said)


def test_a_seed_repeats_whatever_the_file_is_called(shaney, tmp_path):
    threads = (json.dumps({"text": text, "thread": 1 + at // 2}) for at, text in enumerate(CHAT))
    contents, names = "\n".join(threads), ["chat.jsonl", "chat (1).jsonl"]
    for name in names:
        (tmp_path / name).write_text(contents)
    first, second = (shaney("babble", name, "-n", 30, "--seed", 1).stdout for name in names)
    assert len(first.splitlines()) == 30 and first == second


def test_with_too_little_text_babble_is_still_listening(shaney, tmp_path):
    (tmp_path / "one.txt").write_text("hello there :)")
    result = shaney("babble", "one.txt")
    assert (result.returncode, result.stdout) == (1, "") and "still listening" in result.stderr


@pytest.mark.parametrize(("flags", "learns"), [([], True), (["--no-learn"], False)])
def test_chat_answers_each_line_and_learns_from_it(shaney, flags, learns):
    lines = ["", "!play x", "猫\x0bとか", f"{CHAT[0]} zanzibar", "zanzibar"]
    replies = shaney("chat", *flags, stdin="\n".join(lines), LC_ALL="C").stdout.splitlines()
    assert len(replies) == len(lines) and ("zanzibar" in replies[-1]) == learns


@pytest.mark.parametrize(
    "arguments",
    [
        ["no\x1b[2Jfile"],
        ["--order", 5],
        ["--order", 1, "--about", "x"],
        ["--order", 1, "--start", "x"],
        ["--like", "no\x1b[2Jbody"],
    ],
)
def test_bad_usage_exits_2(shaney, arguments):
    result = shaney("babble", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and "\x1b" not in result.stderr


def test_help_loads_neither_discord_nor_sql():
    command = [sys.executable, "-X", "importtime", "-m", "shaney", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "babble" in result.stdout and "click" in result.stderr
    assert "discord" not in result.stderr and "sqlalchemy" not in result.stderr


def test_it_says_when_the_filter_is_why_it_is_silent(shaney, tmp_path):
    lines = (" ".join(f"{word}-tard" for word in re.findall(r"\w+", line)) for line in CHAT)
    (tmp_path / "chat.txt").write_text("\n".join(lines))
    for said in (
        shaney("babble", "chat.txt").stderr,
        shaney("chat", "chat.txt", stdin="hi").stdout,
    ):
        assert "filter" in said and "too little" not in said and "tard" not in said


TABLE = "author,text\nCy,hi\n" + "".join(f'Ann,"{line.replace(chr(34), "")}"\n' for line in CHAT)


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("chat.csv", content)
    return packed.getvalue()


def test_babble_finishes_an_opening_like_someone_on_standard_input(shaney):
    said = shaney("babble", "-", "--like", "ann", "--start", "We have", "-n", 2, stdin=TABLE).stdout
    assert [line.startswith("We have ") for line in said.splitlines()] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--like", "Bo"], 2, "Known names: 'Ann', 'Cy'."),
        (["--like", "Cy"], 1, "said too little"),
        (["--start", "the zanzibar"], 1, "commoner word"),
    ],
)
def test_babble_says_why_it_cannot_do_as_asked(shaney, arguments, code, cause):
    result = shaney("babble", "-", *arguments, stdin=TABLE)
    assert (result.returncode, result.stdout) == (code, "") and cause in result.stderr


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_packed_standard_input_is_read_as_a_file_is(shaney, tmp_path, pack):
    content = TABLE.replace("author,text\n", "author,text,id\n").encode()
    (tmp_path / "chat.csv").write_bytes(content)
    command = [sys.executable, "-m", "shaney", "babble", "-", "--seed", "1"]
    piped = subprocess.run(command, input=pack(content), capture_output=True, cwd=tmp_path)
    assert piped.stdout.decode() == shaney("babble", "chat.csv", "--seed", 1).stdout != ""


def test_a_poster_is_drawn_to_a_file_and_a_seed_repeats_it(shaney, tmp_path):
    for name in ("a.png", "b.PNG"):
        assert "piano" in shaney("poster", "--out", name, "--about", "piano", "--seed", 1).stdout
    picture = (tmp_path / "a.png").read_bytes()
    assert picture.startswith(b"\x89PNG") and picture == (tmp_path / "b.PNG").read_bytes()


@pytest.mark.parametrize(
    ("text", "name", "code", "cause"),
    [
        (TABLE, "a.jpg", 2, "must end in .png"),
        ("hello there", "a.png", 1, "still listening"),
        ("\n".join(CHAT).replace(" ", "ש "), "a.png", 1, "no font"),
    ],
    ids=["suffix", "too little", "script"],
)
def test_a_poster_that_cannot_be_drawn_leaves_no_file(shaney, tmp_path, text, name, code, cause):
    result = shaney("poster", "-", "--out", name, stdin=text)
    assert result.returncode == code and cause in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("word", ["quit", " Exit "])
def test_a_word_ends_a_chat_only_at_a_terminal(shaney, tmp_path, word):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, f"hello\n{word}\n".encode())
    command = [sys.executable, "-m", "shaney", "chat"]
    typed = subprocess.check_output(command, stdin=terminal, cwd=tmp_path, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert len(typed.splitlines()) == 1
    assert len(shaney("chat", stdin=f"hello\n{word}\nhello").stdout.splitlines()) == 3
