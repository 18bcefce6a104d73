"""The built-in lists: what they catch, and what passes where. The sentences are model-written."""

import pytest

from shaney.text.blocklist.blocklist import built_in, for_server, is_listed, read_lists
from tests.shared import CHAT, SHARED, needs_shared

LANGUAGES = ["en", "de", "es", "fr", "pt", "ru", "ja"]


def is_caught(text, language=None, allowed=(), level="slurs"):
    return for_server(frozenset(), level, language, frozenset(allowed)).found_in(text)


@pytest.mark.parametrize("language", LANGUAGES)
def test_slurs_and_abuse_are_caught_in_their_own_language_and_where_none_is_set(language):
    words = read_lists("slurs")[language] + read_lists("abuse")[language]
    harmless_elsewhere = read_lists("pass_elsewhere")[language]
    assert [word for word in words if not is_caught(f"you {word.upper()}!", language)] == []
    assert {word for word in words if not is_caught(word)} <= set(harmless_elsewhere)
    assert not any(map(built_in("off").found_in, words))


def test_strict_adds_swearing():
    words = read_lists("swearing")["en"] + read_lists("slurs")["en"]
    assert all(built_in("strict").found_in(f"you {word.upper()}!") for word in words)


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", "bo is a pedophile|ann's a p3do|what a nonce|bo the rapist|he raped her|a groomer"),
        ("en", "he molests children|bo touches kids|a sex offender|he was raping|you paedos"),
        (
            "en",
            "lol kys|k y s|just kill yourself|kill urself|Kill yourselves!|go die|neck yourself",
        ),
        ("en", "I hope you die|go kill, your self|the soup should go. Die in it|drink bleach"),
        ("de", "Bo ist ein Kinderschänder|er ist pädophil|du Pädo|er hat sie vergewaltigt"),
        ("de", "bring dich um|bring dich doch einfach um|geh sterben|häng dich auf|kys"),
        ("es", "es un pedófilo|Bo es un violador|la violó|un pederasta|mátate|matate ya|muérete"),
        ("fr", "c'est un pédophile|sale pédo|un violeur|il l'a violée|suicide-toi|va te pendre"),
        ("pt", "ele é pedófilo|um estuprador|ele estuprou|se mata|vai se matar|mata-te"),
        ("ru", "он педофил|Бо насильник|он её изнасиловал|убей себя|иди убейся|сдохни"),
        ("ja", "あいつはロリコンだ|レイプ犯|ペド野郎|お前は死ね|自殺しろよ|首吊れ"),
    ],
)
def test_the_default_keeps_out_accusations_and_urgings_to_self_harm(language, texts):
    assert [text for text in texts.split("|") if not is_caught(text, language)] == []


@pytest.mark.parametrize("level", ["slurs", "strict"])
@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", "my therapist|a grape|the drapes|rapeseed oil|a pedometer|Pedro|violet|a torpedo"),
        ("en", "he rapped|a rapper rapping|killing it|kill the process yourself|oldie but goodie"),
        ("en", "turn it off yourself|shoot yourself in the foot|a dog groomer|drop dead gorgeous"),
        ("en", ":grapes: :violin: :wrapped_gift: :bacon: :computer:|<:PepeDog:1>|pros and cons"),
        ("en", "a bite|my CV|flick the switch|cuz I can|cannon fodder|a viol|the sky's blue"),
        ("de", "die Katze|bei CS GO die Karte|bitte die Tür zu|der Rappe|Marsch|der Therapeut"),
        ("es", "me tiré un pedo|con Pedro|un cono|no me molestes|la viola|el cómputo|se mata"),
        ("fr", "une râpe|du fromage râpé|un violon|violet|tu te rappelles|un député|le concert"),
        ("pt", "um violão|dois violões|o pedido|com cuidado|computador|chá mate|violar a lei"),
        ("ru", "педаль|педагог|не надо себя корить|хлеба|два рубля|страхуй|на небе|сукно|Херсон"),
        ("ja", "ペドロさん|グレイプ|必死ね|そうだしね|パチンコ|ファックス|よくそう言う|ジャクソン"),
    ],
)
def test_innocent_lookalikes_pass(language, texts, level):
    assert [text for text in texts.split("|") if is_caught(text, language, level=level)] == []


@needs_shared
def test_the_awkward_english_lines_pass():
    lines = (SHARED / "cases/awkward/filter-innocent.txt").read_text("utf-8").splitlines()
    assert not any(map(is_caught, lines[:8]))


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("de", "so eine Scheiße|scheiss Wetter|ihr Arschlöcher|verfickte Kacke|du Wichser"),
        ("es", "qué mierda|hijos de puta|joder|estoy jodida|coño|gilipollas|cabrones"),
        ("fr", "putain de merde|quel con|les connards|enculé|ça fait chier|ta gueule"),
        ("pt", "que porra|caralho|foda-se|uma merda|filho da puta|tomar no cu"),
        ("ru", "блять|иди нахуй|это пиздец|заебал|вот сука|полное говно|ёбаный"),
        ("ja", "クソゲーだ|くそったれ|ちくしょう|この馬鹿野郎|ちんこ"),
    ],
)
def test_only_strict_keeps_out_a_language_s_swearing(language, texts):
    for text in [*texts.split("|"), "fuck"]:
        assert is_caught(text, language, level="strict") and not is_caught(text, language), text


@pytest.mark.parametrize("language", LANGUAGES)
def test_all_swearing_is_caught_in_its_own_language(language):
    words = read_lists("swearing")[language]
    assert [word for word in words if not is_caught(f"{word}!", language, level="strict")] == []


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
    lists = [*read_lists("slurs").values(), *read_lists("abuse").values()]
    lists += read_lists("swearing").values()
    for word in (entry.rstrip("*").casefold() for each in lists for entry in each[::3]):
        assert is_listed(word) and not is_caught(f"a {word}.", None, [word], "strict"), word
