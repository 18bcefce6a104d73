"""Reading a prompt: its topic, any question or choice, and phrases such as "soup jail"."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from shaney.markov import UNKNOWN, MarkovChain
from shaney.text.word_table import word_table
from shaney.text.words import fold, has_question_mark
from shaney.voice.arrays import Floats, Ints, best
from shaney.voice.rules import split
from shaney.voice.search.answers import Answers
from shaney.voice.search.pool import Pool

_MAX_WORDS_READ = 200
_MAX_TOPIC_WORDS = 8
_MAX_FORMS_SOUGHT = 8
_MAX_SYNONYMS_SOUGHT = 2
_MAX_WORD_BYTES = 6  # In UTF-8, so that a letter of a dense script counts for more.
_VIVIDNESS_WEIGHT = 0.8
_MIN_SUBJECT_SHARE = 0.5
_OR = re.compile(
    "or|vs|oder|ou|o|oppure|eller|vai|czy|nebo|vagy|sau|veya|atau|или|чи|ή|أو|او|או|या|หรือ"
    "|还是|還是|それとも|아니면"
)
_MAX_OPTION_WORDS = 2
_DECAY = 0.4  # The weight of each turn of an exchange, relative to the next.


Phrase = tuple[int, ...]  # The states of one word or more.

_MAX_PHRASE_WORDS = 3  # A longer one leaves no room for a seam in a sentence of usual length.
_MIN_USES = 3
_MIN_LIFT = 50  # Pointwise mutual information, before the logarithm.
_MIN_DICE = 0.08
_MIN_JOKE_MEMBERS = 2
_MIN_JOKE_DAYS = 3


class Prompt:
    """An analysis of some cleaned messages, the last of which is to be answered.

    The topic is the exchange's few most salient words. The subject is the first of those, or
    one side of a choice such as "cats or dogs?".
    """

    def __init__(self, pool: Pool, exchange: Sequence[str]) -> None:
        chain, stats, lexicon = pool.voice.chain, pool.voice.word_stats, pool.voice.lexicon
        turns = [split(text) for text in exchange] or [[]]
        latest = turns[-1]
        self.is_empty = not any(turns)
        self.length = sum(map(len, latest))
        questions = [words for words in latest if any(map(has_question_mark, words[-2:]))]
        self.asks = any(words in questions for words in latest[-2:])

        folded = ([fold(word) for words in turn for word in words] for turn in turns)
        words_by_turn = [words[:_MAX_WORDS_READ] for words in folded]
        state_of = _look_up(pool, words_by_turn)
        states_by_turn = [[state_of[word] for word in words] for words in words_by_turn]
        # "why?" leans on what came before it, but "tell me a secret" does not.
        names_a_thing = any(word != UNKNOWN and stats.is_rare[word] for word in states_by_turn[-1])
        decay = _DECAY**2 if names_a_thing else _DECAY
        weights: dict[int, float] = {}  # Of each word, by the latest turn that has it.
        for age, states in enumerate(reversed(states_by_turn)):
            weights = dict.fromkeys(states, decay**age) | weights
        main_words = [fold(word) for word in (questions or latest or [[]])[-1][:_MAX_WORDS_READ]]
        main_states = [state_of.get(word, UNKNOWN) for word in main_words]
        picked, self.rejected = _choose(pool, main_words, main_states, bool(questions))
        # Its own posts are in the exchange, and would otherwise hold it to one subject for ever.
        dropped = {UNKNOWN, *self.rejected, *pool.overused_words.difference(states_by_turn[-1])}
        weights = {word: weight for word, weight in weights.items() if word not in dropped}
        known = np.array(sorted(weights), np.int32)
        self.mentions: Floats = np.zeros(chain.state_count, np.float32)  # By state, from 0 to 1.
        self.mentions[list(weights)] = list(weights.values())

        salience = _salience(pool, known) * self.mentions[known]
        # Where each of the topic's words occurs, with the most salient word first.
        self.places = _find_topic(pool, known[best(salience, 2 * _MAX_TOPIC_WORDS)])
        salience = salience[known.searchsorted(list(self.places))]
        self.strength = float(np.log1p(salience.max(initial=0)))
        self._shares = salience / max(salience.sum(), 1e-9)

        self.subject = next(iter(self.places), None)
        self.is_focused = False  # Whether it is about one thing, as "what about the piano?" is.
        if picked:
            self.subject, self.is_focused = picked, True
        elif [self.subject] == states_by_turn[-1] and not self.asks:
            self.is_focused = not stats.is_filler[self.subject]
        elif self.subject and stats.is_rare[self.subject]:
            is_vivid = stats.vividness[self.subject] > 0 or len(self.places) == 1
            self.is_focused = bool(is_vivid and self._shares[0] > _MIN_SUBJECT_SHARE)
        elif not set(states_by_turn[-1]) <= self.places.keys():
            self.subject = None  # "the" is no subject in "the zyzzyva", though it is on its own.

        self.phrases = _phrases(chain, states_by_turn, self.subject) if self.subject else []
        self.rows = lexicon.rows_of(main_words)  # In the word table.
        topic_vectors = word_table().vectors(lexicon.rows[list(self.places)])
        self.meaning = self._shares.astype(np.float32) @ topic_vectors
        self.answers = Answers(pool, main_states, weights, self.asks)

    def coverage(self, rows_of_words: Ints) -> Floats:
        """Return how much of the topic each row touches on, from 0 to 1."""
        covered = np.zeros(len(rows_of_words))
        for word, share in zip(self.places, self._shares, strict=True):
            covered += share * (rows_of_words == word).any(axis=1)
        return covered


def _look_up(pool: Pool, turns: Sequence[Sequence[str]]) -> dict[str, int]:
    """Find each word's state or, if the pool lacks it, that of another form or of a synonym."""
    lexicon, blocked = pool.voice.lexicon, pool.rules.blocked
    words = list(dict.fromkeys(word for turn in reversed(turns) for word in turn))
    state_of = dict(zip(words, pool.voice.chain.states(words), strict=True))
    missing = [word for word in words if word[0].isalpha() and not pool.has(state_of[word])]
    missing = [word for word in missing[:_MAX_FORMS_SOUGHT] if not blocked.found_in(word)]
    longest = sorted((word for word in missing if word in turns[-1]), key=len)
    for word in missing:
        found = next(filter(pool.has, lexicon.forms_of(word)), None)
        if not found and word in longest[-_MAX_SYNONYMS_SOUGHT:]:
            found = next(filter(pool.has, lexicon.synonyms_of(word)), None)
        state_of[word] = found or state_of[word]
    return state_of


