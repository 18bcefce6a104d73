"""The ways of speaking: a reply, a remark, the end of an opening, and the ramble of 1984."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from random import Random

import numpy as np

from shaney.text.sentences import sentences
from shaney.voice.draft import Draft, Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.judge.network import Ranking, Taste
from shaney.voice.rules import Rules
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt
from shaney.voice.search.reactions import LONGEST_REACTION, reactions, stands_alone
from shaney.voice.walks import endings, plain_walks, walks_through

_ANSWER = Taste(whole=4, answers=1, funny=0.5)
_JOKE = Taste(whole=3, answers=0.7, funny=3.2)
_ANSWER_AND_JOKE = Taste(whole=5, answers=1, funny=3)
_REMARK = Taste(whole=3, answers=0, funny=2)
_REMARK_ON_NOTHING = Taste(whole=4.5, answers=0, funny=2)
_JUDGED_ON_TOPIC = 900
_JUDGED_OFF_TOPIC = 90
_WORDS_FOR_TWO_SENTENCES = 6
# Two sentences derail twice as often as one, so each needs this chance of being whole.
_SAFE_ANSWER, _SAFE_JOKE = 0.95, 0.91
_FAIRLY_SAFE = 0.5
_NO_RULES = Rules()


def reply(
    voice: Voice,
    rng: Random,
    exchange: Sequence[str],
    rules: Rules = _NO_RULES,
    *,
    may_react: bool = True,
) -> Utterance | None:
    """An answer to the last of some cleaned messages. None if it knows too little to speak."""
    pool = _pool(voice, rng, rules)
    prompt, draft = Prompt(pool, exchange, rules.blocked), Draft(pool, rules, exchange)
    if not prompt.length:
        return remark(voice, rng, "\n".join(exchange), rules)
    length = _reply_length(pool, prompt)
    subject = prompt.subject if prompt.is_pointed else None
    if subject and stands_alone(pool, subject):
        subject = None  # "good night" asks for no sentence about the night.

    is_brief = max(length, prompt.length / 2) <= LONGEST_REACTION and not (prompt.asks or subject)
    if may_react and is_brief and _add_reaction(pool, prompt, draft):
        return draft.finish()
    choice = Ranking(pool, prompt, _JUDGED_ON_TOPIC)
    if length >= _WORDS_FOR_TWO_SENTENCES and _add_answer_and_joke(choice, draft, subject):
        return draft.finish()
    length = min(length + 1, 8)
    on_subject = choice.ranked(_ANSWER_AND_JOKE, length, with_word=subject, whole=_FAIRLY_SAFE)
    if not draft.add_first_fit(on_subject) and not _add_remark(pool, prompt, draft, rules):
        return None
    opener = draft.states[0]
    if may_react and length > LONGEST_REACTION + 1 and not stands_alone(pool, opener):
        _add_reaction(pool, prompt, draft)
    return draft.finish()


def remark(
    voice: Voice, rng: Random, about: str = "", rules: Rules = _NO_RULES, count: int = 1
) -> Utterance | None:
    """Up to `count` sentences, one a line, that name some cleaned text's subject if it is known."""
    pool = _pool(voice, rng, rules)
    prompt, draft = Prompt(pool, [about], rules.blocked), Draft(pool, rules, [about])
    for _ in range(count):
        if not _add_remark(pool, prompt, draft, rules):
            break
    return _noting_topic(draft.finish("\n"), prompt, draft)


