"""/shaney reset and forget, which count what would go, and erase it only at the red button."""

import discord
from discord.app_commands import Range

from shaney.bot import places
from shaney.bot.commands import buttons, notices
from shaney.bot.commands.context import ADMIN, MODERATOR, Context, Scope, command
from shaney.clock import MINUTE
from shaney.engine.erasing import Search
from shaney.errors import user_error
from shaney.models import Erasure, Reason, Selection
from shaney.translation import Text, joined, lines, plural, tr


@command(
    "Erase all that this channel or the whole server has learned",
    ADMIN,
    scope="This channel, if left out",
)
async def reset(context: Context, scope: Scope = "channel") -> None:
    await context.defer()
    erasures, is_here = context.engine.erasures, scope == "channel"
    ids = [context.channel_id] if is_here else await erasures.channel_ids(context.guild_id)
    count = await erasures.count(everything := Selection(ids))
    if is_here:
        question = plural(
            "Erase the {count} message learned in this channel?",
            "Erase the {count} messages learned in this channel?",
            count,
        )
        detail, logged_in = notices.erased(count), context.channel_id
        done = tr("This channel starts afresh.")
    else:
        question = plural(
            "Erase the {count} message learned in this server?",
            "Erase the {count} messages learned in this server?",
            count,
        )
        detail, logged_in = tr("the whole server"), context.guild_id
        done = tr("This server starts afresh.")

    async def start_afresh(press: Context) -> Text:
        press.record("reset", detail, logged_in)
        erasure = Erasure(Reason.RESET, everything, press.guild_id, press.id)
        return joined(await buttons.erase(press, erasure), done, _sharing_note(press, scope))

    question = joined(question, tr("Settings and opt-outs stay."))
    await buttons.confirm(context, question, ADMIN, start_afresh)


@command(
    "Erase the messages that match all you give",
    MODERATOR,
    member="Only this member's",
    phrase="Only those with this word or phrase",
    minutes="Only those from the last so many minutes",
    scope="This channel, if left out",
)
async def forget(
    context: Context,
    member: discord.User | None = None,
    phrase: Range[str, 1, 2000] | None = None,
    minutes: Range[int, 1, 5_256_000] | None = None,
    scope: Scope = "channel",
) -> None:
    if member is None and phrase is None and minutes is None:
        raise user_error("Give a member, a phrase or minutes. `/shaney reset` erases everything.")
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
    """Ask after `lead` whether to erase the matches, if there are any. `note` ends the answer."""
    erasures = context.engine.erasures
    search = phrase and Search(among, phrase)

    async def find_matches() -> Selection:
        return await erasures.search(search) if search else among

    found = await find_matches()
    counts = await erasures.count_by_channel(found)
    is_uploading = context.engine.uploads.is_under_way(among.channel_ids or ())
    if not (counts or is_uploading):  # An upload may yet write matches.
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
