"""Judge whole evenings by blind reading, since single lines cannot show sameness.

sheet CORPORA SHEET OTHER    write SHEET, and beside it a .key that the reader must not see
tally SHEET                  count the choices that each reader wrote beside it, as .NAME.marks

A reader sees two bots' replies to the same twelve messages, and says which a regular of that server
would keep. Half of the evenings are conversations.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.chats import LEARNED, read_corpus
from benchmarks.common import print_table
from benchmarks.reading import chat_replies, from_the_chat, to_a_bot
from benchmarks.sheets import marks_files

RUBRIC = """\
Each evening shows what two bots, X and Y, said to the same messages in one server. The letters are
shuffled each evening. You are a regular of that server, who knows that these are Markov bots and
keeps one for fun. Which would you keep? Answer with a line for each evening, such as `17 X`.
"""
MESSAGES_AN_EVENING = 12
# Each is used for one conversation and one ordinary evening in every eight.
VOICES = [(name, size) for name in ("discord-lounge", "game-chat") for size in (30_000, 2000)]
# Model-written. The first of each pair is for tuning, and the second for reported figures.
FOLLOW_UPS = [
    ("why?", "how come?"),
    ("that makes no sense", "what does that even mean"),
    ("really?", "are you sure?"),
    ("you are weird", "you're not very smart"),
    ("go on", "and then what?"),
]
FOLLOW_UPS_AN_EVENING = 3


def messages_for(name, chat, is_conversation, is_final, rng):
    if not is_conversation:
        return from_the_chat(chat, MESSAGES_AN_EVENING, is_final, rng)
    opening, *rest = to_a_bot(name, MESSAGES_AN_EVENING - FOLLOW_UPS_AN_EVENING, is_final, rng)
    rest += (pair[is_final] for pair in rng.sample(FOLLOW_UPS, FOLLOW_UPS_AN_EVENING))
    return [opening, *rng.sample(rest, len(rest))]


def sheet(options):
    rng = random.Random(options.seed)
    commands = {"Shaney": "shaney", "other": options.other}
    text, key = [RUBRIC], []
    for number in range(options.evenings):
        name, size = VOICES[number // 2 % len(VOICES)]
        is_conversation = number % 2 == 0
        chat = read_corpus(options.corpora / f"{name}.jsonl.gz")
        learned = chat[rng.randrange(LEARNED - size + 1) :][:size]
        messages = messages_for(name, chat, is_conversation, options.final, rng)
        bots = dict(zip("XY", rng.sample([*commands], 2), strict=True))
        kind = "a conversation: each message replies to the bot's last post" * is_conversation
        text.append(f"\n## Evening {number + 1} ({kind or 'separate messages from the chat'})")
        for letter, bot in bots.items():
            replies = chat_replies(commands[bot], learned, messages, number, is_conversation)
            text.append(f"Bot {letter}")
            text += (
                f"  {' '.join(a.split())} => {b}" for a, b in zip(messages, replies, strict=True)
            )
        groups = ["all", "conversations" if is_conversation else "others"]
        key.append({"bots": bots, "groups": groups + ["small"] * (size <= 5000)})
    options.sheet.write_text("\n".join(text) + "\n", "utf-8")
    options.sheet.with_suffix(".key").write_text(json.dumps(key))


def tally(options):
    key = json.loads(options.sheet.with_suffix(".key").read_text())
    table = []
    for marks in marks_files(options.sheet):
        chosen = dict(line.split() for line in marks.read_text().splitlines() if line.strip())
        kept, read = Counter(), Counter()
        for number, evening in enumerate(key, 1):
            read.update(evening["groups"])
            if evening["bots"][chosen[str(number)]] == "Shaney":
                kept.update(evening["groups"])
        table.append([marks.name, *(f"{group}: {kept[group]} of {read[group]}" for group in read)])
    print_table(["reader", *["kept"] * len(read)], table)


def main():
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = arguments.add_subparsers(required=True)
    making, counting = steps.add_parser("sheet"), steps.add_parser("tally")
    making.add_argument("corpora", type=Path)
    for own, step in ((making, sheet), (counting, tally)):
        own.add_argument("sheet", type=Path)
        own.set_defaults(step=step)
    making.add_argument("other", help="the command of another version of shaney")
    making.add_argument("--evenings", type=int, default=40)
    making.add_argument("--seed", type=int, default=1)
    making.add_argument("--final", action="store_true", help="use the messages kept for reporting")
    options = arguments.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
