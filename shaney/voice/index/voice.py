"""A voice, which never changes."""

import numpy as np
from numpy.typing import NDArray

from shaney.markov import UNKNOWN, MarkovChain
from shaney.text.batch import HOLE
from shaney.text.laughter import is_laugh
from shaney.text.word_table import MISSING
from shaney.voice.arrays import NOWHERE, Flags, Ints
from shaney.voice.index.conversation import Conversation
from shaney.voice.index.lexicon import Lexicon
from shaney.voice.index.sentence_index import SentenceIndex
from shaney.voice.index.word_stats import WordStats

_MAX_LAUGH_WORDS = 3


class Voice:
    """All that a builder knew at one moment, indexed for speaking.

    It is immutable, so any thread may speak from it. Make one with `VoiceBuilder.snapshot`.
    """

    def __init__(self, chain: MarkovChain, messages: NDArray[np.void]) -> None:
        self.chain = chain
        in_order = np.lexsort([messages["key"], messages["time"], messages["place"]])
        self.sentences = SentenceIndex(chain, messages["key"])
        self.conversation = Conversation(messages, in_order, *self.sentences.by_message())
        self.word_stats = WordStats(chain, self.sentences, self.conversation, in_order)
        self.lexicon = Lexicon(chain)
        # By state: a quick guess at the words that will stay unsaid: secrets, and holes.
        self.is_doubtful: Flags = (self.lexicon.rows == MISSING) & (chain.counts == 1)
        self.is_doubtful &= self.lexicon.is_covered and (messages["author"] > 0).any()
        self.is_doubtful[[state for state in chain.states([HOLE]) if state != UNKNOWN]] = True
        self.written_laughs = _written_laughs(self)


def _written_laughs(voice: Voice) -> Ints:
    """Return the rows of the short messages that open with a laugh, in answer to something else."""
    chain, sentences, conversation = voice.chain, voice.sentences, voice.conversation
    short = np.flatnonzero((conversation.lengths > 0) & (conversation.lengths <= _MAX_LAUGH_WORDS))
    openers = chain.text[sentences.starts[sentences.first_in[short]]]
    laughter = [word for word in set(openers.tolist()) if is_laugh(chain.vocabulary.words[word])]
    laughs = short[np.isin(openers, laughter)]
    causes = conversation.answered[laughs]
    has_a_cause = (causes != NOWHERE) & ~np.isin(causes, laughs)
    return np.asarray(laughs[has_a_cause], np.int32)
