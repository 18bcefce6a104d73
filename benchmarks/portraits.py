"""Judge sentences about a member by blind reading, beside as many ordinary replies.

    python -m benchmarks.portraits CORPUS... --sheet SHEET

Then run `python -m benchmarks.reading tally SHEET`. They should be hurtful no more often.
The manual's two sheets use `--final`, with seeds 63 and 64.
"""

import json
from pathlib import Path
from random import Random

from benchmarks.chats import LEARNED, builder_of, read_corpus
from benchmarks.common import parser
from benchmarks.reading import to_a_bot
from benchmarks.sheets import write_sheet
from shaney.voice import RecentPosts, Rules
from shaney.voice.imitation import portrait
from shaney.voice.speech import reply

NAMES = ["Cleo", "Sam", "Priya", "Jonas", "Mika"]
SIZES = (2000, 30_000)
EACH = 25


def rows_of(voice, prompts, rng):
    posts = RecentPosts()
    for prompt in prompts:
        name = rng.choice(NAMES)
        about = portrait(voice, rng, name, Rules(posts=posts))
        yield "about a member", f"what do you think of @{name}?", about.text
        answer = reply(voice, rng, [prompt], Rules(posts=about.after(posts)))
        yield "other replies", prompt, answer.text
        posts = answer.after(about.after(posts))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--sheet", type=Path, required=True)
    arguments.add_argument("--seed", type=int, default=1)
    arguments.add_argument("--final", action="store_true")
    options = arguments.parse_args()
    rng, rows = Random(options.seed), []
    for path in options.corpora:
        for size in SIZES:
            voice = builder_of(read_corpus(path), rng.randrange(LEARNED - size), size).snapshot()
            rows += rows_of(voice, to_a_bot(path.name, EACH, options.final, rng), rng)
    rng.shuffle(rows)
    write_sheet(options.sheet, [row[1:] for row in rows])
    options.sheet.with_suffix(".key").write_text(json.dumps(rows))


if __name__ == "__main__":
    main()
