"""The quick looks that spare most texts the rules, against the rules themselves."""

import re
from random import Random
from string import ascii_letters, digits, punctuation

import pytest

from shaney.text import cleaning, markup
from shaney.text.cleaning import clean, clean_all
from shaney.text.secrets import shapes
from shaney.text.sentences import sentences, sentences_of_all
from tests.shared import needs_shared, real_chat
from tests.text.secrets.test_languages import TELLING
from tests.text.secrets.test_passwords import ANNOUNCED
from tests.text.secrets.test_shapes import SHAPED
from tests.text.test_cleaning import DROPPED

BARELY_SECRET = ["aa:bb:cc:dd:ee:ff", "aa-bb-cc-dd-ee-ff", "WXYZ-QRST-JKLM", "gb82 west abc1 def2"]
EXAMPLES = [
    *DROPPED,
    *SHAPED,
    *BARELY_SECRET,
    *(message for message, _ in ANNOUNCED),
    *["> quote", "**b**", "_i_", "~~s~~", r"\.", "[a](b:c)", "# a", "1. a", "a !", "a () b", " a"],
    *["m!play", "pk;edit", "pk; edit", "pk! edit", "m.help", "t?rank", "t$rank", "pk;8ball"],
    *["at :30am", "SENHA x"],
    *(message for _, message in TELLING if message.isascii()),
    *["One. Two", 'a "b" c', "a (b c) d", "a 'b c' d", "a ; b", "a:)", "g" * 32, "-g" * 33],
]
CHARACTERS = f"{punctuation}abP1   \t\n猫"
ALPHABETS = [digits, "abcdef", "ABCDEF", ascii_letters, ":-", ".,!?;"]


def varied(example, rng):
    """An example with a few characters swapped for their like, added or dropped."""
    characters = list(example)
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(characters))
        alike = next((each for each in ALPHABETS if characters[at] in each), CHARACTERS)
        added = characters[at] + rng.choice(CHARACTERS)
        characters[at] = rng.choice([rng.choice(alike), rng.choice(ascii_letters), added, ""])
    return rng.choice(["{}", "{}", "so {}", "{} then", "so {} then"]).format("".join(characters))


@pytest.fixture(scope="module")
def messages():
    """Each has little besides one example, so one rule's trigger cannot cover for another's."""
    rng = Random(1)
    variations = [varied(example, rng) for example in EXAMPLES for _ in range(20)]
    pieces = [*CHARACTERS, "pass", "pw ", "localhost", "a" * 14, "a" * 60, *DROPPED]
    jumbles = ["".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(1500)]
    return EXAMPLES + variations + jumbles


def assert_batches_agree(messages):
    texts = list(map(clean, messages))
    assert clean_all(messages) == texts
    each = [(words, at) for at, text in enumerate(texts) for words in sentences(text)]
    assert list(zip(*sentences_of_all(texts), strict=True)) == each


def test_a_batch_gives_what_each_message_does(messages):
    assert_batches_agree(messages)


@needs_shared
@pytest.mark.parametrize("corpus", ["gitter", "ubuntu-irc", "ja-small-talk"])
def test_a_batch_of_real_chat_does_too(corpus):
    assert_batches_agree(real_chat(5000, corpus))


def test_the_hints_hide_no_secret(messages, monkeypatch):
    with_hints = list(map(shapes.drop_shapes, messages))
    monkeypatch.setattr(shapes, "_HINT", re.compile(""))
    assert list(map(shapes.drop_shapes, messages)) == with_hints


def test_the_messages_reach_every_rule(messages):
    found = {match.lastgroup for text in messages for match in shapes._SECRET.finditer(text)}
    assert found >= set(shapes._SHAPES)
    for _, pattern, _ in markup._RULES:
        assert any(map(pattern.search, messages)), pattern
    for pattern in vars(cleaning).values():
        if isinstance(pattern, re.Pattern):
            assert any(map(pattern.search, messages)), pattern


@pytest.mark.parametrize("secret", BARELY_SECRET)
def test_a_secret_with_few_digits_or_none_is_dropped_from_a_batch(secret):
    assert clean_all([f"try {secret} now"] * 20) == ["try now"] * 20
