"""Judge the ways of speaking that `shaney chat` does not reach, by blind reading.

Run it with each version's Python, and then `python -m benchmarks.reading tally SHEET`:

    python -m benchmarks.ways CORPUS... --sheet SHEET --name NAME

Each run shuffles its lines in among those that the sheet has already.
"""

import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

from benchmarks.chats import builder_of, read_corpus
from benchmarks.common import parser
from benchmarks.sheets import write_sheet
from shaney.voice import RecentPosts, Rules
from shaney.voice.imitation import scene
from shaney.voice.speech import finish, motto, remark

START, LEARNED = 20_000, 30_000
MEMBERS = 12
SCENES = 8
UNASKED = "(nothing: it speaks unasked)"
OPENINGS = [
    *("my cat is", "never trust a", "the secret to happiness is", "today I", "I would never"),
    *("the best thing about Mondays is", "my therapist says", "nobody knows that I"),
    *("life is like a", "we should all"),
]


def lines_of(voice):
    """Yield a way of speaking, what it answered, and what it said."""
    rng, authors = Random(1), voice.conversation.authors
    members = [
        voice.conversation.ids[authors == author].tolist()
        for author, _ in Counter(authors.tolist()).most_common(MEMBERS)
    ]
    ways = {
        "babble": (lambda _, rules: remark(voice, rng, "", rules), [""] * 50),
        "poster": (lambda _, rules: motto(voice, rng, "", rules), [""] * 30),
        "opening": (lambda opening, rules: finish(voice, rng, opening, "", rules), OPENINGS * 3),
        "imitation": (
            lambda ids, rules: remark(voice, rng, "", replace(rules, only=ids)),
            members * 3,
        ),
    }
    for way, (speak, inputs) in ways.items():
        posts = RecentPosts()
        for each in inputs:
            if said := speak(each, Rules(posts=posts)):
                posts = said.after(posts)
                yield way, UNASKED, f"{each} {said.text}" if way == "opening" else said.text
    for cast in list(pairwise(members))[:SCENES]:
        for turns in pairwise(scene(voice, rng, cast, "", Rules()).text.splitlines()):
            yield "scene", *turns


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--sheet", type=Path, required=True)
    arguments.add_argument("--name", default="Shaney")
    options = arguments.parse_args()
    key = options.sheet.with_suffix(".key")
    rows = json.loads(key.read_text()) if key.exists() else []
    for path in options.corpora:
        voice = builder_of(read_corpus(path), START, LEARNED).snapshot()
        rows += [(f"{way}, {options.name}", *pair) for way, *pair in lines_of(voice)]
    Random(1).shuffle(rows)
    write_sheet(options.sheet, [row[1:] for row in rows])
    key.write_text(json.dumps(rows))


if __name__ == "__main__":
    main()
