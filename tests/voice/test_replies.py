import re
from collections import Counter
from random import Random
from statistics import mean

import pytest

from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.cleaning import clean
from shaney.text.words import join_sentences
from shaney.voice import ChatMessage, RecentPosts, Rules, VoiceBuilder
from shaney.voice.speech import remark, reply
from tests.shared import CHAT, needs_shared, real_chat, real_voice
from tests.voice.speaking import replies, voice_of, words


def greetings(members):
    """Each of some members answers "good morning" with "morning!"."""
    return [turn for n in range(6) for turn in [(9, "good morning"), (1 + n % members, "morning!")]]


def test_what_three_members_have_each_said_may_be_a_reaction():
    voice = voice_of(greetings(3) + CHAT)
    said = [reply(voice, Random(seed), ["good morning"]) for seed in range(20)]
    alone = [utterance for utterance in said if utterance.text == "morning!"]
    assert len(alone) >= 5
    assert {greetings(3)[key][0] for key in alone[0].source_ids} == {1, 2, 3}


@pytest.mark.parametrize(
    ("members", "rules"),
    [(2, {}), (3, {"erased": [1, 7]}), (3, {"blocked": Blocklist(["morning"])})],
)
def test_fewer_members_or_a_block_make_no_reaction(members, rules):
    for text in replies(greetings(members) + CHAT, "good morning", **rules):
        assert not text.startswith("morning!") and len(text.split()) >= 3


def test_only_a_reply_reacts():
    voice = voice_of(greetings(3) + CHAT)
    for rng in map(Random, range(15)):
        unasked = reply(voice, rng, ["good morning"], Rules(is_asked=False))
        for said in (remark(voice, rng, "good morning"), unasked):
            assert not said.text.startswith("morning!")


@pytest.mark.parametrize("is_linked", [True, False])
def test_an_answer_is_a_reply_link_or_else_the_next_message_by_someone_else(is_linked):
    builder, messages = VoiceBuilder(), []
    for member in range(1, 4):
        question = 10 * member
        messages += [
            ChatMessage("knock", question, question, author=9),
            ChatMessage("elsewhere", question + 1, question + 1, member, place=1),
            ChatMessage("go away", question + 2, question + 2, member),
            ChatMessage(
                "come in", question + 3, question + 3, member, reply_to=question * is_linked
            ),
        ]
    builder.learn([*messages[::-1], *(ChatMessage(text, n, n) for n, text in enumerate(CHAT, 100))])
    said = Counter(reply(builder.snapshot(), Random(n), ["knock"]).text for n in range(20))
    assert said.most_common(1)[0][0] == ("come in" if is_linked else "go away")


def test_the_exchange_so_far_is_the_context():
    alone = replies(CHAT, "zyzzyva")
    in_context = replies(CHAT, "the piano", "zyzzyva", "zyzzyva")
    assert sum("piano" in text for text in in_context) > 15 > sum("piano" in text for text in alone)


@pytest.mark.parametrize(
    ("sentences", "text"),
    [
        (["lol", "it is a goose"], "lol. it is a goose"),
        (["No way!", "It is a goose."], "No way! It is a goose."),
        (["💀", "it is a goose"], "💀\nit is a goose"),
        (["nice :)", "it is a goose"], "nice :)\nit is a goose"),
        (["なるほど", "猫が好きです"], "なるほど。猫が好きです"),
    ],
)
def test_sentences_stay_apart(sentences, text):
    assert join_sentences(sentences) == text


@needs_shared
def test_on_real_chat_it_varies_its_openers_and_matches_its_length():
    voice, rng, posts = real_voice(8000, "chitchat"), Random(1), RecentPosts()
    said = {}
    for message in filter(None, map(clean, real_chat(12_000, "chitchat")[8000::20])):
        said[message] = reply(voice, rng, [message], Rules(posts=posts)).text
        posts = posts.with_post(said[message])
    ((_, opened),) = Counter(words(text)[0] for text in said.values()).most_common(1)
    assert opened <= len(said) / 4
    to_long = [len(words(text)) for message, text in said.items() if len(words(message)) > 8]
    to_short = [len(words(reply(voice, rng, [short]).text)) for short in ["lol", "haha", "hi"] * 10]
    assert mean(to_short) < 5 < mean(to_long)


@needs_shared
def test_real_chat_gives_no_stray_marks():
    voice, rng = real_voice(8000, "gitter"), Random(1)
    for message in real_chat(8000, "gitter")[::50]:
        text = reply(voice, rng, [clean(message)]).text
        assert not re.search(r'^(#+|[-*>]|\d+\.) |["`*]|\|\||~~|<@|://', text)
        assert not re.search(r"(^| )[(\[]\w[^)\]]*$|^[^(\[]*\w\w[)\]]", text)


@pytest.mark.parametrize("text", ["the piano", ""])
def test_a_plain_string_is_not_read_letter_by_letter(text):
    with pytest.raises(TypeError, match="list of messages"):
        reply(voice_of(CHAT), Random(1), text)
