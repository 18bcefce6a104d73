"""`shaney status`"""

import sys
from importlib.metadata import version

from shaney.config import load_settings
from shaney.errors import ShaneyError, UnavailableError
from shaney.store.locks import is_in_use
from shaney.store.messages import selections
from shaney.store.opening import open_store
from shaney.store.settings import all_channels
from shaney.wording import counted


def status() -> None:
    settings = load_settings()
    print(f"Shaney {version('shaney')}", flush=True)
    try:
        with open_store(settings) as store:
            is_running, size = is_in_use(store.database), store.database.size()
            known = sorted(store.read(all_channels), key=lambda each: (each.guild_id, each.id))
            counts = store.read(selections.count_all)
    except ShaneyError as error:
        raise UnavailableError(f"No bot is known to be running. {error}") from None
    print("A bot is running." if is_running else "No bot is running.")
    print(f"Store: {store.database.name}, {size / 1e6:,.1f} MB, {counted(counts.total())}")
    for channel in known:
        state = "enabled" if channel.enabled else "not enabled"
        where = f"server {channel.guild_id} channel {channel.id}"
        print(f"  {where}: {counted(counts[channel.id])}, {state}")
    sys.exit(0 if is_running else 1)
