"""/privacy: each member's say over their own words. Every answer is private."""

import io
from contextlib import suppress

import discord
from discord import app_commands

from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import Context, command
from shaney.bot.commands.play import performing
from shaney.errors import StorageError
from shaney.models import Erasure, Selection
from shaney.translation import Text, joined, lines, plural, tr

_POLICY = tr(
    "**Privacy policy.** In channels where an admin enabled me, I keep each message's text, "
    "encrypted, with its author, place and time, and how many laughing reactions it has, but "
    "never whose. That includes what you say to me. Links, mentions, code, quotes, spoilers, phone "
    "numbers and the like are dropped first. The text is used only to make new sentences in the "
    "same channel or, if an admin has shared it, in others whose readers can all read it. It "
    "stays until you edit or delete it, a moderator erases it, or the channel's retention ends.\n"
    "`/privacy export` gives you a copy, and `/privacy optout` erases it all. To report a "
    "problem, tell this server's admins or whoever hosts me."
)


@command("What is kept of yours, and the privacy policy")
async def status(context: Context) -> None:
    await context.defer()
    member = await context.engine.members.find(context.user.id)
    choices = joined(
        await _describe_kept(context),
        tr("You have opted out.") if member.opted_out else tr("I learn from you."),
        tr("Imitation by others is on.") if member.imitation else tr("Imitation by others is off."),
    )
    url = context.bot.privacy_policy_url
    in_full = tr("The whole policy is at <{url}>.", url=url) if url else None
    await context.respond(joined(choices, lines(_POLICY, in_full), separator="\n\n"))


@command("Erase all your messages, in every server, and stop learning from you")
async def optout(context: Context) -> None:
    async def opt_out(press: Context) -> Text:
        erased = await buttons.erase(press, Erasure.of_member(press.user.id))
        return joined(erased, tr("I won't learn from you unless you `/privacy optin`."))

    await context.defer()
    question = tr("Erase all your messages, for good, and stop learning from you?")
    with suppress(StorageError):
        question = joined(await _describe_kept(context), question)
    await buttons.confirm(context, question, None, opt_out)


@command("Let Shaney learn from your new messages again")
async def optin(context: Context) -> None:
    context.engine.members.opt_in(context.user.id, context.id)
    await context.respond_once_saved(tr("I'll learn from what you write from now on."))


@command("Get a file of all that is kept of yours")
async def export(context: Context) -> None:
    await context.defer()
    parts = await context.engine.members.export(context.user.id)
    if not parts:
        await context.respond(tr("I keep no messages of yours."))
    for n, part in enumerate(parts, 1):
        text = tr(
            "All that I keep of yours, a message a line (file {number} of {total}).",
            number=n,
            total=len(parts),
        )
        await context.respond(text, file=discord.File(io.BytesIO(part), f"shaney-export-{n}.jsonl"))


@command(
    "Choose whether others may have Shaney imitate you",
    allow="True lets others use /guess, /scene and /babble like: on you, and ask me about you",
)
async def imitation(context: Context, allow: bool) -> None:
    await performing.choose_imitation(context, allowed=allow)


async def _describe_kept(context: Context) -> Text:
    theirs = Selection(author_id=context.user.id)
    counts = await context.engine.erasures.count_by_channel(theirs)
    total = counts.total()
    kept = plural("I keep {count} message of yours.", "I keep {count} messages of yours.", total)
    return joined(kept, notices.spread_over(len(counts)))


group = app_commands.Group(
    name="privacy",
    description="See and control what Shaney keeps of yours",
    allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
)
for subcommand in (status, optout, optin, export, imitation):
    group.add_command(subcommand)
