"""The commands and their options. Each is imported only when it runs, so `--help` is quick."""

import sys
from pathlib import Path
from pkgutil import resolve_name

import click
from click import Argument, Choice, IntRange, Option

from shaney.imports.options import DateOrder, Format

app = click.Group(
    help="A Discord bot that learns how each channel talks, and answers in that voice."
)
click.version_option(package_name="shaney", message="Shaney %(version)s")(app)


def _command(function: str, summary: str, *parameters: click.Parameter) -> None:
    """Add a command that calls a function of this package, and is named by its first word."""

    def run(**options: object) -> None:
        try:
            resolve_name(f"shaney.cli.{function}")(**options)
        except KeyboardInterrupt:
            sys.exit(130)

    name = function.partition(":")[2].partition("_")[0]
    first_sentence = summary.partition(". ")[0].rstrip(".")
    app.command(name, params=list(parameters), help=summary, short_help=f"{first_sentence}.")(run)


def _discord_id(name: str, what: str) -> Option:
    words = f"The {what}'s Discord id."
    return Option([name], type=IntRange(1, 2**63 - 1), required=True, metavar="ID", help=words)


_CHANNEL = _discord_id("--channel", "channel")
_YES = Option(["--yes", "is_confirmed"], is_flag=True, help="Do not ask first.")
_ABOUT = Option(["--about"], default="", help="What to talk about.")
_DATE_ORDERS = Choice(list(map(str, DateOrder)))
_OVERRIDES = (
    Option(["--format"], type=Choice(list(map(str, Format))), help="Read every file as this."),
    Option(["--encoding"], help="The files' encoding, if it is guessed wrong."),
)
_LEARNING = (
    Argument(["files"], nargs=-1, type=Path),
    Option(["--seed"], type=int, help="Say the same things on every run."),
    *_OVERRIDES,
)
_FILES = "FILES may be folders or zips too. With none, it learns a small sample."

_command("run:run", "Run the bot.")
_command(
    "talk:babble",
    f"Learn some files, and print utterances, one a line. {_FILES} A - reads standard input.",
    Option(["-n", "count"], type=IntRange(0), default=1, help="How many utterances."),
    _ABOUT,
    Option(["--start"], default="", help="An opening to finish."),
    Option(["--like"], metavar="NAME", help="Whom to imitate."),
    Option(["--order"], type=IntRange(1, 4), help="Take the classic, unranked walk of this order."),
    *_LEARNING,
)
_command(
    "talk:chat",
    f"Learn some files, and answer each line that you type. {_FILES}",
    Option(["--learn/--no-learn"], default=True, help="Learn what you type, for this chat only."),
    *_LEARNING,
)
_command(
    "talk:poster",
    f"Learn some files, and draw a new saying as a poster. {_FILES}",
    Option(["--out"], type=Path, required=True, help="The picture to write, such as poster.png."),
    _ABOUT,
    *_LEARNING,
)
_command(
    "data:import_files",
    "Add files, folders or zips to a channel. Safe to repeat, and while the bot runs.",
    Argument(["files"], nargs=-1, type=Path, required=True),
    _discord_id("--guild", "server"),
    _CHANNEL,
    Option(["--chat", "chats"], multiple=True, help="A conversation to take from an archive."),
    Option(["--all-chats", "takes_all"], is_flag=True, help="Take every conversation."),
    Option(["--dates"], type=_DATE_ORDERS, help="How to read 01/02, if nothing says."),
    *_OVERRIDES,
)
_command("data:export", "Print a channel's messages as JSON Lines.", _CHANNEL)
_command(
    "data:forget",
    "Erase a user's messages everywhere, and opt them out.",
    _discord_id("--user", "user"),
)
_command("data:status", "Show what is stored, and if a bot is running. Exits 1 if not.")
_command(
    "admin:backup",
    "Copy the store, even while the bot runs. TARGET is a new file, a folder, or - for stdout.",
    Argument(["target"]),
)
_command(
    "admin:restore",
    "Put a backup in place, keeping the choices and erasures made since. Stop the bot first.",
    Argument(["path"], type=Path),
    _YES,
)
_command(
    "admin:move",
    "Copy the whole store to an empty database. URL is postgresql://... Stop the bot first.",
    Argument(["url"]),
)
_command(
    "admin:rekey",
    "Change the key that encrypts the store. Stop the bot first.",
    Option(["--key-file", "copy_to"], type=Path, help="Where to write the new key first."),
    _YES,
)
_command("doctor:doctor", "Check the token, the application, the storage and the key.")
