"""The one way out to Discord: no pings, no embeds, never too long, and never an exception."""

import logging
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import aiohttp
import discord

from shaney.text.cleaning import CUSTOM_EMOJI

log = logging.getLogger(__name__)

LONGEST = 2000
NETWORK_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)

_MARKUP = re.compile(rf"({CUSTOM_EMOJI}|(?<=[^\W_])_(?=[^\W_]))|[\\*_~|]")


async def post(
    destination: discord.abc.Messageable, text: str, reply_to: discord.Message | None = None
) -> str | None:
    """Post in a channel. Returns why it failed, if it did."""
    options = {"reference": reply_to.to_reference(fail_if_not_exists=False)} if reply_to else {}
    return await _deliver(destination.send, text, suppress_embeds=True, **options)


async def respond(
    interaction: discord.Interaction, text: str, *, private: bool = True, **options: Any
) -> None:
    """Answer a command, deferred or not."""
    answered = interaction.response.is_done()
    send = interaction.followup.send if answered else interaction.response.send_message
    _report(await _deliver(send, text, ephemeral=private, suppress_embeds=True, **options))


async def revise(interaction: discord.Interaction, text: str) -> None:
    """Rewrite an answer, and take away its buttons."""
    _report(await _deliver(partial(interaction.edit_original_response, view=None), text))


def escape(utterance: str) -> str:
    """Keep marks such as a shrug's from turning into emphasis. Custom emoji stay as they are."""
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", utterance)


def literal(text: str) -> str:
    """Someone's text, escaped so that Discord shows it just as it is."""
    return re.sub(r"[\\*_~`|<>@#\[\]():.-]", r"\\\g<0>", " ".join(text.split()))


def describe(error: Exception) -> str:
    """A failed request, without its body or address, which may hold text or a token."""
    if isinstance(error, discord.HTTPException):
        return f"Discord answered {error.status} (code {error.code})"
    return f"Discord could not be reached ({type(error).__name__})"


async def _deliver(send: Callable[..., Awaitable[Any]], text: str, **options: Any) -> str | None:
    try:
        await send(
            content=text[:LONGEST], allowed_mentions=discord.AllowedMentions.none(), **options
        )
    except (*NETWORK_ERRORS, RuntimeError) as error:  # The last if the bot has just stopped.
        return describe(error)
    return None


def _report(failure: str | None) -> None:
    if failure:
        log.warning("Could not answer a command: %s.", failure)
