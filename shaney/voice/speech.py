"""The ways of speaking: a reply, a remark, an opening's end, a motto, and the ramble of 1984."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from random import Random

from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.sentences import sentences
from shaney.voice.draft import Draft, Novelty, Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.judge.ranking import Goal, Ranking, Taste
from shaney.voice.rules import Rules
from shaney.voice.search.phrases import draw_running_joke
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.reactions import (
    MAX_REACTION_WORDS,
    emoji_given,
    is_stock_word,
    reactions,
)
from shaney.voice.walks import endings, plain_walks, walks_through

REPLY = Goal(Taste(whole=8.5, answers=8, funny=7.5), tries=5000, judged=150, rounds=2)
REMARK = REPLY._replace(taste=Taste(whole=6, answers=0, funny=6))
_REMARK_ON_NOTHING = Goal(REMARK.taste, tries=1500, judged=60)
_MOTTO = Goal(Taste(whole=7, answers=0, funny=6), tries=6000, judged=200, rounds=4, is_saying=True)
_SAFE = 0.75  # The least chance of being whole.
_FAIRLY_SAFE = 0.5
_ANSWERS_MEASURED = 10
_MAX_WORDS_REACTED_TO = 2

_WALKS_FOR_A_SENTENCE = 1500
_WALKS_FOR_A_PARAGRAPH = 150
_LOOSE_WALKS_FOR_A_PARAGRAPH = 60
_WALKS_FOR_A_REMARK = 40
_PLACES_WALKED_THROUGH = 3
_SENTENCE_ENDS = tuple("?!.？！。")

_NO_RULES = Rules()


def reply(
    voice: Voice,
    rng: Random,
    exchange: Sequence[str],
    rules: Rules = _NO_RULES,
    *,
    may_react: bool = True,
) -> Utterance | None:
    """Answer the last of some cleaned messages. Return None if the voice knows too little."""
    if isinstance(exchange, str):
        raise TypeError("reply() takes a list of messages, not a string: pass [text].")
    pool = Pool.seeded(voice, rng, rules)
    prompt = Prompt(pool, exchange, rules.blocked)
    draft = Draft(pool, rules, exchange)
    if not prompt.length:
        return remark(voice, rng, "\n".join(exchange), rules)
    # "good night" asks for no sentence about the night.
    is_pointed = prompt.is_pointed and not is_stock_word(pool, prompt.subject or 0)
    phrases = prompt.phrases if is_pointed or prompt.passed_over else []
    may_be_brief = may_react and (not phrases or voice.word_stats.is_filler[prompt.subject])
    is_brief = may_be_brief and _needs_only_a_reaction(pool, prompt)
    if is_brief and _add_reaction(pool, prompt, draft, or_a_laugh=False):
        return draft.finish()

    sought = phrases or [draw_running_joke(pool), ()]
    if phrases and prompt.mentions[prompt.subject] < 1:
        sought = [*phrases, ()]  # A subject from earlier turns is not worth repeating itself for.
    ranking = Ranking(pool, prompt, REPLY, sought[0])

    def add_sentence(min_whole: float) -> bool:
        return any(draft.add_first_fit(ranking.ranked(phrase, min_whole)) for phrase in sought)

    # A mere "yes" is better than a sentence that derails.
    if add_sentence(_SAFE) or (may_react and not phrases and _add_reaction(pool, prompt, draft)):
        return draft.finish()
    if not add_sentence(_FAIRLY_SAFE):
        _add_remark(pool, prompt, draft, rules)
    return draft.finish()


def remark(
    voice: Voice, rng: Random, about: str = "", rules: Rules = _NO_RULES, count: int = 1
) -> Utterance | None:
    """Say up to `count` sentences, one a line, on some cleaned text's subject if it is known."""
    pool = Pool.seeded(voice, rng, rules)
    prompt = Prompt(pool, [about], rules.blocked)
    draft = Draft(pool, rules, [about])
    for _ in range(count):
        if not _add_remark(pool, prompt, draft, rules):
            break
    return _noting_topic(draft.finish("\n"), prompt, draft)


def motto(voice: Voice, rng: Random, about: str = "", rules: Rules = _NO_RULES) -> Utterance | None:
    """Say one sentence that can stand alone, as on a poster, after a far wider search."""
    pool = Pool.seeded(voice, rng, rules)
    prompt = Prompt(pool, [about], rules.blocked)
    draft = Draft(pool, rules, [about])
    phrase = prompt.phrases[0] if prompt.phrases else ()
    if not draft.add_first_fit(Ranking(pool, prompt, _MOTTO, phrase).ranked(phrase, _SAFE)):
        _add_remark(pool, prompt, draft, rules)
    return _noting_topic(draft.finish(), prompt, draft)


def emoji_reaction(
    voice: Voice, rng: Random, message: str, rules: Rules = _NO_RULES
) -> Utterance | None:
    """Choose an emoji that three members have used in answer to messages like a cleaned one."""
    pool = Pool.seeded(voice, rng, rules)
    for emoji, message_ids in emoji_given(pool, Prompt(pool, [message], rules.blocked)):
        if rules.allows(emoji):
            return Utterance(emoji, message_ids, parts=())
    return None


