"""`shaney run`. The bot is imported late, so that the first run's questions come at once."""

import asyncio
import getpass
import logging
import re
import signal
import sys
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from random import Random

from shaney import process
from shaney.cli.terminal import say
from shaney.config import ENV_FILE, Settings, load_settings, read_text
from shaney.disk import write_private
from shaney.errors import ShaneyError, UnavailableError

log = logging.getLogger(__name__)

STEPS = """\
Shaney needs a bot token from Discord:
  1. Open https://discord.com/developers/applications and press New Application.
  2. On its Installation page, set Install Link to None, and save.
  3. On its Bot page, switch on Message Content Intent, switch off Public Bot, and save.
  4. On the same page, press Reset Token, and copy the token."""

_TOKEN_LINE = re.compile(r"^[ \t]*(?:export +)?DISCORD_TOKEN[ \t]*=.*\n?", re.MULTILINE)

_TAKEN_OVER = "Another Shaney took over while this one was out of touch with the database."


def run() -> None:
    """Run the bot. With no token, ask for one, or chat in the terminal instead."""
    with suppress(KeyboardInterrupt):
        settings = load_settings()
        if token := settings.discord_token or _ask_for_token():
            _serve(settings, token)
        else:
            _chat_with_the_sample()


def _chat_with_the_sample() -> None:
    from shaney.cli.talk import TerminalShaney

    shaney = TerminalShaney([])
    say("\nIt has read a month of six made-up friends' chat, which is model-written.")
    shaney.chat(learns=True)
    # After the README's one command, plain `shaney` is not on the path.
    program = f"{sys.executable} -m shaney" if sys.argv[0].endswith(".py") else sys.argv[0]
    say("To hear your own friends, choose Export chat in a WhatsApp group, and give it the file.")
    say(f"Nothing is stored or sent: {program} chat FILE")


def _serve(settings: Settings, token: str) -> None:
    from shaney.bot.serving import serve
    from shaney.engine import Engine
    from shaney.store.locks import lock_shards
    from shaney.store.opening import open_store

    stop = partial(signal.raise_signal, signal.SIGTERM)  # Any thread may call it.
    level = settings.log_level.upper()
    # Libraries stay at warnings, since below that discord.py would log people's messages.
    for_libraries = level if level == "ERROR" else "WARNING"
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=for_libraries)
    logging.getLogger("shaney").setLevel(level)
    log.info("Starting Shaney %s.", version("shaney"))
    with (
        open_store(settings, create=True, patience=2) as store,
        lock_shards(store.database, settings.shards, stop),
    ):
        say(f"Store: {store.database.name}")
        make_engine = partial(Engine, store, settings, Random())
        process.tune_for_serving()
        try:
            asyncio.run(serve(make_engine, settings.shards, token, say))
        finally:
            lease = store.database.lease
            if lease and lease.is_lost:  # This is also why any last changes were not saved.
                raise UnavailableError(_TAKEN_OVER)
    log.info("Stopped.")


def _ask_for_token() -> str | None:
    """Ask for a token until Discord takes one, and save it. Returns None if none is given."""
    if not sys.stdin.isatty():
        raise ShaneyError(f"{STEPS}\n  5. Set DISCORD_TOKEN to it, in the environment or in .env.")
    say(STEPS)
    with suppress(EOFError):
        prompt = "Paste the token (it stays hidden), or press Enter to chat here instead: "
        while token := getpass.getpass(prompt).strip().strip("\"'"):
            if _is_accepted(token):
                _save(token)
                return token
    return None


def _is_accepted(token: str) -> bool:
    from shaney.bot import login

    try:
        asyncio.run(login.look_up(token))
    except UnavailableError:
        pass  # No fault of the token's, and starting will say so.
    except ShaneyError:
        say("Discord refused that token. Copy it again from the Bot page, not the OAuth2 page.")
        return False
    return True


def _save(token: str) -> None:
    others = _TOKEN_LINE.sub("", read_text(ENV_FILE)).rstrip("\n")
    target = ENV_FILE.resolve()
    try:
        write_private(target, f"{others}\nDISCORD_TOKEN={token}\n".lstrip("\n").encode())
    except OSError as error:
        raise ShaneyError(f"Cannot save the token to {target}: {error.strerror}.") from None
    say(f"Saved to {target}, which only you can read.")
