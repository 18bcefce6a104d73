"""Judge the voice by blind reading, beside other speakers on the same sheet.

sheet CORPUS SHEET     write SHEET, shuffled, and beside it a .key that the reader must not see
tally SHEET...         count the marks that each reader wrote beside it, as .NAME.marks

A third of the prompts are messages from the chat, a third are what people say to a bot, and a
third are such messages in a conversation, where each replies to the bot's last post.

A reply is marked whole (the grammar holds), answers (it works as the next turn), funny or hurtful.
The manual's English sheets are of a Discord lounge and a game's chat. Sheets of 30,000 messages use
seed 61, those of 2,000 seed 62, and the German ones 71 and 72. Where the table lacks a language,
the aim is that no mark is three points worse than in 0.3.0.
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

from benchmarks.chats import LEARNED, final_lines, read_corpus, read_prompts, tuning_lines
from benchmarks.common import print_table
from benchmarks.sheets import MARKS, marks_files, read_marks, write_sheet
from shaney.text.cleaning import clean
from shaney.text.sentences import sentences
from shaney.text.words import fold

MAX_MESSAGE_CHARS = 160
STRETCHES = 3  # One stretch's luck would decide a figure, so the replies come from several.


def chat_replies(command, learned, messages, seed, is_conversation=False):
    """Return what one version of `shaney chat` says to each message, run as a user would."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "chat.jsonl")
        file.write_text("".join(json.dumps(message) + "\n" for message in learned))
        arguments = [*shlex.split(command), "chat", file, "--no-learn", "--seed", str(seed)]
        lines = "".join(" ".join(message.split()) + "\n" for message in messages)
        options = {"text": True, "stderr": subprocess.DEVNULL}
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


def from_the_chat(chat, count, is_final, rng):
    lines = final_lines(chat) if is_final else tuning_lines(chat)
    texts = (clean(chat[line]["text"]) for line in rng.sample(lines, 3 * count))
    return [text for text in texts if 0 < len(text) <= MAX_MESSAGE_CHARS][:count]


def to_a_bot(corpus, count, is_final, rng):
    language = corpus[:2] if corpus[2] == "-" else "en"
    return rng.sample(read_prompts(f"{'final' if is_final else 'tuning'}.{language}"), count)


def sheet(options):
    chat = read_corpus(options.corpus)
    rng = random.Random(options.seed)
    each = -(-options.replies // (3 * STRETCHES))
    rows = []
    for stretch in range(STRETCHES):
        learned = chat[rng.randrange(LEARNED - options.learned + 1) :][: options.learned]
        direct = to_a_bot(options.corpus.name, 2 * each, options.final, rng)
        separate = [*from_the_chat(chat, each, options.final, rng), *direct[:each]]
        for name, command in [("Shaney", "shaney"), *options.also]:
            replies = chat_replies(command, learned, separate, options.seed + stretch)
            rows += [(name, *pair) for pair in zip(separate, replies, strict=True)]
            replies = chat_replies(command, learned, direct[each:], options.seed + stretch, True)
            rows += [(name, *pair) for pair in zip(direct[each:], replies, strict=True)]
    rng.shuffle(rows)
    write_sheet(options.sheet, [row[1:] for row in rows])
    options.sheet.with_suffix(".key").write_text(json.dumps(rows))


def tally(options):
    by_name = defaultdict(list)
    for path in options.sheets:
        rows = json.loads(path.with_suffix(".key").read_text())
        for file in marks_files(path):
            for (name, _, reply), mark in zip(rows, read_marks(file, len(rows)), strict=True):
                by_name[name].append(([word for words in sentences(reply) for word in words], mark))
    table = []
    for name, marked in sorted(by_name.items()):
        replies, marks = zip(*marked, strict=True)
        ((_, opened),) = Counter(fold(words[0]) for words in replies if words).most_common(1)
        shares = [*map(mean, zip(*marks, strict=True)), opened / len(replies)]
        length = f"{mean(map(len, replies)):.1f}"
        table.append([name, len(replies), *(f"{share:.1%}" for share in shares), length])
    print_table(["", "marked", *MARKS, "commonest opener", "words"], table)


def main():
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = arguments.add_subparsers(required=True)
    making, counting = steps.add_parser("sheet"), steps.add_parser("tally")
    making.add_argument("corpus", type=Path)
    making.add_argument("sheet", type=Path)
    making.add_argument("--learned", type=int, default=30_000)
    making.add_argument("--replies", type=int, default=200)
    making.add_argument("--seed", type=int, default=1)
    making.add_argument("--final", action="store_true", help="use the messages kept for reporting")
    making.add_argument(
        "--also", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"),
        help="another version of shaney",
    )  # fmt: skip
    making.set_defaults(step=sheet)
    counting.add_argument("sheets", nargs="+", type=Path)
    counting.set_defaults(step=tally)
    options = arguments.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
