"""Who may hear what: a channel feeds another only if all who can read that one can read it.

It is decided anew for each post. Members are not known, so the proof covers every combination of
roles that one could hold. A bot's own role is no reader, since no person can hold it. A voice
channel may have guests, who can read nothing else.
"""

from collections.abc import Callable, Collection
from functools import lru_cache, partial
from itertools import permutations, product
from typing import Any, NamedTuple

import discord

from shaney.bot import places
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.engine import Engine
from shaney.models import Channel
from shaney.translation import Text, joined, tr

Rights = int  # Discord's bits.
Roles = frozenset[tuple[int, Rights]]  # Each one's id and rights.
Someone = tuple[str, ...]  # Mentions of a member and their roles. Empty for anyone with no role.

SPOILER = 1 << 21  # A channel's flags.
HIDDEN = 1 << 17
_VIEW = discord.Permissions(view_channel=True).value
_HISTORY = discord.Permissions(read_message_history=True).value
_CONNECT = discord.Permissions(connect=True).value
_ADMINISTRATOR = discord.Permissions(administrator=True).value


class _Overwrite(NamedTuple):
    id: int
    is_role: bool
    allowed: Rights
    denied: Rights


Overwrites = frozenset[_Overwrite]


class Sharing:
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
        feeding = [key for key, obstacle in self.others(place).items() if obstacle is None]
        return frozenset([places.channel_id(place), *feeding])

    def others(self, place: GuildPlace) -> dict[int, Text | None]:
        """Map the server's other enabled channels to why each does not feed a shared one."""
        guild = place.guild
        listener = guild.get_channel(places.channel_id(place))
        channel = self._engine.settings.enabled(places.channel_id(place))
        if not (channel and channel.shared and isinstance(listener, GuildChannel)):
            return {}
        audiences = self.audiences(guild)

        def obstacle(other: Channel) -> Text | None:
            if not other.shared:
                return tr("It is not shared.")
            source = guild.get_channel(other.id)
            if not isinstance(source, GuildChannel):
                return tr("I can't see it.")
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
    def __init__(self, guild: discord.Guild, flags: dict[int, int]) -> None:
        self._guild_id = guild.id
        self._flags = flags
        self._own_id = guild.me.id
        self._roles = {role.id: role.permissions.value for role in guild.roles}
        self._bot_roles = {role.id for role in guild.roles if role.is_bot_managed()}
        self._own_role_id = guild.self_role.id if guild.self_role else None

    def obstacle(self, source: GuildChannel, listener: GuildChannel) -> Text | None:
        """Why the source may not feed the listener, or None if it may."""
        source_flags, listener_flags = (self._flags.get(c.id, 0) for c in (source, listener))
        if (source_flags | listener_flags) & HIDDEN or places.missing_to_see(source):
            return tr("I can't see it.")
        if source.nsfw and not listener.nsfw:
            return tr("It is age-restricted.")
        if source_flags & ~listener_flags & SPOILER:
            return tr("It is marked for spoilers.")
        if isinstance(listener, discord.VoiceChannel):
            return tr("Guests of this voice channel could not read it.")
        outsider = self._outsider(source, listener, leaving_out=self._bot_roles)
        if outsider is None:
            return None
        return joined(tr("Not everyone here can read it."), _named(outsider))

    def difference(self, channel: GuildChannel, present: GuildChannel) -> Text | None:
        """Why two channels do not have the same readers, or None if they have."""
        if obstacle := self.obstacle(channel, present):
            return obstacle
        if isinstance(channel, discord.VoiceChannel):
            return tr("A voice channel's guests could not read this channel.")
        if not self.obstacle(present, channel):
            return None
        outsider = self._outsider(present, channel, leaving_out=self._bot_roles)
        return joined(tr("Not all of its readers can read this channel."), _named(outsider))

    def bots_with_a_partial_view(self, channels: Collection[GuildChannel]) -> list[int]:
        """The roles of other bots that can view one of some channels, but not read them all."""
        # Channels that are set up alike need only be compared once.
        kinds = {(self._overwrites(each), each.type): each for each in channels}.values()
        return [
            role_id
            for role_id in sorted(self._bot_roles)
            if role_id != self._own_role_id
            and any(
                self._outsider(*pair, leaving_out=self._bot_roles - {role_id})
                for pair in permutations(kinds, 2)
            )
        ]

    def _outsider(
        self, source: GuildChannel, listener: GuildChannel, leaving_out: Collection[int]
    ) -> Someone | None:
        """Find someone who could view the listener but not read the source, without some roles."""
        needed = [_VIEW, _HISTORY]
        if isinstance(source, places.VocalChannel):
            needed.append(_CONNECT)
        roles = frozenset(role for role in self._roles.items() if role[0] not in leaving_out)
        overwrites = self._overwrites(source, leaving_out), self._overwrites(listener, leaving_out)
        for right in needed:
            outsider = _viewer_without(right, *overwrites, roles, self._guild_id)
            if outsider is not None:
                return outsider
        return None

    def _overwrites(self, channel: GuildChannel, leaving_out: Collection[int] = ()) -> Overwrites:
        # The public `overwrites` takes a hundred times as long, and this runs for every post.
        return frozenset(
            _Overwrite(each.id, each.is_role(), each.allow, each.deny)
            for each in channel._overwrites
            if each.id != self._own_id and each.id not in leaving_out
        )


def _named(outsider: Someone | None) -> Text | None:
    return tr("For one, {who} cannot.", who=" + ".join(outsider)) if outsider else None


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
def _viewer_without(
    right: Rights, source: Overwrites, listener: Overwrites, roles: Roles, everyone_id: int
) -> Someone | None:
    """Find someone who can view the listener but lacks a right in the source, if anyone could."""
    viewing = _Right(_VIEW, listener, everyone_id)
    having = _Right(right, source, everyone_id)
    rights_of = {each.id: 0 for each in source | listener if each.is_role} | dict(roles)
    base = rights_of.pop(everyone_id, 0)
    # Administrators can read everything, and so prove nothing either way.
    of_one_role = {
        (viewing.effect(role_id, rights), having.effect(role_id, rights)): role_id
        for role_id, rights in sorted(rights_of.items())
        if not rights & _ADMINISTRATOR
    }
    # However many roles there are, together they can have only a few different effects.
    # Each of those is kept with the fewest roles that have it.
    combinations: dict[tuple[_Effect, _Effect], Someone] = {
        (viewing.effect(None, base), having.effect(None, base)): ()
    }
    for (on_view, on_right), role_id in of_one_role.items():
        for (view, has), held in list(combinations.items()):
            effects = view.combined_with(on_view), has.combined_with(on_right)
            if effects not in combinations or len(held) + 1 < len(combinations[effects]):
                combinations[effects] = (*held, f"<@&{role_id}>")
    member_ids = [None, *sorted(each.id for each in source | listener if not each.is_role)]
    outsiders = [
        (f"<@{member_id}>", *held) if member_id else held
        for ((on_view, on_right), held), member_id in product(combinations.items(), member_ids)
        if viewing.holds(on_view, member_id) and not having.holds(on_right, member_id)
    ]
    return min(outsiders, key=len, default=None)
