"""The one way out to Discord: no pings, no embeds, never too long, and never an exception.

A post can wait a long while behind a rate limit, so its `guard` is asked before every attempt.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

import aiohttp
import discord

from shaney.clock import SECOND
from shaney.text.patterns import CUSTOM_EMOJI
from shaney.translation import Text, tr

T = TypeVar("T")
Guard = Callable[[], Awaitable[bool]]

MAX_POST_CHARS = 2000
NETWORK_ERRORS = (discord.HTTPException, aiohttp.ClientError, OSError)
UNKNOWN_MESSAGE = 10008  # One of Discord's error codes.

_MARKUP = re.compile(rf"({CUSTOM_EMOJI}|(?<=[^\W_])_(?=[^\W_]))|[\\*_~|]")
_guard: ContextVar[Guard | None] = ContextVar("guard", default=None)


class Delivery(NamedTuple):
    """What became of a post: it arrived, it failed, or its guard withdrew it.

    An edit of a post that someone has deleted is none of these, and no fault.
    """

    failure: Text | None = None
    is_withdrawn: bool = False
    post_id: int | None = None
    may_have_arrived: bool = False  # Whether it failed without a refusal from Discord.


class _WithdrawnError(Exception):
    """Stops a request whose guard no longer allows it."""


class NoLockError(aiohttp.ClientError):
    """Stops a request from a process whose place another may have taken."""


def guarding(holds_lock: Guard) -> aiohttp.TraceConfig:
    """Make the hook that asks a post's guard before each attempt to send it.

    `holds_lock` is asked too, before every request that would change anything on Discord.
    It goes on the HTTP session, since discord.py retries by itself and has no hook of its own.
    """

    async def ask(_: object, _context: object, request: aiohttp.TraceRequestStartParams) -> None:
        if request.method != "GET" and not await holds_lock():
            raise NoLockError
        if (guard := _guard.get()) and not await guard():
            raise _WithdrawnError

    trace = aiohttp.TraceConfig()
    trace.on_request_start.append(ask)
    return trace


async def post(
    place: discord.abc.Messageable, text: str, guard: Guard | None = None, **options: Any
) -> Delivery:
    return await deliver(partial(place.send, suppress_embeds=True, **options), text, guard)


async def react(message: discord.Message, emoji: str, guard: Guard) -> Delivery:
    """Add a reaction. It is no fault if the message has gone, or its author has blocked the bot."""

    async def add() -> None:
        with suppress(discord.NotFound, discord.Forbidden):
            await message.add_reaction(emoji)

    return await _guarded(add, guard)


async def deliver(send: Callable[..., Awaitable[Any]], text: str, guard: Guard | None) -> Delivery:
    """Send text with one of discord.py's methods, and report a failure rather than raise it."""

    async def send_text() -> int | None:
        nobody = discord.AllowedMentions.none()
        sent = await send(content=text[:MAX_POST_CHARS], allowed_mentions=nobody)
        is_response = isinstance(sent, discord.InteractionCallbackResponse)
        post_id: int | None = sent.message_id if is_response else sent.id
        return post_id

    return await _guarded(send_text, guard)


async def _guarded(request: Callable[[], Awaitable[int | None]], guard: Guard | None) -> Delivery:
    """Make a request, which returns the id of any post that it made, while a guard allows it."""
    earlier = _guard.set(guard)
    try:
        return Delivery(post_id=await request())
    except _WithdrawnError:
        return Delivery(is_withdrawn=True)
    except (*NETWORK_ERRORS, RuntimeError) as error:  # The last if the bot has just stopped.
        was_deleted = isinstance(error, discord.NotFound) and error.code == UNKNOWN_MESSAGE
        is_refused = isinstance(error, discord.HTTPException) and error.status < 500
        return Delivery(None if was_deleted else describe(error), may_have_arrived=not is_refused)
    finally:
        _guard.reset(earlier)


async def uninterrupted(request: Awaitable[T]) -> T:
    """Make a request that runs to its end even if the caller is cancelled.

    One that is cancelled during a global rate limit leaves discord.py waiting for good.
    """
    task = asyncio.ensure_future(request)
    # Reading the error keeps asyncio from logging it when nobody is waiting any longer.
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return await asyncio.shield(task)


def escape(utterance: str) -> str:
    """Keep marks such as a shrug's from turning into emphasis. Custom emoji stay as they are."""
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", utterance)


def literal(text: str) -> str:
    """Escape someone's text, so that Discord shows it just as it is."""
    return re.sub(r"[\\*_~`|<>@#\[\]():.-]", r"\\\g<0>", " ".join(text.split()))


def timestamp(time: int, style: Literal["f", "D", "R"] = "f") -> str:
    """Mark up a time, which Discord shows each reader in full, as a date, or relative to now."""
    return f"<t:{time // SECOND}:{style}>"


def describe(error: Exception) -> Text:
    """Describe a failed request without its body or address, which may hold text or a token."""
    if isinstance(error, NoLockError):
        return tr("This process cannot tell that it still holds its lock on the database.")
    if isinstance(error, discord.HTTPException):
        status, code = str(error.status), str(error.code)
        return tr("Discord answered {status} (code {code}).", status=status, code=code)
    return tr("Discord could not be reached ({error}).", error=type(error).__name__)
