"""The slash commands. Each answers through its `Context`, or refuses by raising a `user_error`."""

from discord import Locale, app_commands
from discord.app_commands import TranslationContextTypes

from shaney.bot.client import Client
from shaney.bot.commands import buttons, privacy, status
from shaney.bot.commands.context import Context, Interaction
from shaney.bot.commands.moderate import blocking, erasing, everyday
from shaney.bot.commands.play import babble, guess, posters, posts
from shaney.bot.commands.setup import enabling, imports, reading, settings
from shaney.translation import ENGLISH, language_for, tr


class Translator(app_commands.Translator):
    """Gives Discord the descriptions of commands and options in each language. Names stay."""

    async def translate(
        self, string: app_commands.locale_str, locale: Locale, context: TranslationContextTypes
    ) -> str | None:
        language = language_for(str(locale))
        if language == ENGLISH or not context.location.name.endswith("description"):
            return None
        return tr(string.message).in_language(language)


async def add_to(tree: app_commands.CommandTree[Client]) -> None:
    # The group declares no rights: Discord would demand all of them, and either of two must do.
    manage = app_commands.Group(name="shaney", description="Manage Shaney")
    for_channels = enabling.enable, enabling.disable, settings.settings, settings.server
    for_history = reading.backfill, imports.import_command, imports.link, erasing.reset
    for_words = erasing.forget, blocking.block, blocking.unblock
    everyday_ones = status.status, everyday.pause, everyday.ignore, everyday.unignore, everyday.log
    for subcommand in (*for_channels, *for_history, *for_words, *everyday_ones):
        manage.add_command(subcommand)
    games = babble.babble, babble.scene, guess.guess, posters.poster_command, posts.best
    for command in (manage, *games, status.help_command, posts.sources, posters.frame):
        tree.add_command(app_commands.guild_only(command))
    tree.add_command(privacy.group)
    tree.allowed_installs = app_commands.AppInstallationType(guild=True)
    await tree.set_translator(Translator())
    tree.error(_on_error)
    tree.client.on_interaction = buttons.on_interaction  # `Client.event` fails on Python 3.16.


async def _on_error(interaction: Interaction, error: app_commands.AppCommandError) -> None:
    await Context.of(interaction).respond_with_error(error)
