"""A text comes out the same whatever shares its batch."""

from random import Random
from string import ascii_letters, digits, punctuation

import pytest

from shaney.text.batch import HOLE, join
from shaney.text.cleaning import clean_all, without_markup
from shaney.text.secrets import links, shapes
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
    rng = Random(1)
    variations = [varied(example, rng) for example in EXAMPLES for _ in range(20)]
    pieces = [*CHARACTERS, "pass", "pw ", "localhost", "a" * 14, "a" * 60, *DROPPED]
    jumbles = ["".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(1500)]
    return EXAMPLES + variations + jumbles


def assert_batches_agree(messages):
    texts = [clean_all([message])[0] for message in messages]
    assert clean_all(messages) == texts == clean_all(texts)
    each = [(words, at) for at, text in enumerate(texts) for words in sentences(text)]
    found = sentences_of_all(texts)
    assert [found.spellings[at] for at in found.words] == [w for words, _ in each for w in words]
    assert list(zip(found.lengths, found.origins, strict=True)) == [(len(w), at) for w, at in each]
    assert all(
        word.strip() == word != "" and word.isprintable()
        for word in found.spellings
        if word.isascii() and HOLE not in word
    )


def test_a_batch_gives_what_each_message_does(messages):
    assert_batches_agree(messages)


@needs_shared
@pytest.mark.parametrize("corpus", ["gitter", "ubuntu-irc", "ja-small-talk"])
def test_a_batch_of_real_chat_does_too(corpus):
    assert_batches_agree(real_chat(5000, corpus))


def test_no_shape_is_missed_for_lack_of_a_digit(messages):
    batch = join(messages)
    assert shapes.drop_shapes(batch) == shapes._drop_from_texts(batch)


def test_no_link_is_missed_for_being_in_a_plain_word(messages):
    batch = without_markup(join(messages))
    assert links.drop_links(batch).split() == links._drop_from_words(batch).split()


@pytest.mark.parametrize(
    "unit", [*CHARACTERS, *"1 ,1 a. .a (a 'a `a *a _a [a]( <@1> é 🙂 (╯°".split()]
)
def test_a_very_long_run_of_anything_is_read(unit):
    for text in (unit * 30_000, f"{unit} " * 30_000, f"see a{unit * 30_000}z now"):
        sentences_of_all(clean_all([text]))
    assert clean_all([text, "the next one"])[1] == "the next one"


@pytest.mark.parametrize("secret", BARELY_SECRET)
def test_a_secret_with_few_digits_or_none_is_dropped_from_a_batch(secret):
    assert clean_all([f"try {secret} now"] * 20) == [f"try {HOLE} now"] * 20
