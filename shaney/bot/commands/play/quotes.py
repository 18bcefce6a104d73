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
_LABEL = re.compile(r"\[.*\]\n")
_OPENING = re.compile(r"\[.*\]\n\*\*.*[^:]\*\* ")
_OWN_MARKUP = re.compile(r"\\([^\w\s]|_)|\*\*")  # An escaped mark, or bold type.
_SHOWN_AS_IS = re.compile(f"({CUSTOM_EMOJI})")
_UNBREAKABLE = re.compile(rf"{_SHOWN_AS_IS.pattern}|\\.|\n> |.")


class Quotes:
    """Gathers the words of some posts, and tells which of them one caller may be shown."""

    def __init__(self, context: Context, *known: discord.Message) -> None:
        self._context = context
        self._engine = context.engine
        # By id. One that Discord did not give is None.
        self._fetched: dict[int, discord.Message | None] = {post.id: post for post in known}

    def lacks(self, post: Post) -> bool:
        return post.id not in self._fetched

    async def fetch(self, posts: Sequence[Post]) -> None:
        """Ask Discord for some posts, which also brings their counts of reactions up to date."""
        recount = self._context.interaction.client.recount_reactions

        async def fetch_one(post: Post) -> None:
            self._fetched[post.id] = await recount(post.place.id, post.id)

        await asyncio.gather(*map(fetch_one, posts))

    async def confirm(self, post: Post) -> None:
        """Ask Discord about a post's source messages, if that could earn it a quote."""
        if await self._words_if_fit(post):
            await self._engine.posts.confirm_sources(post.place.guild_id, post.id)

    async def of(self, post: Post) -> str | None:
        """Return a post's words as plain text, or None if they must not be shown."""
        # Unseen sources are checked first, as confirming one may bring an edit to the store.
        posts = self._engine.posts
        if self.lacks(post) or await posts.unseen_sources(post.place.guild_id, post.id):
            return None
        return await self._words_if_fit(post)

    async def _words_if_fit(self, post: Post) -> str | None:
        """Return a post's words if they may be quoted, judging by stored data."""
        context, members = self._context, self._engine.members
        found = self._fetched.get(post.id)
        readable = context.channels_allowed("read_message_history")
        if not found or context.channel_id not in readable:
            return None
        channel_ids = readable & context.bot.sharing.sources(context.place)
        authors = await self._engine.posts.authors_if_intact(context.guild_id, post.id, channel_ids)
        if authors is None:
            return None
        portrayed = authors if is_labelled(found) else set()
        if (subject_id := await self._engine.posts.subject_of(post.id)) is not None:
            portrayed.add(subject_id)
        if _OPENING.match(found.content):
            command = found.interaction_metadata
            if not command or await members.has_opted_out(command.user.id, since=post.id):
                return None
        elif not await members.all_allow_imitation(portrayed - {context.user.id}):
            return None
        words = _words_of(found)
        is_connected = context.bot.gateway.is_connected(context.guild_id)
        return words if is_connected and not context.blocklist.found_in(words) else None


def is_labelled(post: discord.Message) -> bool:
    return bool(_LABEL.match(post.content))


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
