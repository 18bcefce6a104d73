"""The red button that stands before every erasure, and before any sharing.

Presses are matched here and not by discord.py's views, which miss one that comes before the
send has returned, and leave a button from before a restart unanswered.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

import discord

from shaney.bot.commands.answers import NOT_SAVED, acknowledge, explain, respond, revise
from shaney.bot.commands.rights import Interaction, require
from shaney.errors import ShaneyError
from shaney.models import Erasure
from shaney.wording import counted

_SECONDS_TO_DECIDE = 300
_SECONDS_BEFORE_ACKNOWLEDGING = 1.5


class Question(NamedTuple):
    text: str
    view: discord.ui.View


Action = Callable[[Interaction], Coroutine[Any, Any, str | Question]]


class _Open(NamedTuple):
    user_id: int
    permission: str | None
    action: Action


_open_questions: dict[str, _Open] = {}


async def confirm(
    interaction: Interaction,
    text: str,
    permission: str | None,
    action: Action,
    label: str = "Erase",
) -> None:
    """Ask, and on a press run `action`, whose answer replaces the question."""
    await respond(
        interaction, text, view=with_button(interaction, text, permission, action, label).view
    )


def with_button(
    interaction: Interaction,
    text: str,
    permission: str | None,
    action: Action,
    label: str = "Erase",
) -> Question:
    key = _open(interaction, permission, action)
    styles = {label: discord.ButtonStyle.danger, "Cancel": discord.ButtonStyle.grey}
    buttons: list[discord.ui.Item[Any]] = [
        discord.ui.Button(label=name, style=style, custom_id=f"{name}:{key}")
        for name, style in styles.items()
    ]
    return Question(text, _view(buttons))


def menu(
    interaction: Interaction, hint: str, labels: list[str], permission: str, action: Action
) -> discord.ui.View:
    """`chosen` tells the action which were picked."""
    options = [discord.SelectOption(label=label, value=str(at)) for at, label in enumerate(labels)]
    custom_id = f"Choose:{_open(interaction, permission, action)}"
    return _view(
        [
            discord.ui.Select(
                custom_id=custom_id, placeholder=hint, options=options, max_values=len(options)
            )
        ]
    )


def chosen(press: Interaction) -> list[int]:
    data: Any = press.data
    return list(map(int, data["values"]))


async def erase(press: Interaction, erasure: Erasure) -> str:
    """For an action. The press is acknowledged once the erasure is stored, and sure to finish."""
    erasing = press.client.engine.erase(erasure)
    is_saved = await press.client.engine.runtime.is_saved()
    await acknowledge(press)
    if not is_saved:
        await revise(press, f"I no longer use those messages.{NOT_SAVED}")
    return f"Erased {counted(await asyncio.shield(erasing))}."


async def on_interaction(press: Interaction) -> None:
    if press.type != discord.InteractionType.component or not press.data:
        return
    label, _, key = str(press.data.get("custom_id")).partition(":")
    try:
        action = _claim(press, key)
        # It starts now, and goes through even if Discord stops answering.
        running = asyncio.create_task((_cancel if label == "Cancel" else action)(press))
        await asyncio.wait([running], timeout=_SECONDS_BEFORE_ACKNOWLEDGING)
        await acknowledge(press)
        outcome = await running
        await (revise(press, outcome) if isinstance(outcome, str) else revise(press, *outcome))
    except Exception as error:
        await respond(press, explain(error))


async def _cancel(_: Interaction) -> str:
    return "Cancelled. Nothing was erased or shared."


def _open(interaction: Interaction, permission: str | None, action: Action) -> str:
    key = str(interaction.id)
    _open_questions[key] = _Open(interaction.user.id, permission, action)
    asyncio.get_running_loop().call_later(_SECONDS_TO_DECIDE, _open_questions.pop, key, None)
    return key


def _view(items: list[discord.ui.Item[Any]]) -> discord.ui.View:
    view = discord.ui.View()
    for item in items:
        view.add_item(item)
    view.stop()
    return view


def _claim(press: Interaction, key: str) -> Action:
    if (question := _open_questions.get(key)) is None:
        raise ShaneyError("That button has expired or been used. Run the command again.")
    if press.user.id != question.user_id:
        raise ShaneyError("Only the one who ran the command can press this.")
    if question.permission:
        require(press, question.permission)
    return _open_questions.pop(key).action
