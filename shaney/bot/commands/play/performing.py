"""What the commands that speak have in common: consent, limits, a topic, and a guarded post."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from shaney.bot import names, outbox
from shaney.bot.commands.answers import NOT_POSTED
from shaney.bot.commands.context import Context
from shaney.bot.commands.play import consent
from shaney.bot.messages import Author
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.posting import FILTERED, plain_words
from shaney.engine.requests import Request
from shaney.engine.speaker import SpeakResult
from shaney.errors import ShaneyError
from shaney.translation import Text, lines, tr, verbatim
from shaney.voice import Utterance

NOBODY_SAID_THIS = tr("Imitation: nobody really said this")


async def perform(
    context: Context,
    request: Request,
    show: Callable[[Utterance, Guard], Awaitable[Delivery]],
    topic: str = "",
    imitated: Sequence[Author] = (),
    explain_silence: Callable[[], Text | None] = lambda: None,
) -> SpeakResult | None:
    """Post new words as a command's public answer, if everyone who is imitated allows it.

    `show` sends the utterance, and `topic` is as it was typed. If there is nothing to say,
    `explain_silence` may give a private answer in place of the usual public one.
    """
    bot = context.bot

    async def send(result: SpeakResult, guard: Guard) -> Delivery:
        async def may_post() -> bool:
            return not await consent.withheld_by(context, imitated) and await guard()

        if result.utterance:
            return await show(result.utterance, may_post)
        if not result.is_catching_up and (reason := explain_silence()):
            raise ShaneyError(FILTERED if result.is_filtered else reason)
        return await context.respond(plain_words(result), private=False, guard=may_post)

    async with context.deferring_if_slow():
        place = context.place
        if refusal := bot.refusal(place, context.user):
            raise ShaneyError(refusal)
        if not await consent.check(context, imitated):
            return None
        if refusal := bot.take_turn(place, context.user):
            raise ShaneyError(refusal)
        bot.timers.shaney_spoke(place)
        mentioned = await names.fetch_mentioned(place.guild, topic)
        if request == Request():  # Any other form has its own way to begin.
            subject = await names.subject_in(
                bot.engine, place.guild.id, context.user, topic, mentioned
            )
            request = replace(request, subject=subject)
        request = replace(request, about=names.with_names(topic, mentioned))
        result = await bot.posting.speak(place, request, send)
    if not result:
        raise ShaneyError(bot.posting.obstacle(place) or NOT_POSTED)
    if topic and result.utterance and not (request.about and result.utterance.is_on_topic):
        await context.respond(tr("I have nothing on that here, so I changed the subject."))
    return result


def name_of(context: Context, person: Author) -> Text:
    """Name whom a post speaks for. Anyone can take any nickname, so the username comes first."""
    if context.blocklist.found_in(person.name):
        return tr("a member")
    nickname = names.sayable(context.blocklist, person.display_name)
    if nickname.lower() == person.name.lower():
        return verbatim(outbox.literal(nickname))
    return verbatim(outbox.literal(person.name) + f" ({outbox.literal(nickname)})" * bool(nickname))


def labelled(label: Text, *body: Text) -> Text:
    """Put a label above a post, in the brackets by which it is known in any language."""
    return lines(verbatim("[{label}]", label=label), *body)


def imitation_of(name: Text) -> Text:
    return tr("Imitation of {name}", name=name)
