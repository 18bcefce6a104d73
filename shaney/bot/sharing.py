"""Who may hear what: a channel feeds another only if all who can read that one can read it.

It is decided anew for each post. Members are not known, so the proof covers every combination of
roles that one could hold.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple

import discord

from shaney.bot import places
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.engine import Engine
from shaney.models import Channel

Rights = int  # Discord's bits.
Roles = frozenset[tuple[int, Rights]]  # Each one's id and rights.

SPOILER = 1 << 21  # A channel's flags.
HIDDEN = 1 << 17
_VIEW = discord.Permissions(view_channel=True).value
_HISTORY = discord.Permissions(read_message_history=True).value
_CONNECT = discord.Permissions(connect=True).value
_ADMINISTRATOR = discord.Permissions(administrator=True).value


class _Overwrite(NamedTuple):
    """What one channel allows and denies to one role or member."""

    id: int
    is_role: bool
    allowed: Rights
    denied: Rights


Overwrites = frozenset[_Overwrite]


class Sharing:
    """Tells which channels a channel speaks from."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._flags: dict[int, int] = {}  # By channel.

    def watch_flags(self, client: discord.Client) -> None:
        """Read channels' flags, such as "spoilers", before discord.py drops them."""
        parsers = client._connection.parsers
        for event in ("GUILD_CREATE", "CHANNEL_CREATE", "CHANNEL_UPDATE"):
            parsers[event] = partial(self._note_flags, parsers[event])

    def audiences(self, guild: discord.Guild) -> "Audiences":
        return Audiences(guild, self._flags)

    def sources(self, place: GuildPlace) -> frozenset[int]:
        """The ids of the channels that a place speaks from, its own among them."""
        feeding = [key for key, obstacle in self.others(place).items() if obstacle is None]
        return frozenset([places.channel_id(place), *feeding])

    def others(self, place: GuildPlace) -> dict[int, str | None]:
        """Map the server's other enabled channels to why each does not feed a shared one."""
        guild = place.guild
        listener = guild.get_channel(places.channel_id(place))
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


class Audiences:
    """Compares who can read the channels of one server, as it is at this moment."""

    def __init__(self, guild: discord.Guild, flags: dict[int, int]) -> None:
        self._guild_id = guild.id
        self._flags = flags
        own_role = guild.self_role
        self._own = {guild.me.id, own_role.id if own_role else 0}
        self._roles: Roles = frozenset((role.id, role.permissions.value) for role in guild.roles)

    def obstacle(self, source: GuildChannel, listener: GuildChannel) -> str | None:
        """Why the source may not feed the listener, or None if it may."""
        source_flags, listener_flags = (self._flags.get(c.id, 0) for c in (source, listener))
        if (source_flags | listener_flags) & HIDDEN or places.missing_to_see(source):
            return "I can't see it"
        if source.nsfw and not listener.nsfw:
            return "it is age-restricted"
        if source_flags & ~listener_flags & SPOILER:
            return "it is marked for spoilers"
        needed = [_VIEW, _HISTORY]
        if isinstance(source, places.VocalChannel):
            needed.append(_CONNECT)
        overwrites = self._overwrites(source), self._overwrites(listener)
        for right in needed:
            if not _all_viewers_have(right, *overwrites, self._roles, self._guild_id):
                return "not everyone here can read it"
        return None

    def difference(self, channel: GuildChannel, present: GuildChannel) -> str | None:
        """Why two channels do not have the same readers, or None if they have."""
        if obstacle := self.obstacle(channel, present):
            return obstacle
        if self.obstacle(present, channel):
            return "not all of its readers can read this channel"
        return None

    def _overwrites(self, channel: GuildChannel) -> Overwrites:
        # The public `overwrites` takes a hundred times as long, and this runs for every post.
        listed = (each for each in channel._overwrites if each.id not in self._own)
        return frozenset(
            _Overwrite(each.id, each.is_role(), each.allow, each.deny) for each in listed
        )


class _Effect(NamedTuple):
    """What some roles together do to one right in one channel."""

    granted: bool = False  # By the roles' own rights.
    allowed: bool = False  # By the channel's overwrites.
    denied: bool = False

    def combined_with(self, other: "_Effect") -> "_Effect":
        return _Effect(*map(max, self, other))


class _Right:
    """Decides one right in one channel, in the order that Discord does."""

    def __init__(self, right: Rights, overwrites: Overwrites, everyone_id: int) -> None:
        self._right = right
        self._everyone_id = everyone_id
        self._allowed = {each.id for each in overwrites if each.allowed & right}
        self._denied = {each.id for each in overwrites if each.denied & right}

    def effect(self, holder_id: int | None, rights: Rights = 0) -> _Effect:
        """The effect of one role or member, which has these rights in the whole server."""
        is_granted = bool(rights & self._right)
        return _Effect(is_granted, holder_id in self._allowed, holder_id in self._denied)

    def holds(self, of_roles: _Effect, member_id: int | None) -> bool:
        """Whether a member has the right, given the effect of all their roles."""
        holds = of_roles.granted
        for overwrite in (self.effect(self._everyone_id), of_roles, self.effect(member_id)):
            holds = overwrite.allowed or (holds and not overwrite.denied)
        return holds


@lru_cache(maxsize=4096)
def _all_viewers_have(
    right: Rights, source: Overwrites, listener: Overwrites, roles: Roles, everyone_id: int
) -> bool:
    """Whether whoever can view the listener has a right in the source."""
    viewing = _Right(_VIEW, listener, everyone_id)
    having = _Right(right, source, everyone_id)
    rights_of = {each.id: 0 for each in source | listener if each.is_role} | dict(roles)
    base = rights_of.pop(everyone_id, 0)
    # Administrators can read everything, and so prove nothing either way.
    of_one_role = {
        (viewing.effect(role_id, rights), having.effect(role_id, rights))
        for role_id, rights in rights_of.items()
        if not rights & _ADMINISTRATOR
    }
    # However many roles there are, together they can have only a few different effects.
    combinations = {(viewing.effect(None, base), having.effect(None, base))}
    for on_view, on_right in of_one_role:
        combinations |= {
            (view.combined_with(on_view), has.combined_with(on_right)) for view, has in combinations
        }
    member_ids = [None, *(each.id for each in source | listener if not each.is_role)]
    return all(
        having.holds(on_right, member_id) or not viewing.holds(on_view, member_id)
        for (on_view, on_right), member_id in product(combinations, member_ids)
    )
