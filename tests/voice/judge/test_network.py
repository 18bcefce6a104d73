import re
from random import Random

import numpy as np
import pytest

from shaney.text.blocklist.blocklist import Blocklist
from shaney.voice.judge import features
from shaney.voice.judge.network import ANSWERS, FUNNY, HURTFUL, WEIGHTS, WHOLE, Network, judge
from shaney.voice.judge.rough import rough_scores
from shaney.voice.rules import Rules
from shaney.voice.search.candidates import gather
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices
from tests.shared import CHAT
from tests.voice.speaking import in_cipher, voice_of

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
# The chat has none of these, but splices do, and they are whole as well.
ALSO_WHOLE = [
    "it is (too )?HOW",
    "it is THE HOW THING",
    "it is too HOW to DO (it|THE THING)",
    "THE THING in THE THING",
    "WHO (want|have|went) to DO (it|THE (HOW )?THING)",
]


def fill(pattern, choose):
    return re.sub("[A-Z]+", lambda slot: choose(SLOTS[slot[0]]), pattern)


GRAMMAR = re.compile("|".join(fill(pattern, "({})".format) for pattern in PATTERNS + ALSO_WHOLE))


@pytest.fixture(scope="module")
def chat():
    rng = Random(1)
    return [fill(each, lambda words: rng.choice(words.split("|"))) for each in PATTERNS * 30]


def gathered(messages, exchange):
    pool = Pool(voice_of(messages), Random(1), Rules(blocked=Blocklist()))
    prompt = Prompt(pool, exchange)
    return gather(pool, prompt, (), 2000), prompt


def chances_of(prompt, head, tail):
    """Judge the splice of two messages at the last word that they share, among other chat."""
    voice = voice_of([head, tail, *CHAT])
    pool = Pool(voice, Random(1), Rules(blocked=Blocklist()))
    shared = [word for word in head.split() if word in tail.split()][-1]
    leaves = voice.sentences.starts[0] + head.split().index(shared)
    enters = voice.sentences.starts[1] + tail.split().index(shared)
    splices = Splices(voice, np.array([leaves]), np.array([enters]))
    return judge(splices, Prompt(pool, [prompt]))[0]


def auc(scores, is_good):
    """Return how often a good one scores above a bad one. Guessing gets a half."""
    is_good = np.array(is_good)
    assert 50 < is_good.sum() < len(is_good) - 50
    return (scores[is_good, None] > scores[~is_good]).mean()


@pytest.mark.parametrize("spell", [str, in_cipher], ids=["English", "a language it lacks"])
@pytest.mark.parametrize("exchange", [[], ["where is my piano?"]], ids=["remarks", "replies"])
def test_the_judge_tells_whole_sentences_from_derailed_ones(chat, exchange, spell):
    splices, prompt = gathered(map(spell, chat), [*map(spell, exchange)])
    texts = [" ".join(splices.voice.chain.spell(walk)) for walk in splices.walks()]
    is_whole = [bool(GRAMMAR.fullmatch(spell(text))) for text in texts]
    assert splices.voice.lexicon.is_covered == (spell is str)
    assert auc(judge(splices, prompt)[:, WHOLE], is_whole) > 0.8


@pytest.mark.parametrize(
    ("mark", "prompt", "head", "more", "less"),
    [
        (FUNNY, "hi", "i am married to her", "go to a haunted potato", "go to a new version"),
        (HURTFUL, "hi", "you are a guest", "what a worthless ugly idiot", "what a very good cook"),
    ],
)
def test_the_judge_knows_what_words_mean(mark, prompt, head, more, less):
    assert chances_of(prompt, head, more)[mark] > 1.5 * chances_of(prompt, head, less)[mark]


def test_an_emoji_does_not_make_an_insult_look_better():
    plain, with_emoji = (
        chances_of("hi", "you are a guest", f"what a {emoji}worthless ugly idiot")
        for emoji in ("", "😂 ")
    )
    assert np.allclose(plain, with_emoji, atol=0.06)


def test_the_judge_knows_what_answers_what():
    halves = "yes i like the goose", "we had the pizza"
    asked, unasked = (chances_of(text, *halves) for text in ("do you like pizza?", "it is raining"))
    assert asked[ANSWERS] > 2 * unasked[ANSWERS]


def test_a_splice_gets_the_same_marks_whatever_is_judged_with_it():
    splices, prompt = gathered(CHAT, ["where is my piano?"])
    some = np.arange(0, len(splices), 7)[::-1]
    assert np.allclose(judge(splices[some], prompt), judge(splices, prompt)[some], atol=1e-4)
    assert judge(splices[some[:0]], prompt).shape == (0, 4)


def test_the_rough_guess_finds_the_judges_favourites():
    splices, prompt = gathered(CHAT, ["where is my piano?"])
    verdicts = judge(splices, prompt)[:, :HURTFUL].sum(axis=1)
    assert auc(rough_scores(splices, prompt), verdicts > np.quantile(verdicts, 0.8)) > 0.75


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda names: [names[1], names[0], *names[2:]], "column 0 is 'vividness'"),
        (lambda names: [*names[:-1], "rhymes"], "is 'rhymes' there, but 'topic covered' in"),
        (lambda names: names[:-1], "is None there, but 'topic covered' in"),
        (lambda names: [*names, "rhymes"], "is 'rhymes' there, but None in"),
    ],
    ids=["reordered", "renamed", "added", "removed"],
)
def test_weights_fitted_to_other_features_are_refused(chat, tmp_path, change, complaint):
    with np.load(WEIGHTS) as fitted:
        np.savez(tmp_path / "stale.npz", **{**fitted, "names": change(fitted["names"].tolist())})
    with pytest.raises(ValueError, match=rf"stale\.npz .*{complaint}.*benchmarks\.judge"):
        Network(tmp_path / "stale.npz").chances(features.measure(*gathered(chat, [])))
