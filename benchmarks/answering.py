"""Fit and test the model of who answers whom, on a corpus whose reply links people labelled.

The links are hidden from the model. It is fitted on the first half, and tested on the rest.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.chats import builder_of
from benchmarks.common import parser, print_table, read_chat
from shaney.voice.arrays import NOWHERE
from shaney.voice.index import conversation


def main():
    chat = read_chat(*parser(__doc__).parse_args().corpora)
    linked = builder_of(chat).snapshot().conversation.answered
    builder = builder_of([message | {"reply_to": []} for message in chat])
    voice, rows = builder.snapshot(), builder.rows()
    turns = np.arange(len(rows))
    is_labelled = np.array([bool(chat[line - 1].get("reply_to")) for line in rows["id"]])
    is_labelled &= (linked != NOWHERE) & (rows["author"] != np.roll(rows["author"], 1))
    is_first_half = turns < np.median(turns[is_labelled])

    tables, marks = [], []
    found = conversation.link_features(rows, turns, *voice.sentences.by_message())
    for distance, (is_possible, signs) in enumerate(found, 1):
        used = is_possible & is_labelled & is_first_half
        tables.append(np.column_stack(np.broadcast_arrays(*signs.values()))[used])
        marks.append((linked == turns - distance)[used])
    model = LogisticRegression().fit(np.vstack(tables), np.concatenate(marks))
    weights = zip(conversation.WEIGHTS.items(), model.coef_[0].round(2), strict=True)
    print_table(["sign", "weight now", "as fitted"], [[*now, fitted] for now, fitted in weights])

    tested = is_labelled & ~is_first_half
    guesses = {"the message before": turns - 1, "the model": voice.conversation.answered}
    print_table(
        [f"{tested.sum():,} answers to another member", "right"],
        [[name, f"{(guess == linked)[tested].mean():.0%}"] for name, guess in guesses.items()],
    )


if __name__ == "__main__":
    main()
