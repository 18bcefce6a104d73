"""The typefaces, and how a line of text becomes outlines in one of them.

All are under the SIL Open Font License, whose text comes in each font's package:

- EB Garamond, by Georg Duffner and Octavio Pardo
- Inter Tight, by Rasmus Andersson
- Noto Serif, by the Noto Project's authors
- Noto Sans CJK, by Adobe and Google
"""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

EXTRA = ".[fonts]"
_EM = 1000
_NOTDEF = 0  # The glyph that every font shows for a character that it lacks.


@dataclass(frozen=True)
class Typeface:
    """A font file in an installed package, at one weight. Its measures are in ems."""

    package: str
    file: str
    weight: int
    leading: float

    @cached_property
    def font(self) -> Any:
        """HarfBuzz's font, or None if the package is not installed."""
        import uharfbuzz

        package = find_spec(self.package)
        if package is None or package.origin is None:
            return None
        # The file is mapped, so only the pages that are used take memory.
        blob = uharfbuzz.Blob.from_file_path(Path(package.origin).parent / self.file)
        font = uharfbuzz.Font(uharfbuzz.Face(blob))
        font.scale = (_EM, _EM)
        font.set_variations({"wght": self.weight})
        return font

    def covers(self, text: str) -> bool:
        return self.font is not None and all(glyph != _NOTDEF for glyph, _ in self._shape(text))

    def width(self, text: str) -> float:
        return float(sum(position.x_advance for _, position in self._shape(text)) / _EM)

    def outline(self, text: str, x: float, y: float, size: float, tracking: float = 0) -> str:
        """Return SVG for a line whose baseline starts at the point. It holds shapes, never text."""
        paths = []
        pen = 0.0
        for glyph, position in self._shape(text, ligatures=not tracking):
            shift = f"translate({pen + position.x_offset:.0f} {position.y_offset})"
            paths.append(f'<path transform="{shift}" d="{_glyph_path(self.font, glyph)}"/>')
            pen += position.x_advance + tracking * _EM
        scale = size / _EM
        return f'<g transform="matrix({scale} 0 0 {-scale} {x:.1f} {y:.1f})">{"".join(paths)}</g>'

    def _shape(self, text: str, *, ligatures: bool = True) -> list[tuple[int, Any]]:
        import uharfbuzz

        buffer = uharfbuzz.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        buffer.language = "und"  # Or the host's locale would choose the letters' forms.
        uharfbuzz.shape(self.font, buffer, {"liga": ligatures})
        glyphs = [info.codepoint for info in buffer.glyph_infos]
        return list(zip(glyphs, buffer.glyph_positions or [], strict=True))


BOOK = Typeface("fontpkg_eb_garamond", "files/EBGaramond[wght].ttf", 500, 1.1)
BOOK_ITALIC = Typeface("fontpkg_eb_garamond", "files/EBGaramond-Italic[wght].ttf", 500, 1.08)
SANS_LIGHT = Typeface("fontpkg_inter_tight", "files/InterTight[wght].ttf", 340, 1.16)
SANS = Typeface("fontpkg_inter_tight", "files/InterTight[wght].ttf", 550, 1.15)
SANS_BOLD = Typeface("fontpkg_inter_tight", "files/InterTight[wght].ttf", 800, 1.06)
SANS_SLANTED = Typeface("fontpkg_inter_tight", "files/InterTight-Italic[wght].ttf", 850, 1.08)
SERIF = Typeface("fontpkg_noto_serif", "files/NotoSerif[wdth,wght].ttf", 600, 1.2)
SERIF_BLACK = Typeface("fontpkg_noto_serif", "files/NotoSerif-Italic[wdth,wght].ttf", 900, 1.14)
EAST_ASIAN = Typeface("noto_cjk_sans_jp_bold", "NotoSansCJKjp-Bold.otf", 700, 1.3)

# A sentence is set in one typeface throughout, so these stand in where a look's own lacks a letter.
FALLBACKS = (SERIF, EAST_ASIAN)


def _glyph_path(font: Any, glyph: int) -> str:
    import uharfbuzz

    steps: list[str] = []

    def step(command: str) -> Any:
        # HarfBuzz passes the coordinates, and then user data that is not needed here.
        return lambda *args: steps.append(command + " ".join(f"{n:.1f}" for n in args[:-1]))

    pen = uharfbuzz.DrawFuncs()
    pen.set_move_to_func(step("M"))
    pen.set_line_to_func(step("L"))
    pen.set_quadratic_to_func(step("Q"))
    pen.set_cubic_to_func(step("C"))
    pen.set_close_path_func(step("Z"))
    font.draw_glyph(glyph, pen, None)
    return "".join(steps)
