"""The SVG shapes and colours that backgrounds are made of. The poster is 1,000 units square."""

from collections.abc import Iterable, Iterator

Point = tuple[float, float]
Shapes = Iterator[str]  # From the back to the front.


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
    """Return a round light that dies away towards its edge."""
    name = f"glow{colour[1:]}-{opacity * 100:.0f}"
    stops = "".join(
        f'<stop offset="{step / 6:.3f}" stop-color="{colour}" '
        f'stop-opacity="{opacity * (1 - step / 6) ** 2:.3f}"/>'
        for step in range(7)
    )
    light = disc(x, y, radius, f"url(#{name})")
    return f'<radialGradient id="{name}">{stops}</radialGradient>{light}'
