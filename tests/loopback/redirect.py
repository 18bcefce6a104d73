import discord
import yarl


def redirect(url):
    """Point discord.py at a loopback server, and cut its waits at login."""
    discord.http.Route.BASE = f"{url}/api"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(
        f"{url.replace('http', 'ws')}/gateway"
    )


async def _identify_at_once(self, shard_id, *, initial=False):
    pass


def _init_with_short_wait(self, *, _init=discord.Client.__init__, **options):
    _init(self, **options, guild_ready_timeout=0.1)


discord.Client.before_identify_hook = _identify_at_once
discord.backoff.ExponentialBackoff.delay = lambda self: 0.05
discord.Client.__init__ = _init_with_short_wait
