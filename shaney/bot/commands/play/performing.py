"""What the commands that speak have in common: consent, limits, a topic, and a guarded post."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

import discord

from shaney.bot import messages, outbox
from shaney.bot.commands import buttons
from shaney.bot.commands.answers import NOT_POSTED
from shaney.bot.commands.context import Context
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.posting import FILTERED, plain_words
from shaney.engine.speaker import Request, SpeakResult
from shaney.errors import ShaneyError, user_error
from shaney.translation import Text, joined, lines, tr, verbatim
from shaney.voice import Utterance

People = Sequence[messages.Author]
_INVITATION = tr(
    "**May I imitate you?** The button lets anyone have me make up lines in your voice, with "
    "`/guess`, `/scene` and `/babble like:`. They come from your own messages, and are always "
    "labelled as imitation. It also lets them ask me what I think of you.\n"
    "It acts only for you, and holds in every server where I am. To withdraw it at any time, use "
    "`/privacy imitation allow:False`."
)


IMITATION = tr("Imitation: nobody really said this")


async def _withheld_by(context: Context, imitated: People) -> People:
    """Return those of some people, other than the caller, who do not allow imitation."""
    others = [person for person in imitated if person.id != context.user.id]
    return [each for each in others if not await context.engine.members.allows_imitation(each.id)]


async def offer_to_invite(context: Context, reason: Text) -> None:
    offer = tr(
        "I can post an invitation, which pings nobody, with a button that does what "
        "`/privacy imitation allow:True` does."
    )
    await context.respond(joined(reason, offer), view=_inviting_button(context))


async def choose_imitation(context: Context, *, allowed: bool) -> None:
    context.engine.members.allow_imitation(context.user.id, allowed)
    on = tr(
        "Imitation is on, in every server: anyone can use `/guess`, `/scene` and "
        "`/babble like:` on you, and ask me what I think of you. `/privacy imitation allow:False` "
        "withdraws that."
    )
    off = tr(
        "Imitation is off: only you can use `/babble like:` or `/scene` on you, and you "
        "are in no round of `/guess`."
    )
    await context.respond_once_saved(on if allowed else off)


def _inviting_button(context: Context) -> discord.ui.View:
    return buttons.choice(context, None, {tr("Post an invitation"): _post_invitation})


async def _post_invitation(press: Context) -> Text | buttons.Question:
    """Post the invitation, or else say why not, above a new button with which to try again."""
    press.require_right_to_post()
    if refusal := press.bot.take_turn(press.place, press.user):
        return buttons.Question(refusal, _inviting_button(press))
    view = buttons.row(buttons.public("allow", press.for_server(tr("Allow imitation"))))
    if not await press.bot.posting.post_if_allowed(press.place, _INVITATION, view=view):
        return buttons.Question(NOT_POSTED, _inviting_button(press))
    return tr("The invitation is posted. Try again when they have pressed its button.")


@buttons.handler("allow")
async def _allow(press: Context, _: str) -> None:
    await choose_imitation(press, allowed=True)


async def perform(
    context: Context,
    request: Request,
    show: Callable[[Utterance, Guard], Awaitable[Delivery]],
    topic: str = "",
    imitated: People = (),
    explain_silence: Callable[[], Text | None] = lambda: None,
) -> SpeakResult | None:
    """Post new words as a command's public answer, if everyone who is imitated allows it.

    `show` sends the utterance, and `topic` is as it was typed. If there is nothing to say,
    `explain_silence` may give a private answer in place of the usual public one.
    """
    bot = context.bot

    async def send(result: SpeakResult, guard: Guard) -> Delivery:
        async def may_post() -> bool:
            return not await _withheld_by(context, imitated) and await guard()

        if result.utterance:
            return await show(result.utterance, may_post)
        if not result.is_catching_up and (reason := explain_silence()):
            raise ShaneyError(FILTERED if result.is_filtered else reason)
        return await context.respond(plain_words(result), private=False, guard=may_post)

    async with context.deferring_if_slow():
        place = context.place
        if refusal := bot.refusal(place, context.user):
            raise ShaneyError(refusal)
        if any(person.bot for person in imitated):
            raise user_error("I imitate members, and learn nothing from bots, myself included.")
        if lacking := ", ".join(each.mention for each in await _withheld_by(context, imitated)):
            reason = tr(
                "I imitate only you, or members who allow it. Yet to allow it: {names}.",
                names=lacking,
            )
            await offer_to_invite(context, reason)
            return None
        if imitated:
            request = replace(request, like=tuple(person.id for person in imitated))
        if refusal := bot.take_turn(place, context.user):
            raise ShaneyError(refusal)
        bot.timers.shaney_spoke(place)
        mentioned = await messages.fetch_mentioned(place.guild, topic)
        if request == Request():  # Any other form has its own way to begin.
            subject = await messages.subject_in(bot.engine, place, context.user, topic, mentioned)
            request = replace(request, subject=subject)
        request = replace(request, about=messages.with_names(topic, mentioned))
        result = await bot.posting.speak(place, request, send)
    if not result:
        raise ShaneyError(bot.posting.obstacle(place) or NOT_POSTED)
    if topic and result.utterance and not (request.about and result.utterance.is_on_topic):
        await context.respond(tr("I have nothing on that here, so I changed the subject."))
    return result


def name_of(context: Context, person: messages.Author) -> Text:
    """Name whom a post speaks for. Anyone can take any nickname, so the username comes first."""
    if context.blocklist.found_in(person.name):
        return tr("a member")
    nickname = messages.sayable(context.blocklist, person.display_name)
    if nickname.lower() == person.name.lower():
        return verbatim(outbox.literal(nickname))
    return verbatim(outbox.literal(person.name) + f" ({outbox.literal(nickname)})" * bool(nickname))


def labelled(label: Text, *body: Text) -> Text:
    """Put a label above a post, in the brackets by which it is known in any language."""
    return lines(verbatim("[{label}]", label=label), *body)


def imitation_of(name: Text) -> Text:
    return tr("Imitation of {name}", name=name)
