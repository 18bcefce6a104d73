"""Fit the judge's weights, in `shaney/voice/judge/weights/`, to marked sentences.

`marks.csv.gz` holds the marks, which are model-labelled. It has no text: each row names the lines
of a corpus that were learned, a prompt's line, and the line and word on each side of a seam.

    fit CORPORA                 write the weights, and say how well they predict unseen marks
    sheets CORPORA FOLDER       write sheets of sentences that today's weights like
    add FOLDER                  add the marks that a reader wrote beside each, as NAME.marks
"""

import argparse
import csv
import gzip
import json
import random
import warnings
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.chats import builder_of, exchanges, read_corpus, tuning_lines
from benchmarks.common import print_table
from benchmarks.sheets import MARKS, read_marks, write_sheet
from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.cleaning import clean
from shaney.text.words import join_words
from shaney.voice.arrays import best
from shaney.voice.judge import features
from shaney.voice.judge.network import judge
from shaney.voice.rules import Rules, parrots
from shaney.voice.search.candidates import Aim, appeal, gather
from shaney.voice.search.habits import draw_shape
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices

MARKED = Path(__file__).with_name("marks.csv.gz")
WEIGHTS = Path(features.__file__).with_name("weights")
LINES_A_SHEET = 500
LONGEST_PROMPT = 160
# The corpus, how many messages are learned, and the share of the sentences to come from that.
VOICES = [
    ("chitchat", 50_000, 0.1),
    *[("chitchat", 1000, 0.02)] * 5,
    *[("gitter", 30_000, 0.15)] * 2,
    *[("gitter", 1000, 0.025)] * 6,
    ("gitter", 5000, 0.05),
    ("ubuntu-irc", 50_000, 0.15),
    *[("ubuntu-irc", 1000, 0.025)] * 4,
    ("ja-small-talk", 50_000, 0.05),
]


class Row(NamedTuple):
    """One marked splice: what was learned, the prompt's line, the seam, and the three marks."""

    corpus: str
    start: int
    size: int
    prompt: int
    head: int
    head_word: int
    tail: int
    tail_word: int
    whole: int = 0
    answers: int = 0
    funny: int = 0


def read_rows():
    with gzip.open(MARKED, "rt") as file:
        return [Row(name, *map(int, numbers)) for name, *numbers in [*csv.reader(file)][1:]]


def pool_of(corpora, name, start, size):
    chat = read_corpus(corpora / f"{name}.jsonl.gz")
    return chat, Pool(
        builder_of(chat, start, size).snapshot(), np.random.default_rng(start), Rules()
    )


def position(voice, line, word):
    """Where a line's word is in the chain. None if the line is no longer learned."""
    message = voice.conversation.ids.searchsorted(line + 1)
    if line + 1 not in voice.conversation.ids[message : message + 1]:
        return None
    return voice.sentences.starts[voice.sentences.first_in[message]] + word


def line_and_word(voice, place):
    (message,) = voice.sentences.message[voice.sentences.at(np.array([place]))]
    first = voice.sentences.starts[voice.sentences.first_in[message]]
    return int(voice.conversation.ids[message]) - 1, int(place - first)


def measured(corpora):
    """Yield each row with its features as a reply and as a remark, if its seam still exists."""
    for learned, rows in groupby(read_rows(), lambda row: row[:3]):
        chat, pool = pool_of(corpora, *learned)
        voice = pool.voice
        for line, alike in groupby(rows, lambda row: row.prompt):
            prompt = Prompt(pool, [clean(chat[line]["text"])], Blocklist())
            for row in alike:
                seam = [
                    position(voice, row.head, row.head_word),
                    position(voice, row.tail, row.tail_word),
                ]
                if None not in seam and voice.chain.text[seam[0]] == voice.chain.text[seam[1]] > 0:
                    splice = Splices(voice, *np.array(seam)[:, None])
                    yield row, features.of_replies(splice, prompt), features.of_remarks(splice)


def fit(options):
    rows, replies, remarks = zip(*measured(options.corpora), strict=True)
    table = [fit_weights("replies", rows, replies), fit_weights("remarks", rows, remarks)]
    print_table([f"AUC on unseen prompts, {len(rows):,} sentences", *MARKS], table)


