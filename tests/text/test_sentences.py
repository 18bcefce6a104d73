import json
import tracemalloc

import pytest

from shaney.text.cleaning import clean
from shaney.text.sentences import sentences
from shaney.text.words import fold, join_words
from tests.shared import SHARED, needs_shared
from tests.text.cleaning import sentences_in


def learned(message):
    return [join_words(words) for words in sentences(clean(message))]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Mr. Darcy bowed. She did not.", ["Mr. Darcy bowed.", "She did not."]),
        ("no full stop\nnor here", ["no full stop", "nor here"]),
        ('He said "Go away. Now." and left', ["He said Go away.", "Now.", "and left"]),
        ("it was (more or less) 'quite good' too", ["it was more or less quite good too"]),
        ("a stray ) and ] or * and ** here", ["a stray and or and here"]),
        ("Mr. Darcy bowed. " * 200, ["Mr. Darcy bowed."] * 200),
        ("wat " * 500, ["wat wat"]),
    ],
)
def test_sentences(message, expected):
    assert learned(message) == expected


@pytest.mark.parametrize(
    "word",
    "can't i've th' 'tis :) :-( ;-) <3 :D ^_^ ¯\\_(ツ)_/¯ 3.14 1,000 5:20 c++ snake_case "
    "<:pog:123456789012345678> <a:wave:1> 👩‍👩‍👧".split(),
)
def test_a_word_stays_whole(word):
    assert sentences(clean(f"so {word} then")) == [["so", word, "then"]]


@pytest.mark.parametrize(
    "face",
    [
        *(
            "(╯°□°)╯︵ ┻━┻",
            "┬─┬ノ( º _ ºノ)",
            "( ͡° ͜ʖ ͡°)",
            "┻━┻ ︵ヽ(`Д´)ﾉ︵ ┻━┻",
            "(ノಠ益ಠ)ノ彡┻━┻",
        ),
        *(
            "༼ つ ◕_◕ ༽つ",
            "(づ｡◕‿‿◕｡)づ",
            "ヽ(´▽`)/",
            "(T_T)",
            "(>_<)",
            "(;_;)",
            "(^_^;)",
            "<(^_^)>",
            "ᕕ( ᐛ )ᕗ",
            "(._.)",
            "(^_^)",
            "ʕ•ᴥ•ʔ",
            "D:",
        ),
    ],
)
def test_a_face_is_one_word(face):
    assert sentences(clean(f"so {face} then")) == [["so", face, "then"]]


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        *((word, word) for word in ("f***", "sh*t,", "f**k", "****", "bullsh*t", "блин*ть")),
        (r"f\*ck", "f*ck"),
        (r"\*real\*", "*real*"),
        (r"¯\\\_(ツ)\_/¯", r"¯\_(ツ)_/¯"),
        (r"¯\\_(ツ)_/¯", r"¯\_(ツ)_/¯"),
    ],
)
def test_stars_and_escapes_come_out_as_a_reader_saw_them(typed, seen):
    assert sentences(clean(f"so {typed} then {typed}")) == [["so", seen, "then", seen]]


def test_a_star_between_numbers_is_a_times_sign():
    assert sentences(clean("is 2 * 3 or 2*3 six")) == [["is", "2", "×", "3", "or", "2×3", "six"]]


@pytest.mark.parametrize(
    "text",
    [
        "今日はとても良い天気ですね。",
        "我今天想去图书馆看书",
        "วันนี้อากาศดีมากเลย",
        "私はPythonが好きです",
    ],
)
def test_unspaced_scripts_are_split_and_rejoined_without_spaces(text):
    (words,) = sentences(clean(text))
    assert len(words) >= 4 and join_words(words) == text


def test_folding_ignores_case_width_and_attached_punctuation():
    assert {fold(word) for word in ["Cats!", "cats,", "ＣＡＴＳ", "¿cats?"]} == {"cats"}
    assert fold("Can’t") == "can't" and fold(":)") != fold(":(")


@needs_shared
def test_every_emoji_survives_whole():
    lines = (SHARED / "cases" / "emoji-test.txt").read_text("utf-8").splitlines()
    codes = [line.split(";")[0].split() for line in lines if line and not line.startswith("#")]
    emoji = ["".join(chr(int(code, 16)) for code in sequence) for sequence in codes]
    assert len(emoji) > 4000
    assert [
        each for each in emoji if each not in " ".join(learned(f"so {each} then")).split()
    ] == []


@needs_shared
def test_the_golden_rules_of_sentence_boundaries():
    cases = json.loads((SHARED / "cases" / "golden-rules-en.json").read_bytes())
    found = [sentences_in(case["text"]) for case in cases]
    assert sum(got == case["sentences"] for got, case in zip(found, cases, strict=True)) >= 42


def test_splitting_long_unspaced_messages_keeps_none_of_them():
    texts = [f"{'猫が好き' * 400}{chr(0x4E00 + number)}" for number in range(21)]
    sentences(clean(texts.pop()))  # This loads what all need.
    tracemalloc.start()
    for text in texts:
        sentences(clean(text))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 500_000  # Their words would take over two million bytes.
