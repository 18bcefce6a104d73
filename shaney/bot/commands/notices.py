"""Notices that tell members that Shaney listens, and where their words may be heard."""

from collections.abc import Collection

import discord

from shaney.bot import places
from shaney.bot.places import GuildPlace
from shaney.errors import ShaneyError
from shaney.models import Mode

_MENTION_LENGTH = 25  # Characters in a mention, with the comma after it.
_HERE_ONLY = "here only"
_SHARED = "there, and in this server's other shared channels whose readers can all read it"
_INVITATION = "Mention me, or try `/help`."
_CHOICES = (
    "\nEditing or deleting a message changes my copy too. `/privacy optout` erases all of yours "
    "and stops me learning from you; `/privacy status` tells you more."
)
NOW_SHARED = (
    "**This channel now shares its voice.** What is said here, earlier messages included, may be "
    f"remixed in this server's other shared channels whose readers can all read this one.{_CHOICES}"
)


def listening(where: str, is_shared: bool, history: str, mode: Mode = "both") -> str:
    """The notice that Shaney is on. `history` is a sentence about the earlier messages."""
    if mode == "talk":
        return f"**Shaney is on {where}.** I only talk, and keep nothing new. {_INVITATION}"
    invitation = "I post nothing here." if mode == "listen" else _INVITATION
    return (
        f"**Shaney is listening {where}.** I keep the text of each message, in public threads too, "
        "encrypted, with its author, its time and a count of its laughs. That includes what you "
        "say to me. I remix it into new sentences "
        f"{_SHARED if is_shared else _HERE_ONLY}. {history}{invitation}{_CHOICES}"
    )


def mentions(ids: Collection[int], room: int = 1100, kind: str = "#") -> str:
    """Mention as many channels, or roles, as fit in `room` characters, and count the rest."""
    shown = [f"<{kind}{each}>" for each in ids][: room // _MENTION_LENGTH]
    more = len(ids) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def board(place: GuildPlace) -> GuildPlace:
    """The place where all readers will see a notice: the channel, or in a forum this thread."""
    channel = places.channel_of(place)
    found = place if isinstance(channel, discord.ForumChannel) else channel
    if missing := places.missing_to_post(found):
        raise ShaneyError(f"I need {missing} here, to tell the members.")
    return found
