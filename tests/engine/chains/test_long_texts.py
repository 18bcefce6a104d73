import pytest

from shaney.engine.chains import cache
from shaney.engine.chains.follower import ChainFollower
from shaney.engine.speaker import Request
from shaney.store.messages import feed, gate
from shaney.voice.index.voice import MAX_EXCERPT_CHARS, excerpt
from tests.engine.helpers import HERE, counts, counts_of
from tests.helpers import CHANNEL, at, enable, message, stored
from tests.shared import CHAT


def long_text(number, characters):
    return f"this is record {number}\n" + ("\n".join(CHAT * 50))[:characters].strip()


def store_texts(store, texts):
    store.write(gate.admit, [message(n, text) for n, text in enumerate(texts, 1)], asked=True)


@pytest.mark.parametrize("is_loaded_first", [False, True])
def test_a_chain_reads_long_texts_a_few_at_a_time_and_misses_none(store, is_loaded_first):
    enable(store)
    chain = ChainFollower(HERE, window_words=10**6, allowance=10**9)
    if is_loaded_first:
        store.read(chain.read_step)
    texts = [long_text(n, 25_000) for n in range(12)]
    store_texts(store, texts)
    has_more = True
    while has_more:
        before = chain.builder.message_count
        has_more = store.read(chain.read_step)
        assert chain.builder.message_count - before <= 2
    assert counts(chain.take_snapshot().voice) == counts_of(map(excerpt, texts))
    assert stored(store) == texts


async def test_a_cold_chain_of_long_texts_first_speaks_from_a_few(store, start, monkeypatch):
    monkeypatch.setattr(cache, "SECONDS_TO_WAIT_FOR_LOADING", 0)
    monkeypatch.setattr(cache, "SMALL_WORDS", 20_000)
    store_texts(store, [long_text(n, 9000) for n in range(30)])
    engine = await start()
    first = await engine.speak(engine.settings.enabled(CHANNEL), HERE, Request())
    assert first.utterance and first.coverage.reach > (message(10).time, 0)


def test_the_latest_messages_are_read_as_excerpts(store):
    enable(store)
    store_texts(store, [text := long_text(1, 25_000)])
    (latest,) = store.read(feed.newest, CHANNEL, 4)
    assert latest.id == at(1) and text.startswith(latest.text)
    assert MAX_EXCERPT_CHARS // 2 < len(latest.text) <= MAX_EXCERPT_CHARS


@pytest.mark.parametrize(
    ("unit", "ending"),
    [("We had tea. ", "tea."), ("tea for two\n", "two"), ("teapot ", "teapot"), ("喝茶。", "。")],
)
def test_an_excerpt_ends_with_a_whole_sentence_or_word(unit, ending):
    assert excerpt(unit * 5000).endswith(ending)


def test_an_excerpt_of_unbroken_text_is_cut_at_the_limit():
    assert excerpt("茶" * 50_000) == "茶" * MAX_EXCERPT_CHARS
