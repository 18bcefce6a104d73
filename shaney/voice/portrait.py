"""A sentence about a member: their name and "is" make an opening, which the voice finishes."""

from dataclasses import replace
from random import Random

import numpy as np

from shaney.text.blocklist.blocklist import built_in
from shaney.text.word_table import word_table
from shaney.text.words import has_question_mark
from shaney.voice.arrays import Flags, best
from shaney.voice.draft import Draft, Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.judge.network import HURTFUL, judge
from shaney.voice.judge.ranking import MarkWeights, score
from shaney.voice.rules import Rules
from shaney.voice.search.splices import Splices
from shaney.voice.speech import finish, remark
from shaney.voice.walks import WORD_PENALTY, as_positions, spliced_endings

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
