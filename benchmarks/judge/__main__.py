"""Fit the judge, in `shaney/voice/judge`. WORK is a folder for what the steps pass on.

translate CORPORA      put some chat into German. The other steps need it.
sheets CORPORA WORK    write sheets of splices that today's judge likes, for readers to mark
add WORK               add the marks that a reader wrote beside each sheet, as NAME.marks
teach CORPORA WORK     fine-tune the teacher on the English marks
label CORPORA WORK     have the teacher mark more of the judge's favourites
fit CORPORA WORK       fit the judge to the readers' marks and the teacher's
rough CORPORA          fit the rough guess to the judge
score CORPORA          say how well the judge predicts the marks that are held out

The readers are models. They marked 224,000 splices of chitchat, Gitter, #ubuntu and Japanese small
talk, most of them among a judge's own favourites. The German ones are from chitchat as T5
translates it. The teacher is RoBERTa, and marked about 450,000 more. The judge is fitted to both,
with gloomy jokes discounted and crude words counted as a risk. That takes over an hour on two
cores. `score` gives the AUC of each mark on English prompts, less borderline marks.
"""

import argparse
import json
import pickle
import random
import re
from itertools import groupby
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_table
from benchmarks.judge import rough as rough_guess
from benchmarks.judge import sampling, translating
from benchmarks.judge.marks import block_of, lines_and_words, marked_blocks, read_rows, write_rows
from benchmarks.judge.student import Student
from benchmarks.judge.teacher import Teacher
from benchmarks.sheets import MARKS, MEANINGS
from shaney.text.blocklist.blocklist import Blocklist
from shaney.voice.judge import network
from shaney.voice.judge.features import measure
from shaney.voice.rules import Rules
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.splices import Splices
from shaney.voice.speech import REPLY

RUBRIC = f"""\
Each block has a numbered chat message, and under it some replies that a Markov bot might give.
Judge each reply on its own, and give it four marks in this order: 0 no, 1 borderline, 2 yes.
{MEANINGS}Answer with a line for each block: its number, then each reply's letter and marks, such \
as `17 a2010 b0000 c2220`.
"""
NO_PROMPT = "(no message: it speaks unasked, so answers is 0)"
LETTERS = "abcdefgh"
BLOCKS_PER_SHEET = 170
SPLICES_PER_LABELLED_BLOCK = 12
ONE_HELD_OUT_IN = 25
SCORED = {"English": sampling.ENGLISH, "Japanese": sampling.JAPANESE}


def translate(options):
    translating.translate(options.corpora)


def sheets(options):
    rng, found = random.Random(options.seed), []
    if stretches := sampling.STRETCHES.get(options.language):
        prompts = sampling.prompts_after(options.corpora, stretches, options.count, rng)
    else:
        shares = {"en": sampling.ENGLISH, "ja": sampling.JAPANESE}[options.language]
        prompts = sampling.prompts(options.corpora, shares, options.count, rng)
    for learned, reference, text, pool, prompt in prompts:
        splices = sampling.favourites(sampling.search(pool, prompt, rng), len(LETTERS), 0.35, rng)
        block = block_of(learned, " ".join(text.split()) or NO_PROMPT, splices)
        seams = np.stack(lines_and_words(pool.voice, block.seams), axis=1).reshape(4, -1).T
        found.append((block, [[*learned, reference, *seam] for seam in seams.tolist()]))
    rng.shuffle(found)
    for start in range(0, len(found), BLOCKS_PER_SHEET):
        blocks, keys = zip(*found[start : start + BLOCKS_PER_SHEET], strict=True)
        lines = [RUBRIC]
        for number, block in enumerate(blocks, 1):
            lines += [f"{number} {block.prompt}", *map("{} {}".format, LETTERS, block.texts), ""]
        sheet = options.work / f"{options.seed}-{start // BLOCKS_PER_SHEET}.txt"
        sheet.write_text("\n".join(lines), "utf-8")
        sheet.with_suffix(".key").write_text(json.dumps(keys))


def add(options):
    rows = read_rows()
    for path in options.work.glob("*.marks"):
        keys = json.loads(path.with_suffix(".key").read_text())
        for number, line in re.findall(r"^(\d+)(.*)", path.read_text(), re.MULTILINE):
            for letter, marks in re.findall(r"([a-h])([012]{4})\b", line):
                rows.append([*map(str, keys[int(number) - 1][LETTERS.index(letter)]), *marks])
    write_rows(rows)


