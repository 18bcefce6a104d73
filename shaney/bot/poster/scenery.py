"""Landscapes and skies. Each leaves the top half of the poster dark and calm, for pale letters."""

import math
from itertools import pairwise
from random import Random

from shaney.bot.poster.shapes import (
    Point,
    Shapes,
    clipped,
    disc,
    fade,
    glow,
    mix,
    moved,
    oval,
    path,
    polygon,
    rect,
    stroke,
)

WHITE = "#ffffff"

# The sky at its top, middle and horizon, then the nearest land.
_DAWNS = [
    ("#171a45", "#7c3a70", "#ffb37a", "#150f2b"),
    ("#062538", "#1d6672", "#ffdc9a", "#04181f"),
    ("#2b1030", "#a3323f", "#ffc163", "#1d0a1c"),
    ("#101f4d", "#4358a0", "#ffc4bd", "#0c1330"),
]
# The sky at its top and horizon, then the moon.
_NIGHTS = [
    ("#040b1f", "#1f5287", "#fdf6dd"),
    ("#03151c", "#17636b", "#f0fbe9"),
    ("#0e0826", "#553c8a", "#ffe8d6"),
]
# Two clouds of gas, then the planet.
_NEBULAS = [
    ("#6a2fd0", "#e03f8c", "#ffb877"),
    ("#1459c9", "#12a5a0", "#f3dfb0"),
    ("#a32a55", "#3a3fc4", "#8fdcf0"),
]


