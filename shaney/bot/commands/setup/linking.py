"""/shaney link: offering a member the messages that were imported under a name.

A file can be forged, so the member sees a sample first, and only they can accept.
"""

import textwrap

import discord
from discord.app_commands import Choice, Range

from shaney.bot import outbox
from shaney.bot.commands import buttons
from shaney.bot.commands.context import ADMIN, Context, Interaction, command
from shaney.errors import ShaneyError
from shaney.models import Erasure
from shaney.text.cleaning import clean
from shaney.translation import Text, joined, lines, plural, tr, verbatim

_MAX_SAMPLE_LENGTH = 120
_NO_OFFER = tr("This offer is not for you, or is no longer open.")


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
        raise ShaneyError(tr("I imitate members, and learn nothing from bots, myself included."))
    elif sender.owner_id not in (None, member.id):
        raise ShaneyError(tr("Those messages belong to {who}.", who=f"<@{sender.owner_id}>"))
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
    sender = discord.utils.get(
        await links.senders_in(look.channel_id), id=int(key), offered_to=user_id
    )
    if sender is None:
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
    samples = (textwrap.wrap(clean(text), _MAX_SAMPLE_LENGTH) for text in shown.samples)
    quoted = [verbatim(f"> {outbox.literal(sample[0])}") for sample in samples if sample]
    warning = tr(
        "A file can be forged, so accept only if you wrote them. They then count as yours, for "
        "`/privacy` and for any imitation that you allow."
    )
    await buttons.confirm(look, lines(amount, *quoted, warning), None, accept, tr("They are mine"))
