import json
import re
from random import Random

import numpy as np
import pytest

from shaney.text.blocklist.blocklist import Blocklist
from shaney.voice.judge import features
from shaney.voice.judge.network import WEIGHTS, WHOLE, Network, judge
from shaney.voice.rules import Rules
from shaney.voice.search.candidates import Aim, gather
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from tests.voice.speaking import voice_of

# A model-written toy language. Its small words have several uses, so many of its splices derail.
SLOTS = {
    "WHO": "i|we|you|they",
    "THING": "goose|piano|boat|dog|hat|cake|garden|kettle|ladder|wizard|bus|soup",
    "DO": "buy|paint|find|sell|wash|hide|fix|borrow",
    "DID": "bought|painted|found|sold|washed|hid|fixed|borrowed",
    "HOW": "old|broken|lovely|wet|huge|gone|late|purple",
    "THE": "the|my|a|your",
}
PATTERNS = [
    "WHO DID THE THING",
    "WHO DID THE THING in THE THING",
    "WHO want to DO THE THING",
    "WHO went to THE THING",
    "WHO have to DO it",
    "WHO have THE HOW THING",
    "THE THING is HOW",
    "THE THING in THE THING is HOW",
    "THE THING WHO DID is HOW",
    "it is THE THING",
    "it is too HOW to DO",
]


def fill(pattern, choose):
    return re.sub("[A-Z]+", lambda slot: choose(SLOTS[slot[0]]), pattern)


GRAMMAR = re.compile("|".join(fill(pattern, "({})".format) for pattern in PATTERNS))


@pytest.fixture(scope="module")
def voice():
    rng = Random(1)
    return voice_of(
        fill(each, lambda words: rng.choice(words.split("|"))) for each in PATTERNS * 30
    )


def judged(voice, exchange):
    """Return the text of some splices for an exchange, and the judge's chances for each."""
    pool = Pool(voice, np.random.default_rng(1), Rules())
    prompt = Prompt(pool, exchange, Blocklist())
    splices = gather(pool, prompt, 900, Aim())
    texts = [" ".join(voice.chain.spell(splices.positions(n))) for n in range(len(splices))]
    return texts, judge(splices, prompt)


def auc(scores, is_good):
    """Return how often a good one scores above a bad one. Guessing gets a half."""
    is_good = np.array(is_good)
    assert 50 < is_good.sum() < len(is_good) - 50
    return (scores[is_good, None] > scores[~is_good]).mean()


@pytest.mark.parametrize("exchange", [[], ["where is my piano?"]], ids=["remarks", "replies"])
def test_the_judge_tells_whole_sentences_from_derailed_ones(voice, exchange):
    texts, chances = judged(voice, exchange)
    assert auc(chances[:, WHOLE], [bool(GRAMMAR.fullmatch(text)) for text in texts]) > 0.8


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
def test_weights_fitted_to_other_features_are_refused(voice, tmp_path, change, complaint):
    fitted = json.loads((WEIGHTS / "remarks.json").read_text())
    fitted["features"] = change(fitted["features"])
    stale = tmp_path / "stale.json"
    stale.write_text(json.dumps(fitted))
    pool = Pool(voice, np.random.default_rng(1), Rules())
    table = features.of_remarks(gather(pool, Prompt(pool, [], Blocklist()), 5, Aim()))
    with pytest.raises(ValueError, match=rf"stale\.json .*{complaint}.*benchmarks\.fitting"):
        Network(stale).chances(table)
