"""Logging in, and saying what to do when Discord says no."""

import asyncio
import textwrap
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from http import HTTPStatus
from typing import NamedTuple

import aiohttp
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
NO_PRIVACY_POLICY = (
    "There is no Privacy Policy URL, which Discord's terms require. Set one on the General "
    "Information page, and `/privacy status` will link it."
)
PUBLIC_BOT = (
    "Public Bot is on, so anyone can invite it to their server. Unless you mean that, first set "
    "the Install Link to None on the Installation page, and then switch it off on the Bot page."
)
_RATE_LIMITED = (
    "Discord is limiting this machine's address. Stop any other bots that share it, and wait an "
    "hour."
)
_NO_WEBSOCKETS = (
    "Let WebSockets to *.discord.gg through any firewall or proxy. If there is none, Discord may "
    "be blocking this machine's address."
)
_REGISTRATION_REMEDIES = {  # By Discord's error code.
    20012: "The token belongs to another application. Copy it again from the Bot page.",
    30034: "Too many commands were created today. Wait a day.",
    50001: "Allow Guild Install with the applications.commands scope, on the Installation page.",
    50240: "Switch off Activities in the application's settings, and delete its Entry Point.",
}
_MAX_QUOTE_LENGTH = 300
_HANDSHAKE_TIMEOUT_SECONDS = 20
_FREE_STARTS = 50
_RESERVED_STARTS = 20  # For fresh logins while it runs.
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
        """Return the wait before logging in that keeps a crash loop from using up the logins.

        The first starts of a day are free. Later ones are spread over the rest of it.
        """
        starts_made = (self.total - self.remaining) / shard_count
        starts_left = self.remaining / shard_count - _RESERVED_STARTS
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
        raise UnavailableError(explain(error)) from None


def explain(error: Exception) -> str:
    """Give the cause of a failure to reach Discord, and its remedy. Neither holds the token."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", "it could not be verified")
        return (
            f"The certificate of {error.host} is not trusted ({why}). Check this machine's clock, "
            "and install its root certificates: the ca-certificates package on Linux, or "
            '"Install Certificates.command" for python.org\'s Python on macOS. Behind a proxy '
            "that inspects TLS, set SSL_CERT_FILE to a file with the proxy's certificate."
        )
    if isinstance(error, aiohttp.WSServerHandshakeError):
        remedy = _remedy(error.status, default=_NO_WEBSOCKETS)
        return f"Discord's gateway refused the handshake with status {error.status}. {remedy}"
    if isinstance(error, discord.ConnectionClosed):
        return f"The connection to Discord's gateway was closed, with code {error.code}."
    remedy = "Check this machine's network."
    if isinstance(error, discord.HTTPException):
        remedy = _remedy(error.status, default=remedy)
    return f"{outbox.describe(error)} {remedy}"


def _remedy(status: int, default: str) -> str:
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return "Discord may be having an outage: see https://discordstatus.com."
    return _RATE_LIMITED if status == HTTPStatus.TOO_MANY_REQUESTS else default


@contextmanager
def explaining_registration() -> Iterator[None]:
    """Turn a failed request about the slash commands into a message that says what to do."""
    try:
        yield
    except discord.HTTPException as error:
        unknown = "Upgrade Shaney, and report this if it goes on."
        remedy = _REGISTRATION_REMEDIES.get(error.code) or _remedy(error.status, unknown)
        words = textwrap.shorten(error.text, _MAX_QUOTE_LENGTH)
        raise ShaneyError(f"{outbox.describe(error)} It said {words!r}. {remedy}") from None
    except outbox.NETWORK_ERRORS as error:
        raise UnavailableError(explain(error)) from None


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
    async with _logged_in(token) as client:
        assert client.application and client.user
        shard_count, _, limit = await client.http.get_bot_gateway()
        logins = Logins(limit["total"], limit["remaining"], limit["reset_after"])
        return Account(client.application, client.user.id, shard_count, logins)


async def try_gateway(token: str) -> None:
    """Shake hands with the gateway, but open no session, so that no login is used up."""
    async with _logged_in(token) as client, asyncio.timeout(_HANDSHAKE_TIMEOUT_SECONDS):
        url = discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY
        socket = await client.http.ws_connect(str(url))
        await socket.close()


async def has_commands(token: str) -> bool:
    async with _logged_in(token) as client:
        assert client.application
        with explaining_registration():
            return bool(await client.http.get_global_commands(client.application.id))


@asynccontextmanager
async def _logged_in(token: str) -> AsyncIterator[discord.Client]:
    with explaining_refusals():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await log_in(client, token)
            yield client
