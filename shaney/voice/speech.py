"""The ways of speaking: a reply, a remark, an opening's end, the ramble of 1984, and a scene."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from random import Random

import numpy as np

from shaney.text.sentences import sentences
from shaney.voice.draft import Draft, Novelty, Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.judge.ranking import Ranking, Taste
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

# Lengths, in words.
_ANSWER_LENGTH = 4
_JOKE_LENGTH = 5
_FOLLOW_UP_LENGTH = 6
_LONGEST_REPLY_SOUGHT = 8
_REMARK_LENGTHS = (5, 9)
_USUAL_PROMPT_LENGTH = 5
# A reply's length follows the prompt's, but less than in proportion, and only so far.
_LENGTH_EXPONENT = 0.7
_MOST_LENGTH_RATIO = 1.35
_LENGTHS_AVERAGED = 3
_ANSWERS_MEASURED = 10
_OTHERS_MEASURED = 5

_WALKS_FOR_A_SENTENCE = 1500
_WALKS_FOR_A_PARAGRAPH = 150
_LOOSE_WALKS_FOR_A_PARAGRAPH = 60
_WALKS_FOR_A_REMARK = 40
_PLACES_WALKED_THROUGH = 3
_SENTENCE_ENDS = tuple("?!.？！。")

_MOST_LINES = 6
_LONGEST_LINE = 120  # Characters. Six lines fit in a post, whatever must be escaped.
_TRIES_FOR_A_LINE = 4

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
    pool = _pool(voice, rng, rules)
    prompt = Prompt(pool, exchange, rules.blocked)
    draft = Draft(pool, rules, exchange)
    if not prompt.length:
        return remark(voice, rng, "\n".join(exchange), rules)
    length = _reply_length(pool, prompt)
    subject = prompt.subject if prompt.is_pointed else None
    if subject and stands_alone(pool, subject):
        subject = None  # "good night" asks for no sentence about the night.

    is_brief = max(length, prompt.length / 2) <= LONGEST_REACTION and not (prompt.asks or subject)
    if may_react and is_brief and _add_reaction(pool, prompt, draft):
        return draft.finish()
    ranking = Ranking(pool, prompt, _JUDGED_ON_TOPIC)
    if length >= _WORDS_FOR_TWO_SENTENCES and _add_answer_and_joke(ranking, draft, subject):
        return draft.finish()
    length = min(length + 1, _LONGEST_REPLY_SOUGHT)
    on_subject = ranking.ranked(_ANSWER_AND_JOKE, length, with_word=subject, whole=_FAIRLY_SAFE)
    if not draft.add_first_fit(on_subject) and not _add_remark(pool, prompt, draft, rules):
        return None
    opener = draft.states[0]
    if may_react and length > LONGEST_REACTION + 1 and not stands_alone(pool, opener):
        _add_reaction(pool, prompt, draft)
    return draft.finish()


def remark(
    voice: Voice, rng: Random, about: str = "", rules: Rules = _NO_RULES, count: int = 1
) -> Utterance | None:
    """Say up to `count` sentences, one a line, on some cleaned text's subject if it is known."""
    pool = _pool(voice, rng, rules)
    prompt = Prompt(pool, [about], rules.blocked)
    draft = Draft(pool, rules, [about])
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
    """Say the words that follow a cleaned opening, and then remarks: `count` sentences in all."""
    pool = _pool(voice, rng, rules)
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
    pool = _pool(voice, rng, rules)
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


def scene(
    voice: Voice, rng: Random, cast: Sequence[Collection[int]], about: str, rules: Rules
) -> Utterance | None:
    """Write a dialogue of four to six lines, in which members take turns to answer each other.

    Each of the cast is given as the ids of their messages, and speaks only from those.
    """
    lines: list[Utterance] = []
    for message_ids in islice(cycle(cast), rng.randint(len(cast) + 2, _MOST_LINES)):
        so_far = [line.text for line in lines]
        line = _next_line(voice, rng, about, so_far, replace(rules, only=message_ids))
        if line is None:
            return None
        lines.append(line)
        rules = replace(rules, posts=line.after(rules.posts))
    return Utterance(
        "\n".join(line.text.replace("\n", " ") for line in lines),
        tuple(dict.fromkeys(chain.from_iterable(line.source_ids for line in lines))),
        tuple(chain.from_iterable(line.parts for line in lines)),
        lines[0].is_on_topic,
    )


