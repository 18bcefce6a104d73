"""Bring every catalogue up to date with the source, and start one for each language named.

python -m tests.catalogues [LANGUAGE...]
"""

import ast
import asyncio
import sys
from datetime import UTC, datetime
from pathlib import Path

import discord
from babel.messages import Catalog, pofile

from shaney.bot import commands

PACKAGE = Path(__file__).parents[1] / "shaney"
LOCALES = PACKAGE / "locales"
DESCRIPTION = "The description of a command or an option: at most 100 characters."
_PASSED_ON = ("string.message", "template")  # A description, and what `user_error` is given.


async def command_tree():
    tree = discord.app_commands.CommandTree(discord.Client(intents=discord.Intents(guilds=True)))
    await commands.add_to(tree)
    return tree


async def template():
    """Return a catalogue of all that Discord's users can see, with nothing translated."""
    found = Catalog()
    for path in sorted(PACKAGE.rglob("*.py")):
        for message in _marked_in(path):
            found.add(message, locations=[(path.relative_to(PACKAGE).as_posix(), None)])
    for command in (await command_tree()).walk_commands():
        for each in [command, *getattr(command, "parameters", [])]:
            found.add(each.description, auto_comments=[DESCRIPTION, f"/{command.qualified_name}"])
    for message in found:
        message.flags.discard("python-format")  # "{percent}% of" only looks like it.
    return found


def _marked_in(path):
    """Babel's own extractor passes over a call that has an f-string among its values."""
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: call.lineno):
        name = ast.unparse(call.func)
        if name == "plural":
            yield tuple(map(ast.literal_eval, call.args[:2]))
        elif name in ("tr", "user_error") and ast.unparse(call.args[0]) not in _PASSED_ON:
            yield ast.literal_eval(call.args[0])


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
        version=" ",
        revision_date=datetime.now(UTC),
        msgid_bugs_address=" ",
        last_translator=" ",
        language_team=" ",
        fuzzy=False,
    )


if __name__ == "__main__":
    source = asyncio.run(template())
    for language in {*sys.argv[1:], *(path.stem for path in LOCALES.glob("*.po"))}:
        update(language, source)
