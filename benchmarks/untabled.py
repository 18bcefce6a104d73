"""The `shaney` command, as if the word table lacked German."""

import numpy as np

from shaney.cli import main
from shaney.text.word_table import MISSING, word_table


def take_out(language):
    table = word_table()
    is_its = table.language_of(table._rows) == table.languages.index(language)
    table._rows = np.where(is_its, MISSING, table._rows)


if __name__ == "__main__":
    take_out("de")
    main()
