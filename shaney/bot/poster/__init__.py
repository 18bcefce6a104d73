"""Motivational posters: a sentence, signed, on a background that the code draws.

Importing this loads no font, no shaper and no renderer.
"""

from shaney.bot.poster.drawing import SUFFIX, Obstacle, can_draw, draw, obstacle
from shaney.bot.poster.fonts import EXTRA

__all__ = ["EXTRA", "SUFFIX", "Obstacle", "can_draw", "draw", "obstacle"]
