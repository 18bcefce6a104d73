"""/shaney forget"""

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.commands.answers import defer, respond
from shaney.bot.commands.confirm import confirm, erase
from shaney.bot.commands.log import record
from shaney.bot.commands.options import Scope, channels_in_scope, sharing_note
from shaney.bot.commands.rights import MODERATOR, Interaction, require
from shaney.clock import MINUTE
from shaney.engine.erasing import Search
from shaney.errors import ShaneyError
from shaney.models import Erasure, Reason, Selection
from shaney.wording import counted


@app_commands.command(description="Erase the messages that match all you give")
@app_commands.describe(
    member="Only this member's",
    phrase="Only those with this word or phrase",
    minutes="Only those from the last so many minutes",
    scope="This channel, if left out",
)
async def forget(
    interaction: Interaction,
    member: discord.User | None = None,
    phrase: app_commands.Range[str, 1, 2000] | None = None,
    minutes: app_commands.Range[int, 1, 5_256_000] | None = None,
    scope: Scope = "channel",
) -> None:
    require(interaction, MODERATOR)
    if member is None and phrase is None and minutes is None:
        raise ShaneyError("Give a member, a phrase or minutes. `/shaney reset` erases everything.")
    await defer(interaction)
    among = Selection(
        await channels_in_scope(interaction, scope, MODERATOR),
        author_id=member.id if member else None,
        since=minutes and interaction.client.engine.now() - minutes * MINUTE,
    )
    note = sharing_note(interaction, scope)
    if not await offer_to_forget(interaction, among, phrase, note=note):
        note += _catching_up_note(interaction, among)
        await respond(interaction, f"Nothing that I have learned here matches: 0 messages.{note}")


async def offer_to_forget(
    interaction: Interaction,
    among: Selection,
    phrase: str | None = None,
    lead: str = "",
    note: str = "",
) -> bool:
    """False if nothing matches."""
    engine, search = interaction.client.engine, Search(among, phrase) if phrase else None
    whose = f" by <@{among.author_id}>" if among.author_id else ""

    async def matching() -> Selection:
        return await engine.erasures.search(search) if search else among

    async def erase_matching(press: Interaction) -> str:
        notes, doomed = note + _catching_up_note(press, among), await matching()
        for channel_id, count in counts.items():
            record(
                press,
                "forget",
                f"{counted(count)}{whose}{' with a phrase' * bool(phrase)}",
                channel_id,
            )
        return await erase(press, Erasure(Reason.FORGET, doomed, press.guild_id)) + notes

    found = await matching()
    if not (counts := await engine.erasures.count_by_channel(found)):
        return False
    where = f" in {counted(len(counts), 'channel')}" if len(counts) > 1 else ""
    question = (
        f"{lead}Erase {counted(counts.total())}{where} for good? No backfill will bring them back."
    )
    if links := [
        places.link(each.place, each.id) for each in await engine.erasures.examples(found)
    ]:
        question += f"\nAmong them: {' '.join(links)}"
    await confirm(interaction, question, MODERATOR, erase_matching)
    return True


def _catching_up_note(interaction: Interaction, among: Selection) -> str:
    engine = interaction.client.engine
    is_reading = any(
        engine.backfills.running(key)
        or (engine.settings.enabled(key) and not engine.catch_up.is_caught_up(key))
        for key in among.channel_ids or ()
    )
    note = " I'm still reading history, so run this again when `/shaney status` shows I'm done."
    return note if is_reading else ""
