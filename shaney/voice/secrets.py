"""The rule that a stored word which could be a secret is said only if others have used it too.

An odd word, such as `hunter2`, needs two members. A merely doubtful one needs two members or three
messages, and is checked only if its author is known, since a book has no secrets.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from shaney.markov import BOUNDARY, MarkovChain
from shaney.text.laughter import is_laugh
from shaney.text.patterns import CUSTOM_EMOJI, Pattern
from shaney.text.secrets.passwords import has_cue
from shaney.text.word_table import MISSING, word_table
from shaney.text.words import is_emoticon, join_words
from shaney.voice.arrays import NOWHERE
from shaney.voice.index.voice import Voice
from shaney.voice.search.pool import Pool

_MIN_MEMBERS = 2
_MIN_MESSAGES = 3
_CUE_WINDOW = 2  # Sentences, either way.
_ADDRESS_WINDOW = 3  # Words, either way.
_MAX_ANSWER_WORDS = 5
_COMMON_WORDS = 3000  # Of each language. The rest are rare.
# Ordinary talk seldom has 4 words in a row outside the commonest 1,000, or 7 outside the top 200.
_PASSPHRASES = ((4, 1000), (7, 200))
_ACCESS_WORDS = ("password", "login", "unlock", "wifi")  # Matched by meaning, in any language.
_MIN_SIMILARITY = 0.4

_access_vectors = cache(lambda: word_table().vectors(word_table().rows(_ACCESS_WORDS)))

_MIN_CODE_CHARS = 6
_OPENING_MARKS = "'’\"([¿¡"
_CLOSING_MARKS = ".,!?;:…。、，！？；：؟،।'’\")]"
_LETTER = Pattern(r"\p{L}")
# Apostrophes, dashes, trailing dots and emoji are how people write, not how passwords look.
_ORDINARY_MARKS = Pattern(
    rf"{CUSTOM_EMOJI}|^:[\w+-]+$|\.\.+|[\p{{Pd}}'’…\p{{M}}\p{{Cf}}\p{{Extended_Pictographic}}"
    r"\p{Emoji_Modifier}\p{Regional_Indicator}]"
)
_NUMBER = re.compile(r"#?\d[\d-]*+[a-zA-Z]?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\ds?")
_THREE_DIGITS = re.compile(rf"{CUSTOM_EMOJI}|(\d(?:-?\d){{2,}})")
_PART = re.compile(r"\d*[^\W\d_][^\W_]*")  # Letters, with any digits that touch them.


def vouching_positions(pool: Pool, positions: Sequence[int]) -> list[int] | None:
    """Return the positions that vouch for a sentence's possible secrets, or None if too few do."""
    voice = pool.voice
    runs = [(run, False) for run in _odd_runs(voice.chain, positions)]
    for sentence in sorted(set(voice.sentences.at(np.array(positions)).tolist())):
        if voice.conversation.authors[voice.sentences.message[sentence]] > 0:
            runs += [(list(run), True) for run in _doubtful_runs(voice, sentence, positions)]
    found = []
    for run, may_repeat in runs:
        if not set(run).isdisjoint(positions):
            states = voice.chain.text[run].tolist()
            theirs = pool.witnesses(states, _MIN_MEMBERS)
            if may_repeat and not theirs:  # Copies of a message share an id, and count once.
                theirs = pool.witnesses(states, _MIN_MESSAGES, by=voice.conversation.ids)
            if not theirs:
                pool.unvouched.update(run)
                return None
            found += theirs
    return found


