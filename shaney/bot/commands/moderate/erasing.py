"""Erasing what was learned: /shaney reset and /shaney forget.

Each counts what would go and asks first. Nothing is erased until the red button is pressed.
"""

import discord
from discord import app_commands

from shaney.bot import places
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, MODERATOR, Context, Interaction, Scope
from shaney.clock import MINUTE
from shaney.engine.erasing import Search
from shaney.errors import ShaneyError
from shaney.models import Erasure, Reason, Selection
from shaney.translation import Text, joined, lines, plural, tr


@app_commands.command(description="Erase all that this channel or the whole server has learned")
@app_commands.describe(scope="This channel, if left out")
async def reset(interaction: Interaction, scope: Scope = "channel") -> None:
    context = Context.of(interaction)
    context.require(ADMIN)
    await context.defer()
    if scope == "channel":
        everything = Selection([context.channel_id])
    else:
        everything = Selection(await context.engine.erasures.channel_ids(context.guild_id))
    count = await context.engine.erasures.count(everything)

    async def start_afresh(press: Context) -> Text:
        if scope == "channel":
            press.record("reset", notices.erased(count), press.channel_id)
        else:
            press.record("reset", tr("the whole server"))
        erasure = Erasure(Reason.RESET, everything, press.guild_id, press.id)
        erased = await buttons.erase(press, erasure)
        if scope == "server":
            return joined(erased, tr("This server starts afresh."))
        return joined(erased, tr("This channel starts afresh."), _sharing_note(press, scope))

    if scope == "channel":
        question = plural(
            "Erase the {count} message learned in this channel?",
            "Erase the {count} messages learned in this channel?",
            count,
        )
    else:
        question = plural(
            "Erase the {count} message learned in this server?",
            "Erase the {count} messages learned in this server?",
            count,
        )
    question = joined(question, tr("Settings and opt-outs stay."))
    await buttons.confirm(context, question, ADMIN, start_afresh)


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
    context = Context.of(interaction)
    context.require(MODERATOR)
    if member is None and phrase is None and minutes is None:
        raise ShaneyError(
            tr("Give a member, a phrase or minutes. `/shaney reset` erases everything.")
        )
    await context.defer()
    among = Selection(
        await context.channels_in_scope(scope, MODERATOR),
        author_id=member.id if member else None,
        since=context.engine.now() - minutes * MINUTE if minutes else None,
    )
    note = _sharing_note(context, scope)
    if not await offer_to_forget(context, among, phrase, note=note):
        nothing = tr("Nothing that I have learned here matches: 0 messages.")
        await context.respond(joined(nothing, note, _catching_up_note(context, among)))


async def offer_to_forget(
    context: Context,
    among: Selection,
    phrase: str | None = None,
    lead: Text | None = None,
    note: Text | None = None,
) -> bool:
    """Ask whether to erase the messages that match, or return False if none does.

    `lead` goes before the question, and `note` after the answer to the press.
    """
    erasures = context.engine.erasures
    search = Search(among, phrase) if phrase else None

    async def find_matches() -> Selection:
        return await erasures.search(search) if search else among

    found = await find_matches()
    counts = await erasures.count_by_channel(found)
    is_uploading = context.engine.uploads.is_under_way(among.channel_ids or ())
    if not (counts or is_uploading):  # What it has yet to write may match.
        return False

    async def erase_matches(press: Context) -> Text:
        still_reading = _catching_up_note(press, among)
        matches = await find_matches()  # More may have been written since the question.
        whose = tr("Member: {member}.", member=f"<@{among.author_id}>") if among.author_id else None
        how = tr("They were found by a phrase.") if phrase else None
        for channel_id, count in counts.items():
            press.record("forget", joined(notices.erased(count), whose, how), channel_id)
        erased = await buttons.erase(press, Erasure(Reason.FORGET, matches, press.guild_id))
        return joined(erased, note, still_reading)

    warning = joined(
        plural(
            "Erase {count} message for good? No backfill will bring it back.",
            "Erase {count} messages for good? No backfill will bring them back.",
            counts.total(),
        ),
        notices.spread_over(len(counts)),
        tr("That also cancels the upload that is under way.") if is_uploading else None,
    )
    links = " ".join(places.link(each.place, each.id) for each in await erasures.examples(found))
    question = lines(lead, warning, tr("Among them: {links}", links=links) if links else None)
    await buttons.confirm(context, question, MODERATOR, erase_matches)
    return True


def _sharing_note(context: Context, scope: Scope) -> Text | None:
    """Warn that words erased in this channel alone could still come from those that feed it."""
    others = len(context.bot.sharing.sources(context.place)) - 1
    if scope == "server" or others <= 0:
        return None
    return plural(
        "I also speak here from {count} other channel, which `scope:server` covers.",
        "I also speak here from {count} other channels, which `scope:server` covers.",
        others,
    )


def _catching_up_note(context: Context, among: Selection) -> Text | None:
    """Warn that more messages may match, if history is still being read."""
    engine = context.engine
    for channel_id in among.channel_ids or ():
        is_enabled = engine.settings.enabled(channel_id) is not None
        is_behind = is_enabled and not engine.progress(channel_id).is_caught_up
        if is_behind or engine.backfills.running(channel_id):
            return tr(
                "I'm still reading history, so run this again when `/shaney status` shows I'm done."
            )
    return None
