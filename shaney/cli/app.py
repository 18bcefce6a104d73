"""The commands and their options. Each imports its work late, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from shaney.cli.terminal import STDIN
from shaney.imports.options import DateOrder, Format, Overrides

app = typer.Typer(
    help="A Discord bot that learns how each channel talks, and answers in that voice.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _discord_id(what: str) -> Any:
    return Option(min=1, max=2**63 - 1, metavar="ID", help=f"The {what}'s Discord id.")


Files = Annotated[
    list[Path] | None,
    Argument(
        metavar="[FILE]...", help="Files, folders, zips, or - for stdin. With none, a small sample."
    ),
]
ChosenFormat = Annotated[
    Format | None,
    Option("--format", metavar="FORMAT", help=f"Read every file as one of: {', '.join(Format)}."),
]
Encoding = Annotated[str | None, Option(help="The files' encoding, if it is guessed wrong.")]
About = Annotated[str, Option(metavar="TEXT", help="What to talk about.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]
Seed = Annotated[int | None, Option(help="Say the same things on every run.")]


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"Shaney {version('shaney')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run() -> None:
    """Run the bot."""
    from shaney.cli import run

    run.run()


@app.command()
def babble(
    files: Files = None,
    count: Annotated[int, Option("-n", min=0, help="How many utterances.")] = 1,
    about: About = "",
    start: Annotated[str, Option(metavar="TEXT", help="An opening to finish.")] = "",
    like: Annotated[str | None, Option(metavar="NAME", help="Whom to imitate.")] = None,
    order: Annotated[
        int | None, Option(min=1, max=4, help="Take the classic, unranked walk of this order.")
    ] = None,
    seed: Seed = None,
    file_format: ChosenFormat = None,
    encoding: Encoding = None,
) -> None:
    """Learn some files, and print utterances, one a line."""
    from shaney.cli.talk import TerminalShaney

    if order and (about or start):
        raise typer.BadParameter("the classic walk of --order takes no --about or --start.")
    shaney = TerminalShaney(seed=seed)
    shaney.learn_files(files or [], Overrides(file_format, encoding))
    shaney.print_babble(count, about, start, like, order)


@app.command()
def chat(
    files: Files = None,
    learn: Annotated[bool, Option(help="Learn what you type, for this chat only.")] = True,
    seed: Seed = None,
    file_format: ChosenFormat = None,
    encoding: Encoding = None,
) -> None:
    """Learn some files, and answer each line that you type."""
    from shaney.cli.talk import TerminalShaney

    if STDIN in (files or []):
        raise typer.BadParameter("chat reads your lines from standard input, so it takes no -.")
    shaney = TerminalShaney(seed=seed)
    shaney.learn_files(files or [], Overrides(file_format, encoding))
    shaney.chat(learn)


@app.command()
def poster(
    out: Annotated[Path, Option(metavar="PATH", help="The picture to write, such as poster.png.")],
    files: Files = None,
    about: About = "",
    seed: Seed = None,
    file_format: ChosenFormat = None,
    encoding: Encoding = None,
) -> None:
    """Learn some files, and draw a new saying as a poster."""
    from shaney.cli.talk import TerminalShaney

    if out.suffix.lower() != ".png":
        raise typer.BadParameter("a poster is a PNG, so --out must end in .png.")
    shaney = TerminalShaney(seed=seed)
    shaney.learn_files(files or [], Overrides(file_format, encoding))
    shaney.draw_poster(out, about)


@app.command("import")
def import_files(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files, folders or zips.")],
    guild: Annotated[int, _discord_id("server")],
    channel: Annotated[int, _discord_id("channel")],
    chats: Annotated[
        list[str] | None,
        Option("--chat", metavar="NAME", help="A conversation to take from an archive of several."),
    ] = None,
    takes_all: Annotated[bool, Option("--all-chats", help="Take every conversation.")] = False,
    dates: Annotated[DateOrder | None, Option(help="How to read 01/02, if nothing says.")] = None,
    file_format: ChosenFormat = None,
    encoding: Encoding = None,
) -> None:
    """Add files to a channel. Safe to repeat, and while the bot runs."""
    from shaney.cli import data

    overrides = Overrides(file_format, encoding, dates)
    data.import_files(files, guild, channel, overrides, chats or [], takes_all)


@app.command()
def export(channel: Annotated[int, _discord_id("channel")]) -> None:
    """Print a channel's messages as JSON Lines."""
    from shaney.cli import data

    data.export(channel)


@app.command()
def forget(user: Annotated[int, _discord_id("user")]) -> None:
    """Erase a user's messages everywhere, and opt them out."""
    from shaney.cli import data

    data.forget(user)


@app.command()
def backup(
    path: Annotated[str, Argument(help="A new file, a folder, or - for standard output.")],
) -> None:
    """Make a consistent copy of the store, even while the bot runs."""
    from shaney.cli import admin

    admin.backup(path)


@app.command()
def restore(
    path: Annotated[Path, Argument(help="A file from `shaney backup`.")], yes: Yes = False
) -> None:
    """Put a backup in place, keeping the choices and erasures made since. Stop the bot first."""
    from shaney.cli import admin

    admin.restore(path, yes)


@app.command()
def move(url: Annotated[str, Argument(help="An empty database: postgresql://...")]) -> None:
    """Copy the whole store to another database. Stop the bot first."""
    from shaney.cli import admin

    admin.move(url)


@app.command()
def rekey(
    key_file: Annotated[Path | None, Option(help="Where to write the new key first.")] = None,
    yes: Yes = False,
) -> None:
    """Change the key that encrypts the store. Stop the bot first."""
    from shaney.cli import admin

    admin.rekey(key_file, yes)


@app.command("status")
def show_status() -> None:
    """Show what is stored, and whether a bot is running. Exits 1 if none is."""
    from shaney.cli import data

    data.status()


@app.command()
def doctor() -> None:
    """Check the token, the application's settings, the storage and the key."""
    from shaney.cli import doctor

    doctor.doctor()
