"""Who may hear what, judged by discord.py's own permission code."""

from itertools import combinations, permutations
from random import Random

import discord
import pytest

from shaney.bot.sharing import Audiences
from tests.loopback.world import ADMIN, BOT, TEXT, VOICE, member, user

RIGHTS = ["view_channel", "read_message_history", "connect"]
GUILD, ROLES, PEOPLE = 1, [11, 12, 13], [21, 22, 23]


def some_rights(rng, chance):
    return discord.Permissions(**{name: rng.random() < chance for name in RIGHTS})


def random_channel(rng, channel_id):
    def overwrite(target):
        allow, deny = some_rights(rng, 0.4).value, some_rights(rng, 0.3).value
        return {"id": target, "type": int(target in PEOPLE), "allow": allow, "deny": deny & ~allow}

    targets = [target for target in [GUILD, *ROLES, *PEOPLE[:2]] if rng.random() < 0.25]
    sees = {"id": BOT, "type": 1, "allow": discord.Permissions(view_channel=True).value, "deny": 0}
    return {
        "id": channel_id,
        "type": rng.choice([TEXT, TEXT, VOICE]),
        "name": "room",
        "position": 0,
        "bitrate": 0,
        "user_limit": 0,
        "permission_overwrites": [*map(overwrite, targets), sees],
    }


def random_server(rng, bot_roles=()):
    state = discord.Client(intents=discord.Intents(guilds=True))._connection
    state.user = discord.ClientUser(state=state, data=user(BOT))
    roles = {GUILD: some_rights(rng, 0.8), **{role: some_rights(rng, 0.3) for role in ROLES}}
    roles[ROLES[-1]].administrator = rng.random() < 0.2
    data = {
        "id": GUILD,
        "owner_id": ADMIN,
        "roles": [{"id": key, "name": "role", "permissions": r.value} for key, r in roles.items()],
        "channels": [random_channel(rng, channel_id) for channel_id in range(100, 106)],
        "members": [member(BOT)],
    }
    for role in data["roles"]:
        if role["id"] in bot_roles:
            role["tags"] = {"bot_id": role["id"] + 100}
    guild = discord.Guild(data=data, state=state)
    everyone = [
        discord.Member(data=member(person, roles=held), guild=guild, state=state)
        for person in PEOPLE
        for count in range(len(ROLES) + 1)
        for held in combinations(ROLES, count)
    ]
    return guild, everyone


def can_read(person, channel):
    granted = channel.permissions_for(person)
    can_enter = granted.connect or channel.type != discord.ChannelType.voice
    return granted.view_channel and granted.read_message_history and can_enter


@pytest.mark.parametrize("seed", range(3))
def test_a_channel_feeds_another_exactly_if_all_its_readers_can_read_it(seed):
    rng, verdicts = Random(seed), []
    for _ in range(60):
        guild, everyone = random_server(rng)
        audiences = Audiences(guild, {})
        readers = {
            c: {at for at, p in enumerate(everyone) if can_read(p, c)} for c in guild.channels
        }
        for listener in guild.channels:
            viewers = {
                at for at, p in enumerate(everyone) if listener.permissions_for(p).view_channel
            }
            for source in guild.channels:
                verdicts.append(audiences.obstacle(source, listener) is None)
                has_guests = listener.type == discord.ChannelType.voice
                assert verdicts[-1] == (viewers <= readers[source] and not has_guests)
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9


async def test_a_bot_is_named_exactly_if_it_could_view_one_channel_and_not_read_another():
    rng, bot_roles, verdicts = Random(1), ROLES[1:], []
    for _ in range(60):
        guild, everyone = random_server(rng, bot_roles)
        for channels in [rng.sample(guild.channels, count) for count in (1, 2, 2, 3, 4)]:
            named = await Audiences(guild, {}).bots_with_a_partial_view(channels)
            for role_id, other_id in permutations(bot_roles):
                verdicts.append(role_id in named)
                assert verdicts[-1] == any(
                    listener.permissions_for(person).view_channel and not can_read(person, source)
                    for source, listener in permutations(channels, 2)
                    if (source.type, source.overwrites) != (listener.type, listener.overwrites)
                    for person in everyone
                    if not person.get_role(other_id)
                )
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9
