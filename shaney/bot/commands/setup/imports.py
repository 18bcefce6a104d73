"""/shaney import and link: learning from an exported chat, and offering members their part of it.

A file can be forged, so a member sees a sample first, and only they can accept.
"""

import textwrap
from functools import partial

import discord
from discord.app_commands import Choice, Range

from shaney.bot import outbox
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, Context, Interaction, command
from shaney.bot.speaking import Bot
from shaney.engine.uploads import Upload
from shaney.errors import ShaneyError, UnavailableError, user_error
from shaney.imports.importer import EVERY_CHAT, Findings
from shaney.imports.survey import ChoiceNeededError
from shaney.models import Erasure, PendingUpload
from shaney.text.cleaning import clean
from shaney.translation import Text, joined, lines, plural, tr, verbatim
from shaney.wording import LINK_HINT, import_summary

_NO_OFFER = tr("This offer is not for you, or is no longer open.")

_YOUR_CHOICES = tr(
    "I remix them like anything else said in this channel. If some are yours and you would rather "
    "I didn't, `/privacy optout` erases them, if the file has your Discord id or an admin `link`s "
    "them to you. A moderator can also `/shaney forget` them."
)


@command(
    "Add an exported chat to what I know here",
    ADMIN,
    file="From WhatsApp, Telegram, Messenger, Slack, IRC, Discord and more; a zip is fine",
    chat="Which conversation, if it holds several; * for all of them",
)
async def import_command(
    context: Context, file: discord.Attachment, chat: Range[str, 1, 200] | None = None
) -> None:
    channel = context.enabled_channel()
    board = notices.board(context.place)
    await context.defer()
    upload = Upload(file.filename, file.size, file.read, chat)
    try:
        found, quota_left = await context.engine.uploads.examine(channel, upload)
    except ChoiceNeededError as error:
        how = tr("Run this again with `chat:` and a name, or `{every}` for all.", every=EVERY_CHAT)
        heading = joined(_as_plain_text(context, error), how)
        await context.respond_with_list(heading, error.listing, are_literal=True)
        return
    except UnavailableError:
        raise
    except ShaneyError as error:
        await context.respond(joined(tr("Nothing was imported."), _as_plain_text(context, error)))
        return

    async def import_upload(press: Context) -> Text:
        amount = plural("about {count} message", "about {count} messages", found.messages)
        press.record("import", amount, channel.id)
        engine = press.engine
        pending = PendingUpload(press.id, press.guild_id, press.enabled_channel().id, board.id)
        report = await engine.uploads.take(pending, upload, partial(announce_upload, press.bot))
        engine.file_imported(channel.id, has_discord_ids=report.has_any_to_check)
        has_names = await engine.links.senders_in(channel.id)
        return lines(*import_summary(report.outcomes), LINK_HINT if has_names else None)

    question = _import_question(found, quota_left, channel.id)
    await buttons.confirm(context, question, ADMIN, import_upload, tr("Import"))


async def announce_upload(bot: Bot, written: PendingUpload) -> bool:
    place = bot.gateway.client_for(written.guild_id).get_partial_messageable(written.notice_to)
    heading = plural(
        "**An admin has imported {count} message of earlier chat here.**",
        "**An admin has imported {count} messages of earlier chat here.**",
        written.learned or 0,
    )
    words = bot.engine.settings.translated(written.guild_id, joined(heading, _YOUR_CHOICES))
    delivery = await outbox.post(place, words, nonce=written.id)  # So Discord drops a repeat.
    bot.posting.note(written.channel_id, delivery.failure)
    if delivery.may_have_arrived:
        raise UnavailableError(delivery.failure)
    return not delivery.failure


def _as_plain_text(context: Context, error: ShaneyError) -> Text:
    """Escape an error's message, since it may quote the file."""
    return verbatim(outbox.literal(context.for_caller(error.text)))


