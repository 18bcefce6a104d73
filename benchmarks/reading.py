"""Judge the voice by blind reading, beside other speakers and the people who really replied.

sheet CORPUS SHEET     write SHEET, shuffled, and beside it a .key that the reader must not see
tally SHEET            count the marks that each reader wrote beside it, as .NAME.marks
"""

import argparse
import json
import os
import pty
import random
import shlex
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.chats import LEARNED, exchanges, final_lines, read_corpus, tuning_lines
from benchmarks.common import cobe_brain, print_table
from benchmarks.sheets import MARKS, RUBRIC, marks_files, read_marks, write_sheet
from shaney.text.cleaning import clean
from shaney.text.sentences import sentences
from shaney.text.words import fold

_LONGEST_MESSAGE = 300
_LARGEST_SMALL_CHANNEL = 5000
_SMALL_CHANNELS = 10  # A small one's luck would decide a figure, so the replies come from several.


def chat_replies(command, learned, messages, seed, is_conversation=False):
    """Return what one version of `shaney chat` says to each message, run as a user would."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "chat.jsonl")
        file.write_text("".join(json.dumps(message) + "\n" for message in learned))
        arguments = [*shlex.split(command), "chat", file, "--no-learn", "--seed", str(seed)]
        lines = "".join(" ".join(message.split()) + "\n" for message in messages)
        options = {"text": True, "cwd": folder, "stderr": subprocess.DEVNULL}
        if not is_conversation:
            return subprocess.check_output(arguments, input=lines, **options).splitlines()
        # Only at a keyboard does it take each line as a reply to its last post.
        keyboard, terminal = pty.openpty()
        os.write(keyboard, f"{lines}\x04".encode())
        try:
            return subprocess.check_output(arguments, stdin=terminal, **options).splitlines()
        finally:
            os.close(keyboard)
            os.close(terminal)


def cobe_replies(learned, messages):
    with TemporaryDirectory() as folder:
        brain = cobe_brain(filter(None, (clean(message["text"]) for message in learned)), folder)
        return list(map(brain.reply, messages))


def sheet(options):
    chat = read_corpus(options.corpus)
    rng = random.Random(options.seed)
    random.seed(options.seed)  # cobe uses the global generator.
    answered = exchanges(chat, final_lines(chat) if options.final else tuning_lines(chat))
    short = [line for line in answered if len(chat[line]["text"]) <= _LONGEST_MESSAGE]
    lines = rng.sample(short, options.replies)
    channels = 1 if options.learned > _LARGEST_SMALL_CHANNEL else _SMALL_CHANNELS
    rows = []
    for some in (lines[first::channels] for first in range(channels)):
        start = rng.randrange(LEARNED - options.learned + 1)
        learned = chat[start : start + options.learned]
        messages = [clean(chat[line]["text"]) for line in some]
        replies = {
            name: chat_replies(command, learned, messages, options.seed)
            for name, command in [("Shaney", "shaney"), *options.also]
        }
        replies["people"] = [answered[line] for line in some]
        if options.cobe:
            replies["cobe"] = cobe_replies(learned, messages)
        for name, said in replies.items():
            rows += [(name, *pair) for pair in zip(messages, said, strict=True)]
    rng.shuffle(rows)
    write_sheet(options.sheet, [row[1:] for row in rows])
    options.sheet.with_suffix(".key").write_text(json.dumps(rows))
    print(RUBRIC)


def tally(options):
    rows = json.loads(options.sheet.with_suffix(".key").read_text())
    by_name = defaultdict(list)
    for file in marks_files(options.sheet):
        for (name, _, reply), mark in zip(rows, read_marks(file, len(rows)), strict=True):
            by_name[name].append(([word for words in sentences(reply) for word in words], mark))
    table = []
    for name, marked in sorted(by_name.items()):
        replies, marks = zip(*marked, strict=True)
        ((_, opened),) = Counter(fold(words[0]) for words in replies if words).most_common(1)
        shares = [*map(mean, zip(*marks, strict=True)), opened / len(replies)]
        length = f"{mean(map(len, replies)):.1f}"
        table.append([name, len(replies), *(f"{share:.0%}" for share in shares), length])
    print_table(["", "marked", *MARKS, "commonest opener", "words"], table)


def main():
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = arguments.add_subparsers(required=True)
    making, counting = steps.add_parser("sheet"), steps.add_parser("tally")
    making.add_argument("corpus", type=Path)
    making.add_argument("--learned", type=int, default=LEARNED)
    making.add_argument("--replies", type=int, default=300)
    making.add_argument("--seed", type=int, default=1)
    making.add_argument("--final", action="store_true", help="use the messages kept for reporting")
    making.add_argument("--cobe", action="store_true", help="it takes half a second a reply")
    making.add_argument(
        "--also", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"),
        help="another version of shaney",
    )  # fmt: skip
    for own, step in ((making, sheet), (counting, tally)):
        own.add_argument("sheet", type=Path)
        own.set_defaults(step=step)
    options = arguments.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
