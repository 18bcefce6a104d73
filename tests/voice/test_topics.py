"""A topic is found in another form, or else by its meaning."""

from random import Random

import pytest

from shaney.text.blocklist.blocklist import Blocklist
from shaney.voice import Rules
from shaney.voice.speech import remark
from tests.shared import CHAT
from tests.voice.speaking import replies, voice_of, words

FRAMES = {
    "en": ["we sold the {} to a man", "my aunt sat on the {} for a week", "is the {} in the shed"],
    "de": ["wir haben die {} im Garten", "ich mag die {} sehr gern", "wo ist die {} im Winter"],
    "ru": ["у нас {} спит на столе", "эта {} спит весь день", "наш {} не ест на кухне"],
}


def chat_on(*topics, language="en"):
    lines = [frame.format(topic) for topic in topics for frame in FRAMES[language]]
    return lines + CHAT * (language == "en")


def said_about(about, chat, **rules):
    return remark(voice_of(chat), Random(1), about, Rules(**rules))


@pytest.mark.parametrize(
    ("about", "learned", "language"),
    [
        ("turnips", "turnip", "en"),
        ("walrus", "walruses", "en"),
        ("cafe", "café", "en"),
        ("Pokémon", "pokemon", "en"),
        ("gandalf's", "gandalf", "en"),
        ("snorblewumps", "snorblewump", "en"),
        ("кошку", "кошка", "en"),
        ("ежик", "ёжик", "ru"),
        ("Katze", "katzen", "de"),
        ("sofa", "couch", "en"),
        ("physician", "doctor", "en"),
    ],
)
def test_a_topic_is_found_in_another_form_or_word(about, learned, language):
    said = said_about(about, chat_on(learned, "ladder", language=language))
    assert said.is_on_topic and learned in words(said.text)


def test_a_reply_takes_up_another_form_too():
    assert all("turnip" in text for text in replies(chat_on("turnip"), "turnips?", times=5))


@pytest.mark.parametrize(("about", "found"), [("sofa", "sofa"), ("sofas", "sofa")])
def test_the_exact_word_comes_first_and_then_its_forms(about, found):
    assert found in words(said_about(about, chat_on("couch", "couch", "sofa")).text)


def test_an_erased_word_gives_way_to_its_other_forms():
    said = said_about("turnips", chat_on("turnips", "turnip"), erased=range(3))
    assert said.is_on_topic and "turnip" in words(said.text)


@pytest.mark.parametrize("about", ["volcano", "carpet", "turnpike", "corner", "zyzzyva"])
def test_an_unrelated_topic_is_unknown(about):
    assert not said_about(about, chat_on("turnip", "car", "corn")).is_on_topic


def test_a_blocked_topic_finds_no_stand_in():
    assert not said_about("sofa", chat_on("couch"), blocked=Blocklist(["sofa"])).is_on_topic