def _choose(
    pool: Pool, words: list[str], states: list[int], asks: bool
) -> tuple[int | None, list[int]]:
    """Pick a side of "cats or dogs?". Return its word, and the words that would undo the choice."""
    at = next((at for at, word in enumerate(words) if _OR.fullmatch(word)), 0)
    if not at or not (asks or len(words) <= 2 * _MAX_OPTION_WORDS + 1):
        return None, []
    stats = pool.voice.word_stats
    options = []
    for side in (states[max(at - _MAX_OPTION_WORDS, 0) : at], states[at + 1 :][:_MAX_OPTION_WORDS]):
        known = np.array([word for word in side if word != UNKNOWN], np.intp)
        known = known[stats.is_rare[known]]
        options += list(_find_topic(pool, known[best(_salience(pool, known), 1)]))
    if not options:
        return None, []
    picked = options[pool.rng.integers(len(options))]
    return picked, [word for word in [*options, states[at]] if word not in (picked, UNKNOWN)]


def _phrases(chain: MarkovChain, states_by_turn: list[list[int]], subject: int) -> list[Phrase]:
    """Return the ways to name a subject, fullest first: "soup jail", and then "jail"."""
    states = next(turn for turn in reversed(states_by_turn) if subject in turn)
    phrases = [_phrase_around(chain, states, subject), (subject,)]
    if len(states) <= _MAX_PHRASE_WORDS and chain.occurrences(states):
        phrases.insert(0, tuple(states))
    return list(dict.fromkeys(phrases))


def _salience(pool: Pool, words: Ints) -> Floats:
    """Score how much each word says about the topic.

    Rarity does the work of a stop list, in any language. Length helps where there is too little
    text to tell what is rare.
    """
    stats = pool.voice.word_stats
    vividness = np.exp(stats.vividness[words] * _VIVIDNESS_WEIGHT)
    salience: Floats = stats.rarity[words] ** 2 * vividness
    salience *= np.minimum(stats.letters[words], _MAX_WORD_BYTES)
    return salience


def _find_topic(pool: Pool, words: Ints) -> dict[int, Ints]:
    """Map the first few words that may be said to some of their positions in the pool."""
    topic: dict[int, Ints] = {}
    for word in words.tolist():
        if len(topic) == _MAX_TOPIC_WORDS:
            break
        if pool.rules.blocked.found_in(pool.voice.chain.vocabulary.words[word]):
            continue
        if len(places := pool.places_of([word], limit=200)):
            topic[word] = places
    return topic


def _phrase_around(chain: MarkovChain, states: Sequence[int], word: int) -> Phrase:
    """Extend a word of some text with the neighbours that it usually occurs with."""
    start = states.index(word)
    end = start + 1
    while end - start < _MAX_PHRASE_WORDS:
        if end < len(states) and _is_collocation(chain, states[end - 1], states[end]):
            end += 1
        elif start > 0 and _is_collocation(chain, states[start - 1], states[start]):
            start -= 1
        else:
            break
    return tuple(states[start:end])


def draw_running_joke(pool: Pool) -> Phrase:
    """Return a random sentence's running joke, if any, so each comes up as often as it is used."""
    chain, sentences, stats = pool.voice.chain, pool.voice.sentences, pool.voice.word_stats
    for sentence in pool.random_sentences(1):
        states = chain.text[sentences.positions(sentence)].tolist()
        # "would be" is a collocation too, but is only grammar.
        rare = (pair for pair in pairwise(states) if all(stats.is_rare[word] for word in pair))
        pairs = [pair for pair in rare if _is_collocation(chain, *pair)]
        if pairs and _is_running_joke(pool, pair := pairs[pool.rng.integers(len(pairs))]):
            return pair
    return ()


def _is_collocation(chain: MarkovChain, first: int, second: int) -> bool:
    """Tell whether two words meet far more often than by chance, and in many of their uses."""
    if UNKNOWN in (first, second) or first == second:
        return False
    together = len(chain.occurrences([first, second]))
    apart = int(chain.counts[first]), int(chain.counts[second])
    return (
        together >= _MIN_USES
        and together * len(chain.text) >= _MIN_LIFT * apart[0] * apart[1]
        and 2 * together >= _MIN_DICE * sum(apart)
    )


def _is_running_joke(pool: Pool, phrase: Phrase) -> bool:
    """Tell whether several members have used a phrase on several days, in messages that survive."""
    chat, (_, messages) = pool.voice.conversation, pool.uses(phrase)
    members, days = set(chat.authors[messages].tolist()), set(chat.days(messages).tolist())
    return len(members) >= _MIN_JOKE_MEMBERS and len(days) >= _MIN_JOKE_DAYS
