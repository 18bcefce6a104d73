"""The commands that work on stored messages: import, export, forget and status."""

import asyncio
import sys
import time
from collections import Counter
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path
from typing import Any

from shaney.cli.terminal import open_paths, progress, say
from shaney.config import load_settings
from shaney.engine.erasing import erase_member
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.formats.json_messages import json_line
from shaney.imports.importer import Importer
from shaney.imports.options import Overrides
from shaney.imports.survey import ChoiceNeededError, Survey, choose
from shaney.models import Selection
from shaney.store import settings as stored
from shaney.store.locks import is_in_use
from shaney.store.messages import gate, selections, senders
from shaney.store.opening import open_store
from shaney.wording import LINK_HINT, Outcome, import_summary

_SECONDS_BETWEEN_BATCHES = 0.02  # A running bot's turn to write.


def import_files(
    files: list[Path], guild: int, channel: int, chats: list[str], takes_all: bool, **overrides: Any
) -> None:
    """Add files to a channel. They are checked first, so a faulty one adds nothing."""
    settings = load_settings()
    corpora = open_paths(files, Overrides(**overrides))
    size = sum(corpus.size for corpus in corpora)
    with progress("Checking", size) as advance:
        surveys = [Survey.of(corpus, advance) for corpus in corpora]
    _choose(surveys, chats, takes_all, channel)
    with open_store(settings, create=True) as store, progress("Importing", size) as advance:
        say(f"Store: {store.database.name}")
        known = store.read(stored.find_channel, channel)
        known = known or store.write(stored.add_channel, guild, channel)
        if known.guild_id != guild:
            raise ShaneyError(f"Channel {channel} is in server {known.guild_id}, not {guild}.")
        (server,) = (each for each in store.read(stored.all_servers) if each.id == guild)
        identity = store.read(stored.find_identity, guild)
        importer = Importer(store.cipher.fingerprint, server, known, identity, uploaded=False)
        outcomes: Counter[Outcome] = Counter()
        resume_at = 0.0
        for batch in importer.batches(surveys, gate.MAX_BATCH, advance):
            time.sleep(max(resume_at - time.monotonic(), 0))
            outcomes += store.write(gate.admit, batch, asked=True)
            resume_at = time.monotonic() + _SECONDS_BETWEEN_BATCHES
        has_names = store.read(senders.in_channel, channel)
    print(*import_summary(outcomes + importer.skipped), sep="\n  ")
    if has_names:
        say(str(LINK_HINT))
    if not known.enabled:
        say("Shaney is not enabled in that channel yet. Run /shaney enable there.")


def _choose(surveys: list[Survey], chats: list[str], takes_all: bool, channel_id: int) -> None:
    try:
        choose(surveys, chats, takes_all, channel_id)
    except ChoiceNeededError as error:
        listing = [f"  {' '.join(str(line).split())}" for line in error.listing]
        advice = "Nothing was added. Choose with --chat NAME, once for each, or take --all-chats."
        raise ShaneyError("\n".join([str(error), *listing, advice])) from None
    for survey in surveys:
        label = survey.corpus.label
        if left_out := len(survey.chats.keys() - survey.chosen):
            say(f"{label}: leaving out {left_out:,} other conversation(s).")
        if count := survey.total(survey.authorless):
            say(f"{label}: no author ids on {_messages(count)}, so opt-outs can't apply to them.")


def export(channel: int) -> None:
    with open_store(load_settings()) as store, store.reading() as session:
        if stored.find_channel(session, channel) is None:
            raise ShaneyError(f"{store.database.name} knows no channel {channel}.")
        everything = Selection([channel])
        total = selections.count_by_channel(session, everything).total()
        with progress("Exporting", total) as advance:
            for kept in selections.oldest_first(session, everything):
                sys.stdout.write(json_line(kept))
                advance(1)


def forget(user: int) -> None:
    settings = load_settings()
    with open_store(settings) as store, progress("Erasing", None):
        erased = asyncio.run(erase_member(store, settings, user))
    print(f"Erased {erased:,} message(s). User {user} is opted out until they opt in.")


def status() -> None:
    """Print what is stored, and exit with 1 unless a bot is running."""
    settings = load_settings()
    print(f"Shaney {version('shaney')}", flush=True)
    try:
        with open_store(settings) as store:
            is_running = is_in_use(store.database)
            size = store.database.size()
            known = sorted(store.read(stored.all_channels), key=attrgetter("guild_id", "id"))
            counts = store.read(selections.count_all)
    except ShaneyError as error:
        raise UnavailableError(f"No bot is known to be running. {error}") from None
    print("A bot is running." if is_running else "No bot is running.")
    print(f"Store: {store.database.name}, {size / 1e6:,.1f} MB, {_messages(counts.total())}")
    for channel in known:
        state = "enabled" if channel.enabled else "not enabled"
        where = f"server {channel.guild_id} channel {channel.id}"
        print(f"  {where}: {_messages(counts[channel.id])}, {state}")
    sys.exit(0 if is_running else 1)


def _messages(count: int) -> str:
    return "1 message" if count == 1 else f"{count:,} messages"
