"""A voice, which never changes."""

import numpy as np
from numpy.typing import NDArray

from shaney.markov import UNKNOWN, MarkovChain
from shaney.text.batch import HOLE
from shaney.text.laughter import is_laugh
from shaney.text.word_table import MISSING
from shaney.voice.arrays import NOWHERE, Flags, Ints, lazy
from shaney.voice.index.conversation import Conversation
from shaney.voice.index.lexicon import Lexicon
from shaney.voice.index.sentence_index import SentenceIndex
from shaney.voice.index.word_stats import WordStats

_MAX_LAUGH_WORDS = 3


class Voice:
    """All that a builder knew at one moment, indexed for speaking.

    Any thread may speak from it. Make one with `VoiceBuilder.snapshot`. The indexes that some ways
    of speaking do without are built when first used.
    """

    def __init__(self, chain: MarkovChain, messages: NDArray[np.void]) -> None:
        self.chain = chain
        self.token = object()  # Stands for this voice, without keeping it in memory.
        self.sentences = SentenceIndex(chain, messages["key"])
        self.conversation = Conversation(messages, *self.sentences.by_message())

    def build_indexes(self) -> None:
        """Build every index now, so that no reply has to wait for one."""
        _ = self.lexicon.prefixes, self.word_stats, self.is_doubtful, self.written_laughs

    @lazy
    def lexicon(self) -> Lexicon:
        return Lexicon(self.chain)

    @lazy
    def word_stats(self) -> WordStats:
        return WordStats(self.chain, self.sentences, self.conversation)

    @lazy
    def is_doubtful(self) -> Flags:
        """By state, a quick guess at the words that will stay unsaid: secrets, and holes."""
        is_doubtful: Flags = (self.lexicon.rows == MISSING) & (self.chain.counts == 1)
        is_doubtful &= self.lexicon.is_covered and (self.conversation.authors > 0).any()
        is_doubtful[[state for state in self.chain.states([HOLE]) if state != UNKNOWN]] = True
        return is_doubtful

    @lazy
    def written_laughs(self) -> Ints:
        """The rows of the short messages that open with a laugh, in answer to something else."""
        chain, sentences, chat = self.chain, self.sentences, self.conversation
        short = np.flatnonzero((chat.lengths > 0) & (chat.lengths <= _MAX_LAUGH_WORDS))
        openers = chain.text[sentences.starts[sentences.first_in[short]]]
        words = chain.vocabulary.words
        laughs = short[
            np.isin(openers, [at for at in set(openers.tolist()) if is_laugh(words[at])])
        ]
        causes = chat.answered[laughs]
        has_a_cause = (causes != NOWHERE) & ~np.isin(causes, laughs)
        return np.asarray(laughs[has_a_cause], np.int32)
