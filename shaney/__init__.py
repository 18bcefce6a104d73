"""Shaney: a Discord bot that revives Mark V. Shaney, with its voice and chain as a library."""

from importlib import import_module
from typing import TYPE_CHECKING

from shaney.errors import ShaneyError

__all__ = ["END", "Distribution", "MarkovBuilder", "MarkovChain", "Shaney", "ShaneyError"]

if TYPE_CHECKING:
    from shaney.library import Shaney
    from shaney.markov import END, Distribution, MarkovBuilder, MarkovChain
else:

    def __getattr__(name: str) -> object:
        """Load NumPy and the voice only when asked, so that the command can set up first."""
        if name not in __all__:
            raise AttributeError(f"module 'shaney' has no attribute {name!r}")
        module = import_module("shaney.library" if name == "Shaney" else "shaney.markov")
        return getattr(module, name)
