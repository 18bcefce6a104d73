"""Looking back at Shaney's own posts: /best, and a post's Sources."""

import asyncio
from contextlib import suppress
from functools import partial

import discord
from discord import app_commands

from shaney.bot import outbox, places
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import MODERATOR, Context, Interaction, command
from shaney.bot.commands.play.quotes import Quotes, as_blocks
from shaney.clock import DAY
from shaney.engine.posts import Source
from shaney.errors import ShaneyError, user_error
from shaney.models import Erasure, Message, Post, Reason
from shaney.translation import Text, joined, lines, plural, tr, verbatim

SECONDS_TO_ANSWER = 1.5  # Discord gives a channel's messages out at five a second.
_BEST_SHOWN = 5
_MAX_LABEL_LENGTH = 90
_NO_RECORD = tr(
    "I have no record of that one. I keep a sentence's sources for 30 days, or for a year if it "
    "has a reaction. A round of `/guess` has none until its answer is out."
)
_STILL_CHECKING = tr(
    "I'm still checking the rest with Discord, and will add the quotes that I can."
)
_ONLY_LINKS = tr(
    "I give only the link where a post's sources have changed or cannot be checked, or where it "
    "could not be said to you now."
)


@command("My posts here with the most reactions", days="How far back to look; 30 if left out")
async def best(context: Context, days: app_commands.Range[int, 1, 365] = 30) -> None:
    """Answer in time with the quotes that are ready, and fill in any that take longer."""
    await context.defer()
    quotes = Quotes(context)
    looking = context.engine.tasks.spawn(_look_up_best(context, days, quotes))
    is_done, _ = await asyncio.wait([looking], timeout=SECONDS_TO_ANSWER)
    first = await _list_best(context, days, quotes, _ONLY_LINKS if is_done else _STILL_CHECKING)
    await context.respond(first)
    if not is_done:
        await asyncio.wait([looking])
        if not looking.cancelled():  # As it is when the bot stops.
            final = await _list_best(context, days, quotes, _ONLY_LINKS)
            if final != first:
                await context.revise(final)


async def _ranked(context: Context, days: int, limit: int = _BEST_SHOWN) -> list[Post]:
    here = {context.channel_id, context.place.id}
    return await context.engine.posts.best(here, context.engine.now() - days * DAY, limit)


async def _look_up_best(context: Context, days: int, quotes: Quotes) -> None:
    """Ask Discord what the list needs, with what matters most first."""
    if places.missing_to_read_history(context.place):
        return

    async def look_up_leaders() -> None:
        # One that turns out to be deleted makes way for the next.
        while lacking := list(filter(quotes.lacks, await _ranked(context, days))):
            await quotes.fetch(lacking)
        for post in await _ranked(context, days):
            await quotes.confirm(post)

    recounted = context.engine.posts.recounted(context.channel_id)
    with suppress(TimeoutError):
        async with asyncio.timeout(15):
            await look_up_leaders()
            # The runners-up may have got more reactions while the bot was down.
            contenders = await _ranked(context, days, 2 * _BEST_SHOWN)
            doubtful = [post for post in contenders if post.id not in recounted]
            if runners_up := list(filter(quotes.lacks, doubtful)):
                await quotes.fetch(runners_up)
                await look_up_leaders()
            recounted.update(post.id for post in contenders)


async def _list_best(context: Context, days: int, quotes: Quotes, if_unquoted: Text) -> Text:
    """Write the list as it stands. It ends with `if_unquoted` if any post has no quote."""
    if not (posts := await _ranked(context, days)):
        return plural(
            "None of my posts here has had a reaction in the last {count} day. "
            "React to those you like.",
            "None of my posts here has had a reaction in the last {count} days. "
            "React to those you like.",
            days,
        )
    found = await asyncio.gather(*map(quotes.of, posts))
    texts = {rank: words for rank, words in enumerate(found, 1) if words}
    heading = plural(
        "My best here in the last {count} day:", "My best here in the last {count} days:", days
    )
    ending = if_unquoted if len(texts) < len(posts) else None
    links = {}
    for rank, post in enumerate(posts, 1):
        link, count = f"{rank}. {places.link(post.place, post.id)}", post.reactions
        links[rank] = plural(
            "{link} with {count} reaction", "{link} with {count} reactions", count, link=link
        )
    unquoted = context.for_caller(lines(heading, *links.values(), ending))
    blocks = as_blocks(texts, outbox.MAX_POST_CHARS - len(unquoted))
    entries = [verbatim(context.for_caller(links[rank]) + blocks.get(rank, "")) for rank in links]
    return lines(heading, *entries, ending)