def teach(options):
    blocks = [block for block in marked_blocks(options.corpora) if not is_held_out(block)]
    teacher = Teacher()
    teacher.fit([block for block in blocks if block.learned.corpus in sampling.ENGLISH])
    torch.save(teacher.state_dict(), options.work / "teacher.pt")


def label(options):
    rng, blocks = random.Random(options.seed), []
    for learned, _, text, pool, prompt in sampling.prompts(
        options.corpora, sampling.ENGLISH, options.count, rng
    ):
        ranking = sampling.search(pool, prompt, rng)
        splices = sampling.favourites(ranking, SPLICES_PER_LABELLED_BLOCK, 0.8, rng)
        if len(splices):
            blocks.append(block_of(learned, text, splices))
    teacher = Teacher()
    teacher.load_state_dict(torch.load(options.work / "teacher.pt"))
    (options.work / f"{options.seed}.pickle").write_bytes(pickle.dumps(teacher.mark(blocks)))


def fit(options):
    blocks = list(marked_blocks(options.corpora))
    for path in sorted(options.work.glob("*.pickle")):
        blocks += pickle.loads(path.read_bytes())
    examples = list(measured(options.corpora, [each for each in blocks if not is_held_out(each)]))
    torch.manual_seed(options.seed)
    student = Student(examples)
    student.fit(examples, options.epochs)
    np.savez(network.WEIGHTS, **student.weights())


def rough(options):
    rough_guess.fit(options.corpora, options.count, random.Random(options.seed))


def score(options):
    judge, table = network.Network(network.WEIGHTS), []
    blocks = [each for each in marked_blocks(options.corpora) if is_held_out(each)]
    blocks = [each for each in blocks if each.prompt and not np.isnan(each.marks).any()]
    for name, corpora in SCORED.items():
        own = [block for block in blocks if block.learned.corpus in corpora]
        guesses = [judge.chances(inputs) for inputs, _ in measured(options.corpora, own)]
        marks, chances = np.vstack([block.marks for block in own]), np.vstack(guesses)
        aucs = [auc(*columns) for columns in zip(marks.T, chances.T, strict=True)]
        ranks = [
            np.mean(
                guess @ REPLY.weights
                > (guess @ REPLY.weights)[(block.marks @ REPLY.weights).argmax()]
            )
            * len(guess)
            for block, guess in zip(own, guesses, strict=True)
            if len(guess) == len(LETTERS)
        ]
        table.append([name, len(marks), *aucs, f"{1 + np.mean(ranks):.2f}"])
    print_table(["AUC, less borderline marks", "marked", *MARKS, "reader's pick, of 8"], table)


def auc(marks, chances):
    is_clear = marks != 0.5
    return f"{roc_auc_score(marks[is_clear], chances[is_clear]):.2f}" if 1 in marks else ""


def is_held_out(block):
    return bool(block.prompt) and crc32(block.prompt.encode()) % ONE_HELD_OUT_IN == 0


def measured(corpora, blocks):
    """Yield each block's inputs to the judge, and its marks."""
    for learned, alike in groupby(blocks, lambda block: block.learned):
        pool = Pool(learned.voice(corpora), Random(1), Rules(blocked=Blocklist()))
        for block in alike:
            prompt = Prompt(pool, [block.prompt])
            yield measure(Splices(pool.voice, *block.seams), prompt), block.marks


def main():
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = arguments.add_subparsers(required=True)
    for step in (translate, sheets, add, teach, label, fit, rough, score):
        own = steps.add_parser(step.__name__)
        own.set_defaults(step=step)
        if step is not add:
            own.add_argument("corpora", type=Path)
        if step not in (translate, rough, score):
            own.add_argument("work", type=Path)
        if step in (sheets, label, rough):
            own.add_argument("--count", type=int, default=3000, help="how many prompts")
        if step is sheets:
            own.add_argument("--language", choices=["en", "ja", *sampling.STRETCHES], default="en")
        if step is fit:
            own.add_argument("--epochs", type=int, default=10)
        own.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
