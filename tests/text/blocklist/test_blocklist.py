from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaney.text.blocklist.blocklist import Blocklist, built_in, for_server, parse
from shaney.text.blocklist.disguises import STAND_INS, Outlines
from shaney.text.blocklist.phrases import Phrases
from tests.shared import CHAT


@pytest.mark.parametrize(
    "disguise",
    [
        *"túrnip TÜRNIP t̶u̶r̶n̶i̶p̶ turn\u200bip ｔｕｒｎｉｐ 𝐭𝐮𝐫𝐧𝐢𝐩 ᴛᴜʀɴɪᴘ 🇹🇺🇷🇳🇮🇵".split(),
        *["turnір", "ΤURΝΙΡ", "t*rnip", "tur_nip"],
        *"7urn1p turn!p turnlp tuuuurnip turnippp tuurniip t.u.r.n.i.p tur-nip".split(),
        *["t u r n i p", "turnips", "turnip's", "TÚRN1PS", "turnip123"],
        *["<:turnip:1>", "<a:big_turnip:1>", "<:BigTurnip2:1>", ":turnips:"],
        *["<:bigturnip:1>", "<:turnipface:1>", ":bigturnips:", "<:myturn1pcat:1>"],
        *"turn¡p turnip™ turnipª turnip№ †urnip +urnip tu®nip turn1p® ¡turn1p!".split(),
    ],
)
def test_a_block_holds_through_a_disguise(disguise):
    assert Blocklist(["turnip"]).found_in(f"what a {disguise}, eh")


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("car", "carpet scar cares <:carpet:1>", False),
        ("car*", "a carpet", True),
        ("car*", "a scar", False),
        ("box", "boxes", True),
        ("pony", "ponies", True),
        ("wolf", "wolves", True),
        ("big knife", "big kn1ves", True),
        ("fireman", "firemen", True),
        ("safe", "saves", False),
        ("god", "good", False),
        ("god", "goood", True),
        ("eel", "eeel", True),
        ("idiot", "idioot", True),
        ("nerd", "neerd", True),
        ("shit", "§hit", True),
        ("cat", "¢at", True),
        ("cat", "<:bigcat:1>", True),
        ("idiot", "idiotic <:cat:1>", False),
        ("hell", "he'll", False),
        ("ass", "as 455", False),
        ("ass", "a$$", True),
        ("big cat", "BigCats", True),
        ("eggplant", "look🍆", True),
        ("кот", "КОТ", True),
        ("猫", "吾輩は猫である", True),
        ("*", "anything", False),
        # As an earlier version stored them:
        ("shit, idiot", "shit idiot", True),
        ("f*ck", "f ck", True),
        (":)", "hi :)", True),
    ],
)
def test_what_a_block_covers(phrase, text, found):
    assert for_server(frozenset([phrase]), "off").found_in(text) == found


@given(st.text("abegilnostuvy", min_size=1, max_size=6), st.data())
def test_a_quick_look_misses_no_disguise(word, data):
    def any_of(characters, **size):
        return data.draw(st.text(characters, **size))

    marks = "!*$|._ "
    disguise = "".join(
        any_of(letter + STAND_INS.get(letter, ""), min_size=1, max_size=3)
        + any_of(marks, max_size=1)
        for letter in word
    )
    assert Outlines([word]).candidates(f"a {disguise} b") == [word]


def test_a_quick_look_clears_words_that_only_share_consonants():
    outlines = Outlines(["turnip", "cat"])
    assert outlines.candidates("a cute train up north!") == []
    assert outlines.candidates("a c*te train") == ["cat"]


def test_a_phrase_that_is_slow_to_rule_out_counts_as_found():
    assert Blocklist(["li" * 30]).found_in("l" * 200 + "x")


def test_a_typed_list_is_understood():
    assert parse(" Shit, idiot ,, big  CAT,instal*, idiot") == [
        "shit",
        "idiot",
        "big cat",
        "instal*",
    ]


@pytest.mark.parametrize(
    ("name", "levels"), [("slurs", {"slurs", "strict"}), ("swearing", {"strict"})]
)
def test_each_level_finds_its_lists(name, levels):
    words = files("shaney.text.blocklist").joinpath("lists", f"{name}.txt").read_text().splitlines()
    for level in levels:
        assert all(built_in(level).found_in(f"you {word.upper()}!") for word in words)
    assert not any(map(built_in("off").found_in, words))


def test_no_longer_slur_passes_with_a_vowel_doubled():
    words = files("shaney.text.blocklist").joinpath("lists", "slurs.txt").read_text().split("\n")
    doubled = [w.replace(v, v * 2, 1) for w in words for v in "eo" if w.isalpha() and len(w) > 3]
    assert [word for word in doubled if not built_in().found_in(word)] == []


def test_harmless_words_pass_the_built_in_lists():
    assert not built_in("slurs").found_in("shit, damn it")
    for text in [*CHAT, "Niger, Japan, Pakistan, spices, a raccoon, Scunthorpe and an assassin"]:
        assert not built_in("strict").found_in(text)


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("cat", "A CAT!", True),
        ("cat", "ｃａｔ", True),
        ("cat", "the cat's bowl", True),
        ("cat", "catalogue", False),
        ("big cat", "a big, cat", True),
        ("big cat", "a big old cat", False),
        ("Straße", "STRASSE", True),
        ("猫", "吾輩は猫である", True),
        ("🍆", "look🍆", True),
        (":)", "hi :)", True),
    ],
)
def test_phrases_match_whole_words_in_any_case_or_width(phrase, text, found):
    assert Phrases([phrase]).found_in(text) == found
