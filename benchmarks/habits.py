"""Count Shaney's habits beside the members' own, and how often it repeats itself.

The counts use none of the voice's own notions, so a filler is a word of the list below.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import emoji
from threadpoolctl import threadpool_limits

from benchmarks.chats import LEARNED, final_lines, read_corpus, tuning_lines
from benchmarks.common import print_table
from shaney import Shaney
from shaney.clock import DAY, time_of
from shaney.text.cleaning import clean
from shaney.text.sentences import sentences
from shaney.text.words import fold, has_question_mark

FILLERS = set(
    """yeah yea yes yep yup no nope nah oh ah ahh ohh hm hmm ok okay well wow lol haha hahaha
    lmao xd nice cool true hi hey hello thanks ja jo nein nee ne ach na naja also achso hä
    うん はい ええ あ あー ああ え えー へー おお なるほど そう わー""".split()  # noqa: SIM905
)
HABITS = ["filler", "two sentences", "asks", "emoji"]
_POSTS_COMPARED = 200


def words_of(text):
    return [fold(word) for words in sentences(text) for word in words]


def habits_of(text):
    words = words_of(text)
    has_emoji = emoji.emoji_count(text) > 0 or "<:" in text or "<a:" in text
    return words[0] in FILLERS, len(sentences(text)) > 1, has_question_mark(text), has_emoji


def summary(texts):
    texts = list(filter(words_of, texts))
    shares = map(mean, zip(*map(habits_of, texts), strict=True))
    return [*(f"{share:.0%}" for share in shares), f"{mean(len(words_of(t)) for t in texts):.1f}"]


def running_jokes(learned):
    """Pairs of words that mostly come together, from two members or more, on three days or more."""
    uses, together = Counter(), defaultdict(list)
    for message in learned:
        words = words_of(clean(message["text"]))
        uses.update(words)
        for pair in pairwise(words):
            together[pair].append((message["author"], time_of(int(message["id"])) // DAY))
    jokes = set()
    for pair, found in together.items():
        authors, days = map(set, zip(*found, strict=True))
        if len(authors) >= 2 and len(days) >= 3 and len(found) >= max(map(uses.get, pair)) / 4:
            jokes.add(pair)
    return jokes


def share_joking(texts, jokes):
    return f"{mean(not jokes.isdisjoint(pairwise(words_of(text))) for text in texts):.1%}"


def share_repeating(posts, length, back):
    """The share of posts that have so many words in a row from one of the last few."""
    runs = [
        set(zip(*(words[at:] for at in range(length)), strict=False))
        for words in map(words_of, posts)
    ]
    repeats = [
        any(own & other for other in runs[max(at - back, 0) : at]) for at, own in enumerate(runs)
    ]
    return f"{mean(repeats):.1%}"


def shaney_of(learned, seed):
    with TemporaryDirectory() as folder:
        file = Path(folder, "chat.jsonl")
        file.write_text("".join(json.dumps(message) + "\n" for message in learned))
        return Shaney.from_files(file, seed=seed)


def rows(path, size, options):
    chat = read_corpus(path)
    learned = chat[LEARNED - size : LEARNED]
    lines = final_lines(chat) if options.final else tuning_lines(chat)
    later = [text for line in lines[:5000] if (text := clean(chat[line]["text"]))]
    prompts = random.Random(1).sample(later, options.replies)
    shaney = shaney_of(learned, seed=1)
    replies = list(map(shaney.reply, prompts))
    # In a conversation, each message comes with the post that it answers.
    turns = [replies[-1]]
    for prompt in prompts:
        turns.append(shaney._answer([turns[-1], prompt]).text)
    name = f"{size:,} of {path.name.split('.')[0]}"
    reuse = share_repeating(replies, 5, _POSTS_COMPARED), share_repeating(turns, 3, 1)
    theirs, jokes = [clean(message["text"]) for message in learned], running_jokes(learned)
    yield [name, "members", *summary(theirs), share_joking(theirs, jokes), "", ""]
    yield ["", "Shaney", *summary(replies), share_joking(replies, jokes), *reuse]


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("voices", nargs="+", metavar="CORPUS:MESSAGES")
    arguments.add_argument("--replies", type=int, default=400)
    arguments.add_argument(
        "--final", action="store_true", help="use the messages kept for reporting"
    )
    options = arguments.parse_args()
    threadpool_limits(1)
    table = []
    for path, _, size in (voice.rpartition(":") for voice in options.voices):
        table += rows(Path(path), int(size), options)
    reuse = ["five words from the last 200", "three from the last"]
    print_table(["learned", "", *HABITS, "words", "running joke", *reuse], table)


if __name__ == "__main__":
    main()
