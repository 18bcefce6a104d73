"""The backgrounds, and the SVG shapes that they are made of. The poster is 1,000 units square.

Each leaves the top half calm, for the letters. Landscapes and skies are dark there, and the flat,
printed patterns fill only the foot.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random

Point = tuple[float, float]
Shapes = Iterator[str]  # From the back to the front.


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
# Each fills a square 200 units wide around the origin.
_TILES = [
    "M-100 100V-100A200 200 0 0 1 100 100Z",
    "M-100 -100L100 100H-100Z",
    "M-100 0A100 100 0 0 1 100 0A100 100 0 0 1 -100 0Z",
    "M-100 100A100 100 0 0 1 100 100ZM-100 0A100 100 0 0 1 100 0Z",
    "M-100 100Q-100 -100 100 -100Q100 100 -100 100Z",
    "M-100 -100H100V-60H-100ZM-100 -20H100V20H-100ZM-100 60H100V100H-100Z",
]


def mix(colour: str, other: str, share: float) -> str:
    """Return the colour that lies `share` of the way from one `#rrggbb` to the other."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def rect(x: float, y: float, width: float, height: float, fill: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{fill}"/>'


def disc(x: float, y: float, radius: float, fill: str, opacity: float = 1) -> str:
    return oval(x, y, radius, radius, fill, opacity)


def oval(x: float, y: float, rx: float, ry: float, fill: str, opacity: float = 1) -> str:
    return (
        f'<ellipse cx="{x:.1f}" cy="{y:.1f}" rx="{rx:.1f}" ry="{ry:.1f}" '
        f'fill="{fill}" fill-opacity="{opacity:.2f}"/>'
    )


def polygon(points: Iterable[Point], fill: str, opacity: float = 1) -> str:
    corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polygon points="{corners}" fill="{fill}" fill-opacity="{opacity:.2f}"/>'


def path(steps: str, fill: str) -> str:
    return f'<path d="{steps}" fill="{fill}"/>'


def stroke(steps: str, colour: str, width: float, opacity: float = 1) -> str:
    return (
        f'<path d="{steps}" fill="none" stroke="{colour}" stroke-width="{width:.1f}" '
        f'stroke-opacity="{opacity:.2f}"/>'
    )


def moved(transform: str, *shapes: str) -> str:
    return f'<g transform="{transform}">{"".join(shapes)}</g>'


def clipped(name: str, window: str, *shapes: str) -> str:
    """Return the part of the shapes that lies within the shape `window`."""
    inside = "".join(shapes)
    return f'<clipPath id="{name}">{window}</clipPath><g clip-path="url(#{name})">{inside}</g>'


def fade(name: str, *colours: str) -> str:
    """Define the fill `url(#name)`, which passes through the colours from top to bottom."""
    stops = "".join(
        f'<stop offset="{place / (len(colours) - 1):.3f}" stop-color="{colour}"/>'
        for place, colour in enumerate(colours)
    )
    return f'<linearGradient id="{name}" x2="0" y2="1">{stops}</linearGradient>'


def glow(x: float, y: float, radius: float, colour: str, opacity: float) -> str:
    name = f"glow{colour[1:]}-{opacity * 100:.0f}"
    stops = "".join(
        f'<stop offset="{step / 6:.3f}" stop-color="{colour}" '
        f'stop-opacity="{opacity * (1 - step / 6) ** 2:.3f}"/>'
        for step in range(7)
    )
    light = disc(x, y, radius, f"url(#{name})")
    return f'<radialGradient id="{name}">{stops}</radialGradient>{light}'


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


def tiles(rng: Random, colours: Sequence[str]) -> Shapes:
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
