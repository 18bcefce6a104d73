"""`shaney doctor`: each check, and how to fix a failure. It creates nothing."""

import asyncio
import sys

from shaney.bot.login import Mark, Report, check_up
from shaney.cli.run import STEPS
from shaney.config import Settings, load_settings
from shaney.errors import ShaneyError
from shaney.store.cipher import BadKeyError
from shaney.store.locks import is_in_use
from shaney.store.opening import open_store


def doctor() -> None:
    marks = set()

    def report(part: str, mark: Mark, finding: str) -> None:
        print(f"{part:<8} {mark:<8} {finding}", flush=True)
        marks.add(mark)

    settings = load_settings()
    _check_discord(settings.discord_token, report)
    _check_store(settings, report)
    if "FAILED" in marks:
        sys.exit(2)


def _check_discord(token: str | None, report: Report) -> None:
    try:
        if not token:
            steps = f"{STEPS}\n  5. Paste it into `shaney run`."
            raise ShaneyError(f"DISCORD_TOKEN is not set. {steps}")
        asyncio.run(check_up(token, report))
    except ShaneyError as error:
        report("token", "FAILED", str(error))
        report("intent", "skipped", "It needs a working token.")


def _check_store(settings: Settings, report: Report) -> None:
    try:
        with open_store(settings) as store:
            store.database.verify()
            is_running = is_in_use(store.database)
    except BadKeyError as error:
        report("storage", "ok", "The store is there.")
        report("key", "FAILED", str(error))
    except ShaneyError as error:
        report("storage", "FAILED", str(error))
        report("key", "skipped", "It needs a working store.")
    else:
        report("storage", "ok", f"{store.database.name} is whole and writable.")
        report("key", "ok", f"{store.cipher.source} opens it.")
        if is_running:
            report("bot", "ok", "It is running.")
        else:
            report("bot", "note", "It is not running.")
