"""Shaney: a Discord bot that revives Mark V. Shaney, with its voice and chain as a library."""

from typing import TYPE_CHECKING

from shaney.errors import ShaneyError
from shaney.markov import END, Distribution, MarkovBuilder, MarkovChain

__all__ = ["END", "Distribution", "MarkovBuilder", "MarkovChain", "Shaney", "ShaneyError"]

if TYPE_CHECKING:
    from shaney.library import Shaney
else:

    def __getattr__(name: str) -> type:
        """Load the voice only when it is asked for, so that `shaney --help` stays quick."""
        if name != "Shaney":
            raise AttributeError(f"module 'shaney' has no attribute {name!r}")
        from shaney.library import Shaney

        return Shaney
