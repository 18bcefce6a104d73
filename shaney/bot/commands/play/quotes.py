"""Quoting Shaney's own posts. Their words are fetched from Discord each time, and never stored.

To quote a post is to say it again, so it is quoted only if it is known that it could still be said.
"""

import asyncio
import re
from collections.abc import Sequence

import discord

from shaney.bot import outbox
from shaney.bot.commands.context import Context
from shaney.models import Post
from shaney.text.patterns import CUSTOM_EMOJI

# An imitation starts with a label, in any language. So does an opening, but bold type follows that.
_IMITATION = re.compile(r"\[.*\]\n(?!\*\*.*[^:]\*\* )")
_OWN_MARKUP = re.compile(r"\\([^\w\s]|_)|\*\*")  # An escaped mark, or bold type.
_SHOWN_AS_IS = re.compile(f"({CUSTOM_EMOJI})")
_UNBREAKABLE = re.compile(rf"{_SHOWN_AS_IS.pattern}|\\.|\n> |.")


class Quotes:
    """Gathers the words of some posts, and tells which of them one caller may be shown."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._engine = context.engine
        self._words: dict[int, str] = {}  # By post. Empty if Discord did not give them.
        self._imitation_ids: set[int] = set()

    def lacks(self, post: Post) -> bool:
        """Whether Discord has yet to answer for a post."""
        return post.id not in self._words

    async def fetch(self, posts: Sequence[Post]) -> None:
        """Ask Discord for some posts, which also brings their counts of reactions up to date."""

        async def fetch_one(post: Post) -> None:
            found = await self._context.interaction.client.recount_reactions(post.place.id, post.id)
            self._words[post.id] = _words_of(found) if found else ""
            if found and _IMITATION.match(found.content):
                self._imitation_ids.add(post.id)

        await asyncio.gather(*map(fetch_one, posts))

    async def confirm(self, post: Post) -> None:
        """Ask Discord about a post's source messages, if that could earn it a quote."""
        if await self._may_quote(post):
            await self._engine.posts.confirm_sources(post.place.guild_id, post.id)

    async def of(self, post: Post) -> str | None:
        """Return a post's words as plain text, or None if they must not be shown."""
        # Unseen sources are checked first, as confirming one may bring an edit to the store.
        posts = self._engine.posts
        if self.lacks(post) or await posts.unseen_sources(post.place.guild_id, post.id):
            return None
        return self._words[post.id] if await self._may_quote(post) else None

    async def _may_quote(self, post: Post) -> bool:
        """Whether the post may be quoted, judging by stored data."""
        context = self._context
        words = self._words.get(post.id)
        readable = context.channels_allowed("read_message_history")
        if not words or context.channel_id not in readable:
            return False
        channel_ids = readable & context.bot.sharing.sources(context.place)
        authors = await self._engine.posts.authors_if_intact(context.guild_id, post.id, channel_ids)
        if authors is None:
            return False
        others = set(authors) - {context.user.id}
        is_imitation = post.id in self._imitation_ids
        if is_imitation and not await self._engine.members.all_allow_imitation(others):
            return False
        is_blocked = context.blocklist.found_in(words)
        return not is_blocked and context.bot.gateway.is_connected(context.guild_id)


def as_blocks(texts: dict[int, str], room: int) -> dict[int, str]:
    """Make a block quote of each text. They share `room` characters, and the longest are cut."""
    blocks = {key: _as_block(text) for key, text in texts.items()}
    shortest_first = sorted(blocks, key=lambda key: len(blocks[key]))
    for done, key in enumerate(shortest_first):
        blocks[key] = _shortened(blocks[key], room // (len(blocks) - done))
        room -= len(blocks[key])
    return blocks


def _words_of(post: discord.Message) -> str:
    """Return what a post says, without its markup. A poster has its sentence as alt text."""
    if post.content:
        return _OWN_MARKUP.sub(lambda found: found[1] or "", post.content)
    return "\n".join(each.description for each in post.attachments if each.description)


def _as_block(text: str) -> str:
    lines = []
    for line in filter(str.strip, text.splitlines()):
        pieces = _SHOWN_AS_IS.split(line)
        pieces[::2] = [" ".join(map(outbox.literal, each.split(" "))) for each in pieces[::2]]
        lines.append(f"\n> {''.join(pieces)}")
    return "".join(lines)


def _shortened(block: str, limit: int) -> str:
    """Cut a block quote to a length, but not within an emoji or an escape."""
    if len(block) <= limit:
        return block
    ends = [found.end() for found in _UNBREAKABLE.finditer(block) if found.end() < limit]
    return f"{block[: ends[-1]]}…"