def mountains(rng: Random) -> Shapes:
    """Draw ranges that fade into the haze of a sunrise, behind a line of firs."""
    top, middle, horizon, land = rng.choice(_DAWNS)
    sun = rng.uniform(220, 780)
    yield fade("sky", top, mix(top, middle, 0.45), middle, horizon)
    yield rect(0, 0, 1000, 770, "url(#sky)")
    yield rect(0, 769, 1000, 231, horizon)
    yield from _stars(rng, 50, 300, 0.5)
    yield glow(sun, 700, 260, horizon, 0.9)
    yield disc(sun, 680, rng.uniform(48, 66), mix(horizon, WHITE, 0.75))
    far = mix(middle, horizon, 0.35)
    for layer in range(5):
        colour = mix(far, land, (layer / 4) ** 0.85)
        ridge = _ridge(rng, 725 + layer * 56, 70 - layer * 10, peaks=rng.randint(3, 5) - layer // 2)
        mist = mix(colour, horizon, 0.4 - layer * 0.1)
        yield fade(f"range{layer}", colour, mist, mist)
        yield polygon([*ridge, (1000, 1000), (0, 1000)], f"url(#range{layer})")
    for x, y in ridge:
        if rng.random() < (abs(x - 500) / 500) ** 2 + 0.08:
            yield from _fir(x, y + 8, rng.uniform(30, 50 + abs(x - 500) / 5), land)


def sea(rng: Random) -> Shapes:
    """Draw a full moon, its path over the water, and a small boat."""
    top, horizon, light = rng.choice(_NIGHTS)
    x, y, radius = rng.uniform(250, 750), rng.uniform(665, 700), rng.uniform(62, 80)
    shore = 765
    craters = [
        disc(x + rng.uniform(-55, 55), y + rng.uniform(-55, 55), rng.uniform(5, 22), horizon, 0.08)
        for _ in range(10)
    ]
    yield fade("sky", top, mix(top, horizon, 0.35), horizon)
    yield rect(0, 0, 1000, shore + 1, "url(#sky)")
    yield from _stars(rng, 170, shore - 60, 0.6)
    yield glow(x, y, 270, light, 0.5)
    yield disc(x, y, radius, light)
    yield clipped("moon", disc(x, y, radius, light), *craters)
    yield fade("water", mix(top, horizon, 0.6), top)
    yield rect(0, shore, 1000, 1000 - shore, "url(#water)")
    for _ in range(170):
        near = rng.random() ** 1.6
        depth, thickness = shore + 2 + near * 235, 0.7 + near * 1.8
        length = rng.uniform(6, 22) * (1 + near * 1.6)
        yield oval(rng.uniform(0, 1000), depth, length * 2, thickness, horizon, 0.5)
        gleam = rng.gauss(x, 24 + near * 60)
        yield oval(gleam, depth, length, thickness, light, rng.uniform(0.2, 0.8))
    boat = path("M-34 0H36L24 11H-26ZM2 -4V-84Q30 -44 34 -4ZM-2 -4V-70L-32 -4Z", top)
    yield moved(f"translate({x + rng.choice([-1, 1]) * radius * 1.5:.0f} 778)", boat)


def space(rng: Random) -> Shapes:
    """Draw stars and clouds of gas around a ringed planet."""
    gas, other_gas, planet = rng.choice(_NEBULAS)
    night = "#05040f"
    yield rect(0, 0, 1000, 1000, night)
    for colour in (gas, other_gas, gas, other_gas):
        yield glow(rng.uniform(0, 1000), rng.uniform(720, 1000), 520, colour, 0.6)
    yield glow(rng.choice([0, 1000]), 0, 560, gas, 0.5)
    yield from _stars(rng, 800, 1000, 0.8)
    sparkle = path("M0 -9Q0 0 9 0Q0 0 0 9Q0 0 -9 0Q0 0 0 -9", WHITE)
    for _ in range(7):
        place = f"translate({rng.uniform(30, 970):.0f} {rng.uniform(670, 970):.0f})"
        yield moved(f"{place} scale({rng.uniform(0.8, 1.9):.1f})", sparkle)

    def rings(sweep: int) -> str:
        return "".join(
            stroke(f"M{-r} 0A{r} {r / 4.5} 0 0 {sweep} {r} 0", mix(planet, WHITE, 0.4), width, 0.8)
            for r, width in ((170, 7), (205, 4), (228, 1.5))
        )

    bands = [mix(planet, other_gas, rng.uniform(0, 0.55)) for _ in range(9)]
    globe = disc(0, 0, 110, "url(#bands)")
    shade = clipped("globe", globe, glow(60, 90, 260, night, 1))
    place = f"translate({rng.uniform(270, 730):.0f} 815) rotate({rng.uniform(-24, 24):.0f})"
    yield fade("bands", *bands) + moved(place, rings(1), globe, shade, rings(0))


def neon_sunset(rng: Random, night: str, neon: str, gold: str) -> Shapes:
    """Draw a striped sun between dark hills, over a glowing grid."""
    horizon = 790
    slats = rect(0, 0, 1000, 675, WHITE) + "".join(
        rect(0, 679 + slat * 19, 1000, 15 - slat * 1.7, WHITE) for slat in range(6)
    )
    yield fade("sky", night, night, mix(night, neon, 0.15), mix(night, neon, 0.65))
    yield rect(0, 0, 1000, horizon + 1, "url(#sky)")
    yield from _stars(rng, 110, 620, 0.55)
    yield glow(500, 760, 380, neon, 0.7)
    yield fade("sun", gold, neon, neon)
    yield clipped("slats", slats, disc(500, 770, 190, "url(#sun)"))
    hills = [(x, horizon - abs(x - 500) * rng.uniform(0.08, 0.3)) for x in range(0, 351, 50)]
    for side in (hills, [(1000 - x, y + rng.uniform(-14, 14)) for x, y in hills]):
        foot = (500 + math.copysign(110, side[0][0] - 500), horizon + 1)
        yield polygon([*side, foot, (side[0][0], horizon + 1)], mix(night, neon, 0.12))
    yield fade("floor", mix(night, neon, 0.3), night, night)
    yield rect(0, horizon, 1000, 1000 - horizon, "url(#floor)")
    rays = "".join(f"M{500 + n * 34} {horizon}L{500 + n * 190} 1000" for n in range(-15, 16))
    rows = "".join(f"M0 {horizon + 3.8 * n * n:.0f}H1000" for n in range(8))
    yield stroke(rays + rows, neon, 7, 0.18) + stroke(rays + rows, neon, 1.8)


def _stars(rng: Random, count: int, depth: float, max_opacity: float) -> Shapes:
    for _ in range(count):
        x, y, radius = rng.uniform(0, 1000), rng.uniform(0, depth), 0.6 + rng.random() ** 5 * 1.3
        yield disc(x, y, radius, WHITE, rng.uniform(0.15, max_opacity))


def _ridge(rng: Random, level: float, height: float, peaks: int) -> list[Point]:
    """Return a skyline, made by midpoint displacement."""
    first = rng.choice([-1, 1])
    points = [
        (n * 500 / peaks, level + first * (-1) ** n * height * rng.uniform(0.1, 1))
        for n in range(peaks * 2 + 1)
    ]
    for nudge in (0.3, 0.15, 0.08, 0.04):
        middles = [
            ((x + next_x) / 2, (y + next_y) / 2 + rng.uniform(-nudge, nudge) * height)
            for (x, y), (next_x, next_y) in pairwise(points)
        ]
        points = sorted(points + middles)
    return points


def _fir(x: float, y: float, height: float, colour: str) -> Shapes:
    for tier in range(6):
        tip, spread = y - height * (1 - tier * 0.14), height * (0.07 + tier * 0.03)
        hem = tip + height * 0.32
        yield polygon([(x, tip), (x + spread, hem), (x - spread, hem)], colour)
