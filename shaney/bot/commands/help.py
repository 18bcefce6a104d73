"""/help"""

from discord import app_commands

from shaney.bot.commands.answers import respond
from shaney.bot.commands.rights import ADMIN, MODERATOR, Interaction, has

_FOR_ANYONE = """\
**I remix what is said here into new sentences.** Mention me, open with my name, or reply to me.
`/babble` a sentence: `about` a topic, `like` a member, from your `start`, or in a `style`
`/scene` two or three members in dialogue · `/best` my most loved posts
Right-click a post, then **Apps › Sources**, to see where its words came from
`/privacy` to see, export or erase what I keep of yours, or to allow imitation"""
_BY_RIGHT = {
    MODERATOR: """\
**As a moderator:** `/shaney status` · `pause` me · `forget` messages · `block` or `unblock` words \
· `ignore` or `unignore` someone · read the `log`""",
    ADMIN: """\
**As an admin:** `/shaney enable scope:server` sets up everything · `disable` · `status` · \
`settings` for this channel · `server` for the filter · `backfill` or `import` history · `reset`""",
}


@app_commands.command(name="help", description="What you can do with Shaney")
@app_commands.guild_only()
@app_commands.guild_install()
async def help_command(interaction: Interaction) -> None:
    more = [text for right, text in _BY_RIGHT.items() if has(interaction, right)]
    await respond(interaction, "\n".join([_FOR_ANYONE, *more]))
