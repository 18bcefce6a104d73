"""Who may hear what: a channel feeds another only if all who can read that one can read it.

It is decided anew for each post. Members are not known, so the proof covers every combination of
roles that one could hold. A bot's own role is no reader, since no person can hold it. A voice
channel may have guests, who can read nothing else.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import combinations, islice, pairwise, product
from typing import Any, NamedTuple

import discord

from shaney.bot import places
from shaney.bot.places import GuildChannel, GuildPlace
from shaney.engine import Engine
from shaney.models import Channel
from shaney.translation import Text, joined, tr

Rights = int  # Discord's bits.
Someone = tuple[str, ...]  # Mentions of a member and their roles. Empty for anyone with no role.

SPOILER = 1 << 21  # A channel's flags.
HIDDEN = 1 << 17
_VIEW = discord.Permissions(view_channel=True).value
_HISTORY = discord.Permissions(read_message_history=True).value
_CONNECT = discord.Permissions(connect=True).value
_ADMINISTRATOR = discord.Permissions(administrator=True).value


class _Access(NamedTuple):
    """A plain copy of a channel's permissions, which any thread may read."""

    needed: list[Rights]  # To read it.
    overwrites: dict[int, tuple[Rights, Rights]]  # What each role or member is allowed and denied.
    member_ids: set[int]


class _Effect(NamedTuple):
    """What a role or member does to one right in one channel."""

    granted: bool  # By a role's own rights.
    allowed: bool  # By the channel's overwrites.
    denied: bool


_Holder = tuple[_Effect, _Effect]  # On viewing the listener, and on a right in the source.
_Holders = tuple[_Holder, ...]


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

        known = self._engine.settings.channels(guild.id)
        return {each.id: obstacle(each) for each in known if each.enabled and each.id != channel.id}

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
        # Administrators can read everything, and so prove nothing either way.
        self._admin_roles = {key for key, rights in self._roles.items() if rights & _ADMINISTRATOR}
        self._alike_roles: dict[Rights, list[int]] = defaultdict(list)
        for role_id in self._roles.keys() - self._bot_roles - self._admin_roles - {guild.id}:
            self._alike_roles[self._roles[role_id] & (_VIEW | _HISTORY | _CONNECT)].append(role_id)

    def obstacle(self, source: GuildChannel, listener: GuildChannel) -> Text | None:
        """Why the source may not feed the listener, or None if it may."""
        source_flags, listener_flags = (self._flags.get(c.id, 0) for c in (source, listener))
        if (source_flags | listener_flags) & HIDDEN or places.missing(source):
            return tr("I can't see it.")
        if source.nsfw and not listener.nsfw:
            return tr("It is age-restricted.")
        if source_flags & ~listener_flags & SPOILER:
            return tr("It is marked for spoilers.")
        if isinstance(listener, discord.VoiceChannel):
            return tr("Guests of this voice channel could not read it.")
        outsider = self._outsider(self._access(source), self._access(listener))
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
        outsider = self._outsider(self._access(present), self._access(channel))
        return joined(tr("Not all of its readers can read this channel."), _named(outsider))

    async def bots_with_a_partial_view(self, channels: Iterable[GuildChannel]) -> list[int]:
        """The roles of other bots that can view one of some channels, but not read them all."""
        # Feeding is transitive, so if each channel of a ring may feed the next, all may feed all.
        ring = list(map(self._access, channels))
        pairs = [(one, other) for one, other in pairwise(ring + ring[:1]) if one != other]

        def has_partial_view(role_id: int) -> bool:
            return any(self._outsider(*pair, role_id) is not None for pair in pairs)

        others = sorted(self._bot_roles - {self._own_role_id})
        return await asyncio.to_thread(lambda: list(filter(has_partial_view, others)))

    def _access(self, channel: GuildChannel) -> _Access:
        # The public `overwrites` takes a hundred times as long, and this runs for every post.
        listed = [each for each in channel._overwrites if each.id != self._own_id]
        is_vocal = isinstance(channel, places.VocalChannel)
        return _Access(
            needed=[_VIEW, _HISTORY, _CONNECT] if is_vocal else [_VIEW, _HISTORY],
            overwrites={each.id: (each.allow, each.deny) for each in listed},
            member_ids={each.id for each in listed if not each.is_role()},
        )

    def _outsider(self, source: _Access, listener: _Access, *bot_roles: int) -> Someone | None:
        """Find a viewer of the listener who cannot read the source. Of bots, count only these."""
        named = source.overwrites.keys() | listener.overwrites.keys()
        member_ids = source.member_ids | listener.member_ids
        role_ids = (named - member_ids - self._bot_roles - {self._guild_id}).union(bot_roles)
        for alike in self._alike_roles.values():  # One stands for all that have no overwrite.
            role_ids.update(islice((each for each in alike if each not in named), 1))
        role_ids -= self._admin_roles

        def holder(key: int, right: Rights) -> _Holder:
            return self._effect(key, _VIEW, listener), self._effect(key, right, source)

        for right in source.needed:
            roles = {holder(key, right): f"<@&{key}>" for key in sorted(role_ids)}
            members = {holder(key, right): f"<@{key}>" for key in sorted(member_ids)}
            if found := _viewer_without(holder(self._guild_id, right), (*roles,), (*members,)):
                held, member = found
                return *(members[each] for each in member), *(roles[each] for each in held)
        return None

    def _effect(self, holder_id: int, right: Rights, channel: _Access) -> _Effect:
        granted = self._roles.get(holder_id, 0)
        allowed, denied = channel.overwrites.get(holder_id, (0, 0))
        return _Effect(bool(granted & right), bool(allowed & right), bool(denied & right))


def _named(outsider: Someone | None) -> Text | None:
    return tr("For one, {who} cannot.", who=" + ".join(outsider)) if outsider else None


@lru_cache(maxsize=4096)
def _viewer_without(
    everyone: _Holder, roles: _Holders, members: _Holders
) -> tuple[_Holders, _Holders] | None:
    """Find the fewest roles, and a member if need be, that view the listener but lack the right.

    Two roles are enough: one that lets them view, and one that denies them the right. Whoever
    holds more could give up the rest, and would still view and still lack it.
    """
    for role_count, member_count in sorted(product(range(3), range(2)), key=sum):
        for case in product(combinations(roles, role_count), combinations(members, member_count)):
            layers = [(everyone,), *case]
            viewing = [[on_view for on_view, _ in layer] for layer in layers]
            having = [[on_right for _, on_right in layer] for layer in layers]
            if _holds(viewing) and not _holds(having):
                return case
    return None


def _holds(layers: Sequence[Sequence[_Effect]]) -> bool:
    """Decide one right as Discord does: by @everyone, then by all roles, then by the member."""
    holds = any(effect.granted for layer in layers for effect in layer)
    for layer in layers:
        is_denied = any(effect.denied for effect in layer)
        holds = any(effect.allowed for effect in layer) or (holds and not is_denied)
    return holds
