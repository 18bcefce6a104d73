"""Answering a command or a button: in time, privately unless meant for all, and never in vain."""

import asyncio
import io
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import discord
from discord import app_commands

from shaney.bot import outbox, places
from shaney.bot.commands.rights import Interaction
from shaney.bot.outbox import Delivery, Guard
from shaney.errors import ShaneyError, UnavailableError

log = logging.getLogger(__name__)

NOT_SAVED = (
    " This holds from now on, but it is not yet saved, as my storage is busy or failing. "
    "I'll save it as soon as I can."
)
_SECONDS_BEFORE_DEFERRING = 1
_PLACEHOLDER = "placeholder is private"  # In `extras`, while "thinking" is shown.


async def defer(interaction: Interaction, *, private: bool = True) -> None:
    """Answer within Discord's three seconds, before anything that could be slow."""
    async with _turn(interaction):
        if not interaction.response.is_done():
            await interaction.response.defer(ephemeral=private, thinking=True)
            interaction.extras[_PLACEHOLDER] = private


async def acknowledge(press: Interaction) -> None:
    """The same for a button, whose answer will replace its question."""
    async with _turn(press):
        if not press.response.is_done():
            with suppress(*outbox.NETWORK_ERRORS):
                await press.response.defer()


@asynccontextmanager
async def deferring_if_slow(interaction: Interaction, *, private: bool) -> AsyncIterator[None]:
    """Deferring fixes who sees the answer, so for a public one it is put off."""

    async def defer_soon() -> None:
        await asyncio.sleep(_SECONDS_BEFORE_DEFERRING)
        with suppress(*outbox.NETWORK_ERRORS):
            await outbox.uninterrupted(defer(interaction, private=private))

    deferring = asyncio.create_task(defer_soon())
    try:
        yield
    finally:
        deferring.cancel()


async def respond(
    interaction: Interaction,
    text: str,
    guard: Guard | None = None,
    *,
    private: bool = True,
    **options: Any,
) -> Delivery:
    async with _turn(interaction):
        send = await _sender(interaction, private, options)
        delivery = await outbox.deliver(send, text, guard)
        if not (delivery.failure or delivery.is_withdrawn):
            interaction.extras.pop(_PLACEHOLDER, None)
    if not private and delivery == Delivery():
        with suppress(*outbox.NETWORK_ERRORS):  # Discord need not say which message it made.
            delivery = Delivery(post_id=(await interaction.original_response()).id)
    _note(interaction, delivery)
    return delivery


async def respond_once_saved(interaction: Interaction, text: str) -> None:
    await respond(interaction, text + await saving_note(interaction))


async def respond_with_list(
    interaction: Interaction,
    heading: str,
    lines: list[str],
    *,
    are_literal: bool = False,
    **options: Any,
) -> None:
    """As many lines as fit, and all of them in a file if that is not all."""
    text, shown = heading, 0
    for line in map(outbox.literal, lines) if are_literal else lines:
        if len(text) + len(line) + 60 > outbox.LONGEST:
            break
        text, shown = f"{text}\n{line}", shown + 1
    if shown == len(lines):
        await respond(interaction, text, **options)
    else:
        file = discord.File(io.BytesIO("\n".join(lines).encode()), "list.txt")
        await respond(
            interaction, f"{text}\nThe file has all {len(lines):,}.", file=file, **options
        )


async def saving_note(interaction: Interaction) -> str:
    await (acknowledge if interaction.message else defer)(interaction)
    return "" if await interaction.client.engine.runtime.is_saved() else NOT_SAVED


async def revise(interaction: Interaction, text: str, view: discord.ui.View | None = None) -> None:
    """Rewrite an answer, and replace its buttons."""
    edit = partial(interaction.edit_original_response, view=view)
    _note(interaction, await outbox.deliver(edit, text))


def explain(error: Exception) -> str:
    if isinstance(error, UnavailableError):
        # Not the cause, which can name the host's machines.
        return "My storage is busy or failing just now. Please try again in a minute."
    if isinstance(error, ShaneyError):
        return str(error)
    if isinstance(error, app_commands.TransformerError):
        return "I cannot see that channel or member."
    if isinstance(error, outbox.NETWORK_ERRORS):
        log.warning("A command failed: %s.", outbox.describe(error))
    else:
        log.error("A command failed.", exc_info=error)
    return "Something went wrong on my side. The host's log has the details."


def _turn(interaction: Interaction) -> asyncio.Lock:
    turn: asyncio.Lock = interaction.extras.setdefault("turn", asyncio.Lock())
    return turn


async def _sender(
    interaction: Interaction, private: bool, options: dict[str, Any]
) -> Callable[..., Awaitable[Any]]:
    if interaction.extras.get(_PLACEHOLDER) == private:
        files = [options.pop("file")] if "file" in options else []
        return partial(interaction.edit_original_response, attachments=files, **options)
    if interaction.extras.pop(_PLACEHOLDER, None) is not None:
        with suppress(*outbox.NETWORK_ERRORS):
            await interaction.delete_original_response()
    is_first = not interaction.response.is_done()
    send = interaction.response.send_message if is_first else interaction.followup.send
    return partial(send, ephemeral=private, suppress_embeds=True, **options)


def _note(interaction: Interaction, delivery: Delivery) -> None:
    """Failures show in `/shaney status`, until a post there succeeds."""
    if delivery.failure and isinstance(interaction.channel, places.GuildPlace):
        interaction.client.bot.posting.note(
            places.channel_id(interaction.channel), delivery.failure
        )
    elif delivery.failure:
        log.warning("Could not answer a command: %s.", delivery.failure)
