"""Buttons and menus, such as the red button that stands before any erasure or sharing.

Presses are matched here and not by discord.py's views, which miss one that comes before the
send has returned, and leave a button from before a restart unanswered.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import NamedTuple, cast

import discord

from shaney.bot.commands import notices
from shaney.bot.commands.answers import NOT_SAVED
from shaney.bot.commands.context import Context, Interaction, Permission
from shaney.errors import ShaneyError
from shaney.models import Erasure
from shaney.translation import Text, joined, tr

Button = discord.ui.Button[discord.ui.View]

_SECONDS_TO_DECIDE = 300
_SECONDS_BEFORE_ACKNOWLEDGING = 1.5
_CANCEL = "cancel"
_ERASE = tr("Erase")


class Question(NamedTuple):
    """A text with buttons under it."""

    text: Text
    view: discord.ui.View | None


# An action gets the context of a press. What it returns replaces the question that was pressed.
Action = Callable[[Context], Coroutine[None, None, Text | Question]]


class _Pending(NamedTuple):
    """An action that waits for its press, and who may press."""

    user_id: int
    permission: Permission | None
    action: Action


_pending: dict[str, _Pending] = {}  # By the id of the interaction that asked.

# A handler gets a press of a button that is there for anyone, and that button's key.
Handler = Callable[[Context, str], Coroutine[None, None, None]]
_handlers: dict[str, Handler] = {}


def handler(name: str) -> Callable[[Handler], Handler]:
    """Register a handler under a name, which never changes, since old posts have it."""
    return lambda function: _handlers.setdefault(name, function)


def public(pressed: Handler, label: str, key: str = "") -> Button:
    """A button that anyone may press, at any time, and even after a restart."""
    (name,) = (name for name, function in _handlers.items() if function is pressed)
    style = discord.ButtonStyle.primary
    return discord.ui.Button(label=label, style=style, custom_id=f"{name}:{key}")


def offer(
    context: Context, permission: Permission | None, actions: dict[Text, Action]
) -> discord.ui.View:
    """Harmless buttons for the caller, by their labels. One press uses them all up."""

    async def run_pressed(press: Context) -> Text | Question:
        name, _ = _custom_id(press)
        return await list(actions.values())[int(name)](press)

    key = _register(context, permission, run_pressed)
    style = discord.ButtonStyle.primary
    return row(*(_button(context, label, style, f"{n}:{key}") for n, label in enumerate(actions)))


async def confirm(
    context: Context,
    text: Text,
    permission: Permission | None,
    action: Action,
    label: Text = _ERASE,
) -> None:
    """Ask the caller a question, and run `action` if they press the red button."""
    await context.respond(text, view=red_button(context, permission, action, label))


def red_button(
    context: Context, permission: Permission | None, action: Action, label: Text = _ERASE
) -> discord.ui.View:
    """A button that runs `action` once, if the caller still has the right, with Cancel by it."""
    key = _register(context, permission, action)
    styles = discord.ButtonStyle
    return row(
        _button(context, label, styles.danger, f"confirm:{key}"),
        _button(context, tr("Cancel"), styles.grey, f"{_CANCEL}:{key}"),
    )


def menu(
    context: Context, hint: Text, labels: list[str], permission: Permission, action: Action
) -> discord.ui.View:
    """A menu of several choices. Its action learns from `chosen` which were picked."""
    key = _register(context, permission, action)
    options = [
        discord.SelectOption(label=label, value=str(index)) for index, label in enumerate(labels)
    ]
    return row(
        discord.ui.Select(
            custom_id=f"choose:{key}",
            placeholder=context.for_caller(hint),
            options=options,
            max_values=len(options),
        )
    )


def chosen(press: Context) -> list[int]:
    """The indexes of the labels that were picked from a menu."""
    data = cast(dict[str, list[str]], press.interaction.data)
    return [int(value) for value in data["values"]]


async def erase(press: Context, erasure: Erasure) -> Text:
    """Carry out an erasure that was confirmed, and return a sentence that says how much went.

    The press is acknowledged once the erasure is stored, and so is sure to finish.
    """
    erasing = press.engine.erase(erasure)
    is_saved = await press.engine.is_saved()
    await press.acknowledge()
    if not is_saved:
        await press.revise(joined(tr("I no longer use those messages."), NOT_SAVED))
    return notices.erased(await asyncio.shield(erasing))


async def on_interaction(interaction: Interaction) -> None:
    """Pass a press of a button or menu to its handler, or else to the action that waits for it."""
    if interaction.type != discord.InteractionType.component or not interaction.data:
        return
    press = Context.of(interaction)
    name, key = _custom_id(press)
    try:
        if name in _handlers:
            await _handlers[name](press, key)
        else:
            action = _claim(press, key)
            await _run(press, _cancel if name == _CANCEL else action)
    except Exception as error:
        await press.respond_with_error(error)


async def _run(press: Context, action: Action) -> None:
    """Run an action, and put its answer in place of the question."""
    # It starts now, and goes through even if Discord stops answering.
    running = asyncio.create_task(action(press))
    await asyncio.wait([running], timeout=_SECONDS_BEFORE_ACKNOWLEDGING)
    await press.acknowledge()
    outcome = await running
    if isinstance(outcome, Question):
        await press.revise(outcome.text, outcome.view)
    else:
        await press.revise(outcome)


async def _cancel(_: Context) -> Text:
    return tr("Cancelled. Nothing was erased or shared.")


def _button(context: Context, label: Text, style: discord.ButtonStyle, custom_id: str) -> Button:
    return discord.ui.Button(label=context.for_caller(label), style=style, custom_id=custom_id)


def _custom_id(press: Context) -> tuple[str, str]:
    """Return the name and the key of what was pressed."""
    name, _, key = cast(dict[str, str], press.interaction.data)["custom_id"].partition(":")
    return name, key


def _register(context: Context, permission: Permission | None, action: Action) -> str:
    """Keep an action for a few minutes, and return the key by which a press finds it."""
    key = str(context.id)
    _pending[key] = _Pending(context.user.id, permission, action)
    asyncio.get_running_loop().call_later(_SECONDS_TO_DECIDE, _pending.pop, key, None)
    return key


def _claim(press: Context, key: str) -> Action:
    """Take the action that a press asks for, so that it cannot run twice."""
    pending = _pending.get(key)
    if pending is None:
        raise ShaneyError(tr("That button has expired or been used. Run the command again."))
    if press.user.id != pending.user_id:
        raise ShaneyError(tr("Only the one who ran the command can press this."))
    if pending.permission:
        press.require(pending.permission)
    del _pending[key]
    return pending.action


def row(*items: discord.ui.Item[discord.ui.View]) -> discord.ui.View:
    """Put some buttons, or a menu, under a message."""
    view = discord.ui.View()
    for item in items:
        view.add_item(item)
    view.stop()  # discord.py does not listen for presses on a stopped view.
    return view
