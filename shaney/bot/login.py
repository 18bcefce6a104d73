"""Logging in, and saying what to do when Discord says no."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import discord

from shaney.bot import outbox, places
from shaney.errors import ShaneyError, UnavailableError

_PORTAL = "https://discord.com/developers/applications"
BAD_TOKEN = (
    f"Discord refused the token. Open your application at {_PORTAL}, press Reset Token on its "
    "Bot page, and set DISCORD_TOKEN to the new one."
)
NO_INTENT = (
    f"The Message Content intent is switched off. Open your application at {_PORTAL}, switch "
    "on Message Content Intent on its Bot page, and save."
)
_FREE_STARTS = 50
_STARTS_IN_RESERVE = 20  # For fresh logins while it runs.
_BAD_SHARDS = "Discord refused the shards. Raise SHANEY_SHARD_COUNT, or leave it unset."
_CLOSE_CODES = {4004: BAD_TOKEN, 4010: _BAD_SHARDS, 4011: _BAD_SHARDS, 4014: NO_INTENT}

# Shaney has no use for voice, so the lack of its libraries is worth no warning.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Logins(NamedTuple):
    """Discord's count of the bot's logins today. If they run out, it resets the token."""

    total: int
    remaining: int
    reset_after: int  # Milliseconds.

    def seconds_to_hold_back(self, shard_count: int) -> float:
        """How long to wait before logging in, so that a crash loop cannot use up the logins.

        The first starts of a day are free. Later ones are spread over the rest of it.
        """
        starts_made = (self.total - self.remaining) / shard_count
        starts_left = self.remaining / shard_count - _STARTS_IN_RESERVE
        seconds_left = self.reset_after / 1000
        if starts_left <= 1:
            return seconds_left
        caution = min(max(starts_made / _FREE_STARTS - 1, 0), 1)
        return caution * seconds_left / starts_left


class Account(NamedTuple):
    """What Discord tells about a token before any session is opened."""

    application: discord.AppInfo
    bot_id: int
    shard_count: int  # As Discord recommends.
    logins: Logins


@contextmanager
def explaining_refusals() -> Iterator[None]:
    """Turn discord.py's errors at login into messages that say what to do."""
    try:
        yield
    except discord.LoginFailure:
        raise ShaneyError(BAD_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise ShaneyError(NO_INTENT) from None
    except discord.ConnectionClosed as error:
        unexpected = f"Discord closed the connection for good, with code {error.code}."
        raise ShaneyError(_CLOSE_CODES.get(error.code, unexpected)) from None
    except (*outbox.NETWORK_ERRORS, discord.GatewayNotFound) as error:
        raise UnavailableError(
            f"{outbox.describe(error)}. Check this machine's network, and try again."
        ) from None


async def log_in(client: discord.Client, token: str) -> None:
    token = token.removeprefix("Bot ")
    if not (token.isascii() and token.isprintable()):
        raise ShaneyError(BAD_TOKEN)
    await client.login(token)


def invite_link(application: discord.AppInfo) -> str:
    return discord.utils.oauth_url(application.id, permissions=places.PERMISSIONS)


def misconfigurations(application: discord.AppInfo) -> list[str]:
    """Describe each of the application's settings that keeps the bot from working."""
    faults = []
    if application.bot_require_code_grant:
        faults.append(
            "Requires OAuth2 Code Grant is on, so the invite link cannot work. Switch it off on "
            "the Bot page."
        )
    if application.interactions_endpoint_url:
        faults.append(
            "An Interactions Endpoint URL is set, which diverts every command from Shaney. Clear "
            "it on the General Information page."
        )
    return faults


def has_intent(application: discord.AppInfo) -> bool:
    flags = application.flags
    return flags.gateway_message_content or flags.gateway_message_content_limited


async def look_up(token: str) -> Account:
    """Ask Discord what a token is for, without using up a login."""
    with explaining_refusals():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await log_in(client, token)
            assert client.application and client.user
            shard_count, _, limit = await client.http.get_bot_gateway()
            logins = Logins(limit["total"], limit["remaining"], limit["reset_after"])
            return Account(client.application, client.user.id, shard_count, logins)
