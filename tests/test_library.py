"""`shaney.Shaney`, as a Python program uses it."""

import doctest
import os
import subprocess
import sys
from pathlib import Path

import pytest

from shaney import Shaney, ShaneyError, library
from shaney.voice import VoiceBuilder
from tests.shared import CHAT, CHAT_FILE

ROOT = Path(__file__).parents[1]
PROGRAM = """
import csv, gc, logging, signal, sys
def state():
    return (csv.field_size_limit(), gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(),
            signal.getsignal(signal.SIGTERM), sys.getswitchinterval(), logging.root.handlers[:])
before = state()
from shaney import Shaney
bot = Shaney.from_files("chat.csv", seed=1)
authors = [0, None, "ann", ("bo", 1), frozenset("cy"), -1, 2**80]
for at, line in enumerate(sys.stdin):
    bot.learn(line, author=authors[at % len(authors)])
print([bot.reply("who has the piano?") for _ in range(3)], bot.babble())
assert state() == before and not {"discord", "sqlalchemy", "dotenv"} & set(sys.modules)
"""


def talk(bot):
    return [bot.babble(), bot.babble(about="piano"), bot.reply("how are you?")]


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = str(ROOT / "docs/library.md")
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_it_leaves_its_process_alone_and_says_the_same_under_any_hash_seed(tmp_path):
    (tmp_path / "chat.csv").write_text("author,text\nann,the piano is here\n")

    def run(hash_seed):
        return subprocess.run(
            [sys.executable, "-c", PROGRAM],
            input="\n".join(CHAT),
            cwd=tmp_path,
            env={**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )

    first, second = run("1"), run("2")
    assert (first.returncode, first.stderr) == (0, "")
    assert first.stdout == second.stdout and first.stdout.count("\n") == 1
    assert "None" not in first.stdout and list(tmp_path.iterdir()) == [tmp_path / "chat.csv"]


def test_every_way_of_learning_gives_the_same_voice(tmp_path):
    path = tmp_path / "chat.txt"
    path.write_text("\n".join(CHAT), "utf-8")
    one_by_one = Shaney(seed=1)
    for line in CHAT:
        one_by_one.learn(line)
    expected = talk(Shaney(CHAT, seed=1))
    assert all(expected) and not set(expected) & set(CHAT)
    assert talk(Shaney((line for line in CHAT), seed=1)) == talk(one_by_one) == expected
    for name in (path, str(path)):
        assert talk(Shaney.from_files(name, seed=1)) == expected


def test_it_says_nothing_while_it_knows_too_little():
    assert talk(Shaney([])) == talk(Shaney(["", "hello there", "\ud800"])) == [None] * 3


def test_it_cleans_what_it_learns():
    bot = Shaney((f"{line} https://example.com/zanzibar" for line in CHAT), seed=1)
    bot.learn("!play zanzibar on the piano")
    assert "zanzibar" not in bot.babble(about="zanzibar")


@pytest.mark.parametrize("messages", ["one string", b"bytes", [1], ["fine", None], [b"bytes"]])
def test_only_an_iterable_of_strings_is_taken(messages):
    with pytest.raises(TypeError, match="str"):
        Shaney(messages)


@pytest.mark.parametrize("method", [Shaney.learn, Shaney.reply, Shaney.babble])
def test_only_a_string_is_a_message(method):
    with pytest.raises(TypeError, match="must be a str, not list"):
        method(Shaney(), ["hello"])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ShaneyError, match=r"gone\.zip: no such file"):
        Shaney.from_files(CHAT_FILE, tmp_path / "gone.zip")


@pytest.fixture
def snapshots(monkeypatch):
    """The number of messages in each snapshot that is taken."""
    sizes = []
    take = VoiceBuilder.snapshot
    monkeypatch.setattr(
        VoiceBuilder, "snapshot", lambda each: sizes.append(each.message_count) or take(each)
    )
    return sizes


@pytest.mark.parametrize(("latest", "whole_snapshots"), [(500, 2), (len(CHAT) // 5, 1)])
def test_what_was_just_learned_counts_at_once(monkeypatch, snapshots, latest, whole_snapshots):
    monkeypatch.setattr(library, "_LATEST_MESSAGES", latest)
    bot = Shaney(CHAT, seed=1)
    assert "zanzibar" not in bot.babble(about="zanzibar")
    bot.learn(f"{CHAT[0]} zanzibar")
    assert "zanzibar" in bot.babble(about="zanzibar")
    assert sum(size > latest or latest > len(CHAT) for size in snapshots) == whole_snapshots


def test_a_voice_is_not_indexed_again_for_every_message(snapshots):
    bot = Shaney(CHAT * 3, seed=1)
    for word in ("aardvark", "bassoon", "cumquat", "dirigible"):
        bot.learn(f"the piano is a {word}")
        assert bot.reply(f"the piano is a {word}")
    assert len(snapshots) == 1


def test_no_sentence_runs_across_a_dropped_link():
    bot = Shaney(seed=1)
    for line in CHAT:
        bot.learn(f"ask zanzibar https://example.com/a about {line}")
    assert not any("zanzibar about" in bot.babble(about="zanzibar") for _ in range(5))
