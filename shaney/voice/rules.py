"""The rules for what may be said: no parroting, no echoes, and nothing unfit to post."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from shaney.markov import MarkovChain
from shaney.text.blocklist.blocklist import Blocklist, built_in
from shaney.text.cleaning import is_clean
from shaney.text.words import fold, is_punctuation, join_words
from shaney.voice.index.voice import Voice
from shaney.voice.memory import RecentPosts, shares_run, split

_CUSTOM_EMOJI_ID = re.compile(r"<a?:\w+:(\d+)>")
_LEFT_OPEN = re.compile(r"¿++[^¿?]*+(?!\?)|¡++[^¡!]*+(?!!)")  # In Spanish.

MIN_WORDS = 3
MAX_RUN = 12
_MAX_TENTHS_COPIED = 7
_MIN_TENTHS_DISTINCT = 6
_MAX_SENTENCE_CHARS = 380  # Once escaped.


@dataclass(frozen=True)
class Rules:
    """The limits on one utterance, beyond those that hold for every utterance."""

    erased: Collection[int] = ()  # Ids of messages that the voice still holds, but must not use.
    only: Collection[int] | None = None  # Ids of the messages to speak from, if not all.
    blocked: Blocklist = field(default_factory=built_in)
    emoji_ids: Collection[int] | None = None  # The custom emoji that it may use, if not all.
    posts: RecentPosts = field(default_factory=RecentPosts)
    laughs: Mapping[int, int] = field(default_factory=dict)  # Laughing reactions, by message id.
    talk: Sequence[str] = ()  # The latest messages, which the voice may not hold yet.
    whole: Voice | None = None  # Of the whole chat, if the one that speaks holds only the newest.
    may_repeat: bool = True  # Whether an echo of a post is better than no answer at all.
    accepts: Callable[[str], bool] | None = None  # A further test of each sentence.

    def allows(self, text: str) -> bool:
        used = map(int, _CUSTOM_EMOJI_ID.findall(text))
        can_show = self.emoji_ids is None or all(each in self.emoji_ids for each in used)
        if not can_show or self.blocked.found_in(text):
            return False
        return self.accepts is None or self.accepts(text)


def max_shared_run(word_count: int) -> int:
    """Return how many words in a row a sentence may share with a learned one."""
    return min(MAX_RUN, (_MAX_TENTHS_COPIED * word_count + 5) // 10)  # Rounded half up.


def parrots(words: Sequence[str], chain: MarkovChain) -> bool:
    """Tell whether a sentence is too short to be new, or copies too long a run of learned words."""
    states = chain.states(words)
    word_count = sum(not is_punctuation(word) for word in words)
    too_long = max_shared_run(word_count) + 1
    runs = (states[start : start + too_long] for start in range(len(states) - too_long + 1))
    return word_count < MIN_WORDS or any(map(chain.occurrences, runs))


def echoes(words: Sequence[str], spaced_text: str) -> bool:
    return shares_run(words, spaced_text, max_shared_run(len(words)))


def escaped_length(text: str) -> int:
    return len(text) + len(re.findall(r"[\\*_~|]", text))


def is_fit_to_post(words: Sequence[str], rules: Rules) -> bool:
    text = join_words(words)
    return (
        escaped_length(text) <= _MAX_SENTENCE_CHARS
        and not _is_repetitive([fold(word) for word in words])
        and not _LEFT_OPEN.search(text)
        # Recombined words could spell a heading, a list, a link or another bot's command.
        and is_clean(text)
        and len(split(text)) == 1
        and rules.allows(text)
    )


def _is_repetitive(folded: Sequence[str]) -> bool:
    triples = list(zip(folded, folded[1:], folded[2:], strict=False))
    return (
        len(set(triples)) < len(triples)
        or any(first == second == third for first, second, third in triples)
        or 10 * len(set(folded)) < _MIN_TENTHS_DISTINCT * len(folded)
    )
