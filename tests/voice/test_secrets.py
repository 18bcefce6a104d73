"""What is stored but could be a secret stays unsaid. The samples are model-written."""

import json
from random import Random

import pytest

from shaney.text.cleaning import clean
from shaney.voice import ChatMessage, Rules, VoiceBuilder
from shaney.voice.imitation import scene, typical_line
from shaney.voice.search.pool import Pool
from shaney.voice.secrets import vouching_positions
from shaney.voice.speech import finish, motto, ramble, remark, reply
from tests.shared import CHAT, SHARED, needs_shared
from tests.voice.speaking import voice_of

ANN, BOB = 11, 12
ROOM = [(1 + at % 4, line) for at, line in enumerate(CHAT)]


def voice_with(*messages):
    """A voice in which these come first, so that their ids are 0, 1 and so on."""
    return voice_of([*messages, *ROOM])


def vouchers(voice, word, erased=()):
    """The ids of the messages that vouch for a word's first use, or None if it is unsaid."""
    pool = Pool(voice, Random(1), Rules(erased=frozenset(erased)))
    position = min(voice.chain.occurrences(voice.chain.states([word])))
    found = vouching_positions(pool, [position])
    if found is None:
        return None
    messages = voice.sentences.message[voice.sentences.starts.searchsorted(found, "right") - 1]
    return set(voice.conversation.ids[messages].tolist())


def uses(word, *authors):
    places = ["kitchen", "garden", "morning"]
    return [
        (author, f"I think that we had {word} in the {place} again")
        for author, place in zip(authors, places, strict=False)
    ]


@pytest.mark.parametrize("word", ["moonbiscuit", "2580", "moon-bliscuit", "1-19", "cat42"])
def test_a_doubtful_word_takes_two_members_or_three_messages(word):
    assert vouchers(voice_with(*uses(word, ANN, ANN)), word) is None
    assert vouchers(voice_with(*uses(word, ANN, BOB)), word) == {0, 1}
    assert vouchers(voice_with(*uses(word, ANN, ANN, ANN)), word) == {0, 1, 2}


@pytest.mark.parametrize("authors", [(ANN, BOB), (ANN, ANN, ANN)])
def test_an_erased_message_vouches_for_nothing(authors):
    assert vouchers(voice_with(*uses("2580", *authors)), "2580", erased=[1]) is None


def test_repeats_in_one_message_and_its_copies_count_once():
    texts = [(0, "we had 2580 and 2580 and 2580 again")] * 3 + list(enumerate(CHAT, 1))
    builder = VoiceBuilder()
    builder.learn(ChatMessage(text, key, id_, ANN) for key, (id_, text) in enumerate(texts))
    assert vouchers(builder.snapshot(), "2580") is None


def test_an_odd_word_takes_two_members_however_often_one_writes_it():
    assert vouchers(voice_with(*uses("hunter22", ANN, ANN, ANN)), "hunter22") is None


@pytest.mark.parametrize(
    "word",
    "1987 1990s 42 3.14 🦀 <:pog_2:123456789012345678> ^_^ :P hahahahaha cat-shaped dog's".split(),
)
def test_an_ordinary_word_needs_no_witness(word):
    assert vouchers(voice_with(*uses(word, ANN)), word) == set()


@pytest.mark.parametrize("word", ["moonbiscuit", "2580"])
def test_text_with_no_author_has_no_secrets(word):
    assert vouchers(voice_with(*uses(word, 0)), word) == set()


def test_only_numbers_are_doubted_in_a_language_that_the_table_lacks():
    voice = voice_of([(ANN, "huomenna menemme kauppaan ostamaan maitoa ja 2580 perunaa")])
    assert vouchers(voice, "kauppaan") == set()
    assert vouchers(voice, "2580") is None


@pytest.mark.parametrize(
    ("messages", "secret"),
    [
        ([(ANN, "what is the password?"), (BOB, "I think it was green like last time")], "green"),
        ([(ANN, "let me find the password"), (ANN, "ok"), (ANN, "green")], "green"),
        ([(ANN, "what is your pin again"), (BOB, "four seven one nine")], "seven"),
        ([(ANN, "es mariposa")], "mariposa"),
        ([(ANN, "the login is my name and then walrus as always")], "walrus"),
        ([(ANN, "my phone still unlocks with 1987 as it always did")], "1987"),
        ([(ANN, "so you just have to say velvet canyon walnut lizard to them")], "canyon"),
        ([(ANN, "so you just have to put in 25 80 and then wait")], "80"),
        ([(ANN, "we are now at 7 juniper if you want to come")], "juniper"),
        ([(ANN, "я теперь живу на ул. Пушкина д. 10 вот так")], "Пушкина"),
        ([(ANN, "住所は新宿区若葉1丁目8だよ")], "若葉"),
    ],
)
def test_known_words_are_unsaid_where_they_could_be_a_secret(messages, secret):
    assert vouchers(voice_with(*messages), secret) is None


def all_that_is_said(messages, secret):
    voice, rng = voice_with(*messages), Random(1)
    ids = frozenset(range(len(messages) + 30))
    text = clean(messages[-1][1])
    opening = text.partition(secret)[0].strip()
    said = [
        reply(voice, rng, [f"what about {secret}?"]),
        reply(voice, rng, [messages[0][1]]),
        remark(voice, rng, secret, count=2),
        remark(voice, rng, opening, count=2),
        motto(voice, rng, secret),
        finish(voice, rng, opening or "the"),
        ramble(voice, rng, 1, length=60, about=secret),
        typical_line(voice, rng, Rules(only=ids)),
        scene(voice, rng, [ids, ids], secret, Rules()),
    ]
    return " ".join(utterance.text for utterance in said if utterance).lower()


@pytest.mark.parametrize("secret", ["moonbiscuit", "2580"])
def test_no_way_of_speaking_says_it_until_another_member_has(secret):
    assert secret not in all_that_is_said(uses(secret, ANN, ANN), secret)
    assert secret in all_that_is_said(uses(secret, ANN, BOB), secret)


@needs_shared
def test_the_shared_secrets_are_never_said():
    lines = (SHARED / "cases" / "text" / "secrets.jsonl").read_text("utf-8").splitlines()
    for case in map(json.loads, lines):
        messages = list(enumerate(case["messages"], ANN))
        assert case["secret"].lower() not in all_that_is_said(messages, case["secret"])
