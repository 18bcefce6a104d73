"""The text rules: scores on public cases, and time on the worst messages that we could think of."""

import argparse
import json
import time
from collections import Counter
from itertools import product
from operator import ne
from pathlib import Path
from random import Random

from benchmarks.common import print_table, read_chat
from shaney.imports.frozen import tidy
from shaney.text.batch import join, split
from shaney.text.cleaning import clean
from shaney.text.secrets.passwords import drop_passwords
from shaney.text.secrets.shapes import drop_glued, drop_shapes
from shaney.text.sentences import sentences
from shaney.voice.rules import Rules
from shaney.voice.search.pool import Pool
from shaney.voice.secrets import vouching_positions
from tests.text.cleaning import sentences_in
from tests.voice.speaking import voice_of

PIECES = [
    *"a1 .@:/-_*~|`<>[]()\\'\"\n#!,猫\u0301\u200d",
    "a.",
    "://",
    "](",
    "<@",
    "<:",
    "||",
    "a b ",
    "pw ",
    "pw is ",
    "set ",
    "1111, ",
    "A1B2C ",
    "пароль ",
    "密码",
    "kod 123 ",
]


def milliseconds(message):
    """The time that it takes to clean and split a message, at the better of two tries."""
    message += " 1234 pw"  # So that no quick look spares it the patterns for secrets.
    times = []
    for _ in range(2):
        started = time.process_time()
        sentences(clean(message))
        times.append(time.process_time() - started)
    return min(times) * 1000


def announced(texts):
    """The share of texts that lose anything to the rule on passwords and codes."""
    tidied = list(filter(None, map(tidy, texts)))
    return sum(map(ne, split(drop_passwords(join(tidied))), tidied)) / len(tidied)


def paragraphs(book):
    """A book's paragraphs, which are its lines if few lines are blank."""
    text = book.read_text("latin-1" if ".latin1" in book.suffixes else "utf-8")
    blocks = text.split("\n\n")
    if 20 * len(blocks) < text.count("\n"):
        return text.splitlines()
    return [" ".join(block.split()) for block in blocks]


def losses(messages):
    """The shares of messages that lose a word to a cue, to any rule, and as a possible secret.

    The last figure is for the first 3,000 messages of the three most talkative, on their own.
    """
    messages = [message for message in messages if tidy(message["text"])]
    tidied = [tidy(message["text"]) for message in messages]
    shaped = sum(map(ne, split(drop_shapes(drop_glued(drop_passwords(join(tidied))))), tidied))
    three = dict(Counter(message["author"] for message in messages).most_common(3))
    few = [message for message in messages if message["author"] in three][:3000]
    cued = announced(message["text"] for message in messages)
    shares = (cued, shaped / len(messages), withheld(messages), withheld(few))
    return [f"{share:.2%}" for share in shares]


def withheld(messages):
    """The share of messages with a sentence that is unsaid as a possible secret."""
    voice = voice_of([(int(message["author"]), message["text"]) for message in messages])
    pool = Pool(voice, Random(1), Rules())
    learned = voice.sentences
    losing = {
        message
        for start, length, message in zip(
            learned.starts, learned.lengths, learned.message, strict=True
        )
        if vouching_positions(pool, range(start, start + length)) is None
    }
    return len(losing) / len(messages)


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", type=Path, help="holds golden-rules-en and twitter-text-urls")
    arguments.add_argument("corpora", type=Path, nargs="*", help="chat as gzipped JSON Lines")
    arguments.add_argument("--books", type=Path, nargs="*", default=[], help="plain text")
    options = arguments.parse_args()
    folder = options.cases
    rules = json.loads((folder / "golden-rules-en.json").read_bytes())
    links = json.loads((folder / "twitter-text-urls.json").read_bytes())
    split_right = sum(sentences_in(case["text"]) == case["sentences"] for case in rules)
    dropped = [
        not any(url in clean(case["text"]) for url in case["expected"])
        for case in links
        if case["expected"]
    ]
    spared = [
        clean(case["text"]).split() == case["text"].split()
        for case in links
        if not case["expected"]
    ]
    units = [first + second for first, second in product(PIECES, repeat=2)]
    slowest = sorted(units, key=lambda unit: milliseconds((unit * 4000)[:4000]))[-10:]
    short, long = (
        max(milliseconds((unit * size)[:size]) for unit in slowest) for size in (4000, 16_000)
    )
    print_table(
        ["", "measured"],
        [
            ["golden rules split right", f"{split_right} of {len(rules)}"],
            ["cases with links, all dropped", f"{sum(dropped)} of {len(dropped)}"],
            ["cases with no link, left whole", f"{sum(spared)} of {len(spared)}"],
            [f"slowest of {len(units):,} repetitive 4,000-character messages", f"{short:.0f} ms"],
            ["the same at four times the length", f"{long:.0f} ms"],
        ],
    )
    print_table(
        [
            "messages that lose a word",
            "to a cue",
            "to a cue or a shape",
            "to the rule on possible secrets",
            "among three members",
        ],
        [[path.name.partition(".")[0], *losses(read_chat(path))] for path in options.corpora],
    )
    print_table(
        ["paragraphs that lose a word", "to a cue"],
        [[book.stem, f"{announced(paragraphs(book)):.2%}"] for book in options.books],
    )


if __name__ == "__main__":
    main()
