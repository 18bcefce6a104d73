"""Judge whole evenings by blind reading, since single lines cannot show sameness.

sheet CORPORA SHEET OTHER    write SHEET, and beside it a .key that the reader must not see
tally SHEET                  count the choices that each reader wrote beside it, as .NAME.marks
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.chats import LEARNED, final_lines, read_corpus, tuning_lines
from benchmarks.common import print_table
from benchmarks.reading import chat_replies
from benchmarks.sheets import marks_files
from shaney.text.cleaning import clean

RUBRIC = """\
Each evening shows what two bots, X and Y, said to the same messages in one server. The letters are
shuffled each evening. You are a regular of that server, who knows that these are Markov bots and
keeps one for fun. Which would you keep? Answer with a line for each evening, such as `17 X`.
"""
MESSAGES_AN_EVENING = 12
LONGEST_MESSAGE = 160
# Each is used for one conversation and one ordinary evening in every twenty.
VOICES = [
    *[("discord-lounge", 30_000), ("game-chat", 30_000)] * 2,
    ("chitchat", 30_000),
    ("ubuntu-irc", 30_000),
    ("discord-lounge", 1000),
    ("discord-lounge", 5000),
    ("game-chat", 1000),
    ("game-chat", 5000),
]
# Model-written. The first of each pair is for tuning, and the second for reported figures.
TALK = [
    ("how are you?", "how's it going?"),
    ("what did you do today?", "what have you been up to?"),
    ("why?", "how come?"),
    ("cats or dogs?", "coffee or beer?"),
    ("tell me a secret", "tell me a story"),
    ("that makes no sense", "what does that even mean"),
    ("are you a bot?", "are you real?"),
    ("what should I eat?", "what's for dinner?"),
    ("I'm bored", "I can't sleep"),
    ("do you like me?", "do you have any friends?"),
    ("what is your plan for the weekend?", "what are you doing tomorrow?"),
    ("really?", "are you sure?"),
    ("give me some advice", "what should I do with my life?"),
    ("who is your hero?", "who do you trust?"),
    ("you are weird", "you're not very smart"),
    ("good or bad?", "money or love?"),
    ("what do you want?", "what are you afraid of?"),
    ("my boss is an idiot", "my computer just died"),
    ("go on", "and then what?"),
    ("where do you live?", "where are you right now?"),
]


def messages_for(chat, is_conversation, is_final, rng):
    if is_conversation:
        opening, *rest = (pair[is_final] for pair in TALK)
        return [opening, *rng.sample(rest, MESSAGES_AN_EVENING - 1)]
    lines = final_lines(chat) if is_final else tuning_lines(chat)
    texts = (clean(chat[line]["text"]) for line in rng.sample(lines, 10 * MESSAGES_AN_EVENING))
    return [text for text in texts if 0 < len(text) <= LONGEST_MESSAGE][:MESSAGES_AN_EVENING]


def sheet(options):
    rng = random.Random(options.seed)
    commands = {"Shaney": "shaney", "other": options.other}
    text, key = [], []
    for number in range(options.evenings):
        name, size = VOICES[number // 2 % len(VOICES)]
        is_conversation = number % 2 == 0
        chat = read_corpus(options.corpora / f"{name}.jsonl.gz")
        learned = chat[rng.randrange(LEARNED - size + 1) :][:size]
        messages = messages_for(chat, is_conversation, options.final, rng)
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
    print(RUBRIC)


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
