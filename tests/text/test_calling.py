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
    ],
)
def test_talk_about_it_is_no_call(text):
    assert without_name(text, NAMES) is None


@needs_shared
def test_the_awkward_calls():
    for line in (SHARED / "cases/awkward/name-calls.txt").read_text("utf-8").splitlines():
        assert "shaney" not in without_name(line, NAMES)
