"""Finding, in an export of Discord, the messages that called the bot."""

import re
from collections.abc import Iterable

from shaney.imports.formats import discord_exporter
from shaney.imports.options import Format
from shaney.imports.records import Record
from shaney.models import Identity
from shaney.text.calling import without_name

DISCORD_FORMATS = (*discord_exporter.FORMATS, Format.DISCORD_PACKAGE)


class Calls:
    """A detector of the records that mention the bot, name it, or reply to one of its posts."""

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        names = "|".join(map(re.escape, identity.names))
        self._mention = re.compile(
            rf"<@!?{identity.user_id}>|<@&{identity.role_id}>|@(?i:{names})(?!\w)"
        )
        self._post_ids: set[str] = set()

    def note_posts(self, by_bots: Iterable[Record]) -> None:
        """Remember the bot's own posts, since a reply to a command's answer mentions nobody."""
        own = str(self._identity.user_id)
        self._post_ids.update(
            str(post.id) for post in by_bots if post.id and str(post.author) == own
        )

    def said_to_bot(self, record: Record) -> str | None:
        """Return what a record tells the bot, less its name, or None if it does not call it."""
        if rest := without_name(record.text, self._identity.names):
            return rest
        is_mention = self._mention.search(record.mentions or record.text)
        is_reply = str(record.reply_to) in self._post_ids
        return record.text if is_mention or is_reply else None
