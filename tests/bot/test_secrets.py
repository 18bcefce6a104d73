"""Secrets in other languages, from a member's message to the bot's post."""

import pytest

from shaney.engine import changes
from tests.loopback.world import OTHER_MEMBER
from tests.shared import CHAT

# Each announcement is followed by enough about its secret to be recombined.
ANNOUNCEMENTS = ["das WLAN-Passwort ist", "la contraseña del wifi es", "비밀번호는"]


def telling(announcement):
    return [f"{announcement} rutabaga {line.rstrip('.!?')}" for line in CHAT[:6]]


async def test_a_password_is_never_stored(room, host):
    chat = [line for announcement in ANNOUNCEMENTS for line in telling(announcement)[:1]]
    await host.enable(
        room, [*chat, "ich habe mein Passwort vergessen", "网卡是00:1A:2B:3C:4D:5E没错"]
    )
    assert await host.stored(room) == ["ich habe mein Passwort vergessen", "网卡是 没错"]


@pytest.mark.parametrize(("opening", "is_said"), [("das Passwort ist", False), ("das ist", True)])
async def test_what_an_earlier_version_stored_obeys_when_it_speaks(
    discord, room, host, monkeypatch, opening, is_said
):
    with monkeypatch.context() as earlier:
        earlier.setattr(changes, "clean_messages", lambda texts, _: texts)  # As version 0.2.0 did.
        await host.enable(room)
        for line in telling(opening):
            discord.say(room, line)
            discord.say(room, line, by=OTHER_MEMBER)
        assert set(telling(opening)) <= set(await host.stored(room))
    await host.restart()
    await host.caught_up(room)
    assert set(telling(opening)) <= set(await host.stored(room))
    assert ("rutabaga" in await host.says(room, "rutabaga")) is is_said
