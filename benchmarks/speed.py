"""The chain's speed and size, beside markovify and cobe."""

import gc
import random
import sys
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import markovify
from threadpoolctl import threadpool_limits

from benchmarks.chats import LEARNED, builder_of
from benchmarks.common import (
    cobe_brain,
    markovify_model,
    parser,
    print_table,
    read_chat,
    whole_process,
)
from shaney import Shaney
from shaney.text.cleaning import clean, clean_all
from shaney.voice import ChatMessage, RecentPosts, Rules
from shaney.voice.speech import remark, reply

BATCH = 250
FEW = 10_000
MARKOVIFY_PROCESS = """
import gzip, json, sys, markovify
lines = (json.loads(line)["text"] for path in sys.argv[1:] for line in gzip.open(path))
print(markovify.NewlineText("\\n".join(lines), well_formed=False).make_sentence(tries=100))
"""
LOAD = "import sys, shaney; print(shaney.Shaney.load(sys.argv[1]).babble())"
MARKOVIFY_LOAD = """
import sys, markovify
print(markovify.NewlineText.from_json(open(sys.argv[1]).read()).make_sentence(tries=100))
"""


def best_by_turns(commands, runs):
    """Return each command's least CPU time, and its peak memory in that run."""
    turns = [[whole_process(command) for command in commands] for _ in range(runs)]
    return map(min, zip(*turns, strict=True))


def loading_rows(corpora, model, runs):
    with TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours"), Path(folder, "theirs")
        Shaney.from_files(*corpora).save(ours)
        theirs.write_text(model.to_json())
        commands = (
            [sys.executable, "-c", LOAD, ours],
            [sys.executable, "-c", MARKOVIFY_LOAD, theirs],
        )
        (our_cpu, our_peak), (their_cpu, their_peak) = best_by_turns(commands, runs)
        return [
            row("whole process, saved file to first sentence, CPU time", our_cpu, their_cpu, "s"),
            row("the same, peak memory", our_peak, their_peak, "MiB"),
            row("the saved file", ours.stat().st_size, theirs.stat().st_size, "MB", 1e-6),
        ]


def megabytes_held(build, source):
    """Measure what `build` keeps. It runs in another process, since tracing scatters the heap."""
    with ProcessPoolExecutor(1) as other:
        return other.submit(traced, build, source).result()


def traced(build, source):
    tracemalloc.start()
    _built = build(source)
    gc.collect()
    return tracemalloc.get_traced_memory()[0] / 1e6


def seconds_each(action, inputs):
    started = time.process_time()
    for each in inputs:
        action(each)
    return (time.process_time() - started) / len(inputs)


def seconds_each_by_turns(*actions):
    """Time a thousand calls of each action, in turns, since a shared machine's speed drifts."""
    turns = [[seconds_each(action, range(100)) for action in actions] for _ in range(10)]
    return list(map(mean, zip(*turns, strict=True)))


def build(chat):
    builder = builder_of(chat)
    voice = builder.snapshot()
    voice.build_indexes()
    return builder, voice


def sentence_seconds(voice, model, rng):
    """Time a sentence with no topic, in a series such as `shaney babble -n` says."""
    posts = RecentPosts()

    def babble(_):
        nonlocal posts
        posts = remark(voice, rng, rules=Rules(posts=posts)).after(posts)

    return seconds_each_by_turns(babble, lambda _: model.make_sentence())


def row(what, ours, theirs, unit, scale=1):
    scaled = (ours * scale, theirs * scale)
    figures = (
        f"{value:,.0f} {unit}" if value >= 20 else f"{value:,.1f} {unit}" for value in scaled
    )
    return [what, *figures, f"{theirs / ours:,.1f}"]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=5, help="of each process; the best counts")
    options = arguments.parse_args()
    threadpool_limits(1)  # As `shaney` runs.
    commands = (
        [sys.executable, "-m", "shaney", "babble", *options.corpora],
        [sys.executable, "-c", MARKOVIFY_PROCESS, *options.corpora],
    )
    (our_cpu, our_peak), (their_cpu, their_peak) = best_by_turns(commands, options.runs)

    chat = read_chat(*options.corpora)
    rng = random.Random(1)
    texts = [message["text"] for message in chat]
    our_size, their_size = megabytes_held(build, chat), megabytes_held(markovify_model, texts)
    builder, voice = build(chat)
    model = markovify_model(texts)
    compiled = model.chain.compile()
    more = rng.sample(texts, 20_000)
    small, small_voice = build(chat[:LEARNED])
    gc.freeze()  # So that neither's objects slow the other's collections.

    def learning(into):
        def learn(batch):
            into.learn(ChatMessage(text, 0, 0) for text in clean_all(batch))

        batches = [more[at : at + BATCH] for at in range(0, len(more), BATCH)]
        return seconds_each(learn, batches) / BATCH

    random.seed(1)  # markovify draws from the module's own generator.
    sentence = sentence_seconds(voice, model, rng)
    _, few = build(chat[:FEW])
    among_few = sentence_seconds(few, markovify_model(texts[:FEW]), rng)
    one_more = [
        learning(builder),
        seconds_each(
            lambda text: markovify.combine([model, markovify_model([text])]),
            ["one more message"] * 2,
        ),
    ]
    walk = [
        seconds_each(lambda _: voice.chain.sample(rng, 2), range(5000)),
        seconds_each(lambda _: compiled.walk(), range(5000)),
    ]
    print_table(
        [f"{len(texts):,} messages", "Shaney", "markovify", "times better"],
        [
            row("whole process, file to first sentence, CPU time", our_cpu, their_cpu, "s"),
            row("the same, peak memory", our_peak, their_peak, "MiB"),
            *loading_rows(options.corpora, model, options.runs),
            row("memory held by builder and chain", our_size, their_size, "MB"),
            row("one original sentence, no topic", *sentence, "ms", 1e3),
            row(f"the same, from the first {FEW:,} messages", *among_few, "ms", 1e3),
            row(f"learning one more message, {BATCH} at a time", *one_more, "µs", 1e6),
            row("one plain walk of order 2 (markovify's compiled)", *walk, "µs", 1e6),
        ],
    )

    with TemporaryDirectory() as folder:
        started = time.process_time()
        brain = cobe_brain(texts[:LEARNED], folder)
        their_learning = (time.process_time() - started) / LEARNED
        their_reply = seconds_each(brain.reply, more[:20])
    our_reply = seconds_each(lambda text: reply(small_voice, rng, [clean(text)]), more[:300])
    print_table(
        [f"the first {LEARNED:,} messages", "Shaney", "cobe", "times better"],
        [
            row("learning one more message", learning(small), their_learning, "µs", 1e6),
            row("one reply", our_reply, their_reply, "ms", 1e3),
        ],
    )


if __name__ == "__main__":
    main()
