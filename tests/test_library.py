"""`shaney.Shaney`, as a Python program uses it."""

import copy
import doctest
import json
import os
import pickle
import subprocess
import sys
import textwrap
from pathlib import Path

import msgspec
import pytest

from shaney import Shaney, ShaneyError, library, saving
from shaney.text.sentences import sentences
from shaney.text.words import fold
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


HALVES = CHAT[::2], CHAT[1::2]
BOOK = "\n\n".join(
    textwrap.fill(" ".join(f"{line.capitalize()}." for line in CHAT[at : at + 8]), 70)
    for at in range(0, len(CHAT), 8)
)


def two_authors(first="Ann", second="Bo"):
    bot = Shaney(seed=1)
    for author, lines in zip((first, second), HALVES, strict=True):
        for line in lines:
            bot.learn(line, author)
    return bot


def words_in(*texts):
    return {fold(word) for text in texts for sentence in sentences(text) for word in sentence}


def imitates(bot, like, lines):
    return words_in(*(bot.babble(like=like) for _ in range(4))) <= words_in(*lines)


@pytest.mark.parametrize("start", ["I", "Zanzibar is", "Well, well. The"])
def test_start_gives_the_whole_sentence(start):
    said = Shaney(CHAT, seed=1).babble(start=start)
    assert said.startswith(f"{start} ") and len(said.split()) > len(start.split()) + 1


@pytest.mark.parametrize("start", ["the zanzibar", "!play", "You retard. The"])
def test_an_opening_that_cannot_be_finished_or_said_gets_nothing(start):
    assert Shaney(CHAT, seed=1).babble(start=start) is None


@pytest.mark.parametrize(
    "options", [{}, {"about": "piano"}, {"start": "Oh dear. I"}, {"like": "Bo", "start": "I"}]
)
def test_max_chars_is_a_hard_limit(options):
    bot = two_authors()
    assert all(len(bot.babble(max_chars=38, **options)) <= 38 for _ in range(3))
    assert bot.babble(max_chars=4, **options) is None


def test_max_chars_holds_for_what_was_just_learned(monkeypatch):
    monkeypatch.setattr(library, "_LATEST_MESSAGES", len(CHAT) // 5)
    bot = Shaney(CHAT, seed=1)
    bot.babble()
    bot.learn(f"{CHAT[0]} zanzibar")
    assert len(bot.babble(about="zanzibar", max_chars=25)) <= 25


@pytest.mark.parametrize(
    ("authors", "like"),
    [(("Ann", "Bo"), "aNN"), (("ann", "Ann"), "ann"), ((0, 1), 0), ((7, 8), "7"), (("7", 8), 7)],
)
def test_like_speaks_only_in_that_authors_words(authors, like):
    assert imitates(two_authors(*authors), like, HALVES[0])


def test_like_takes_a_name_or_an_id_from_files_whose_ids_overlap(tmp_path):
    for number, (name, lines) in enumerate(zip(["Ann", "Bo"], HALVES, strict=True), 5):
        author = {"id": str(number), "name": name}
        rows = ({"id": at, "author": author, "text": line} for at, line in enumerate(lines, 1))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Shaney.from_files(tmp_path / "Ann.jsonl", tmp_path / "Bo.jsonl").save(tmp_path / "bot")
    bot = Shaney.load(tmp_path / "bot", seed=1)
    assert imitates(bot, "ann", HALVES[0]) and imitates(bot, 6, HALVES[1])


def test_an_unknown_name_lists_the_busiest_as_plain_text():
    bot = two_authors("A\x1b[2J\u202e", "B" * 500)
    for number in range(100):
        bot.learn("hi", number)
    with pytest.raises(ShaneyError, match=r"called 'Cy'. Known names: 'A.* and 87 more") as error:
        bot.babble(like="Cy")
    assert str(error.value).isprintable() and len(str(error.value)) < 300


def test_it_says_when_someone_has_said_too_little():
    bot = two_authors()
    bot.learn("hello there, everyone", "Cy")
    with pytest.raises(ShaneyError, match="'Cy' has said too little"):
        bot.babble(like="Cy")


@pytest.mark.parametrize("book", [BOOK, BOOK[:1500], BOOK.replace("\n", "\r\n")], ids=len)
def test_wrapped_prose_is_read_as_from_a_file(tmp_path, book):
    (tmp_path / "book.txt").write_bytes(book.encode())
    assert talk(Shaney([book], seed=1)) == talk(Shaney.from_files(tmp_path / "book.txt", seed=1))


def test_a_block_of_code_is_not_taken_for_prose():
    assert talk(Shaney([f"```\n{BOOK}\n```"])) == [None] * 3


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda bot: pickle.loads(pickle.dumps(bot))])
def test_a_copy_goes_on_as_its_original_does(copied):
    bot = two_authors()
    talk(bot)
    bot.learn("the piano is a zanzibar of sorts")
    assert talk(copied(bot)) == talk(bot)


