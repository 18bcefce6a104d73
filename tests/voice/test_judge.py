import json

import numpy as np
import pytest

from shaney.text.blocklist.blocklist import Blocklist
from shaney.voice.judge import features
from shaney.voice.judge.network import ANSWERS, WEIGHTS, WHOLE, Network, judge
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices
from tests.shared import CHAT
from tests.voice.speaking import voice_of

# Model-written: a head, a tail that makes a sentence with it, and a tail that derails.
SEAMS = [
    ("i left my keys in | the car", "we found a goose in | the soup", "come on in | and sit down"),
    ("she wants to | buy a boat", "i have to | feed the dog", "the man i spoke to | was very rude"),
    ("this is | a bad idea", "my cat is | very old", "whatever it is | we can fix it"),
    ("i really like | your hat", "we all like | the piano", "what it looks like | is a mess"),
    ("he is good at | chess", "i am bad at | making tea", "the thing i looked at | was broken"),
    ("do you have | a pen?", "did they have | any cake?", "all the money i have | is gone"),
    ("we went out for | dinner", "i came here for | the music", "what i asked for | never came"),
    ("i can | see the sea", "you can | keep the change", "a tin can | fell on my foot"),
]


@pytest.fixture(scope="module")
def pool():
    marked = [text for seam in SEAMS for text in seam]
    voice = voice_of([text.replace("| ", "") for text in marked] + CHAT)
    return Pool(voice, np.random.default_rng(1))


def splices_of(pool, tail):
    """Each of the heads, joined to its first or its second tail."""
    offsets = [text.split().index("|") - 1 for seam in SEAMS for text in seam]
    shared = (pool.voice.sentences.starts[: len(offsets)] + offsets).reshape(-1, 3)
    return Splices(pool.voice, shared[:, 0], shared[:, tail])


@pytest.mark.parametrize("exchange", [[], ["what happened today?"]], ids=["remarks", "replies"])
def test_the_judge_tells_whole_sentences_from_derailed_ones(pool, exchange):
    prompt = Prompt(pool, exchange, Blocklist())
    whole, derailed = (judge(splices_of(pool, tail), prompt)[:, WHOLE] for tail in (1, 2))
    assert (whole > derailed).all()
    assert whole.mean() > derailed.mean() + 0.2


def test_the_judge_expects_a_sentence_on_the_topic_to_answer_best(pool):
    for index, text in [(0, "where are my keys?"), (3, "who likes the piano?")]:
        chances = judge(splices_of(pool, 1), Prompt(pool, [text], Blocklist()))
        assert chances[:, ANSWERS].argmax() == index


@pytest.mark.parametrize("name", ["remarks", "replies"])
def test_each_row_of_weights_has_a_name_of_its_own(name):
    fitted = json.loads((WEIGHTS / f"{name}.json").read_text())
    assert len(set(fitted["features"])) == len(fitted["hidden_weights"])


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda names: [names[1], names[0], *names[2:]], "column 0 is 'heads alike"),
        (lambda names: [*names[:-1], "rhymes"], "is 'rhymes' there, but 'rarest repeat' in"),
        (lambda names: names[:-1], "is None there, but 'rarest repeat' in"),
        (lambda names: [*names, "rhymes"], "is 'rhymes' there, but None in"),
    ],
    ids=["reordered", "renamed", "added", "removed"],
)
def test_weights_fitted_to_other_features_are_refused(pool, tmp_path, change, complaint):
    fitted = json.loads((WEIGHTS / "remarks.json").read_text())
    fitted["features"] = change(fitted["features"])
    stale = tmp_path / "stale.json"
    stale.write_text(json.dumps(fitted))
    with pytest.raises(ValueError, match=f"stale.json .*{complaint}.*benchmarks.fitting"):
        Network(stale).chances(features.of_remarks(splices_of(pool, 1)))
