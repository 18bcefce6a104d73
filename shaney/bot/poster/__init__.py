"""Motivational posters. Importing this loads no font, no shaper and no renderer."""

from shaney.bot.poster.drawing import SUFFIX, Obstacle, can_draw, draw, obstacle
from shaney.bot.poster.fonts import EXTRA

__all__ = ["EXTRA", "SUFFIX", "Obstacle", "can_draw", "draw", "obstacle"]
