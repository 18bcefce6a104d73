"""A sentence about a member: their name and "is" make an opening, which the voice finishes."""

from dataclasses import replace
from random import Random

from shaney.text.blocklist.blocklist import built_in
from shaney.text.words import has_question_mark
from shaney.voice.draft import Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.rules import Rules
from shaney.voice.speech import finish, remark

# Each language's "is", and what may stand in for a name before it. The list is model-written.
_PRONOUNS = {
    "is": ["it", "this", "that", "he"],
    "ist": ["das", "er", "der"],
    "es": ["eso", "esto"],
    "est": ["il", "elle"],
    "é": ["isso", "ele"],
    "è": ["questo"],
    "är": ["det"],
    "er": ["det"],
    "jest": ["to"],
    "je": ["to"],
    "это": ["а"],
    "は": ["それ"],
    "是": ["这", "他"],
}
_UNSPACED = "は是"
_MIN_SHARE = 1 / 2000  # Of a chat's words. Less is a scrap of some other language.


def portrait(voice: Voice, rng: Random, name: str, rules: Rules) -> Utterance | None:
    """Make a statement that begins with a name, and is neither rude nor sexual."""

    def uses(*words: str) -> int:
        return len(voice.chain.occurrences(voice.chain.states(words)))

    def accepts(text: str) -> bool:
        return not (has_question_mark(text) or built_in("strict").found_in(text))

    rules = replace(rules, accepts=accepts)
    copula = max(_PRONOUNS, key=uses)
    space = "" if copula in _UNSPACED else " "
    opening = heard = name
    if uses(copula) > _MIN_SHARE * len(voice.chain.text):
        opening = heard = name + space + copula
        # The judge cannot tell a sentence's subject in a word that the chat lacks.
        if not uses(name.split()[-1], copula):
            heard = rng.choice(_PRONOUNS[copula]) + space + copula
    if not (said := finish(voice, rng, heard, rules=rules)):
        opening, said = f"{name},", remark(voice, rng, rules=rules)
    return said and replace(said, text=opening + space + said.text)