def fit_weights(name, rows, tables):
    """Fit one network and write its weights. Return its row of the report."""
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    warnings.filterwarnings("ignore", "Stochastic Optimizer")  # It is meant to run all its rounds.
    marks = np.array([(row.whole, row.answers, row.funny) for row in rows])
    table = np.vstack([each.values for each in tables], dtype=float)
    scaler = StandardScaler()
    table = scaler.fit_transform(table)
    model = MLPClassifier(
        [96], alpha=2, batch_size=500, max_iter=40, n_iter_no_change=40, random_state=1
    )
    prompts = [row.prompt for row in rows]
    unseen = cross_val_predict(
        model, table, marks, groups=prompts, cv=GroupKFold(4), method="predict_proba"
    )
    scores = (f"{score:.2f}" for score in roc_auc_score(marks, unseen, average=None))

    model.fit(table, marks)
    # The scaling is folded into the first layer, so that the judge need not scale its inputs.
    hidden = model.coefs_[0] / scaler.scale_[:, None]
    write_weights(
        WEIGHTS / f"{name}.json",
        tables[0].names,
        hidden_weights=hidden,
        hidden_biases=model.intercepts_[0] - scaler.mean_ @ hidden,
        output_weights=model.coefs_[1],
        output_biases=model.intercepts_[1],
    )
    return [name, *scores]


def write_weights(path, feature_names, **arrays):
    """Write a network as JSON, with a line for each feature's name and each row of weights."""
    fields = ['"features":' + json.dumps(feature_names, indent=0)]
    for key, array in arrays.items():
        rounded = array.round(4) + 0  # Adding zero turns -0.0 into 0.0.
        compact = json.dumps(rounded.tolist(), separators=(",", ":"))
        fields.append(f'"{key}":' + compact.replace("],", "],\n"))
    path.write_text("{" + ",\n".join(fields) + "}\n")


def liked(pool, text, rng):
    """Yield two splices that today's weights would choose, for tastes drawn at random."""
    prompt = Prompt(pool, [text], Blocklist())
    shape = draw_shape(pool)
    splices = gather(pool, prompt, 900, Aim(shape))
    chances = judge(splices, prompt)
    for _ in range(2):
        taste = rng.choice([3, 5]), *rng.choice([(2, 0.5), (2, 3), (1, 3), (0.3, 3)])
        scores = chances @ taste + rng.random() * appeal(pool, splices, shape)
        for index in best(scores + 0.04 * pool.rng.gumbel(size=len(scores)), 100):
            words = pool.voice.chain.spell(splices.positions(index))
            if not parrots(words, pool.voice.chain):
                yield join_words(words), splices.leaves[index], splices.enters[index]
                break


def sheets(options):
    rng = random.Random(options.seed)
    found = {}
    for name, size, share in VOICES:
        learned = name, rng.randrange(50_001 - size), size
        chat, pool = pool_of(options.corpora, *learned)
        lines = list(exchanges(chat, tuning_lines(chat)))
        enough = len(found) + share * options.count
        while len(found) < enough:
            line = rng.choice(lines)
            text = clean(chat[line]["text"])
            if len(text) > LONGEST_PROMPT:
                continue
            for reply, *seam in liked(pool, text, rng):
                head, tail = (line_and_word(pool.voice, place) for place in seam)
                found[text, reply] = Row(*learned, line, *head, *tail)
    pairs = rng.sample([*found], options.count)
    for start in range(0, len(pairs), LINES_A_SHEET):
        sheet = options.folder / f"{options.seed}-{start // LINES_A_SHEET}.txt"
        some = pairs[start : start + LINES_A_SHEET]
        write_sheet(sheet, some)
        sheet.with_suffix(".key").write_text(json.dumps([found[pair] for pair in some]))


def add(options):
    rows = set(read_rows())
    for key in options.folder.glob("*.key"):
        unmarked = json.loads(key.read_text())
        marks = read_marks(key.with_suffix(".marks"), len(unmarked))
        rows |= {Row(*row[:-3], *mark) for row, mark in zip(unmarked, marks, strict=True)}
    with gzip.open(MARKED, "wt", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Row._fields, *sorted(rows)])


def main():
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = arguments.add_subparsers(required=True)
    for step, paths in {fit: ["corpora"], sheets: ["corpora", "folder"], add: ["folder"]}.items():
        own = steps.add_parser(step.__name__)
        own.set_defaults(step=step)
        for name in paths:
            own.add_argument(name, type=Path)
        if step is sheets:
            own.add_argument("--count", type=int, default=4000)
            own.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
