"""What makes the voice one room's own: its laughs and jokes, and a memory of its posts."""

import re
from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from shaney.clock import DAY
from shaney.voice import ChatMessage, RecentPosts, Rules, VoiceBuilder
from shaney.voice.arrays import NOWHERE
from shaney.voice.imitation import scene
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import draw_running_joke
from shaney.voice.speech import remark, reply
from tests.shared import CHAT
from tests.voice.speaking import assert_original, remarks, replies, voice_of, words

PLACES = "attic barn cellar garage garden hall kitchen porch shed study tower yard".split()
THINGS = "anvil banjo cactus donkey easel fiddle gnome harp igloo kettle ladder mop".split()
DEEDS = ["I left my", "we painted the", "nobody wants your", "she sold a", "they found his"]
WHENS = ["late last night", "for no reason", "with the neighbours", "on a dare", "before the storm"]
# So even that nothing but a test's own additions can set one sentence above another.
EVEN = [
    (1 + n % 5, f"{DEEDS[n % 5]} {THINGS[n % 12]} in the {PLACES[n // 10]} {WHENS[n // 2 % 5]}")
    for n in range(120)
]
JOKE = (1, "I left my harp in the moat with the neighbours")


def evening(messages, prompts, **rules):
    voice, rng, posts, said = voice_of(messages), Random(1), RecentPosts(), []
    for prompt in prompts:
        utterance = reply(voice, rng, [*said[-1:], prompt], Rules(posts=posts, **rules))
        posts = utterance.after(posts)
        said.append(utterance.text)
    return said


def share_with(word, texts):
    return sum(word in text for text in texts) / len(texts)


def runs(text, length):
    return set(zip(*(words(text)[at:] for at in range(length)), strict=False))


@pytest.mark.parametrize(
    ("next_message", "rules", "is_favoured"),
    [
        ((2, "hahaha"), {}, True),
        ((2, "okay"), {"laughs": {0: 1}}, True),
        ((2, "okay"), {}, False),
        ((1, "hahaha"), {}, False),
        ((2, "hahaha"), {"erased": [1]}, False),
    ],
)
def test_it_favours_what_drew_another_members_laugh(next_message, rules, is_favoured):
    def share(answer, **rules):
        voice, rng = voice_of([JOKE, answer, *EVEN]), Random(1)
        said = [reply(voice, rng, ["where is it?"], Rules(**rules)) for _ in range(30)]
        return sum(any(part.message_id == 0 for part in each.parts) for each in said) / len(said)

    assert (share(next_message, **rules) > share((2, "okay")) + 0.2) == is_favoured


def test_many_laughs_weigh_little_more_than_one():
    pool = Pool(voice_of(EVEN), Random(1), Rules(laughs={0: 1, 1: 2, 2: 100_000}))
    one, two, many, none = pool.laughter(np.arange(4))
    assert none == 0 < one < two < many < 1.5 * one


def test_material_rests_however_funny_it_is():
    voice = voice_of([JOKE, *EVEN])
    rng, posts, uses = Random(1), RecentPosts(), Counter()
    for _ in range(20):
        for has_memory, remembered in ((True, posts), (False, RecentPosts())):
            said = reply(voice, rng, ["where is it?"], Rules(posts=remembered, laughs={0: 5}))
            uses[has_memory] += any(part.message_id == 0 for part in said.parts)
            posts = said.after(posts) if has_memory else posts
    assert 1 <= uses[True] <= 2 < 10 <= uses[False]


def test_a_conversation_does_not_repeat_itself():
    said = evening(CHAT, ["why?", "and then?", "go on", "really?"] * 5)
    assert not any(runs(last, 3) & runs(text, 3) for last, text in pairwise(said))
    longer = [run for text in said for run in runs(text, 5)]
    assert len(longer) == len(set(longer))


def test_a_scene_does_not_loop():
    voice = voice_of(CHAT)
    for rng in map(Random, range(5)):
        lines = scene(voice, rng, [range(45), range(45, 90)], "goose", Rules()).text.splitlines()
        assert not any(runs(last, 3) & runs(line, 3) for last, line in pairwise(lines))


def test_a_sentence_that_opens_as_a_question_ends_as_one():
    chat = ["do they want tea?", "we all want cake now."]
    for sentence in ("do they want cake now?", "we all want tea?"):
        opens_alike = re.compile(sentence[:2]).match
        assert remarks(chat, times=1, accepts=opens_alike) == [sentence]


def test_offered_two_things_it_picks_one():
    picks = [("banjo" in text, "kettle" in text) for text in replies(EVEN, "banjo or kettle?")]
    assert set(picks) == {(True, False), (False, True)}


SOUP_JAIL = [
    "that is straight to soup jail",
    "you belong in soup jail for that",
    "I spent a night in soup jail",
    "soup jail is full of the usual people",
]


def test_a_phrase_is_one_topic():
    chat = [*CHAT, *SOUP_JAIL, "it is an oriental soup", "he is out of jail", *EVEN]
    assert share_with("soup jail", remarks(chat, "soup jail")) == 1


def test_a_catchphrase_lends_its_words_but_is_never_said_whole():
    catchphrase = "gerald fears no god and no landlord"
    chat = [*CHAT, *[catchphrase] * 4, "it was gerald again", "I swear to gerald"]
    chat += ["we have no bread and no milk", "my aunt fears no goose", "so it was the landlord"]
    said = evening(chat, ["gerald"] * 8)
    assert share_with("gerald fears", said) > 0
    for text in said:
        assert catchphrase not in text
        assert_original(text.split(". ")[-1], chat)


def voice_with_soup_jail(members, days):
    builder = VoiceBuilder()
    builder.learn(
        ChatMessage(SOUP_JAIL[n % 4], n, n, 1 + n % members, time=(1 + n % days) * DAY)
        for n in range(8)
    )
    builder.learn(ChatMessage(text, n, n, 3 + n % 3) for n, text in enumerate(CHAT, 100))
    return builder.snapshot()


@pytest.mark.parametrize(
    ("members", "days", "erased", "is_a_joke"),
    [(2, 3, [], True), (1, 3, [], False), (2, 2, [], False), (2, 3, [2, 5], False)],
)
def test_a_running_joke_takes_two_members_and_three_days(members, days, erased, is_a_joke):
    voice = voice_with_soup_jail(members, days)
    pool = Pool(voice, Random(1), Rules(erased))
    drawn = [draw_running_joke(pool) for _ in range(300)]
    share = drawn.count(tuple(voice.chain.states(["soup", "jail"]))) / len(drawn)
    assert 0.02 < share < 0.12 if is_a_joke else share == 0


def test_a_running_joke_comes_up_unasked():
    def share(members):
        voice, rng = voice_with_soup_jail(members, days=3), Random(1)
        return share_with("soup jail", [remark(voice, rng).text for _ in range(200)])

    assert share(members=1) + 0.02 < share(members=2) < 0.25


def test_an_answer_is_matched_past_the_talk_between():
    chat = [(1, "has anyone seen my zeppelin?"), (2, "lunch time"), (3, "the zeppelin is outside")]
    answered = voice_of([*chat, (3, "by the bins"), *EVEN]).conversation.answered
    assert answered[2:4].tolist() == [0, NOWHERE]


def test_a_remark_on_a_known_topic_outlasts_its_material():
    voice, rng, posts = voice_of([JOKE, *EVEN]), Random(1), RecentPosts()
    for _ in range(6):
        said = remark(voice, rng, "moat", Rules(posts=posts))
        posts = said.after(posts)
        assert said.is_on_topic
