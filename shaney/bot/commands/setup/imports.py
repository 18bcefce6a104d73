"""/shaney import: learning from an exported chat."""

from functools import partial

import discord
from discord.app_commands import Range

from shaney.bot import outbox
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, Context, command
from shaney.bot.speaking import Bot
from shaney.engine.uploads import Upload
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.survey import ChoiceNeededError
from shaney.imports.upload import EVERY_CHAT, Findings
from shaney.models import PendingUpload
from shaney.translation import Text, joined, lines, plural, tr, verbatim
from shaney.wording import LINK_HINT, import_summary

_ROOM_FOR_CHAT_NAMES = 300  # Characters.


@command(
    "Add an exported chat to what I know here",
    ADMIN,
    file="From WhatsApp, Telegram, Messenger, Slack, IRC, Discord and more; a zip is fine",
    chat="Which conversation, if it holds several; * for all of them",
)
async def import_command(
    context: Context,
    file: discord.Attachment,
    chat: Range[str, 1, 200] | None = None,
) -> None:
    channel = context.enabled_channel()
    board = notices.board(context.place)
    await context.defer()
    upload = Upload(file.filename, file.size, file.read, chat)
    try:
        found, quota_left = await context.engine.uploads.examine(channel, upload)
    except ChoiceNeededError as error:
        advice = tr(
            "Run this again with `chat:` and a name, or `{every}` for all.", every=EVERY_CHAT
        )
        heading = joined(_as_plain_text(context, error), advice)
        await context.respond_with_list(heading, error.listing, are_literal=True)
        return
    except UnavailableError:
        raise
    except ShaneyError as error:
        await context.respond(joined(tr("Nothing was imported."), _as_plain_text(context, error)))
        return

    async def import_upload(press: Context) -> Text:
        press.record(
            "import",
            plural("about {count} message", "about {count} messages", found.messages),
            channel.id,
        )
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
    notice = joined(
        plural(
            "**An admin has imported {count} message of earlier chat here.**",
            "**An admin has imported {count} messages of earlier chat here.**",
            written.learned or 0,
        ),
        tr(
            "I remix them like anything else said in this channel. If some are yours and you would "
            "rather I didn't, `/privacy optout` erases them, if the file has your Discord id or an "
            "admin `link`s them to you. A moderator can also `/shaney forget` them."
        ),
    )
    words = bot.engine.settings.translated(written.guild_id, notice)
    delivery = await outbox.post(place, words, nonce=written.id)  # So Discord drops a repeat.
    bot.posting.note(written.channel_id, delivery.failure)
    if delivery.may_have_arrived:
        raise UnavailableError(delivery.failure)
    return not delivery.failure


def _as_plain_text(context: Context, error: ShaneyError) -> Text:
    """Escape an error's message, since it may quote the file."""
    return verbatim(outbox.literal(context.for_caller(error.text)))


def _import_question(found: Findings, quota_left: int, channel_id: int) -> Text:
    names = outbox.literal(", ".join(found.chats)[:_ROOM_FOR_CHAT_NAMES])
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
