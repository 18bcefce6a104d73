"""`shaney import`"""

import time
from itertools import islice
from pathlib import Path

from shaney.cli.files import open_paths
from shaney.cli.terminal import progress, say
from shaney.config import load_settings
from shaney.engine.importing import Importer
from shaney.errors import ShaneyError
from shaney.imports.options import Overrides
from shaney.imports.survey import ChoiceNeededError, Survey, choose
from shaney.store.messages import gate
from shaney.store.opening import open_store
from shaney.store.settings import add_channel, all_servers, find_channel

_SECONDS_BETWEEN_BATCHES = 0.02  # A running bot's turn to write.


def import_files(
    paths: list[Path],
    guild_id: int,
    channel_id: int,
    overrides: Overrides,
    chats: list[str],
    takes_all: bool,
) -> None:
    settings, surveys = load_settings(), list(map(Survey, open_paths(paths, overrides)))
    size = sum(survey.corpus.size for survey in surveys)
    with progress("Checking", size) as advance:
        for survey in surveys:
            all(survey.steps(advance))
    _choose(surveys, chats, takes_all, channel_id)
    with open_store(settings, create=True) as store, progress("Importing", size) as advance:
        say(f"Store: {store.database.name}")
        channel = store.read(find_channel, channel_id) or store.write(
            add_channel, guild_id, channel_id
        )
        if channel.guild_id != guild_id:
            raise ShaneyError(
                f"Channel {channel_id} is in server {channel.guild_id}, not {guild_id}."
            )
        (server,) = (each for each in store.read(all_servers) if each.id == guild_id)
        importer = Importer(store.cipher, server, channel)
        messages = importer.messages(surveys, advance)
        while batch := list(islice(messages, gate.LARGEST_BATCH)):
            time.sleep(_SECONDS_BETWEEN_BATCHES)
            importer.outcomes.update(store.write(gate.admit, batch, asked=True))
    learned = importer.outcomes.pop(gate.Verdict.LEARNED, 0)
    print(f"Learned {learned:,} message(s), and skipped {importer.outcomes.total():,}.")
    for reason, count in importer.outcomes.most_common():
        print(f"  {count:,} {reason}")
    if not channel.enabled:
        say("Shaney is not enabled in that channel yet. Run /shaney enable there.")


def _choose(surveys: list[Survey], chats: list[str], takes_all: bool, channel_id: int) -> None:
    try:
        choose(surveys, chats, takes_all, channel_id)
    except ChoiceNeededError as error:
        listing = [f"  {' '.join(line.split())}" for line in error.listing]
        advice = "Nothing was added. Choose with --chat NAME, once for each, or take --all-chats."
        raise ShaneyError("\n".join([str(error), *listing, advice])) from None
    for survey in surveys:
        label, left_out = survey.corpus.label, len(survey.chats.keys() - survey.chosen)
        if left_out:
            say(f"{label}: leaving out {left_out:,} other conversation(s).")
        if count := survey.total(survey.authorless):
            say(f"{label}: no author ids on {count:,} message(s), so opt-outs can't apply to them.")
