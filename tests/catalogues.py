"""Bring every catalogue up to date with the source, and start one for each language named.

python -m tests.catalogues [LANGUAGE...]
"""

import asyncio
import sys
from pathlib import Path

import discord
from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

from shaney.bot import commands

PACKAGE = Path(__file__).parents[1] / "shaney"
LOCALES = PACKAGE / "locales"
DESCRIPTION = "The description of a command or an option: at most 100 characters."


async def command_tree():
    tree = discord.app_commands.CommandTree(discord.Client(intents=discord.Intents(guilds=True)))
    await commands.add_to(tree)
    return tree


async def template():
    """Return a catalogue of all that Discord's users can see, with nothing translated."""
    found = Catalog()
    for file, _, message, *_ in extract_from_dir(PACKAGE, keywords={"tr": None, "plural": (1, 2)}):
        found.add(message, locations=[(file, None)])
    for command in (await command_tree()).walk_commands():
        for each in [command, *getattr(command, "parameters", [])]:
            found.add(each.description, auto_comments=[DESCRIPTION, f"/{command.qualified_name}"])
    for message in found:
        message.flags.discard("python-format")  # "{percent}% of" only looks like it.
    return found


def read(language):
    with (LOCALES / f"{language}.po").open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def update(language, source):
    path = LOCALES / f"{language}.po"
    catalogue = read(language) if path.exists() else _new(language)
    catalogue.update(source, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        pofile.write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)


def _new(language):
    return Catalog(
        language,
        header_comment="# Shaney's own words. Say here who translated them.",
        project="Shaney",
        version="",
        msgid_bugs_address=" ",
        last_translator=" ",
        language_team=" ",
        fuzzy=False,
    )


if __name__ == "__main__":
    source = asyncio.run(template())
    for language in {*sys.argv[1:], *(path.stem for path in LOCALES.glob("*.po"))}:
        update(language, source)
