"""The compact chain, against a plain model made of counters."""

import subprocess
import sys
from collections import Counter, defaultdict
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaney import END, Distribution, MarkovBuilder

words = st.sampled_from(["a", "b", "c", "END", "", "猫"])
keys = st.integers(0, 4)
steps = st.lists(
    st.tuples(st.just("add"), st.lists(words, min_size=1, max_size=7), st.none() | keys)
    | st.tuples(st.just("remove"), keys)
    | st.tuples(st.just("snapshot")),
    max_size=30,
)


def assert_counts(chain, sentences):
    model = defaultdict(Counter)
    for sentence in sentences:
        for order in range(1, 6):
            for start in range(len(sentence) - order + 1):
                model[tuple(sentence[start : start + order])][[*sentence, END][start + order]] += 1
    assert chain.initial().weights == Counter(sentence[0] for sentence in sentences)
    for context in [*model, ("a",), ("a", "b"), ("c", "c", "c"), ("unknown",)]:
        assert chain.following(context).weights == model[context]


def chain_of(*sentences):
    builder = MarkovBuilder()
    for sentence in sentences:
        builder.add(sentence.split())
    return builder.snapshot()


@given(steps)
def test_any_mix_of_changes_gives_exact_weights_and_leaves_old_snapshots_alone(steps):
    builder, kept, snapshots = MarkovBuilder(), [], []
    for action, *arguments in [*steps, ("snapshot",)]:
        if action == "add":
            builder.add(*arguments)
            kept.append(arguments)
        elif action == "remove":
            builder.remove(*arguments)
            kept = [entry for entry in kept if entry[1] != arguments[0]]
        else:
            snapshots.append((builder.snapshot(), [sentence for sentence, _ in kept]))
    for chain, sentences in snapshots:
        assert_counts(chain, sentences)


def test_a_vocabulary_that_takes_several_sorting_passes_still_counts_exactly():
    builder = MarkovBuilder()
    builder.add(map(str, range(70_000)))
    for last in "xyx":
        builder.add(["1", "2", "3", "5", last])
    assert builder.snapshot().following(["1", "2", "3", "5"]).weights == {"x": 2, "y": 1}


def test_words_that_fold_alike_are_one_word_but_keep_their_spellings():
    builder = MarkovBuilder(str.lower)
    builder.add(["The", "Frog", "pond"])
    builder.add(["a", "frog", "PRINCE"])
    chain = builder.snapshot()
    assert chain.following(["FROG"]).weights == {"pond": 1, "prince": 1}
    walks = {" ".join(chain.sample(Random(seed))) for seed in range(50)}
    assert {"The Frog pond", "a frog PRINCE", "The Frog PRINCE"} <= walks


def test_samples_follow_the_weights():
    chain, rng = chain_of(*["frog prince"] * 2, *["frog pond"] * 10), Random(1)
    assert chain.following(["frog"]) == Distribution({"prince": 2, "pond": 10})
    drawn = Counter(chain.following(["frog"]).sample(rng) for _ in range(6000))
    walked = Counter(chain.sample(rng)[1] for _ in range(6000))
    assert drawn["prince"] == pytest.approx(1000, abs=100)
    assert walked["prince"] == pytest.approx(1000, abs=100)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_every_walk_ends_and_takes_only_learned_steps(order):
    chain, rng = chain_of("a b a b a b c", "b c a a a a"), Random(order)
    for _ in range(100):
        walk = chain.sample(rng, order)
        assert walk[0] in chain.initial().weights
        for index, word in enumerate([*walk[1:], END], 1):
            assert word in chain.following(walk[max(index - order, 0) : index]).weights


def test_a_walk_through_a_near_endless_loop_is_cut_short():
    assert len(chain_of("wat " * 200_000).sample(Random(0), max_words=50)) == 50


def test_an_empty_chain_says_nothing():
    assert chain_of().sample(Random(0)) == []
    with pytest.raises(ValueError, match="empty"):
        chain_of().initial().sample(Random(0))


def test_a_distribution_is_immutable():
    counts = Counter(a=1)
    distribution = Distribution(counts)
    counts["b"] = 5
    with pytest.raises(TypeError):
        distribution.weights["a"] = 2
    assert distribution.weights == {"a": 1}


def test_the_library_loads_neither_discord_nor_sql():
    code = "import shaney, sys; print({'discord', 'sqlalchemy', 'sqlite3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