@app_commands.context_menu(name="Sources")
async def sources(interaction: Interaction, post: discord.Message) -> None:
    """Show which words of a post came from which message, and let a moderator erase those."""
    context = Context.of(interaction)
    guild_id = context.guild_id
    if post.author.id != context.bot.id:
        raise user_error("That works on my own posts.")
    await context.defer()
    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS_TO_ANSWER):
            await context.engine.posts.confirm_sources(guild_id, post.id)
    if (found := await context.engine.posts.sources_of(guild_id, post.id)) is None:
        raise ShaneyError(_NO_RECORD)
    readable = context.channels_allowed("read_message_history")
    if not (shown := [source for source in found if source.message.channel_id in readable]):
        raise user_error("Its messages have been erased, or are where you cannot read.")
    parts = [_describe(number, source) for number, source in enumerate(shown, 1)]
    moderated = context.channels_allowed(MODERATOR) if context.has(MODERATOR) else set()
    erasable = {
        f"{number}. {source.words}"[:_MAX_LABEL_LENGTH]: source.message
        for number, source in enumerate(shown, 1)
        if source.message.channel_id in moderated
    }
    hint, ask = tr("Choose messages to erase"), partial(_offer_to_erase, post)
    menu = buttons.menu(context, MODERATOR, hint, erasable, ask) if erasable else None
    await context.respond_with_list(tr("That post is made of:"), parts, view=menu)


def _describe(number: int, source: Source) -> Text:
    """Say where some words came from. A file can name anyone, so an import has no author."""
    message = source.message
    values = {"words": outbox.literal(source.words), "channel": f"<#{message.channel_id}>"}
    if message.imported:
        origin = tr("“{words}” from an imported file in {channel}", **values)
    else:
        link, author = places.link(message.place, message.id), f"<@{message.author_id}>"
        origin = tr(
            "“{words}” from {link} in {channel} by {author}", link=link, author=author, **values
        )
    return joined(verbatim(f"{number}."), origin)


async def _offer_to_erase(
    post: discord.Message, choice: Context, messages: list[Message]
) -> buttons.Question:
    """Ask whether to erase the chosen messages with their copies, and to delete the post."""
    chosen = list({each.id: each for each in messages}.values())  # One can give several parts.
    channel_ids = await choice.channels_in_scope("server", MODERATOR)
    with_copies = await choice.engine.posts.with_copies(chosen, channel_ids)
    counts = await choice.engine.erasures.count_by_channel(with_copies)

    async def erase_and_delete(press: Context) -> Text:
        for channel_id, count in counts.items():
            press.record("Sources", notices.erased(count), channel_id)
        erased = await buttons.erase(press, Erasure(Reason.FORGET, with_copies, press.guild_id))
        try:
            with suppress(discord.NotFound):
                await post.delete()
        except outbox.NETWORK_ERRORS as error:
            return joined(erased, tr("I couldn't delete the post."), outbox.describe(error))
        return joined(erased, tr("The post is deleted."))

    copies = max(counts.total() - len(chosen), 0)
    question = plural(
        "Erase {count} message from what I know, for good, and delete my post?",
        "Erase {count} messages from what I know, for good, and delete my post?",
        len(chosen),
    )
    more = plural("{count} identical copy goes too.", "{count} identical copies go too.", copies)
    text = joined(question, more, tr("The messages stay in Discord."))
    return buttons.Question(text, buttons.red_button(choice, MODERATOR, erase_and_delete))
