import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaney.text.blocklist.blocklist import Blocklist
from shaney.voice import RecentPosts, Rules
from shaney.voice.speech import ramble, remark
from tests.shared import CHAT, SECRETS, needs_shared, real_chat
from tests.voice.speaking import assert_original, assert_walk, remarks, voice_of, words

vocabulary = st.sampled_from("we We love cats cats, tea and the dog Dog ran far off to sea".split())
corpora = st.lists(st.lists(vocabulary, min_size=1, max_size=25).map(" ".join), max_size=10)


@given(corpora, vocabulary | st.just(""), st.sets(st.integers(0, 9)), st.integers(0, 99))
def test_it_walks_its_surviving_sources_and_never_parrots(messages, about, erased, seed):
    if said := remark(voice_of(messages), Random(seed), about, Rules(erased), count=2):
        assert not erased & set(said.source_ids)
        for sentence in said.text.splitlines():
            assert_original(sentence, messages)
            assert_walk(sentence, messages)
            assert set(words(sentence)) <= {
                w for key in said.source_ids for w in words(messages[key])
            }


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_the_classic_walk_never_parrots(order):
    rng = Random(order)
    messages = [" ".join(rng.choices("ab cd ef gh ij kl mn".split(), k=9)) for _ in range(200)]
    voice = voice_of(messages)
    for _ in range(20):
        sentence = ramble(voice, rng, order).text
        assert_original(sentence, messages)
        assert_walk(sentence, messages)


def test_an_imitation_parrots_nobody_else_either():
    mine = ["we love cats", "love cats forever"]
    assert remarks([*mine, "we love dogs"], times=3, only=[0, 1]) == ["we love cats forever"] * 3
    assert remarks([*mine, "we love cats forever"], times=3, only=[0, 1]) == [None] * 3


@pytest.mark.parametrize(
    ("messages", "only"),
    [
        (["we love cats", "love cats forever"], "we love cats forever"),
        (["they want tea", "want cake"], "they want cake"),
        (["hello there :)"], None),
        ([], None),
    ],
)
def test_tiny_corpora_recombine_if_they_can(messages, only):
    assert set(remarks(messages, times=5)) == {only}


@pytest.mark.parametrize("about", ["piano", "PIANO?!", "is it the piano"])
def test_it_takes_up_the_rarest_words_of_a_message(about):
    assert sum("piano" in reply for reply in remarks(CHAT, about)) >= 27


@pytest.mark.parametrize("word", ["can't", "th'", ":)", "<3", "<:pog:123456789012345678>"])
def test_odd_words_work_as_topics(word):
    assert word in remarks(CHAT + [line.replace("zanzibar", word) for line in SECRETS], word, 1)[0]


def test_an_unknown_or_blocked_topic_still_gets_an_answer_without_it():
    for reply in remarks(CHAT, "zyzzyva piano", blocked=Blocklist(["piano"])):
        assert not re.search("zyzzyva|piano", reply)


def test_erased_messages_lend_no_word():
    assert not any(
        "zanzibar" in reply for reply in remarks(SECRETS + CHAT, "zanzibar", erased=range(6))
    )


def test_it_echoes_neither_the_message_nor_its_recent_posts():
    voice, rng, posts = voice_of(CHAT), Random(1), RecentPosts()
    said = [remark(voice, rng, "piano").text]
    for _ in range(14):
        said.append(remark(voice, rng, said[0], Rules(posts=posts)).text)
        posts = posts.with_post(said[-1])
    assert len(set(said)) == 15


def test_floods_do_not_take_over():
    paste = "buy my excellent wares at the very best of prices today"
    replies = remarks(CHAT + ["lol", ";-)"] * 400 + ["wat " * 500] + [paste] * 200, times=60)
    counts = Counter(word for reply in replies for word in reply.split())
    assert all(len(reply.split()) >= 3 for reply in replies)
    assert counts["wat"] + counts["lol"] + counts["wares"] < 10


def test_japanese_is_recombined_without_spaces():
    messages = [
        "今日は天気が良いので散歩に行きます",
        "明日は雨が降るので家で本を読みます",
        "猫が好きなので毎日写真を見ます",
    ]
    for reply in remarks(messages, "猫", times=5):
        assert " " not in reply and reply not in messages