def _import_question(found: Findings, quota_left: int, channel_id: int) -> Text:
    names = outbox.literal(", ".join(found.chats)[:300])
    amount = plural(
        "I found about {count} message ({formats}).",
        "I found about {count} messages ({formats}).",
        found.messages,
        formats=", ".join(found.formats),
    )
    warning = tr(
        "**Their writers never saw my notice.** Import them only if they would not mind being "
        "remixed in {channel}, and wherever it is shared. I'll post a notice.",
        channel=f"<#{channel_id}>",
    )
    authorless = tr(
        "Opt-outs cannot reach the {count} that have no Discord author.", count=found.authorless
    )
    left_out = tr(
        "I'll leave out what is around the text, such as “{example}”. The operator can keep it, "
        "with `shaney import --format lines`.",
        example=outbox.literal(found.left_out),
    )
    return lines(
        joined(amount, tr("They are from: {chats}.", chats=names) if names else None),
        left_out if found.left_out else None,
        warning,
        authorless if found.authorless else None,
        tr("This server can then upload {count} more.", count=quota_left),
    )


@command(
    "Offer a member the messages that were imported here under a name",
    ADMIN,
    name="The sender's name in the imported chat",
    member="Whose messages they are. Leave it out to undo a link",
)
async def link(
    context: Context, name: Range[str, 1, 1000], member: discord.User | None = None
) -> None:
    await context.defer()
    links = context.engine.links
    sender = await links.find(context.channel_id, name)
    if sender is None:
        heading = tr(
            "Nothing here was imported under that name. If an older import's names are not "
            "suggested, type one exactly as the file has it, or import the file again."
        )
        names = [verbatim(each.name) for each in await links.senders_in(context.channel_id)]
        await context.respond_with_list(heading, names, are_literal=True)
    elif member is None:
        await links.undo(sender)
        context.record("link", tr("Undone."), context.channel_id)
        await context.respond(tr("That name is now linked to nobody, and offered to nobody."))
    elif member.bot:
        raise user_error("I imitate members, and learn nothing from bots, myself included.")
    elif sender.owner_id not in (None, member.id):
        raise user_error("Those messages belong to {who}.", who=f"<@{sender.owner_id}>")
    else:
        await links.offer(sender, member.id)
        context.record("link", verbatim(member.mention), context.channel_id)
        offer = tr(
            "{who}, an admin thinks that some messages imported here are yours. Only you can see "
            "them and accept.",
            who=member.mention,
        )
        button = buttons.public("link", context.for_server(tr("Have a look")), str(sender.id))
        await context.respond(offer, buttons.row(button), private=False)


@link.autocomplete("name")
async def _suggest_names(interaction: Interaction, typed: str) -> list[Choice[str]]:
    context = Context.of(interaction)
    known = await context.engine.links.senders_in(context.channel_id) if context.has(ADMIN) else []
    names = [each.name for each in known if typed.casefold() in each.name.casefold()]
    return [Choice(name=name, value=name) for name in names[: buttons.MAX_OPTIONS]]


@buttons.handler("link")
async def _show_offer(look: Context, key: str) -> None:
    await look.defer()
    links, user_id = look.engine.links, look.user.id
    known = await links.senders_in(look.channel_id)
    if not (sender := discord.utils.get(known, id=int(key), offered_to=user_id)):
        raise ShaneyError(_NO_OFFER)
    shown = await links.preview(sender)

    async def accept(press: Context) -> Text:
        if not await links.accept(sender, shown):
            return _NO_OFFER
        if (await press.engine.members.find(user_id)).opted_out:
            erased = await buttons.erase(press, Erasure.of_member(user_id))
            return joined(tr("You have opted out."), erased)
        return tr(
            "They are yours now. Try `/babble like:` on yourself. With `/privacy imitation "
            "allow:True`, you are in `/guess` and `/scene` too."
        )

    amount = plural(
        "**{count} message was imported under the name {name}:**",
        "**{count} messages were imported under the name {name}.** Among them:",
        shown.total,
        name=outbox.literal(sender.name),
    )
    samples = (textwrap.wrap(clean(text), width=120) for text in shown.samples)
    quoted = [verbatim(f"> {outbox.literal(sample[0])}") for sample in samples if sample]
    warning = tr(
        "A file can be forged, so accept only if you wrote them. They then count as yours, for "
        "`/privacy` and for any imitation that you allow."
    )
    await buttons.confirm(look, lines(amount, *quoted, warning), None, accept, tr("They are mine"))
