"""/shaney ignore and unignore"""

from dataclasses import replace

import discord
from discord import app_commands

from shaney.bot.commands.answers import respond, respond_once_saved, respond_with_list, saving_note
from shaney.bot.commands.forget import offer_to_forget
from shaney.bot.commands.log import record
from shaney.bot.commands.options import channels_in_scope
from shaney.bot.commands.rights import MODERATOR, Interaction, require
from shaney.bot.messages import is_ignored
from shaney.errors import ShaneyError
from shaney.models import Selection

Who = discord.Member | discord.User | discord.Role


@app_commands.command(description="Neither learn from nor answer a member or role, or list them")
@app_commands.describe(who="Leave it out for the list")
async def ignore(interaction: Interaction, who: Who | None = None) -> None:
    place = require(interaction, MODERATOR)
    if who is None:
        server = interaction.client.engine.settings.server(place.guild.id)
        names = [f"<@{user_id}>" for user_id in sorted(server.ignored_members)]
        names += [f"<@&{role_id}>" for role_id in sorted(server.ignored_roles)]
        await respond_with_list(interaction, "I ignore:" if names else "I ignore nobody.", names)
        return
    if who.id == place.guild.id:
        raise ShaneyError("That is everyone. `/shaney pause` or `/shaney disable` does that.")
    _set_ignored(interaction, who, True)
    record(interaction, "ignore", who.mention)
    done = f"I won't learn from or answer {who.mention} in this server."
    done += await saving_note(interaction)
    kept = f"{done} What I have already learned from them stays in use."
    if isinstance(who, discord.Role):
        await respond(interaction, f"{kept} `/shaney forget` erases it, by member or by time.")
        return
    theirs = Selection(await channels_in_scope(interaction, "server", MODERATOR), author_id=who.id)
    if not await offer_to_forget(interaction, theirs, lead=f"{kept} I can `forget` it now.\n"):
        await respond(interaction, f"{done} I keep nothing of theirs in your channels.")


@app_commands.command(description="Learn from and answer a member or role again")
@app_commands.describe(who="One that is ignored")
async def unignore(interaction: Interaction, who: Who) -> None:
    require(interaction, MODERATOR)
    if not _set_ignored(interaction, who, False):
        raise ShaneyError("I wasn't ignoring them. `/shaney ignore` lists those I do.")
    record(interaction, "unignore", who.mention)
    outcome = f"I learn from {who.mention} again, from now on."
    engine, guild_id = interaction.client.engine, interaction.guild_id or 0
    if not isinstance(who, discord.Role) and is_ignored(engine, guild_id, who):
        outcome = (
            f"I still ignore {who.mention}, for a role of theirs. `/shaney ignore` lists those."
        )
    await respond_once_saved(interaction, outcome)


def _set_ignored(interaction: Interaction, who: Who, is_ignored: bool) -> bool:
    """Says whether that changed anything."""
    engine, guild_id = interaction.client.engine, interaction.guild_id or 0
    before = engine.settings.server(guild_id)
    change = frozenset.union if is_ignored else frozenset.difference
    if isinstance(who, discord.Role):
        after = replace(before, ignored_roles=change(before.ignored_roles, {who.id}))
    else:
        after = replace(before, ignored_members=change(before.ignored_members, {who.id}))
    engine.settings.save_server(after)
    return after != before
