"""`shaney doctor`: each check, and how to fix a failure. It creates nothing."""

import asyncio
import sys
from collections.abc import Iterator

from shaney.bot import login
from shaney.cli.run import STEPS
from shaney.config import Settings, load_settings
from shaney.errors import ShaneyError
from shaney.store.cipher import BadKeyError
from shaney.store.locks import is_in_use
from shaney.store.opening import open_store

Finding = tuple[str, str, str]  # A mark, what was checked, and what was found.
_OK = "ok"
_NOTE = "note"
_FAILED = "FAILED"
_SKIPPED = "skipped"
_NO_COMMANDS = "There are none yet. `shaney run` registers them, or logs why not."


def doctor() -> None:
    """Print a line for each check, and exit with 2 if any failed."""
    settings = load_settings()
    marks = []
    for checks in (_check_discord, _check_store):
        for mark, part, finding in checks(settings):
            print(f"{part:<8} {mark:<8} {finding}", flush=True)
            marks.append(mark)
    if _FAILED in marks:
        sys.exit(2)


def _check_discord(settings: Settings) -> Iterator[Finding]:
    try:
        if not settings.discord_token:
            raise ShaneyError(
                f"DISCORD_TOKEN is not set. {STEPS}\n  4. Paste it into `shaney run`."
            )
        application = asyncio.run(login.look_up(settings.discord_token)).application
    except ShaneyError as error:
        yield _FAILED, "token", str(error)
        yield _SKIPPED, "intent", "It needs a working token."
        return
    yield _OK, "token", f"Discord accepts it. Invite: {login.invite_link(application)}"
    if login.has_intent(application):
        yield _OK, "intent", "Message Content is on."
    else:
        yield _FAILED, "intent", login.NO_INTENT
    for fault in login.misconfigurations(application):
        yield _FAILED, "app", fault
    if application.bot_public:
        yield _NOTE, "app", login.PUBLIC_BOT
    if not application.privacy_policy_url:
        yield _NOTE, "app", login.NO_PRIVACY_POLICY
    try:
        asyncio.run(login.try_gateway(settings.discord_token))
        yield _OK, "gateway", "It accepts a connection."
    except ShaneyError as error:
        yield _FAILED, "gateway", str(error)
    try:
        if asyncio.run(login.has_commands(settings.discord_token)):
            yield _OK, "commands", "They are registered."
        else:
            yield _NOTE, "commands", _NO_COMMANDS
    except ShaneyError as error:
        yield _FAILED, "commands", str(error)


def _check_store(settings: Settings) -> Iterator[Finding]:
    try:
        with open_store(settings) as store:
            store.database.verify()
            is_running = is_in_use(store.database)
    except BadKeyError as error:
        yield _OK, "storage", "The store is there."
        yield _FAILED, "key", str(error)
    except ShaneyError as error:
        yield _FAILED, "storage", str(error)
        yield _SKIPPED, "key", "It needs a working store."
    else:
        yield _OK, "storage", f"{store.database.name} is whole and writable."
        yield _OK, "key", f"{store.cipher.source} opens it."
        if is_running:
            yield _OK, "bot", "It is running."
        else:
            yield _NOTE, "bot", "It is not running."
