"""Which channels a channel speaks from. It is decided anew for each post."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple

import discord

from shaney.bot import places
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.engine import Engine
from shaney.models import Channel

# Who may hear what: a channel feeds another only if all who can read that one can read it.
#
# Members are not known, so the proof covers every combination of roles that one could hold.

Overwrites = frozenset[tuple[int, bool, int, int]]  # Whose, whether a role's, allowed, denied.
Roles = frozenset[tuple[int, int]]  # Each one's id and rights.

_VIEW, _HISTORY, _CONNECT, _ADMINISTRATOR = (
    discord.Permissions(**{name: True}).value
    for name in ("view_channel", "read_message_history", "connect", "administrator")
)
SPOILER, HIDDEN = 1 << 21, 1 << 17  # A channel's flags.


class _Say(NamedTuple):
    """What some roles together say about one right in one channel."""

    granted: bool = False
    allowed: bool = False
    denied: bool = False


class Audiences:
    """One server, as it is at this moment."""

    def __init__(self, guild: discord.Guild, flags: dict[int, int]) -> None:
        self._guild_id, self._flags = guild.id, flags
        own_role = guild.self_role
        self._own = {guild.me.id, own_role.id if own_role else 0}
        self._roles: Roles = frozenset((role.id, role.permissions.value) for role in guild.roles)

    def obstacle(self, source: GuildChannel, listener: GuildChannel) -> str | None:
        """Why the one may not feed the other."""
        source_flags, listener_flags = (self._flags.get(c.id, 0) for c in (source, listener))
        if (source_flags | listener_flags) & HIDDEN or places.missing_to_see(source):
            return "I can't see it"
        if source.nsfw and not listener.nsfw:
            return "it is age-restricted"
        if source_flags & ~listener_flags & SPOILER:
            return "it is marked for spoilers"
        is_vocal = isinstance(source, discord.VoiceChannel | discord.StageChannel)
        overwrites = self._overwrites(source), self._overwrites(listener)
        for right in (_VIEW, _HISTORY, *[_CONNECT] * is_vocal):
            if not _all_viewers_have(right, *overwrites, self._roles, self._guild_id):
                return "not everyone here can read it"
        return None

    def difference(self, channel: GuildChannel, present: GuildChannel) -> str | None:
        """Why two channels do not have the same readers."""
        return self.obstacle(channel, present) or (
            self.obstacle(present, channel) and "not all of its readers can read this channel"
        )

    def _overwrites(self, channel: GuildChannel) -> Overwrites:
        # The public `overwrites` takes a hundred times as long, and this runs for every post.
        listed = (each for each in channel._overwrites if each.id not in self._own)
        return frozenset((each.id, each.is_role(), each.allow, each.deny) for each in listed)


@lru_cache(maxsize=4096)
def _all_viewers_have(
    right: int, source: Overwrites, listener: Overwrites, roles: Roles, everyone: int
) -> bool:
    """Whether whoever can view the listener has a right in the source."""
    views, has = _Right(_VIEW, listener, everyone), _Right(right, source, everyone)
    granted = dict(roles)
    members = [None, *(key for key, is_role, _, _ in source | listener if not is_role)]
    # However many roles there are, together they can say only so many different things.
    says = {(views.say(None, granted.get(everyone, 0)), has.say(None, granted.get(everyone, 0)))}
    for role in {*_says_of_roles(views, has, granted, source | listener, everyone)}:
        says |= {(_either(a, role[0]), _either(b, role[1])) for a, b in says}
    return all(
        has.holds(about_right, member) or not views.holds(about_view, member)
        for (about_view, about_right), member in product(says, members)
    )


class _Right:
    """One right in one channel, decided in Discord's order."""

    def __init__(self, right: int, overwrites: Overwrites, everyone: int) -> None:
        self._right, self._everyone = right, everyone
        self._allowed = {key for key, _, allow, _ in overwrites if allow & right}
        self._denied = {key for key, _, _, deny in overwrites if deny & right}

    def say(self, role_id: int | None, rights: int) -> _Say:
        return _Say(bool(rights & self._right), role_id in self._allowed, role_id in self._denied)

    def holds(self, roles: _Say, member_id: int | None) -> bool:
        holds = roles.granted
        for overwrite in (self.say(self._everyone, 0), roles, self.say(member_id, 0)):
            holds = overwrite.allowed or (holds and not overwrite.denied)
        return holds


def _says_of_roles(
    views: _Right, has: _Right, granted: dict[int, int], overwrites: Overwrites, everyone: int
) -> Iterator[tuple[_Say, _Say]]:
    """Administrators can read everything, and so prove nothing either way."""
    for role_id in {*granted, *(key for key, is_role, _, _ in overwrites if is_role)} - {everyone}:
        if not (rights := granted.get(role_id, 0)) & _ADMINISTRATOR:
            yield views.say(role_id, rights), has.say(role_id, rights)


def _either(one: _Say, other: _Say) -> _Say:
    return _Say(*map(max, one, other))


class Sharing:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._flags: dict[int, int] = {}  # By channel.

    def watch_flags(self, client: discord.Client) -> None:
        """discord.py drops a text channel's flags, such as "spoilers", so they are read first."""
        parsers = client._connection.parsers
        for event in ("GUILD_CREATE", "CHANNEL_CREATE", "CHANNEL_UPDATE"):
            parsers[event] = partial(self._note_flags, parsers[event])

    def audiences(self, guild: discord.Guild) -> Audiences:
        return Audiences(guild, self._flags)

    def sources(self, place: GuildPlace) -> frozenset[int]:
        feeding = [key for key, obstacle in self.others(place).items() if obstacle is None]
        return frozenset([places.channel_id(place), *feeding])

    def others(self, place: GuildPlace) -> dict[int, str | None]:
        """For a shared channel, the server's other enabled ones, and why each does not feed it."""
        guild, listener = place.guild, place.guild.get_channel(places.channel_id(place))
        channel = self._engine.settings.enabled(places.channel_id(place))
        if not (channel and channel.shared and isinstance(listener, GuildChannel)):
            return {}
        audiences = self.audiences(guild)

        def obstacle(other: Channel) -> str | None:
            if not other.shared:
                return "it is not shared"
            source = guild.get_channel(other.id)
            if not isinstance(source, GuildChannel):
                return "I can't see it"
            return audiences.obstacle(source, listener)

        others = [
            c for c in self._engine.settings.channels(guild.id) if c.enabled and c.id != channel.id
        ]
        return {other.id: obstacle(other) for other in others}

    def _note_flags(self, parse: Callable[[Any], None], payload: dict[str, Any]) -> None:
        for channel in payload.get("channels", [payload]):
            self._flags.pop(int(channel["id"]), None)
            if channel.get("flags"):
                self._flags[int(channel["id"])] = channel["flags"]
        parse(payload)
