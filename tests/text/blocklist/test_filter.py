"""The built-in lists: what they catch, and what passes where."""

import pytest

from shaney.text.blocklist.blocklist import built_in, for_server
from shaney.text.blocklist.filter import is_listed, read_lists
from tests.shared import CHAT


def is_caught(text, language=None, allowed=(), level="slurs"):
    return for_server(frozenset(), level, language, frozenset(allowed)).found_in(text)


@pytest.mark.parametrize("language", ["en", "de", "es", "fr", "pt", "ru", "ja"])
def test_a_slur_is_caught_in_its_own_language_and_where_none_is_set(language):
    words = read_lists("slurs")[language]
    harmless_elsewhere = read_lists("pass_elsewhere")[language]
    assert [word for word in words if not is_caught(f"you {word.upper()}!", language)] == []
    assert {word for word in words if not is_caught(word)} <= set(harmless_elsewhere)
    assert not any(map(built_in("off").found_in, words))


def test_strict_adds_swearing():
    words = read_lists("swearing")["en"] + read_lists("slurs")["en"]
    assert all(built_in("strict").found_in(f"you {word.upper()}!") for word in words)


def test_no_longer_slur_passes_with_a_vowel_doubled():
    words = read_lists("slurs")["en"]
    doubled = [w.replace(v, v * 2, 1) for w in words for v in "eo" if w.isalpha() and len(w) > 3]
    assert [word for word in doubled if not built_in().found_in(word)] == []


def test_harmless_words_pass_the_built_in_lists():
    assert not built_in("slurs").found_in("shit, damn it")
    for text in [*CHAT, "Niger, Japan, Pakistan, spices, a raccoon, Scunthorpe and an assassin"]:
        assert not built_in("strict").found_in(text)


@pytest.mark.parametrize("language", [None, "de", "ru"])
def test_what_only_looks_like_a_slur_passes_anywhere(language):
    texts = [
        *["a muzzle", "$600k or 1,900K", "an i9-13900k", "two Maine Coons", "Homo sapiens"],
        *["the white power cable", "my uncle Tom", "node-gyp", "Dick Van Dyke", "she said coolly"],
        *["синдром Дауна", "ちびっこ広場", "Maine Coonです", "<:pepedead:1>"],
    ]
    assert [text for text in texts if is_caught(text, language, level="strict")] == []


@pytest.mark.parametrize(
    ("text", "language"),
    [("à plus tard", "fr"), ("en RETARD", "fr"), ("el gato negro", "es"), ("mein Abo", "de")],
)
def test_an_everyday_word_passes_only_in_its_own_language(text, language):
    assert not is_caught(text, language) and is_caught(text) and is_caught(text, "ja")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *[(text, None) for text in ["muzz1e", "g00k", "600k g00ks", "n!994r", "white power"]],
        *[(text, None) for text in ["a Maine Coon, you coon", "muzzle <:BigFagFace:1>", "pédé"]],
        *[(text, "fr") for text in ["lib-tard", "t4rd", "retarded", "pede"]],
        ("negro de mierda", "es"),
        ("ПИД0РЫ", "ja"),
        ("お前はキチガイだ", None),
    ],
)
def test_what_passes_hides_no_slur(text, language):
    assert is_caught(text, language)


def test_allowing_a_word_allows_no_other():
    assert not is_caught("two Coons, japp", allowed=["coon", "japp"])
    assert is_caught("dune coon", allowed=["coon"]) and is_caught("jap", allowed=["japp"])


def test_every_listed_word_can_be_allowed():
    lists = [*read_lists("slurs").values(), *read_lists("swearing").values()]
    for word in (entry.rstrip("*").casefold() for each in lists for entry in each[::3]):
        assert is_listed(word) and not is_caught(f"a {word}.", None, [word], "strict"), word
