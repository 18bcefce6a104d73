from pathlib import Path

import pytest
from discord import Locale

from shaney.text.cleaning import clean
from shaney.text.secrets.languages import SECTIONS, Role
from tests.text.cleaning import learned_texts

SECRETS = (
    "rutabaga 7395 ７３９５ ٧٣٩٥ ७३९५ mariposa فراشة пеперуда 蝴蝶 פרפר तितली ひまわり брюква ผีเสื้อ"
)


def sentences_marked(sign):
    """The language and text of each line of the table that opens with a sign."""
    for line in Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            language = line.strip("[]")
        elif line.startswith(sign):
            yield language, line[2:].replace("\\n", "\n")


TELLING = list(sentences_marked("-"))
HARMLESS = list(sentences_marked("+"))


def secrets_in(text):
    return [secret for secret in SECRETS.split() if secret in text.lower()]


@pytest.mark.parametrize("language", SECTIONS)
def test_a_secret_is_dropped(language):
    messages = [message for each, message in TELLING if each == language]
    assert messages and all(map(secrets_in, messages))
    texts = list(map(clean, messages))
    assert list(filter(secrets_in, texts)) == []
    assert learned_texts(messages * 20) == texts * 20


@pytest.mark.parametrize("language", SECTIONS)
def test_talk_about_a_password_stays(language):
    messages = [message for each, message in HARMLESS if each == language]
    assert messages and list(map(clean, messages)) == messages


def test_every_language_of_discords_client_has_a_section():
    names = {word for locale in Locale for word in locale.name.split("_")}
    missing = [locale for locale in Locale if SECTIONS.keys().isdisjoint(locale.name.split("_"))]
    assert missing == []
    assert SECTIONS.keys() - names >= {"arabic", "hebrew"}


def test_no_list_is_misnamed():
    names = {name for section in SECTIONS.values() for name in section}
    assert names <= {"needs_link", *(role.value for role in Role)}


def test_the_sentences_around_a_secret_stay():
    assert clean("Komm rein. Das Passwort ist rutabaga. Bis dann!") == "Komm rein.\nBis dann!"
    assert clean("你好。密码是rutabaga。再见") == "你好。\n再见"