def _doubtful_runs(voice: Voice, sentence: int, said: Sequence[int]) -> Iterator[range]:
    """Yield the runs of positions, in or around a sentence, that could be a secret if `said`."""
    chain, sentences, lexicon = voice.chain, voice.sentences, voice.lexicon
    own, whole = sentences.positions(sentence), sentences.span_of(sentences.message[sentence])
    # It looks past the sentence's ends, since the full stops in an address cut it into several.
    around = range(own.start - _ADDRESS_WINDOW - 1, own.stop + _ADDRESS_WINDOW + 1)
    states = chain.text.data
    near = [at for at in around if at in whole and states[at] != BOUNDARY]
    words = [chain.vocabulary.words[states[at]] for at in near]
    rows = lexicon.rows[chain.text[near]]
    ranks = (word_table().ranks(rows) * lexicon.is_covered).tolist()
    is_rare = [rank >= _COMMON_WORDS for rank in ranks]
    is_number = [word.isdigit() or is_a_number(word) for word in words]
    is_brief = len(near) <= _MAX_ANSWER_WORDS  # It may answer a question that cleaning dropped.
    talk = _talk_around(voice, sentence)
    text = "\n".join(join_words(chain.spell(span)) for span in talk)
    if has_cue(text, or_doubtful=is_brief or any(is_number)):
        yield range(own.start - 1, own.stop + 1)  # Nothing shows which words are the password.
    for size, commonest in _PASSPHRASES:
        for first in range(len(near) - size + 1):
            if min(ranks[first : first + size]) >= commonest:
                yield range(near[first], near[first + size - 1] + 1)
    for at, (position, word) in enumerate(zip(near, words, strict=True)):
        if position in said:
            is_unknown = ranks[at] < 0
            is_unknown = is_unknown and MISSING in lexicon.rows_of(parts_of(word))
            is_odd = is_rare[at] or is_number[at]
            is_suspect = is_odd and (is_brief or _is_about_access(voice, talk))
            if is_unknown or is_suspect or could_be_a_pin(word):
                yield range(position, position + 1)
        if is_number[at]:  # With a name it may be an address, and with another number a code.
            for other in _window(at, _ADDRESS_WINDOW, len(near)):
                is_name = is_rare[other] or _is_a_name(chain, near[other])
                if other != at and (is_name or is_number[other]):
                    yield range(near[min(at, other)], near[max(at, other)] + 1)


def _window(centre: int, radius: int, size: int) -> range:
    return range(max(centre - radius, 0), min(centre + radius + 1, size))


def _is_about_access(voice: Voice, talk: list[range]) -> bool:
    states = np.concatenate([voice.chain.text[span.start : span.stop] for span in talk])
    similarities = word_table().vectors(voice.lexicon.rows[states]) @ _access_vectors().T
    return bool(similarities.max() >= _MIN_SIMILARITY)


def _talk_around(voice: Voice, sentence: int) -> list[range]:
    """Return a sentence with its neighbours, whoever wrote them, and the end of what it answers."""
    sentences = voice.sentences
    near = [*_window(sentence, _CUE_WINDOW, len(sentences))]
    if (asked := voice.conversation.answered[sentences.message[sentence]]) != NOWHERE:
        first = sentences.first_in[asked]
        near += range(first, first + sentences.count_in[asked])[-_CUE_WINDOW:]
    return list(map(sentences.positions, near))


def _odd_runs(chain: MarkovChain, positions: Sequence[int]) -> Iterator[list[int]]:
    """Yield the positions of each word that could be a code, and of each number beside a name.

    It looks at a number's neighbours in its source message, so that half an address counts too.
    """
    for position, word in zip(positions, chain.spell(positions), strict=True):
        if could_be_a_code(word):
            yield [position]
        if is_a_number(word):
            for neighbour in (position - 1, position + 1):
                if _is_a_name(chain, neighbour):
                    yield sorted([position, neighbour])


def _is_a_name(chain: MarkovChain, position: int) -> bool:
    (word,) = chain.spell([position])
    if not word[:1].isupper() or len(_bare(word)) < 2 or word.startswith(("I'", "I’")):
        return False
    # At the start of a sentence any word has a capital, but only a name never lacks one.
    return chain.text[position - 1] != BOUNDARY or word.lower() not in chain.vocabulary


def could_be_a_code(word: str) -> bool:
    """Whether a word is like `Tr0ub4dor&3` or `483920`, and unlike `ps5`, `3.14` or `100000`."""
    bare = _bare(word)
    if len(bare) < _MIN_CODE_CHARS or bare.isalpha() or is_emoticon(word):
        return False
    rest = _ORDINARY_MARKS.sub("", bare)
    if rest.isdigit():
        return len(rest.rstrip("0")) >= _MIN_CODE_CHARS - 1
    return bool(_LETTER.search(rest)) and not rest.isalpha()


def could_be_a_pin(word: str) -> bool:
    """Whether a word holds a number of three digits or more, other than a year."""
    return any(found and not _YEAR.fullmatch(found) for found in _THREE_DIGITS.findall(word))


def parts_of(word: str) -> list[str]:
    """The plain words in a folded one: two in `cat-like`, and none in an emoji or a laugh."""
    parts = [] if is_emoticon(word) else _PART.findall(_ORDINARY_MARKS.sub(" ", word))
    return [part for part in parts if not is_laugh(part) and not _YEAR.fullmatch(part)]


def is_a_number(word: str) -> bool:
    """Whether a word is a whole number, as on a door, other than a year."""
    bare = _bare(word)
    return bool(_NUMBER.fullmatch(bare)) and not _YEAR.fullmatch(bare)


def _bare(word: str) -> str:
    return word.lstrip(_OPENING_MARKS).rstrip(_CLOSING_MARKS)
