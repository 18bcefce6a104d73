"""Calling the bot by name. The sentences are model-written."""

import pytest

from shaney.text.calling import without_name
from shaney.text.cleaning import clean
from tests.shared import SHARED, needs_shared

NAMES = ["Shaney", "Mark V.", "Шейни"]


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("shaney, tell me a story", "tell me a story"),
        ("tell me a story, SHANEY!", "tell me a story!"),
        ("hey shaney, how are you?", "hey, how are you?"),
        ("Hey Mark V. what is new", "Hey what is new"),
        ("good morning shaney did you sleep", "good morning did you sleep"),
        ("hola, shaney qué haces", "hola qué haces"),
        ("well, shaney, what now?", "well, what now?"),
        ("I am back. Shaney, did you miss me?", "I am back. did you miss me?"),
        ("dis donc, shaney ! ça va", "dis donc ! ça va"),
        ("¿shaney, cómo estás?", "¿cómo estás?"),
        ("привет шейни как дела", "привет как дела"),
        ("shaney今天吃什么", "今天吃什么"),
        ("晚安shaney", "晚安"),
        ("shaneyちゃん、元気？", "元気？"),
        ("ねえshaney元気？", "ねえ元気？"),
        ("それで、shaney、どう思う？", "それで、どう思う？"),
        ("shaney야 뭐해", "뭐해"),
        ("shaneyさん", ""),
        ("hi all\nshaney, how are you", "hi all\nhow are you"),
        ("**shaney**, wake up", "wake up"),
        ("**shaney, wake up**", "wake up"),
        ("**wake up shaney**", "wake up"),
        ("thanks shaney!", "thanks!"),
        ("good job shaney", "good job"),
        ("how are you shaney?", "how are you?"),
        ("what is it about, shaney?", "what is it about?"),
        ("shaney tell me a story", "tell me a story"),
        ("шейни привет как дела", "привет как дела"),
        ("shaney thanks", "thanks"),
        ("shaney what's up", "what's up"),
        ("shaney whats up", "whats up"),
        ("shaney can you sing", "can you sing"),
        ("shaney is it raining?", "is it raining?"),
        ("こんにちはshaney", "こんにちは"),
        ("shaney, does shaney like pizza?", "does shaney like pizza?"),
    ],
)
def test_a_call_loses_only_the_name(text, rest):
    assert clean(without_name(text, NAMES)) == rest


@pytest.mark.parametrize(
    "text",
    [
        "I think shaney is odd",
        "I like shaney, he is odd",
        "well, shaney is odd",
        "hey shaney's back again",
        "they shaney all day",
        "heyshaney is a channel",
        "shaneyville is far",
        "шейнин день",
        "see o'shaney",
        "open main.shaney, then run it",
        "hi shaney.py is broken",
        "我觉得shaney很奇怪",
        "!ban shaney",
        "shaney@example.org is its address",
        "shaney/docs has the manual",
        "```\nimport shaney\n```",
        "> hey shaney, hello\nwho wrote that?",
        "it was ||the butler, not shaney||",
        "I think shaney is odd. who wants pizza?",
        "who wants pizza? I think shaney is odd",
        "I showed shaney https://example.org/?q=1",
        "I showed shaney `a ? b : c`",
        "I asked shaney ||why?||",
        "I asked shaney this\n> does shaney like pizza?",
        "does `shaney` run?",
        "does ||shaney like|| pizza?",
        "can you open https://example.org/shaney today?",
        "where did <:shaney:12> go?",
        "why is shaney.py broken?",
        "what shaney said was odd",
    ],
)
def test_talk_about_it_is_no_call(text):
    assert without_name(text, NAMES) is None


@pytest.mark.parametrize(
    "text",
    [
        *["does shaney like pizza?", "so does Shaney like pizza?! I wonder", "who is shaney?"],
        *["I wonder. maybe shaney likes 3.5 pizzas?", "what is shaney's favourite food?"],
        *["has anyone seen shaney?", "what do you think of shaney?", "so shaney runs `a.b()`?"],
        *["does shaney like pizza", "why is shaney so odd", "mag shaney Pizza"],
        *["warum mag shaney Pizza?", "est-ce que shaney aime la pizza ?", "o shaney gosta de pão?"],
        *["¿a shaney le gusta la pizza?", "¿le gusta a shaney la pizza", "а шейни любит пиццу?"],
        *["今日shaneyは元気？", "shaneyはピザが好き？"],
        *["shaney is funny", "shaney loves you", "shaney isn't here", "shaney ist lustig"],
        *["shaney es genial", "shaney est drôle", "shaney é legal", "шейни любит пиццу"],
        *["i love shaney", "we all talked to shaney", "ich mag shaney", "j'adore shaney"],
        *["amo a shaney", "я люблю шейни", "just ask shaney :D", "shaney rocks!"],
    ],
)
def test_a_name_that_is_part_of_a_sentence_calls_and_stays(text):
    assert without_name(text, NAMES).strip() == text


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("mark, hello", "hello"),
        ("mark: hi", "hi"),
        ("Mark?", "?"),
        ("hey mark", "hey"),
        ("hey mark what's up", "hey what's up"),
        ("@mark sing", "sing"),
        ("thanks mark!", "thanks!"),
        ("oh hi mark", "oh hi"),
        ("what do you think, mark?", "what do you think?"),
        ("well, mark, what now?", "well, what now?"),
        ("привет марк", "привет"),
        ("マークさん、おはよう", "おはよう"),
        ("does shaney mark it?", "does shaney mark it?"),
    ],
)
def test_an_ordinary_word_calls_when_it_is_plainly_addressed(text, rest):
    assert without_name(text, ["Shaney", "Mark", "Марк", "マーク"]).strip() == rest


@pytest.mark.parametrize(
    "text",
    [
        *["mark the date", "it left a mark!", "did you mark it as done?", "is that a check mark?"],
        *["ok mark it as read", "hey mark my words", "Mark is my cousin", "does mark work here"],
        *["will do", "thanks will do", "will it rain?", "I think it will", "hey hope you are well"],
        *["there is no hope", "マークをつけて", "これは何のマーク？"],
    ],
)
def test_an_ordinary_word_is_otherwise_no_call(text):
    assert without_name(text, ["Mark", "Will", "Hope", "マーク"]) is None


@needs_shared
def test_the_ordinary_uses_of_a_nickname():
    for line in (SHARED / "cases/text/nickname.txt").read_text("utf-8").splitlines():
        assert without_name(line, ["Shaney", "Mark"]) is None


@needs_shared
def test_the_awkward_calls():
    for line in (SHARED / "cases/awkward/name-calls.txt").read_text("utf-8").splitlines():
        assert "shaney" not in without_name(line, NAMES)