def _next_line(
    voice: Voice, rng: Random, about: str, so_far: Sequence[str], rules: Rules
) -> Utterance | None:
    for _ in range(_TRIES_FOR_A_LINE):
        if so_far:
            line = reply(voice, rng, [about, *so_far], rules)
        else:
            line = remark(voice, rng, about, rules)
        if line and len(line.text) <= _LONGEST_LINE:
            return line
    return None


def _noting_topic(said: Utterance | None, prompt: Prompt, draft: Draft) -> Utterance | None:
    if said is None:
        return None
    return replace(said, is_on_topic=not prompt.length or prompt.subject in draft.states)


def _add_ending(pool: Pool, prompt: Prompt, draft: Draft, opening: str) -> bool:
    """Finish an opening's last sentence, or add another if that one is finished already."""
    words = [word for sentence in sentences(opening)[-1:] for word in sentence]
    if opening.endswith(_SENTENCE_ENDS) and not opening.endswith(".."):
        found = Ranking(pool, prompt, _JUDGED_ON_TOPIC).ranked(_REMARK, _FOLLOW_UP_LENGTH)
    else:
        found = endings(pool, prompt, pool.voice.chain.states(words))
    return draft.add_first_fit(found, Novelty.ANY, after=words)


def _pool(voice: Voice, rng: Random, rules: Rules) -> Pool:
    return Pool(voice, np.random.default_rng(rng.getrandbits(64)), rules.erased, rules.only)


def _reply_length(pool: Pool, prompt: Prompt) -> float:
    """Draw a length like that of the members' own answers, and shorter after a short message."""
    others = pool.voice.sentences.message[pool.random_sentences(_OTHERS_MEASURED)]
    messages = np.append(prompt.answers.messages[:_ANSWERS_MEASURED], others)
    lengths = pool.voice.conversation.lengths[messages]
    log_length = np.log(pool.rng.choice(lengths, _LENGTHS_AVERAGED)).mean() if len(lengths) else 0
    ratio = min(prompt.length / _USUAL_PROMPT_LENGTH, _MOST_LENGTH_RATIO)
    return float(np.exp(log_length) * ratio**_LENGTH_EXPONENT)


def _add_reaction(pool: Pool, prompt: Prompt, draft: Draft) -> bool:
    return any(draft.add_reaction(*reaction) for reaction in reactions(pool, prompt))


def _add_answer_and_joke(ranking: Ranking, draft: Draft, subject: int | None) -> bool:
    """Add a sentence that answers and then one that amuses, or else leave the draft empty."""
    if draft.add_first_fit(ranking.ranked(_ANSWER, _ANSWER_LENGTH, whole=_SAFE_ANSWER)):
        unsaid = None if subject in draft.states else subject
        jokes = ranking.ranked(
            _JOKE, _JOKE_LENGTH, whole=_SAFE_JOKE, with_word=unsaid, after=draft.states
        )
        if draft.add_first_fit(jokes):
            return True
    draft.clear()
    return False


def _add_remark(pool: Pool, prompt: Prompt, draft: Draft, rules: Rules) -> bool:
    """Try a splice on the subject, then a longer walk through it, any splice, and any walk."""
    ranking = Ranking(pool, prompt, _JUDGED_ON_TOPIC if prompt.places else _JUDGED_OFF_TOPIC)
    lengths = pool.voice.sentences.lengths[pool.varied_sentences(_LENGTHS_AVERAGED)]
    length = np.clip(lengths.sum() / _LENGTHS_AVERAGED, *_REMARK_LENGTHS)

    def on_the_subject() -> Iterator[list[int]]:
        if prompt.subject:
            yield from ranking.ranked(_REMARK, length, with_word=prompt.subject)
            for place in prompt.places[prompt.subject][:_PLACES_WALKED_THROUGH]:
                yield from walks_through(pool, prompt, place)

    def on_anything() -> Iterator[list[int]]:
        yield from ranking.ranked(_REMARK_ON_NOTHING if prompt.is_empty else _REMARK, length)
        yield from plain_walks(pool, order=1, tries=_WALKS_FOR_A_REMARK)

    novelties = [Novelty.FRESH, Novelty.NO_ECHO]
    if rules.may_repeat and not draft.said:
        novelties.append(Novelty.ANY)
    return any(
        draft.add_first_fit(walks(), novelty)
        for walks in (on_the_subject, on_anything)
        for novelty in novelties
    )
