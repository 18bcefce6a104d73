"""From events to utterances, with no knowledge of Discord. `Engine` is the only door.

Changes go through one ordered intake into the store, and each loaded chain follows the store.
"""

from shaney.engine.engine import Engine

__all__ = ["Engine"]
