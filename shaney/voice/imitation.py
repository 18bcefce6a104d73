"""Speaking as a member or about one: a line that gives them away, a scene, and a portrait."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from random import Random

import numpy as np

from shaney.text.blocklist.blocklist import built_in
from shaney.text.word_table import word_table
from shaney.text.words import has_question_mark
from shaney.voice.arrays import Flags, Ints, best
from shaney.voice.draft import Draft, Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.judge.network import HURTFUL, judge
from shaney.voice.judge.ranking import MarkWeights, score
from shaney.voice.rules import Rules, escaped_length
from shaney.voice.search.pool import Pool
from shaney.voice.search.splices import Splices
from shaney.voice.speech import finish, motto, remark, reply
from shaney.voice.walks import WORD_PENALTY, as_positions, spliced_endings

_MAX_LINES = 6
_MAX_LINE_CHARS = 140  # Once escaped. Six lines fit in a post, with the longest of names.
_MAX_TRIES = 4
_MIN_PET_WORD_USES = 2
_MIN_PET_WORD_LIFT = 1.5  # A member's rate of use, divided by everyone's.
_MIN_WORDS_TO_IMITATE = 250


# Each language's "is", with its "you are" and then its "he", "she" and "it". It is model-written.
_FORMS = {
    "is": ("you are", "he she it this that"),
    "ist": ("du bist", "er sie das der"),
    "es": ("tú eres", "él ella eso"),
    "est": ("tu es", "il elle"),
    "é": ("você é", "ele ela isso"),
    "è": ("tu sei", "lui lei questo"),
    "är": ("du är", "han hon det"),
    "er": ("du er", "han hun det"),
    "jest": ("ty jesteś", "on ona to"),
    "это": ("ты", "а"),
    "は": ("あなた は", "彼 それ"),
    "是": ("你 是", "他 她 这"),
}
_UNSPACED = "は是"
_MIN_SHARE = 1 / 2000  # Of a chat's words. Less is a scrap of some other language.
_WEIGHTS = MarkWeights(whole=14, answers=0, funny=7, hurtful=-100)
# The word table knows their like in every language. The list is model-written.
_UNKIND = (
    "stupid pathetic ugly lazy arrogant selfish disgusting smelly useless boring slow fat crazy "
    "liar criminal scam kill dead shot attack drugs drunk sexy naked"
)
_MIN_UNKIND_COSINE = 0.38
_UNKIND_PENALTY = 10


def can_imitate(voice: Voice, message_ids: Collection[int]) -> bool:
    """Tell whether some messages are enough to sound like their author. Repeats count once."""
    sentences = voice.sentences
    theirs = sentences.original[voice.conversation.among(message_ids)[sentences.message]]
    return bool(sentences.lengths[np.unique(theirs)].sum() >= _MIN_WORDS_TO_IMITATE)


def typical_line(voice: Voice, rng: Random, rules: Rules) -> Utterance | None:
    """Say a sentence from the messages that the rules leave, around a pet word of their author."""
    pool = Pool(voice, rng, rules)
    for word in pool.rng.permutation(_pet_words(pool))[:_MAX_TRIES]:
        line = motto(voice, rng, voice.chain.vocabulary.words[word], rules)
        if line and line.is_on_topic:
            return line
    return motto(voice, rng, rules=rules)


def _pet_words(pool: Pool) -> Ints:
    """Return the words that a pool uses far more than the whole voice does, by Dunning's G."""
    own, everyones = pool.counts, pool.voice.chain.counts
    expected = everyones * (own.sum() / everyones[1:].sum())
    is_pet = (own >= _MIN_PET_WORD_USES) & (own >= _MIN_PET_WORD_LIFT * expected)
    words = np.flatnonzero(is_pet)
    words = words[~np.isin(words, list(pool.overused_words))]
    return words[best(own[words] * np.log(own[words] / expected[words]), limit=25)]


def scene(
    voice: Voice, rng: Random, cast: Sequence[Collection[int]], about: str, rules: Rules
) -> Utterance | None:
    """Write four to six lines of dialogue. Each of the cast is the ids of a member's messages."""
    lines: list[Utterance] = []
    for message_ids in islice(cycle(cast), rng.randint(len(cast) + 2, _MAX_LINES)):
        exchange, own = [about, *(line.text for line in lines)], replace(rules, only=message_ids)
        for _ in range(_MAX_TRIES):
            line = reply(voice, rng, exchange, own) if lines else remark(voice, rng, about, own)
            if line and escaped_length(line.text) <= _MAX_LINE_CHARS:
                break
        else:
            return None
        lines.append(line)
        rules = replace(rules, posts=line.after(rules.posts))
    return Utterance(
        "\n".join(line.text.replace("\n", " ") for line in lines),
        tuple(dict.fromkeys(chain.from_iterable(line.source_ids for line in lines))),
        tuple(chain.from_iterable(line.parts for line in lines)),
        lines[0].is_on_topic,
    )


def portrait(voice: Voice, rng: Random, name: str, rules: Rules) -> Utterance | None:
    """Make a statement that begins with a name, and is neither rude nor sexual."""

    def accepts(text: str) -> bool:
        is_fit = not (has_question_mark(text) or built_in("strict").found_in(text))
        return is_fit and rules.allows(text)

    chain, stricter = voice.chain, replace(rules, accepts=accepts)
    uses = {word: len(chain.occurrences(chain.states([word]))) for word in _FORMS}
    copula = max(uses, key=uses.__getitem__)
    space = "" if copula in _UNSPACED else " "
    draft = Draft(voice, rng, stricter, [""])
    is_common = uses[copula] > _MIN_SHARE * len(chain.text)
    if is_common and draft.add_first_fit(_endings(draft, name, copula), after=[name, copula]):
        opening, said = name + space + copula, draft.finish()
    elif said := finish(voice, rng, name, rules=stricter):
        opening = name
    else:
        opening, said = f"{name},", remark(voice, rng, rules=stricter)
    return said and replace(said, text=opening + space + said.text)


def _endings(draft: Draft, name: str, copula: str) -> list[list[int]]:
    """List what the chat says that someone or something is, the best and kindest first."""
    pool, prompt, chain = draft.pool, draft.prompt, draft.pool.voice.chain
    you_are, pronouns = map(str.split, _FORMS[copula])
    openings = [[copula], *([subject, copula] for subject in (name, *pronouns))]
    places = [pool.places_of(chain.states(words), limit=50) for words in openings]
    splices = spliced_endings(pool, prompt, np.concatenate(places))
    # The judge does not know the name, and is quickest to see an insult that is said to a face.
    as_said_of, as_said_to = (
        judge(splices, prompt, as_positions(chain, chain.states(words)))
        for words in ([pronouns[0], copula], you_are)
    )
    as_said_of[:, HURTFUL] = np.maximum(as_said_of, as_said_to)[:, HURTFUL]
    scores = score(pool, prompt, splices, as_said_of, _WEIGHTS) - WORD_PENALTY * splices.length
    return splices[best(scores - _UNKIND_PENALTY * _is_unkind(splices), limit=60)].walks()


def _is_unkind(splices: Splices) -> Flags:
    table = word_table()
    words = table.vectors(splices.voice.lexicon.rows[splices.words.ravel()])
    cosines = (words @ table.vectors(table.rows(_UNKIND.split())).T).max(axis=1)
    is_unkind: Flags = cosines.reshape(splices.words.shape).max(axis=1) > _MIN_UNKIND_COSINE
    return is_unkind
