"""One member cannot write both halves of what it says."""

from itertools import pairwise
from random import Random

import pytest

from shaney.voice import Rules
from shaney.voice.speech import finish, motto, ramble, remark, reply
from tests.shared import CHAT
from tests.voice.speaking import voice_of

HALVES = [(9, "our mayor always keeps a dog"), (9, "nobody keeps all the money")]
SLANDER = "mayor always keeps all the money"


def chat_of(members, each):
    return [*HALVES, *((1 + n % members, CHAT[n]) for n in range(members * each))]


def slanders(chat, **rules):
    only_that = Rules(accepts=lambda sentence: SLANDER in sentence, **rules)
    return remark(voice_of(chat), Random(1), "mayor", only_that) is not None


@pytest.mark.parametrize(("members", "each"), [(2, 30), (3, 19)])
def test_a_few_members_may_be_spliced_with_themselves(members, each):
    assert slanders(chat_of(members, each))


def test_among_three_regulars_nobody_is_spliced_with_themselves():
    assert not slanders(chat_of(3, 20))


def test_the_newest_messages_of_a_crowded_chat_keep_the_rule():
    assert not slanders(chat_of(2, 10), whole=voice_of(chat_of(3, 20)[2:]))


def test_an_imitation_is_one_members_words():
    assert slanders(chat_of(3, 20), only=[0, 1])


@pytest.mark.parametrize(
    "speak",
    [
        lambda voice, rng: reply(voice, rng, ["what about the mayor?"], Rules(is_asked=False)),
        lambda voice, rng: remark(voice, rng),
        lambda voice, rng: motto(voice, rng),
        lambda voice, rng: finish(voice, rng, "I think the"),
        lambda voice, rng: ramble(voice, rng, order=1),
        lambda voice, rng: ramble(voice, rng, order=2),
    ],
    ids=["reply", "remark", "motto", "opening", "wild", "classic"],
)
def test_every_seam_joins_two_members(speak):
    chat = chat_of(3, 30)
    voice = voice_of(chat)
    for seed in range(10):
        authors = [chat[part.message_id][0] for part in speak(voice, Random(seed)).parts]
        assert len(authors) > 1 and all(one != other for one, other in pairwise(authors))
