import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaney.text.blocklist.blocklist import Blocklist, for_server, parse
from shaney.text.blocklist.entries import STAND_INS, candidates
from shaney.text.blocklist.phrases import Phrases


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
        ("*car", "a 5cars", True),
        ("*car", "a scar", True),
        ("*car", "a carpet", False),
        ("*car*", "sc4rlet", True),
        ("turnip", "7urn1pです", True),
        ("순무", "순.무가", True),
        ("순무", "순무김치", True),
        ("개", "개발", False),
        ("جزر", "وال.جززر", True),
        ("جزر", "جزرة", True),
        ("جزر", "الجزائر", False),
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
    assert candidates(frozenset([word]), f"a {disguise} b") == [word]


def test_a_quick_look_clears_words_that_only_share_consonants():
    phrases = frozenset(["turnip", "cat"])
    assert candidates(phrases, "a cute train up north!") == []
    assert candidates(phrases, "a c*te train") == ["cat"]


def test_a_phrase_that_is_slow_to_rule_out_counts_as_found():
    assert Blocklist(["li" * 30]).found_in("l" * 2000 + "x")


def test_a_typed_list_is_understood():
    assert parse(" Shit, idiot ,, big  CAT,instal*, idiot") == [
        "shit",
        "idiot",
        "big cat",
        "instal*",
    ]


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("cat", "A CAT!", True),
        ("cat", "ｃａｔ", True),
        ("cat", "the cat's bowl", True),
        ("cat", "catalogue", False),
        ("cat*", "catalogue", True),
        ("*cat", "bobcat", True),
        ("*cat", "catalogue", False),
        ("c***", "catalogue", False),
        ("**cat**", "bobcats", False),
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


@pytest.mark.parametrize(
    ("phrase", "forms"),
    [
        ("순무", "순무가 순무를 순무는요 순무들에게도 순무였어요 순무입니다 순무ㅋㅋ 순무라고"),
        ("당근", "당근이 당근으로부터 당근이랑 당근만은"),
        ("물", "물이 물로 물에서는"),
        ("순무 김치", "순무를,김치가"),
        ("*순무", "강화순무가"),
        ("순무*", "순무김치"),
        ("turnip", "turnip이 TURNIP을 الturnip الـturnip הturnip ה־turnip"),
        ("جزر", "الجزر والجزر وبالجزر للجزر فللجزر بجزر جزرها وبجزرهم الْجَزَر الجـــزر"),
        ("الجزر", "بالجزر وللجزر"),
        ("سيارة", "السياره بسيارتي والسيارات"),
        ("جزر*", "والجزريون"),
        ("جزر أحمر", "بالجزر،الاحمر"),
        ("גזר", "הגזר וכשהגזר מהגזר ובגזרים גזריהם הַגֶּזֶר"),
        ("מלך", "המלכים למלכנו"),
        ("עוגה", "העוגות עוגת ועוגתי"),
        ("ים", "הים ובים"),
    ],
)
def test_blocks_and_forget_hold_through_affixes(phrase, forms):
    for finder in (Blocklist([phrase]), Phrases([phrase])):
        assert [form for form in forms.split() if not finder.found_in(f"a {form}!")] == []


@pytest.mark.parametrize(
    ("phrase", "others"),
    [
        ("순무", "단순무식 순무김치 순무과"),
        ("사", "사과 사이 사람"),
        ("개", "개인 개다 개발"),
        ("جزر", "الجزائر جزيرة مجزرة الجزرها"),
        ("حب", "حبك بحب صاحب"),
        ("לב", "כלב שלב לבן"),
        ("לחם", "מלחמה ומלחמות"),
        ("ים", "מים ג'ים"),
    ],
)
def test_forget_spares_other_words(phrase, others):
    assert list(filter(Phrases([phrase]).found_in, others.split())) == []
