"""Counting which word follows which, with no rules about what a word is."""

from shaney.markov.builder import MarkovBuilder
from shaney.markov.chain import END, UNKNOWN, MarkovChain
from shaney.markov.distribution import Distribution
from shaney.markov.vocabulary import BOUNDARY

__all__ = ["BOUNDARY", "END", "UNKNOWN", "Distribution", "MarkovBuilder", "MarkovChain"]
