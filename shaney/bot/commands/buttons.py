"""Buttons and menus, such as the red button that stands before any erasure or sharing.

Presses are matched here and not by discord.py's views, which miss one that comes before the
send has returned, and leave a button from before a restart unanswered.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

import discord
from discord.ui import Button, Item, Select, View

from shaney.bot.commands import notices
from shaney.bot.commands.answers import NOT_SAVED
from shaney.bot.commands.context import ADMIN, Context, Interaction
from shaney.bot.places import Permission
from shaney.errors import user_error
from shaney.models import Erasure
from shaney.translation import Text, joined, lines, tr

T = TypeVar("T")

_SECONDS_TO_DECIDE = 300
_SECONDS_BEFORE_ACKNOWLEDGING = 1.5
MAX_OPTIONS = 25  # Discord's limit, for a menu and for suggestions.
_ERASE = tr("Erase")


class Question(NamedTuple):
    text: Text
    view: View | None


class Offer(NamedTuple):
    """Something harmless that an admin can have done with one press."""

    label: Text
    description: Text
    action: Callable[[Context], Awaitable[Text]]
    footnote: Text | None = None


# An action gets the context of a press. What it returns replaces the question that was pressed.
Action = Callable[[Context], Coroutine[None, None, Text | Question]]

# A handler gets a press of a button that is there for anyone, and that button's key.
Handler = Callable[[Context, str], Coroutine[None, None, None]]

OnPick = Callable[[Context, list[T]], Awaitable[Question]]  # It gets what was picked from a menu.


_pending: dict[str, tuple[int, Permission | None, list[Action]]] = {}  # With who may press.
_handlers: dict[str, Handler] = {}


def handler(name: str) -> Callable[[Handler], Handler]:
    """Register a handler under a name, which never changes, since old posts have it."""
    return lambda function: _handlers.setdefault(name, function)


def public(name: str, label: str, key: str = "") -> Button[View]:
    """A button for the named handler, which any who can post may press, even after a restart."""
    return Button(label=label, style=discord.ButtonStyle.primary, custom_id=f"{name}:{key}")


def choice(context: Context, right: Permission | None, actions: dict[Text, Action]) -> View:
    """Buttons by their labels. The caller can press one, once, if they still have the right."""
    key = _register(context, right, list(actions.values()))
    labels = enumerate(map(context.for_caller, actions))
    return row(*(public(str(number), label, key) for number, label in labels))


def red_button(
    context: Context, right: Permission | None, action: Action, label: Text = _ERASE
) -> View:
    async def cancel(_: Context) -> Text:
        return tr("Cancelled. Nothing was erased or shared.")

    view = choice(context, right, {label: action, tr("Cancel"): cancel})
    yes, no = cast(list[Button[View]], view.children)
    yes.style, no.style = discord.ButtonStyle.danger, discord.ButtonStyle.grey
    return view


def with_offers(context: Context, lead: Text, offers: Sequence[Offer]) -> Question:
    """Follow `lead` with some offers. When one is taken, the others stay open."""

    async def take(offer: Offer, press: Context) -> Question:
        others = [other for other in offers if other is not offer]
        return with_offers(press, lines(lead, await offer.action(press)), others)

    footnotes = dict.fromkeys(offer.footnote for offer in offers)
    text = lines(lead, *(offer.description for offer in offers), *footnotes)
    actions: dict[Text, Action] = {offer.label: partial(take, offer) for offer in offers}
    return Question(text, choice(context, ADMIN, actions) if offers else None)


def menu(
    context: Context, permission: Permission, hint: Text, choices: dict[str, T], action: OnPick[T]
) -> View:
    """A menu of choices by their labels."""
    labels = list(choices)[:MAX_OPTIONS]

    async def pick(press: Context) -> Question:
        indexes = cast(dict[str, Any], press.interaction.data)["values"]
        return await action(press, [choices[labels[int(index)]] for index in indexes])

    select: Select[View] = Select(
        custom_id=f"0:{_register(context, permission, [pick])}",
        placeholder=context.for_caller(hint),
        options=[discord.SelectOption(label=each, value=str(n)) for n, each in enumerate(labels)],
        max_values=len(labels),
    )
    return row(select)


async def confirm(
    context: Context, text: Text, right: Permission | None, action: Action, label: Text = _ERASE
) -> None:
    await context.respond(text, view=red_button(context, right, action, label))


async def erase(press: Context, erasure: Erasure) -> Text:
    """Carry out an erasure, acknowledge the press once that is stored, and say how much went."""
    erasing = press.engine.erase(erasure)
    is_saved = await press.engine.is_saved()
    await press.acknowledge()
    if not is_saved:
        await press.revise(joined(tr("I no longer use those messages."), NOT_SAVED))
    return notices.erased(await asyncio.shield(erasing))


async def on_interaction(interaction: Interaction) -> None:
    """Pass a press of a button or menu to its handler, or else to the action that waits for it."""
    if interaction.type != discord.InteractionType.component or not interaction.data:
        return None
    press = Context.of(interaction)
    name, _, key = cast(dict[str, Any], interaction.data)["custom_id"].partition(":")
    try:
        if name in _handlers:
            press.require_right_to_post()
            return await _handlers[name](press, key)
        # It starts now, and goes through even if Discord stops answering.
        running = asyncio.create_task(_claim(press, key)[int(name)](press))
        await asyncio.wait([running], timeout=_SECONDS_BEFORE_ACKNOWLEDGING)
        await press.acknowledge()
        outcome = await running
        await (press.revise(*outcome) if isinstance(outcome, Question) else press.revise(outcome))
    except Exception as error:
        await press.respond_with_error(error)


def _register(context: Context, permission: Permission | None, actions: list[Action]) -> str:
    """Keep some actions for a few minutes, and return the key by which a press finds them."""
    key = secrets.token_hex(8)
    _pending[key] = context.user.id, permission, actions
    asyncio.get_running_loop().call_later(_SECONDS_TO_DECIDE, _pending.pop, key, None)
    return key


def _claim(press: Context, key: str) -> list[Action]:
    """Take a question's actions, so that no second press can run any."""
    if key not in _pending:
        raise user_error("That button has expired or been used. Run the command again.")
    user_id, permission, actions = _pending[key]
    if press.user.id != user_id:
        raise user_error("Only the one who ran the command can press this.")
    if permission:
        press.require(permission)
    del _pending[key]
    return actions


def row(*items: Item[View]) -> View:
    view = View()
    for item in items:
        view.add_item(item)
    view.stop()  # discord.py does not listen for presses on a stopped view.
    return view