def test_a_sentence_is_one_sentence_and_does_not_dangle():
    assert set(remarks(["we love cats", "love cats like these:"], times=5)) == {
        "we love cats like these"
    }
    assert set(remarks(["see plan b. it works", "we say no. it works"], times=5)) == {None}


def test_a_seed_repeats():
    assert remarks(CHAT, "goose") == remarks(CHAT, "goose")


@needs_shared
@pytest.mark.parametrize(("size", "share"), [(30, 0.9), (100, 1)])
def test_a_few_dozen_real_messages_are_enough(size, share):
    chat = real_chat(50 * size)
    spoke = [remarks(chat[at : at + size], times=1)[0] for at in range(0, len(chat), size)]
    assert sum(map(bool, spoke)) >= share * len(spoke)


@needs_shared
def test_it_names_a_known_topic_nine_times_in_ten():
    chat = real_chat(5000, "chitchat")
    voice, rng = voice_of(chat), Random(1)
    known = sorted({word for text in chat for word in words(text) if word.isalpha()})
    topics = rng.sample(known, 100)
    assert sum(topic in words(remark(voice, rng, topic).text) for topic in topics) >= 90


def test_a_topic_deep_in_a_long_sentence_is_reached():
    long = f"{' '.join(CHAT[:3])} and the zanzibar of the {' '.join(CHAT[3:6])}"
    chat = [*CHAT, re.sub(r"[.!?]", "", long)]
    for sentence in remarks(chat, "zanzibar", times=5):
        assert "zanzibar" in sentence
        assert_original(sentence, chat)


@pytest.mark.parametrize(
    ("about", "rules", "is_known"),
    [
        ("the piano", {}, True),
        ("zyzzyva piano", {}, True),
        ("the zyzzyva", {}, False),
        ("piano", {"blocked": Blocklist(["piano"])}, False),
        ("zanzibar", {"erased": range(6)}, False),
    ],
)
def test_it_tells_when_it_has_nothing_on_a_topic(about, rules, is_known):
    assert (
        remark(voice_of(SECRETS + CHAT), Random(1), about, Rules(**rules)).is_on_topic == is_known
    )


def test_when_one_copy_is_erased_the_others_are_used():
    assert all(
        "zanzibar" in each for each in remarks(SECRETS * 2 + CHAT, "zanzibar", erased=range(6))
    )


@pytest.fixture(scope="module")
def long_chat():
    rng = Random(1)
    known = sorted({word for line in CHAT for word in words(line)})
    return [" ".join(rng.sample(known, 7)) for _ in range(1200)]


def series(voice, count, posts, **rules):
    rng, said = Random(1), []
    for _ in range(count):
        said.append(remark(voice, rng, rules=Rules(posts=posts, **rules)))
        posts = said[-1].after(posts)
    return said, posts


def test_remarks_that_share_a_search_keep_every_rule(long_chat):
    voice = voice_of(long_chat)
    first, posts = series(voice, 3, RecentPosts())
    assert posts.spares[voice.token]
    assert series(voice, 3, RecentPosts())[0] == first

    odd, even = range(1, len(long_chat), 2), range(0, len(long_chat), 2)
    for rules in ({"erased": odd}, {"only": even}):
        later, _ = series(voice, 8, posts, **rules)
        assert all(part.message_id in even for said in later for part in said.parts)
        assert len({said.text for said in [*first, *later]}) == 11
        for said in later:
            assert_original(said.text, long_chat)
            assert_walk(said.text, long_chat)

    others = long_chat[100:]
    for said in series(voice_of(others), 3, posts)[0]:
        assert_walk(said.text, others)


def test_the_classic_walk_builds_no_index_for_the_judge():
    voice = voice_of(CHAT)
    assert ramble(voice, Random(1), order=1)
    unbuilt = {"lexicon", "word_stats", "is_doubtful", "written_laughs"}
    assert unbuilt.isdisjoint(vars(voice))
    voice.build_indexes()
    assert unbuilt <= vars(voice).keys()
