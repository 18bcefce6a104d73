"""Consent to imitation: who has not given it, and an invitation to give it in one press."""

from collections.abc import Sequence

import discord

from shaney.bot.commands import buttons
from shaney.bot.commands.answers import NOT_POSTED
from shaney.bot.commands.context import Context
from shaney.bot.messages import Author
from shaney.errors import ShaneyError
from shaney.translation import Text, joined, tr

_INVITATION = tr(
    "**May I imitate you?** The button lets anyone have me make up lines in your voice, with "
    "`/guess`, `/scene` and `/babble like:`. They come from your own messages, and are always "
    "labelled as imitation. It also lets them ask me what I think of you.\n"
    "It acts only for you, and holds in every server where I am. To withdraw it at any time, use "
    "`/privacy imitation allow:False`."
)


async def withheld_by(context: Context, imitated: Sequence[Author]) -> list[Author]:
    """Return those of some people, other than the caller, who do not allow imitation."""
    others = [person for person in imitated if person.id != context.user.id]
    members = context.engine.members
    return [person for person in others if not await members.allows_imitation(person.id)]


async def check(context: Context, imitated: Sequence[Author]) -> bool:
    """Return whether the caller may have some people imitated. If not, tell the caller why."""
    if any(person.bot for person in imitated):
        raise ShaneyError(tr("I imitate members, and learn nothing from bots, myself included."))
    if lacking := await withheld_by(context, imitated):
        names = ", ".join(person.mention for person in lacking)
        reason = tr(
            "I imitate only you, or members who allow it. Yet to allow it: {names}.", names=names
        )
        await offer_to_invite(context, reason)
    return not lacking


async def offer_to_invite(context: Context, reason: Text) -> None:
    offer = tr(
        "I can post an invitation, which pings nobody, with a button that does what "
        "`/privacy imitation allow:True` does."
    )
    await context.respond(joined(reason, offer), view=_inviting_button(context))


async def choose(context: Context, *, allowed: bool) -> None:
    """Save whether the caller allows imitation, and tell them in private."""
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
    if not await press.bot.posting.post_if_allowed(press.place, _INVITATION, view):
        return buttons.Question(NOT_POSTED, _inviting_button(press))
    return tr("The invitation is posted. Try again when they have pressed its button.")


@buttons.handler("allow")
async def _allow(press: Context, _: str) -> None:
    await choose(press, allowed=True)
