"""All that a voice knew at one moment. Immutable, so any thread may speak from it."""

import numpy as np
from numpy.typing import NDArray

from shaney.markov import MarkovChain
from shaney.voice.conversation import Conversation
from shaney.voice.sentences import Sentences
from shaney.voice.traits import Traits


class Voice:
    """Make one with `VoiceBuilder.snapshot`."""

    def __init__(self, chain: MarkovChain, messages: NDArray[np.void]) -> None:
        self.chain = chain
        in_order = np.lexsort([messages["key"], messages["time"], messages["place"]])
        self.conversation = Conversation(messages, in_order)
        self.sentences = Sentences(chain, messages["key"])
        self.traits = Traits(chain, self.sentences, self.conversation, in_order)