def finish(
    voice: Voice,
    rng: Random,
    opening: str,
    about: str = "",
    rules: Rules = _NO_RULES,
    count: int = 1,
) -> Utterance | None:
    """The words that follow a cleaned opening, and then remarks, for `count` sentences in all."""
    pool = _pool(voice, rng, rules)
    prompt, draft = Prompt(pool, [opening, about], rules.blocked), Draft(pool, rules, [about])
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
    """Original sentences among plain walks of a fixed order, for about `length` words.

    The first one may be on a topic, or finish an opening.
    """
    pool = _pool(voice, rng, rules)
    prompt, draft = Prompt(pool, [opening, about], rules.blocked), Draft(pool, rules)
    if opening and not _add_ending(pool, prompt, draft, opening):
        return None
    if about:
        _add_remark(pool, prompt, draft, rules)
    walks = plain_walks(pool, order, tries=1500)
    if length > 1:  # A small channel has too few forks to fill a paragraph at a higher order.
        walks = chain(plain_walks(pool, order, tries=150), plain_walks(pool, 1, tries=60))
    while (left := length - len(draft.states)) > length // 10:
        fitting = (walk for walk in walks if length == 1 or len(walk) <= left + length // 5)
        if not draft.add_first_fit(fitting, may_repeat=True):
            break
    return _noting_topic(draft.finish(), prompt, draft) if about else draft.finish()


def _noting_topic(said: Utterance | None, prompt: Prompt, draft: Draft) -> Utterance | None:
    return said and replace(said, is_on_topic=not prompt.length or prompt.subject in draft.states)


def _add_ending(pool: Pool, prompt: Prompt, draft: Draft, opening: str) -> bool:
    words = [word for sentence in sentences(opening)[-1:] for word in sentence]
    if opening.endswith(tuple("?!.？！。")) and not opening.endswith(".."):
        found = Ranking(pool, prompt, _JUDGED_ON_TOPIC).ranked(_REMARK, length=6)
    else:
        found = endings(pool, prompt, pool.voice.chain.states(words))
    return draft.add_first_fit(found, may_repeat=True, after=words)


def _pool(voice: Voice, rng: Random, rules: Rules) -> Pool:
    return Pool(voice, np.random.default_rng(rng.getrandbits(64)), rules.erased, rules.only)


def _reply_length(pool: Pool, prompt: Prompt) -> float:
    """As long as one of the answers that members gave, and shorter after a short message."""
    answers, voice = prompt.answers, pool.voice
    others = voice.sentences.message[pool.random_sentences(5)]
    lengths = voice.conversation.lengths[np.append(answers.messages[:10], others)]
    habit = np.log(pool.rng.choice(lengths, 3)).mean() if len(lengths) else 0
    return float(np.exp(habit) * min(prompt.length / 5, 1.35) ** 0.7)


def _add_reaction(pool: Pool, prompt: Prompt, draft: Draft) -> bool:
    return any(draft.add_reaction(*reaction) for reaction in reactions(pool, prompt))


def _add_answer_and_joke(choice: Ranking, draft: Draft, subject: int | None) -> bool:
    """Both, or neither."""
    if draft.add_first_fit(choice.ranked(_ANSWER, 4, whole=_SAFE_ANSWER)):
        unsaid = None if subject in draft.states else subject
        jokes = choice.ranked(_JOKE, 5, whole=_SAFE_JOKE, with_word=unsaid, after=draft.states)
        if draft.add_first_fit(jokes):
            return True
    draft.clear()
    return False


def _add_remark(pool: Pool, prompt: Prompt, draft: Draft, rules: Rules) -> bool:
    """A splice on the subject, a longer walk through it, any splice, and at last any walk."""
    choice = Ranking(pool, prompt, _JUDGED_ON_TOPIC if prompt.places else _JUDGED_OFF_TOPIC)
    length = np.clip(pool.voice.sentences.lengths[pool.varied_sentences(3)].sum() / 3, 5, 9)

    def on_the_subject() -> Iterator[list[int]]:
        if prompt.subject:
            yield from choice.ranked(_REMARK, length, with_word=prompt.subject)
            for place in prompt.places[prompt.subject][:3]:
                yield from walks_through(pool, prompt, place)

    def on_anything() -> Iterator[list[int]]:
        yield from choice.ranked(_REMARK_ON_NOTHING if prompt.is_empty else _REMARK, length)
        yield from plain_walks(pool, order=1, tries=40)

    repeats = [False, True] if rules.may_repeat and not draft.said else [False]
    return any(
        draft.add_first_fit(walks(), may_repeat=may_repeat)
        for walks in (on_the_subject, on_anything)
        for may_repeat in repeats
    )


# A dialogue between members, each line in one's own words and in answer to the last.

_LONGEST_LINE = 120  # Six of them fit in a post, whatever must be escaped.
_TRIES = 4


def scene(
    voice: Voice, rng: Random, cast: Sequence[Collection[int]], about: str, rules: Rules
) -> Utterance | None:
    """Each of the cast is their messages' ids. They speak in turn, for four to six lines."""
    lines: list[Utterance] = []
    for theirs in islice(cycle(cast), rng.randint(len(cast) + 2, 6)):
        so_far = [line.text for line in lines]
        own = replace(rules, only=theirs, posts=[*rules.posts, *so_far])
        tries = (
            reply(voice, rng, [about, *so_far], own) if lines else remark(voice, rng, about, own)
            for _ in range(_TRIES)
        )
        if not (line := next((t for t in tries if t and len(t.text) <= _LONGEST_LINE), None)):
            return None
        lines.append(line)
    return Utterance(
        "\n".join(line.text.replace("\n", " ") for line in lines),
        tuple(dict.fromkeys(chain.from_iterable(line.source_ids for line in lines))),
        tuple(chain.from_iterable(line.parts for line in lines)),
        lines[0].is_on_topic,
    )
