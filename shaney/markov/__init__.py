"""Counting which word follows which, with no rules about what a word is."""

from shaney.markov.builder import MarkovBuilder
from shaney.markov.chain import BOUNDARY, END, UNKNOWN, MarkovChain
from shaney.markov.distribution import Distribution

__all__ = ["BOUNDARY", "END", "UNKNOWN", "Distribution", "MarkovBuilder", "MarkovChain"]
