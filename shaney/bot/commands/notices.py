"""Notices that tell members that Shaney listens, and where their words may be heard."""

from collections.abc import Collection

import discord

from shaney.bot import places
from shaney.errors import user_error
from shaney.models import Channel
from shaney.translation import Text, joined, lines, plural, tr, verbatim

_MENTION_LENGTH = 25  # Characters in a mention, with the comma after it.
_INVITATION = tr("Mention me, or try `/babble about:pizza`.")
_CHOICES = tr(
    "Edits and deletes reach my copy. `/privacy optout` erases it, and stops me learning from you. "
    "More: `/privacy status`, `/help`."
)
NOW_SHARED = lines(
    tr(
        "**This channel now shares its voice.** What is said here, earlier messages included, may "
        "be remixed in this server's other shared channels whose readers can all read this one."
    ),
    _CHOICES,
)


def listening_here(channel: Channel, history: Text) -> Text:
    """Say that Shaney is on in one channel. `history` is about the earlier messages."""
    if channel.mode == "talk":
        talking = tr("**Shaney is on here.** I only talk, and keep nothing new.")
        return joined(talking, _INVITATION)
    ending = tr("I post nothing here.") if channel.mode == "listen" else _INVITATION
    return _listening(tr("**Shaney is listening here.**"), channel.shared, history, ending)


def listening_in(channel_ids: Collection[int], history: Text) -> Text:
    heading = tr("**Shaney is listening in {channels}.**", channels=mentions(channel_ids))
    return _listening(heading, True, history, _INVITATION)


def _listening(heading: Text, is_shared: bool, history: Text, ending: Text) -> Text:
    kept = tr(
        "I keep what you write, to me and in public threads too, encrypted, with author, time and "
        "a count of laughs."
    )
    use = tr("I remix it here only.")
    if is_shared:
        use = tr("I remix it there, and in other shared channels whose readers can all read it.")
    return lines(joined(heading, ending), joined(kept, use, history), _CHOICES)


def mentions(ids: Collection[int], room: int = 800, kind: str = "#") -> Text:
    """Mention as many channels, or roles, as fit in `room` characters, and count the rest."""
    shown = [f"<{kind}{each}>" for each in ids][: room // _MENTION_LENGTH]
    more = len(ids) - len(shown)
    listed = ", ".join(shown)
    return tr("{list} and {count} more", list=listed, count=more) if more else verbatim(listed)


def erased(count: int) -> Text:
    return plural("Erased {count} message.", "Erased {count} messages.", count)


def spread_over(channel_count: int) -> Text | None:
    if channel_count < 2:
        return None
    return plural("They are in {count} channel.", "They are in {count} channels.", channel_count)


def board(place: places.GuildPlace) -> places.GuildPlace:
    """The place where all readers will see a notice: the channel, or in a forum this thread."""
    channel = places.channel_of(place)
    found = place if isinstance(channel, discord.ForumChannel) else channel
    if missing := places.missing_to_post(found):
        raise user_error(
            "I need the {permission} permission here, to tell the members.", permission=missing
        )
    return found
