"""/shaney import"""

import discord
from discord import app_commands

from shaney.bot import outbox, places
from shaney.bot.commands import notices
from shaney.bot.commands.answers import defer, respond, respond_with_list
from shaney.bot.commands.confirm import confirm
from shaney.bot.commands.log import record
from shaney.bot.commands.options import enabled_channel
from shaney.bot.commands.rights import ADMIN, Interaction, require
from shaney.engine.importing import EVERY_CHAT, Findings, Upload
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.survey import ChoiceNeededError
from shaney.wording import counted

_NOTICE = (
    "**An admin has imported {count} of earlier chat here.** I remix them like anything else said "
    "in this channel. If some are yours and you would rather I didn't, ask a moderator to `/shaney "
    "forget` them; where the file has your Discord id, `/privacy optout` erases them too."
)


@app_commands.command(name="import", description="Add an exported chat to what I know here")
@app_commands.describe(
    file="From WhatsApp, Telegram, Messenger, Slack, IRC, Discord and more; a zip is fine",
    chat="Which conversation, if it holds several; * for all of them",
)
async def import_file(
    interaction: Interaction,
    file: discord.Attachment,
    chat: app_commands.Range[str, 1, 200] | None = None,
) -> None:
    bot, place = interaction.client.bot, require(interaction, ADMIN)
    channel, board = enabled_channel(interaction, place), notices.board(place)
    await defer(interaction)
    upload = Upload(file.filename, file.size, file.read, chat)
    try:
        found = await bot.engine.uploads.examine(channel, upload)
    except ChoiceNeededError as error:
        advice = f"Run this again with `chat:` and a name, or `{EVERY_CHAT}` for all."
        heading = f"{outbox.literal(str(error))} {advice}"
        await respond_with_list(interaction, heading, error.listing, are_literal=True)
        return
    except UnavailableError:
        raise
    except ShaneyError as error:
        await respond(interaction, f"Nothing was imported. {outbox.literal(str(error))}")
        return

    async def take(press: Interaction) -> str:
        record(press, "import", f"about {counted(found.messages)}", channel.id)
        outcomes = await bot.engine.uploads.take(enabled_channel(press, place), upload)
        learned = outcomes.pop("learned", 0)
        lines = [f"Learned {counted(learned)}, and skipped {outcomes.total():,}."]
        lines += [f"{count:,} {reason}" for reason, count in outcomes.most_common()]
        notice = _NOTICE.format(count=counted(learned))
        if learned and not await notices.post(bot, board, notice):
            lines.append(f"Please post this for me:\n\n{notice}")
        return "\n".join(lines)

    await confirm(interaction, _question(found, places.channel_id(place)), ADMIN, take, "Import")


def _question(found: Findings, channel_id: int) -> str:
    names = outbox.literal(", ".join(found.chats)[:300])
    lines = [
        f"I found about {counted(found.messages)} ({', '.join(found.formats)})"
        f"{f' in {names}' if names else ''}.",
        "**Their writers never saw my notice.** Import them only if they would not mind being "
        f"remixed in <#{channel_id}>, and wherever it is shared. I'll post a notice.",
    ]
    if found.authorless:
        lines.append(f"Opt-outs cannot reach the {found.authorless:,} that have no Discord author.")
    return "\n".join([*lines, f"This server can then upload {found.quota_left:,} more."])
