"""Numbers for words. It only grows, so a builder and its snapshots can share one."""

from array import array
from collections.abc import Callable
from typing import Final

BOUNDARY: Final = 0  # The id, and the state, of the gap between two sentences.


class Vocabulary(dict[str, int]):
    """Gives each new spelling the next id. Spellings that fold alike share one state."""

    def __init__(self, fold: Callable[[str], str]) -> None:
        self.fold = fold
        self.spellings = [""]  # By id.
        self.state_of = array("i", [BOUNDARY])  # By id.
        self.states: dict[str, int] = {}  # By folded word.
        self.words = [""]  # By state.

    def __missing__(self, spelling: str) -> int:
        word = self.fold(spelling)
        if word not in self.states:
            self.words.append(spelling if word == spelling else word)  # One string, not two.
            self.states[self.words[-1]] = len(self.words) - 1
        self.state_of.append(self.states[word])
        self[spelling] = new_id = len(self.spellings)
        self.spellings.append(spelling)
        return new_id
