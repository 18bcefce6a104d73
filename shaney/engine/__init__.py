"""The engine turns events into utterances. It knows Discord's ids, but not discord.py.

Changes go through one ordered intake into the store, and each loaded chain follows the store.
`Engine` lists the parts, and is the place to start reading.
"""

from shaney.engine.engine import Engine

__all__ = ["Engine"]
