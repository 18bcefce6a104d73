"""The ways of speaking: a reply, a remark, an opening's end, a motto, and the ramble of 1984."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, tee
from random import Random

from shaney.text.batch import HOLE
from shaney.text.blocklist.blocklist import Blocklist
from shaney.text.sentences import sentences
from shaney.voice.draft import Draft, Novelty, Utterance
from shaney.voice.index.voice import Voice
from shaney.voice.judge.ranking import Goal, MarkWeights, Ranking
from shaney.voice.rules import Rules
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt, draw_running_joke
from shaney.voice.search.reactions import MAX_REACTION_WORDS, emoji_given, is_stock_word, reactions
from shaney.voice.walks import endings, plain_walks, walks_through

REPLY = Goal(MarkWeights(whole=8.5, answers=8, funny=7.5), tries=5000, judged=150, rounds=2)
REMARK = REPLY._replace(weights=MarkWeights(whole=6, answers=0, funny=6))
_REMARK_ON_NOTHING = Goal(REMARK.weights, tries=1500, judged=60)
_SERIES = REMARK._replace(rounds=3, variants=8000, width=200, wanted=40)
_MIN_SERIES_SENTENCES = 1000  # Fewer have too few good lines for one search to find many.
_MOTTO = Goal(MarkWeights(7, 0, 6), tries=6000, judged=200, rounds=4, variants=2000, is_motto=True)
_SAFE, _FAIRLY_SAFE = 0.75, 0.5  # Thresholds on the chance that a sentence is whole.
_MAX_ANSWERS_POLLED = 10
_MAX_WORDS_REACTED_TO = 2
_MAX_PLACES_WALKED = 3
_SENTENCE_ENDS = tuple("?!.？！。")
_USUAL = Rules()


def reply(
    voice: Voice, rng: Random, exchange: Sequence[str], rules: Rules = _USUAL
) -> Utterance | None:
    """Answer the last of some cleaned messages. Return None if the voice knows too little."""
    if isinstance(exchange, str):
        raise TypeError("reply() takes a list of messages, not a string: pass [text].")
    draft = Draft(voice, rng, rules, exchange)
    pool, prompt = draft.pool, draft.prompt
    if not prompt.length:
        return remark(voice, rng, "\n".join(exchange), rules)
    # "good night" is a stock phrase, and does not call for a sentence about the night.
    is_focused = prompt.is_focused and not is_stock_word(pool, prompt.subject or 0)
    phrases = prompt.phrases if is_focused or prompt.rejected else []
    may_be_brief = rules.is_asked and (not phrases or voice.word_stats.is_filler[prompt.subject])
    is_brief = may_be_brief and _needs_only_a_reaction(pool, prompt)
    if is_brief and _add_reaction(draft):
        return draft.finish()

    sought = phrases or [draw_running_joke(pool), ()]
    if phrases and prompt.mentions[prompt.subject] < 1:
        sought = [*phrases, ()]  # The subject is from an earlier turn, so it may be dropped.
    ranking = Ranking(pool, prompt, REPLY, sought[0])

    def add_sentence(min_whole: float) -> bool:
        return any(draft.add_first_fit(ranking.ranked(phrase, min_whole)) for phrase in sought)

    # A mere "yes" is better than a sentence that derails.
    if add_sentence(_SAFE) or (rules.is_asked and not phrases and _add_reaction(draft)):
        return draft.finish()
    if not add_sentence(_FAIRLY_SAFE):
        _add_remark(draft)
    return draft.finish()


def remark(
    voice: Voice, rng: Random, about: str = "", rules: Rules = _USUAL, count: int = 1
) -> Utterance | None:
    """Say up to `count` sentences, one a line, on some cleaned text's subject if it is known."""
    draft = Draft(voice, rng, rules, [about])
    for _ in range(count):
        if not _add_remark(draft):
            break
    return draft.finish("\n", is_on_topic=draft.is_on_topic)


def motto(voice: Voice, rng: Random, about: str = "", rules: Rules = _USUAL) -> Utterance | None:
    """Say one sentence that can stand alone, as on a poster, after a far wider search."""
    draft = Draft(voice, rng, rules, [about])
    phrase = draft.prompt.phrases[0] if draft.prompt.phrases else ()
    ranking = Ranking(draft.pool, draft.prompt, _MOTTO, phrase)
    if not draft.add_first_fit(ranking.ranked(phrase, _SAFE)):
        _add_remark(draft)
    return draft.finish(is_on_topic=draft.is_on_topic)


def emoji_reaction(
    voice: Voice, rng: Random, message: str, rules: Rules = _USUAL
) -> Utterance | None:
    """Choose an emoji that three members have used in answer to messages like a cleaned one."""
    pool = Pool(voice, rng, rules)
    for emoji, message_ids in emoji_given(pool, Prompt(pool, [message])):
        if rules.allows(emoji):
            return Utterance(emoji, message_ids, parts=())
    return None


def finish(
    voice: Voice, rng: Random, opening: str, about: str = "", rules: Rules = _USUAL, count: int = 1
) -> Utterance | None:
    draft = Draft(voice, rng, rules, [opening, about])
    if not _add_ending(draft, opening):
        return None
    for _ in range(count - 1):
        _add_remark(draft)
    return draft.finish("\n")


