"""The docs keep up with the code, and the code keeps to its layers."""

import ast
import re
import shlex
from pathlib import Path

import discord

from shaney.cli.app import app
from shaney.config import TYPES, variable
from tests.catalogues import command_tree

ROOT = Path(__file__).parents[1]
LAYERS = ["cli", "bot", "engine", "store", "imports", "voice", "text", "markov"]


def read(name):
    return (ROOT / name).read_text("utf-8")


async def test_every_slash_command_is_in_the_manual_with_its_options():
    tree = await command_tree()
    for command in tree.walk_commands():
        if isinstance(command, discord.app_commands.Command):
            options = [
                p.display_name if p.required else f"[{p.display_name}]" for p in command.parameters
            ]
            assert f"`/{' '.join([command.qualified_name, *options])}`" in read("docs/commands.md")


def test_every_terminal_command_is_in_the_manual_with_its_options():
    manual = read("docs/commands.md")
    for name, command in app.commands.items():
        assert f"| `shaney {name}" in manual
        for option in (p for p in command.params if p.opts[0].startswith("-")):
            assert (option.secondary_opts or option.opts)[0] in manual


def test_every_setting_is_in_the_manual_and_both_examples():
    for name in TYPES:
        assert f"| `{variable(name)}` |" in read("docs/settings.md")
        assert f"{variable(name)}=" in read(".env.example")
        assert f"{name} = " in read("config/shaney.example.toml")


def test_the_readme_shows_what_its_command_prints(shaney):
    example = r"\$ printf '%s\\n' (.+) \| shaney (.+)\n([^`]+)```"
    lines, arguments, replies = re.search(example, read("README.md")).groups()
    assert shaney(*arguments.split(), stdin="\n".join(shlex.split(lines))).stdout == replies


def test_the_files_that_the_guide_names_exist():
    named = re.findall(r"`([\w/]+\.py)`", read("docs/how-it-works.md"))
    assert len(named) > 20
    for name in named:
        assert (ROOT / "shaney" / name).exists() or (ROOT / name).exists(), name


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", read(page)):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_imports_point_one_way():
    for depth, layer in enumerate(LAYERS):
        barred = [f"shaney.{above}" for above in LAYERS[:depth]]
        barred += ["shaney.store"] * (layer == "bot")
        barred += ["discord"] * (layer != "bot") + ["sqlalchemy", "sqlite3"] * (layer != "store")
        for path in (ROOT / "shaney" / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(read(path))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    for name in node.names:
                        module = ".".join(filter(None, [getattr(node, "module", ""), name.name]))
                        assert not module.startswith(tuple(barred)), f"{path.name}: {module}"