@pytest.fixture
def saved(tmp_path):
    two_authors().save(tmp_path / "bot")
    return tmp_path / "bot"


def test_a_loaded_bot_learns_and_talks_as_the_saved_one_would(saved):
    bots = two_authors(), Shaney.load(str(saved), seed=1)
    for bot in bots:
        bot.learn(f"{CHAT[0]} zanzibar", "Ann")
    first, second = ([*talk(bot), bot.babble("zanzibar", like="Ann")] for bot in bots)
    assert first == second and "zanzibar" in second[-1]
    assert os.name != "posix" or saved.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("author", [7, 2**80, ("bo", 1), frozenset("c"), True, b"x"])
def test_any_author_can_be_imitated_after_loading(saved, author):
    two_authors(author, "\ud800").save(saved)
    bot = Shaney.load(saved, seed=1)
    bot.learn(HALVES[0][0], author)
    assert imitates(bot, author, HALVES[0])


def test_an_empty_bot_can_be_saved(saved):
    Shaney().save(saved)
    assert Shaney.load(saved).babble() is None


def test_format_1_still_opens():
    bot = Shaney.load(Path(__file__).with_name("format_1.shaney"), seed=1)
    assert imitates(bot, "Ann", HALVES[0]) and imitates(bot, 7, HALVES[1])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: b"", "empty"),
        (lambda whole: whole[:10], "cut short"),
        (lambda whole: whole[:-1], "cut short"),
        (lambda whole: whole[:12] + b"\2" + whole[13:], "changed"),
        (lambda whole: whole[:-999] + bytes([whole[-999] ^ 1]) + whole[-998:], "changed"),
        (lambda whole: pickle.dumps(CHAT), "not a file that Shaney saved"),
        (lambda whole: b'{"state_size": 2, "chain": "[]"}', "not a file that Shaney saved"),
    ],
)
def test_a_damaged_file_is_named_with_the_cause(saved, spoil, cause):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(ShaneyError, match=f"bot: .*{cause}"):
        Shaney.load(saved)


@pytest.mark.parametrize(
    "field",
    [
        {"lengths": b"\xff" * 4},
        {"origins": b"\xff" * 4},
        {"origins": b""},
        {"rows": b""},
        {"words": b"\0"},
        {"spellings": []},
        {"spellings": ["a" * 2000] * 1000},
        {"authors": []},
        {"laughs": {2**63: 1}},
    ],
)
def test_contents_that_do_not_fit_together_are_refused(saved, field):
    saving.write(saved, msgspec.structs.replace(saving.read(saved), **field))
    with pytest.raises(ShaneyError, match="bot: the file is damaged"):
        Shaney.load(saved)


def test_a_newer_file_is_refused_as_one(saved, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(saving, "FORMAT", 2)
        two_authors().save(saved)
    with pytest.raises(ShaneyError, match="newer Shaney, in format 2"):
        Shaney.load(saved)


def test_a_failed_save_leaves_the_old_file_whole(saved):
    resource = pytest.importorskip("resource")
    before, limits = saved.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    bot = Shaney(CHAT)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(ShaneyError, match="bot: File too large"):
            bot.save(saved)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]
