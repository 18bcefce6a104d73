"""The message menu's Sources: which words of a post came from which message."""

from contextlib import suppress
from functools import partial

import discord
from discord import app_commands

from shaney.bot import outbox, places
from shaney.bot.commands import confirm
from shaney.bot.commands.answers import defer, respond, respond_with_list
from shaney.bot.commands.log import record
from shaney.bot.commands.options import channels_in_scope
from shaney.bot.commands.rights import MODERATOR, Interaction, channels_allowed, has, require
from shaney.engine.posts import Source
from shaney.errors import ShaneyError
from shaney.models import Erasure, Message, Reason
from shaney.wording import counted

_MOST_CHOICES = 25
_LONGEST_LABEL = 90


@app_commands.context_menu(name="Sources")
@app_commands.guild_only()
@app_commands.guild_install()
async def sources(interaction: Interaction, post: discord.Message) -> None:
    bot, place = interaction.client.bot, require(interaction)
    if post.author.id != bot.id:
        raise ShaneyError("That works on my own posts.")
    await defer(interaction)
    if (found := await bot.engine.posts.sources_of(place.guild.id, post.id)) is None:
        raise ShaneyError("I have no record of that one. I keep a sentence's sources for 30 days.")
    readable = channels_allowed(interaction, "read_message_history")
    shown = [source for source in found if source.message.channel_id in readable]
    if not shown:
        await respond(interaction, "Its messages have been erased, or are where you cannot read.")
        return
    lines = [
        f"{number}. “{outbox.literal(s.words)}” from {_origin(s)}"
        for number, s in enumerate(shown, 1)
    ]
    view = _menu(interaction, post, shown) or discord.utils.MISSING
    await respond_with_list(interaction, "That post is made of:", lines, view=view)


def _origin(source: Source) -> str:
    message = source.message
    return "an imported file" if message.imported else places.link(message.place, message.id)


def _menu(
    interaction: Interaction, post: discord.Message, shown: list[Source]
) -> discord.ui.View | None:
    moderated = channels_allowed(interaction, MODERATOR) if has(interaction, MODERATOR) else ()
    choices = {
        f"{number}. {source.words}"[:_LONGEST_LABEL]: source.message
        for number, source in enumerate(shown, 1)
        if source.message.channel_id in moderated
    }
    if not (labels := list(choices)[:_MOST_CHOICES]):
        return None
    offer = partial(_offer_to_erase, post=post, messages=list(choices.values()))
    return confirm.menu(interaction, "Choose messages to erase", labels, MODERATOR, offer)


async def _offer_to_erase(
    choice: Interaction, post: discord.Message, messages: list[Message]
) -> confirm.Question:
    engine = choice.client.engine
    guilty = list({messages[at].id: messages[at] for at in confirm.chosen(choice)}.values())
    doomed = await engine.posts.with_copies(
        guilty, await channels_in_scope(choice, "server", MODERATOR)
    )
    counts = await engine.erasures.count_by_channel(doomed)

    async def erase(press: Interaction) -> str:
        for channel_id, count in counts.items():
            record(press, "Sources", f"erased {counted(count)}", channel_id)
        erased = await confirm.erase(press, Erasure(Reason.FORGET, doomed, press.guild_id))
        try:
            with suppress(discord.NotFound):
                await post.delete()
        except outbox.NETWORK_ERRORS as error:
            return f"{erased} I couldn't delete the post: {outbox.describe(error)}."
        return f"{erased} The post is deleted."

    copies = max(counts.total() - len(guilty), 0)
    noun = "copy" if copies == 1 else "copies"
    text = (
        f"Erase {counted(len(guilty))} and {copies:,} identical {noun} from what I know, for good, "
        "and delete my post? The messages stay in Discord."
    )
    return confirm.with_button(choice, text, MODERATOR, erase)
