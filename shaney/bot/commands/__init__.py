"""The slash commands, and the one place where their errors become answers."""

from typing import Any

from discord import app_commands

from shaney.bot.client import Client
from shaney.bot.commands import (
    babble,
    backfill,
    best,
    blocking,
    confirm,
    enabling,
    forget,
    ignoring,
    log,
    pause,
    privacy,
    reset,
    scene,
    server,
    settings,
    sources,
    status,
    uploading,
)
from shaney.bot.commands.answers import explain, respond
from shaney.bot.commands.help import help_command
from shaney.bot.commands.rights import Interaction

_SHANEY_COMMANDS: list[app_commands.Command[Any, ..., None]] = [
    enabling.enable,
    enabling.disable,
    settings.settings,
    server.server,
    backfill.backfill,
    uploading.import_file,
    reset.reset,
    status.status,
    pause.pause,
    forget.forget,
    blocking.block,
    blocking.unblock,
    ignoring.ignore,
    ignoring.unignore,
    log.log,
]


def add_to(tree: app_commands.CommandTree[Client]) -> None:
    # It declares no rights: Discord would demand all of them, and either of two must do.
    shaney = app_commands.Group(
        name="shaney",
        description="Manage Shaney",
        guild_only=True,
        allowed_contexts=app_commands.AppCommandContext(guild=True),
        allowed_installs=app_commands.AppInstallationType(guild=True),
    )
    for command in _SHANEY_COMMANDS:
        shaney.add_command(command)
    tree.add_command(shaney)
    tree.add_command(babble.babble)
    tree.add_command(scene.scene)
    tree.add_command(best.best)
    tree.add_command(help_command)
    tree.add_command(sources.sources)
    tree.add_command(privacy.group)
    tree.error(_on_error)
    tree.client.event(confirm.on_interaction)


async def _on_error(interaction: Interaction, error: app_commands.AppCommandError) -> None:
    cause = error.original if isinstance(error, app_commands.CommandInvokeError) else error
    await respond(interaction, explain(cause))