def finish(
    voice: Voice,
    rng: Random,
    opening: str,
    about: str = "",
    rules: Rules = _NO_RULES,
    count: int = 1,
) -> Utterance | None:
    """Say the words that follow a cleaned opening, and then remarks: `count` sentences in all."""
    pool = Pool.seeded(voice, rng, rules)
    prompt = Prompt(pool, [opening, about], rules.blocked)
    draft = Draft(pool, rules, [about])
    if not _add_ending(pool, prompt, draft, opening):
        return None
    for _ in range(count - 1):
        _add_remark(pool, prompt, draft, rules)
    return draft.finish("\n")


def ramble(
    voice: Voice,
    rng: Random,
    order: int,
    rules: Rules = _NO_RULES,
    length: int = 1,
    about: str = "",
    opening: str = "",
) -> Utterance | None:
    """Say about `length` words of original sentences, found by plain walks of a fixed order.

    The first one may be on a topic, or finish an opening.
    """
    pool = Pool.seeded(voice, rng, rules)
    prompt = Prompt(pool, [opening, about], rules.blocked)
    draft = Draft(pool, rules)
    if opening and not _add_ending(pool, prompt, draft, opening):
        return None
    if about:
        _add_remark(pool, prompt, draft, rules)
    walks = plain_walks(pool, order, tries=_WALKS_FOR_A_SENTENCE)
    if length > 1:  # A small channel has too few forks to fill a paragraph at a higher order.
        walks = chain(
            plain_walks(pool, order, tries=_WALKS_FOR_A_PARAGRAPH),
            plain_walks(pool, 1, tries=_LOOSE_WALKS_FOR_A_PARAGRAPH),
        )
    may_lack, may_exceed = length // 10, length // 5
    while (left := length - len(draft.states)) > may_lack:
        fitting = (walk for walk in walks if length == 1 or len(walk) <= left + may_exceed)
        if not draft.add_first_fit(fitting, Novelty.ANY):
            break
    return _noting_topic(draft.finish(), prompt, draft) if about else draft.finish()


def is_filter_to_blame(
    speak: Callable[[Random, Rules], Utterance | None], rng: Random, rules: Rules
) -> bool:
    """Tell whether `speak` succeeds without the blocklist and fails with it, on the same draws."""
    unfiltered = replace(rules, blocked=Blocklist())
    return speak(copy(rng), unfiltered) is not None and speak(copy(rng), rules) is None


def _noting_topic(said: Utterance | None, prompt: Prompt, draft: Draft) -> Utterance | None:
    if said is None:
        return None
    return replace(said, is_on_topic=not prompt.length or prompt.subject in draft.states)


def _add_ending(pool: Pool, prompt: Prompt, draft: Draft, opening: str) -> bool:
    """Finish an opening's last sentence, or add another if that one is finished already."""
    words = [word for sentence in sentences(opening)[-1:] for word in sentence]

    def found() -> Iterator[list[int]]:
        if opening.endswith(_SENTENCE_ENDS) and not opening.endswith(".."):
            return Ranking(pool, prompt, REMARK).ranked()
        return endings(pool, prompt, pool.voice.chain.states(words))

    return any(draft.add_first_fit(found(), novelty, after=words) for novelty in reversed(Novelty))


def _needs_only_a_reaction(pool: Pool, prompt: Prompt) -> bool:
    """Tell whether a prompt is brief, and a random member's answer to one like it was too."""
    answers = prompt.answers.messages[:_ANSWERS_MEASURED]
    if prompt.asks or prompt.length > _MAX_WORDS_REACTED_TO or not len(answers):
        return False
    votes = prompt.answers.votes[:_ANSWERS_MEASURED]
    answer = pool.rng.choice(answers, p=votes / votes.sum())
    return bool(pool.voice.conversation.lengths[answer] <= MAX_REACTION_WORDS)


def _add_reaction(pool: Pool, prompt: Prompt, draft: Draft, *, or_a_laugh: bool = True) -> bool:
    found = reactions(pool, prompt, or_a_laugh=or_a_laugh)
    return any(draft.add_reaction(*reaction) for reaction in found)


def _add_remark(pool: Pool, prompt: Prompt, draft: Draft, rules: Rules) -> bool:
    """Try a splice on the subject, then a longer walk through it, any splice, and any walk."""
    sought = prompt.phrases[0] if prompt.phrases else draw_running_joke(pool)
    ranking = Ranking(pool, prompt, REMARK if prompt.places else _REMARK_ON_NOTHING, sought)

    def on_the_subject() -> Iterator[list[int]]:
        for phrase in prompt.phrases:
            yield from ranking.ranked(phrase)
        for place in prompt.places.get(prompt.subject or 0, ())[:_PLACES_WALKED_THROUGH]:
            yield from walks_through(pool, prompt, place)

    def on_anything() -> Iterator[list[int]]:
        if sought and not prompt.phrases:
            yield from ranking.ranked(sought, _FAIRLY_SAFE)
        yield from ranking.ranked()
        yield from plain_walks(pool, order=1, tries=_WALKS_FOR_A_REMARK)

    novelties = [Novelty.FRESH, Novelty.NO_ECHO]
    if rules.may_repeat and not draft.said:
        novelties.append(Novelty.ANY)
    return any(
        draft.add_first_fit(walks(), novelty)
        for walks in (on_the_subject, on_anything)
        for novelty in novelties
    )
