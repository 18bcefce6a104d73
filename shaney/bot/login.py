"""Logging in, checking the application's settings, and saying what to do when Discord says no."""

import asyncio
import textwrap
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from http import HTTPStatus
from typing import Literal, NamedTuple

import aiohttp
import discord

from shaney.bot import outbox, places
from shaney.errors import ShaneyError, UnavailableError

Mark = Literal["ok", "note", "FAILED", "skipped"]
Report = Callable[[str, Mark, str], None]  # Given what was checked, and what was found.

_PORTAL = "https://discord.com/developers/applications"
_BAD_TOKEN = (
    f"Discord refused the token. Open your application at {_PORTAL}, press Reset Token on its "
    "Bot page, and set DISCORD_TOKEN to the new one."
)
_NO_INTENT = (
    f"The Message Content intent is switched off. Open your application at {_PORTAL}, switch "
    "on Message Content Intent on its Bot page, and save."
)
_NO_PRIVACY_POLICY = (
    "There is no Privacy Policy URL, which Discord's terms require. Set one on the General "
    "Information page, and `/privacy status` will link it."
)
_PUBLIC_BOT = (
    "Public Bot is on, so anyone can invite it to their server. Unless you mean that, first set "
    "the Install Link to None on the Installation page, and then switch it off on the Bot page."
)
_CODE_GRANT = (
    "Requires OAuth2 Code Grant is on, so the invite link cannot work. Switch it off on the Bot "
    "page."
)
_ENDPOINT_URL = (
    "An Interactions Endpoint URL is set, which diverts every command from Shaney. Clear it on the "
    "General Information page."
)
_NO_COMMANDS = "There are none yet. `shaney run` registers them, or logs why not."
_RATE_LIMITED = (
    "Discord is limiting this machine's address. Stop any other bots that share it, and wait an "
    "hour."
)
_NO_WEBSOCKETS = (
    "Let WebSockets to *.discord.gg through any firewall or proxy. If there is none, Discord may "
    "be blocking this machine's address."
)
_REMEDIES = {  # By Discord's error code.
    20012: "The token belongs to another application. Copy it again from the Bot page.",
    30034: "Too many commands were created today. Wait a day.",
    50001: "Allow Guild Install with the applications.commands scope, on the Installation page.",
    50240: "Switch off Activities in the application's settings, and delete its Entry Point.",
}
_FREE_STARTS = 50
_RESERVED_STARTS = 20  # For fresh logins while it runs.
_BAD_SHARDS = "Discord refused the shards. Raise SHANEY_SHARD_COUNT, or leave it unset."
_CLOSE_CODES = {4004: _BAD_TOKEN, 4010: _BAD_SHARDS, 4011: _BAD_SHARDS, 4014: _NO_INTENT}

# Shaney has no use for voice, so the lack of its libraries is worth no warning.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Logins(NamedTuple):
    """Discord's count of the bot's logins today. If they run out, it resets the token."""

    total: int
    remaining: int
    reset_after: int  # Milliseconds.

    def seconds_to_hold_back(self, shard_count: int) -> float:
        """Return a wait that, after a day's first starts, spreads a crash loop's logins out."""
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
    """Turn discord.py's errors into messages that say what to do."""
    try:
        yield
    except discord.LoginFailure:
        raise ShaneyError(_BAD_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise ShaneyError(_NO_INTENT) from None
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
        if error.code:  # Discord itself has answered, rather than something on the way.
            remedy = _REMEDIES.get(error.code, "Upgrade Shaney, and report this if it goes on.")
            remedy = f"It said {textwrap.shorten(error.text, width=300)!r}. {remedy}"
        remedy = _remedy(error.status, default=remedy)
    return f"{outbox.describe(error)} {remedy}"


def _remedy(status: int, default: str) -> str:
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return "Discord may be having an outage: see https://discordstatus.com."
    return _RATE_LIMITED if status == HTTPStatus.TOO_MANY_REQUESTS else default


async def log_in(client: discord.Client, token: str) -> None:
    token = token.removeprefix("Bot ")
    if not (token.isascii() and token.isprintable()):
        raise ShaneyError(_BAD_TOKEN)
    await client.login(token)


def invite_link(application: discord.AppInfo) -> str:
    return discord.utils.oauth_url(application.id, permissions=places.PERMISSIONS)


async def look_up(token: str) -> Account:
    """Ask Discord what a token is for, without using up a login."""
    async with _logged_in(token) as client:
        assert client.application and client.user
        shard_count, _, limit = await client.http.get_bot_gateway()
        logins = Logins(limit["total"], limit["remaining"], limit["reset_after"])
        return Account(client.application, client.user.id, shard_count, logins)


async def check_up(token: str, report: Report) -> None:
    """Report on the application, without using up a login. Raises if the token does not work."""
    async with _logged_in(token) as client:
        application = client.application
        assert application
        report("token", "ok", f"Discord accepts it. Invite: {invite_link(application)}")
        flags = application.flags
        if flags.gateway_message_content or flags.gateway_message_content_limited:
            report("intent", "ok", "Message Content is on.")
        else:
            report("intent", "FAILED", _NO_INTENT)
        if application.bot_require_code_grant:
            report("app", "FAILED", _CODE_GRANT)
        if application.interactions_endpoint_url:
            report("app", "FAILED", _ENDPOINT_URL)
        if application.bot_public:
            report("app", "note", _PUBLIC_BOT)
        if not application.privacy_policy_url:
            report("app", "note", _NO_PRIVACY_POLICY)
        try:
            async with asyncio.timeout(20):
                url = discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY
                socket = await client.http.ws_connect(str(url))
                await socket.close()
            report("gateway", "ok", "It accepts a connection.")
        except outbox.NETWORK_ERRORS as error:
            report("gateway", "FAILED", explain(error))
        try:
            if await client.http.get_global_commands(application.id):
                report("commands", "ok", "They are registered.")
            else:
                report("commands", "note", _NO_COMMANDS)
        except outbox.NETWORK_ERRORS as error:
            report("commands", "FAILED", explain(error))


@asynccontextmanager
async def _logged_in(token: str) -> AsyncIterator[discord.Client]:
    with explaining_refusals():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await log_in(client, token)
            yield client
