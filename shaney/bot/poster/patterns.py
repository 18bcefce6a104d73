"""Flat, printed backgrounds. Each fills the foot of the poster, and leaves the rest for letters."""

import math
from collections.abc import Sequence
from random import Random

from shaney.bot.poster.shapes import Point, Shapes, disc, mix, moved, path, polygon, rect, stroke

# Each fills a square 200 units wide around the origin.
_TILES = [
    "M-100 100V-100A200 200 0 0 1 100 100Z",
    "M-100 -100L100 100H-100Z",
    "M-100 0A100 100 0 0 1 100 0A100 100 0 0 1 -100 0Z",
    "M-100 100A100 100 0 0 1 100 100ZM-100 0A100 100 0 0 1 100 0Z",
    "M-100 100Q-100 -100 100 -100Q100 100 -100 100Z",
    "M-100 -100H100V-60H-100ZM-100 -20H100V20H-100ZM-100 60H100V100H-100Z",
]


def tiles(rng: Random, colours: Sequence[str]) -> Shapes:
    """Draw two rows of bold geometric tiles."""
    side = 1000 / 6
    grounds: dict[tuple[int, int], str] = {}
    for row in range(2):
        for column, figure in enumerate(rng.sample(_TILES, 6)):
            beside = grounds.get((row - 1, column)), grounds.get((row, column - 1))
            ground = grounds[row, column] = rng.choice([c for c in colours if c not in beside])
            ink = rng.choice([colour for colour in colours if colour != ground])
            place = f"translate({side * (column + 0.5)} {1000 - side * (1.5 - row)})"
            turn = f"scale({side / 200}) rotate({rng.randrange(4) * 90})"
            tile = rect(-100, -100, 200, 200, ground) + path(figure, ink)
            yield moved(f"{place} {turn}", tile)


def ribbons(rng: Random, colours: Sequence[str]) -> Shapes:
    """Draw stripes that swing across the poster, as on a record sleeve of the seventies."""
    phase, length, swing = rng.uniform(0, math.tau), rng.uniform(110, 190), rng.uniform(35, 55)
    for stripe, colour in enumerate(colours):
        edge = _wave(720 + stripe * 56, swing, length, phase + stripe * 0.22)
        yield polygon([*edge, (1000, 1100), (0, 1100)], colour)


def sunburst(rng: Random, paper: str, sun: str, land: str) -> Shapes:
    """Draw faint rays over the whole poster, from a sun between rolling hills."""
    x, y, count = rng.uniform(300, 700), 850, rng.choice([14, 18, 22])
    yield rect(0, 0, 1000, 1000, paper)
    for ray in range(count):
        angles = [math.tau * (ray + side) / count for side in (0, 0.5)]
        ends = [(x + 1500 * math.cos(angle), y + 1500 * math.sin(angle)) for angle in angles]
        yield polygon([(x, y), *ends], sun, 0.13)
    yield disc(x, y, 185, sun, 0.3) + disc(x, y, 150, sun)
    for layer in range(3):
        phase, length = rng.uniform(0, math.tau), rng.uniform(130, 220)
        edge = _wave(850 + layer * 48, 30, length, phase)
        yield polygon([*edge, (1000, 1000), (0, 1000)], mix(sun, land, 0.5 + layer / 4))
    for bird in range(3):
        place = f"translate({(x + 440 + bird * 55) % 880 + 60:.0f} {rng.uniform(700, 780):.0f})"
        yield moved(place, stroke("M-17 -3Q-7 -9 0 2Q7 -9 17 -3", land, 3))


def _wave(level: float, swing: float, length: float, phase: float) -> list[Point]:
    return [(x, level + swing * math.sin(x / length + phase)) for x in range(0, 1001, 8)]