def ramble(
    voice: Voice,
    rng: Random,
    order: int,
    rules: Rules = _USUAL,
    length: int = 1,
    about: str = "",
    opening: str = "",
) -> Utterance | None:
    """Say about `length` words by plain walks, after any first sentence on a topic or opening."""
    draft = Draft(voice, rng, rules, [opening, about])
    pool = draft.pool
    if opening and not _add_ending(draft, opening):
        return None
    if about:
        _add_remark(draft)
    walks = plain_walks(pool, order, tries=1500)
    if length > 1:  # A small channel has too few forks to fill a paragraph at a higher order.
        walks = chain(plain_walks(pool, order, tries=150), plain_walks(pool, order=1, tries=60))
    max_shortfall, max_excess = length // 10, length // 5
    while (left := length - len(draft.states)) > max_shortfall:
        fitting = (walk for walk in walks if length == 1 or len(walk) <= left + max_excess)
        if not draft.add_first_fit(fitting, Novelty.ANY):
            break
    return draft.finish(is_on_topic=not about or draft.is_on_topic)


def is_filter_to_blame(
    speak: Callable[[Random, Rules], Utterance | None], rng: Random, rules: Rules
) -> bool:
    """Tell whether `speak` succeeds without the blocklist and fails with it, on the same draws."""
    unfiltered = replace(rules, blocked=Blocklist())
    return speak(copy(rng), unfiltered) is not None and speak(copy(rng), rules) is None


def _add_ending(draft: Draft, opening: str) -> bool:
    pool, prompt = draft.pool, draft.prompt
    words = [word for sentence in sentences(opening)[-1:] for word in sentence]

    def found() -> Iterable[list[int]]:
        if opening.endswith(_SENTENCE_ENDS) and not opening.endswith(".."):
            return Ranking(pool, prompt, REMARK).ranked()
        return endings(pool, prompt, pool.voice.chain.states(words))

    return any(draft.add_first_fit(found(), novelty, after=words) for novelty in reversed(Novelty))


def _needs_only_a_reaction(pool: Pool, prompt: Prompt) -> bool:
    """Tell whether a prompt is brief, and so is a randomly drawn answer to a similar one."""
    answers = prompt.answers.messages[:_MAX_ANSWERS_POLLED]
    if prompt.asks or prompt.length > _MAX_WORDS_REACTED_TO or not len(answers):
        return False
    votes = prompt.answers.votes[:_MAX_ANSWERS_POLLED]
    answer = pool.rng.choice(answers, p=votes / votes.sum())
    return bool(pool.voice.conversation.lengths[answer] <= MAX_REACTION_WORDS)


def _add_reaction(draft: Draft) -> bool:
    return any(draft.add_reaction(*found) for found in reactions(draft.pool, draft.prompt))


def _add_spare(draft: Draft) -> bool:
    """Let a voice's remarks on nothing share wide searches, from its second remark on."""
    pool, token = draft.pool, draft.pool.voice.token
    if pool.rules.only is not None or len(pool.voice.sentences) < _MIN_SERIES_SENTENCES:
        return False
    walks = draft.spares.get(token, [])
    if token in draft.spares and not walks:
        walks = Ranking(pool, draft.prompt, _SERIES).leaders().walks()
    left = iter(walks)
    is_added = draft.add_first_fit(left)
    draft.spares = {token: list(left)}
    return is_added


def _add_remark(draft: Draft) -> bool:
    """Try a splice on the subject, then a longer walk through it, any splice, and any walk."""
    pool = draft.pool
    phrases = draft.prompt.phrases if any(draft.exchange) else []
    sought = phrases[0] if phrases else draw_running_joke(pool)
    if not any(draft.exchange) and not sought and _add_spare(draft):
        return True
    prompt = draft.prompt
    ranking = Ranking(pool, prompt, REMARK if prompt.places else _REMARK_ON_NOTHING, sought)

    def on_the_subject() -> Iterator[list[int]]:
        for phrase in prompt.phrases:
            yield from ranking.ranked(phrase)
        for place in prompt.places.get(prompt.subject or 0, ())[:_MAX_PLACES_WALKED]:
            yield from walks_through(pool, prompt, place)

    def on_anything() -> Iterator[list[int]]:
        if sought and not prompt.phrases:
            yield from ranking.ranked(sought, _FAIRLY_SAFE)
        yield from ranking.ranked()
        yield from plain_walks(pool, order=1, tries=40)

    def from_a_hole_on() -> Iterator[list[int]]:
        for walk in ranking.ranked():
            holes = [at for at, word in enumerate(pool.voice.chain.spell(walk)) if HOLE in word]
            if holes and (rest := walk[holes[-1] + 1 :]):
                yield rest

    novelties = [Novelty.FRESH, Novelty.NO_ECHO]
    if pool.rules.is_asked and not draft.said:
        novelties.append(Novelty.ANY)
    return any(
        draft.add_first_fit(walks, novelty)
        for source in (on_the_subject, on_anything, from_a_hole_on)
        for novelty, walks in zip(novelties, tee(source(), len(novelties)), strict=True)
    )
