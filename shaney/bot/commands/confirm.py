"""The red button that stands before every erasure.

Presses are matched here and not by discord.py's views, which miss one that comes before the
send has returned, and leave a button from before a restart unanswered.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, NamedTuple

import discord

from shaney.bot import outbox
from shaney.bot.commands.answers import NOT_SAVED, explain, respond, revise
from shaney.bot.commands.rights import Interaction, require
from shaney.errors import ShaneyError
from shaney.models import Erasure
from shaney.wording import counted

Action = Callable[[Interaction], Coroutine[Any, Any, str]]

_SECONDS_TO_DECIDE = 300
_SECONDS_BEFORE_ACKNOWLEDGING = 1.5


class _Question(NamedTuple):
    user_id: int
    permission: str | None
    action: Action


_open_questions: dict[str, _Question] = {}


async def confirm(
    interaction: Interaction, question: str, permission: str | None, action: Action
) -> None:
    """Ask, and on a press run `action`, whose answer replaces the question."""
    key = str(interaction.id)
    _open_questions[key] = _Question(interaction.user.id, permission, action)
    asyncio.get_running_loop().call_later(_SECONDS_TO_DECIDE, _open_questions.pop, key, None)
    view = discord.ui.View()
    for label, style in [
        ("Erase", discord.ButtonStyle.danger),
        ("Cancel", discord.ButtonStyle.grey),
    ]:
        view.add_item(discord.ui.Button(label=label, style=style, custom_id=f"{label}:{key}"))
    view.stop()
    await respond(interaction, question, view=view)


async def erase(press: Interaction, erasure: Erasure) -> str:
    """For an action. The press is acknowledged once the erasure is stored, and sure to finish."""
    erasing = press.client.engine.erase(erasure)
    is_saved = await press.client.engine.is_saved()
    await _acknowledge(press)
    if not is_saved:
        await revise(press, f"I no longer use those messages.{NOT_SAVED}")
    return f"Erased {counted(await asyncio.shield(erasing))}."


async def on_interaction(press: Interaction) -> None:
    if press.type != discord.InteractionType.component or not press.data:
        return
    label, _, key = str(press.data.get("custom_id")).partition(":")
    try:
        question = _claim(press, key)
        # It starts now, and goes through even if Discord stops answering.
        outcome = asyncio.create_task(question.action(press)) if label != "Cancel" else None
        if outcome:
            await asyncio.wait([outcome], timeout=_SECONDS_BEFORE_ACKNOWLEDGING)
        await _acknowledge(press)
        await revise(press, await outcome if outcome else "Cancelled. Nothing was erased.")
    except Exception as error:
        await respond(press, explain(error))


async def _acknowledge(press: Interaction) -> None:
    async with press.extras.setdefault("acknowledging", asyncio.Lock()):
        if not press.response.is_done():
            with suppress(*outbox.NETWORK_ERRORS):
                await press.response.defer()


def _claim(press: Interaction, key: str) -> _Question:
    if (question := _open_questions.get(key)) is None:
        raise ShaneyError("That button has expired or been used. Run the command again.")
    if press.user.id != question.user_id:
        raise ShaneyError("Only the one who ran the command can press this.")
    if question.permission:
        require(press, question.permission)
    return _open_questions.pop(key)
