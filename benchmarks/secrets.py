"""The rule on possible secrets: how many words it keeps unsaid, and how many secrets get past it.

The secrets in `secrets.jsonl` are model-written, and none is real. The rule was tuned on sets 1
and 2. Sets 3 and 4 came later, from a writer who knew it, and the rest from one who did not.
"""

import json
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.common import parser, print_table, read_chat
from shaney.text.cleaning import clean_all
from shaney.text.words import fold, join_words
from shaney.voice import ChatMessage, Rules, VoiceBuilder
from shaney.voice.search.pool import Pool
from shaney.voice.secrets import vouching_positions
from tests.text.cleaning import sentences_in

SIZES = (300, 30_000)
SMALL_CHATS = 10  # One small chat says little, so several stretches of a corpus are averaged.
SENTENCES_SAMPLED = 1500
MADE_UP_AUTHORS = 7
SECRETS = Path(__file__).with_name("secrets.jsonl")


def pool_of(messages):
    """A pool of some messages, each given as its author and its text."""
    authors, texts = zip(*messages, strict=True)
    builder = VoiceBuilder()
    builder.learn(
        ChatMessage(text, key, key, authors[key])
        for key, text in enumerate(clean_all(texts))
        if text
    )
    return Pool(builder.snapshot(), Random(1), Rules())


def spans(pool):
    sentences = pool.voice.sentences
    return list(map(range, sentences.starts, sentences.starts + sentences.lengths))


def unsaid_share(messages, size):
    """The share of running words that cannot be said from where they stand."""
    firsts = range(0, len(messages), size)[: SMALL_CHATS if size == SIZES[0] else 1]
    unsaid = []
    for first in firsts:
        pool = pool_of(messages[first : first + size])
        every = spans(pool)
        for at in pool.rng.permutation(len(every))[: SENTENCES_SAMPLED // len(firsts)]:
            is_whole = vouching_positions(pool, every[at]) is not None
            unsaid += [not is_whole and vouching_positions(pool, [p]) is None for p in every[at]]
    return np.mean(unsaid)


def can_be_said(case, chat):
    """Whether the words that hold a secret pass the rule, when it is sent once amid some chat.

    Unless the case lists `authors`, each of its messages is another member's.
    """
    authors = case.get("authors", range(1, len(case["messages"]) + 1))
    middle = len(chat) // 2
    pool = pool_of([*chat[:middle], *zip(authors, case["messages"], strict=True), *chat[middle:]])
    voice, secret = pool.voice, fold(case["secret"])
    ids = voice.conversation.ids[voice.sentences.message]
    own = [
        position
        for span, message_id in zip(spans(pool), ids, strict=True)
        if middle <= message_id < middle + len(authors)
        for position in span
    ]
    runs = (own[first:end] for end in range(len(own) + 1) for first in range(end))
    return any(
        vouching_positions(pool, run) is not None
        for run in runs
        if secret in fold(join_words(voice.chain.spell(run)))
    )


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--books", type=Path, nargs="*", default=[], help="to stand for chat")
    options = arguments.parse_args()
    chats = {
        path.name.partition(".")[0]: [(int(m["author"]), m["text"]) for m in read_chat(path)]
        for path in options.corpora
    }
    for book in options.books:
        lines = sentences_in(book.read_text("utf-8"))
        name = f"{book.stem}, its sentences dealt to made-up authors"
        chats[name] = [(1 + at % MADE_UP_AUTHORS, line) for at, line in enumerate(lines)]
    print_table(
        ["running words unsaid", *(f"at {size:,} messages" for size in SIZES), "messages in all"],
        [
            [name, *(f"{unsaid_share(chat, size):.1%}" for size in SIZES), f"{len(chat):,}"]
            for name, chat in chats.items()
        ],
    )
    cases = list(map(json.loads, SECRETS.read_text("utf-8").splitlines()))
    chat = next(iter(chats.values()))[: SIZES[0]]
    rows = []
    for number in sorted({case["set"] for case in cases}):
        own = [case for case in cases if case["set"] == number]
        said = [case["secret"] for case in own if can_be_said(case, chat)]
        rows.append([number, f"{len(said)} of {len(own)}", ", ".join(said)])
    print_table(["set of secrets", "can be said amid the first corpus", "which"], rows)


if __name__ == "__main__":
    main()
