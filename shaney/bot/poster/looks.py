"""The looks. Each takes a sentence and a random generator, and yields a poster's SVG shapes."""

import unicodedata
from random import Random

from shaney.bot.poster import fonts, scenery
from shaney.bot.poster.lettering import LEFT, Box, heading, quotation
from shaney.bot.poster.scenery import WHITE, Shapes, clipped, mix, moved, rect, stroke
from shaney.text.patterns import Pattern

_SKY = Box(85, 70, 830, 480)
_PAGE = Box(80, 70, 840, 550)
_WORD = Pattern(r"\b\p{L}[\p{L}’-]*\p{L}\b")
_TURKISH_LETTER = Pattern("[ıİğş]")


def dawn(text: str, rng: Random) -> Shapes:
    typeface = rng.choice([fonts.SERIF, fonts.BOOK])
    yield from scenery.mountains(rng)
    yield quotation(text, typeface, _SKY, "#fffaf0", WHITE)


def moonlight(text: str, rng: Random) -> Shapes:
    yield from scenery.sea(rng)
    yield quotation(text, fonts.BOOK_ITALIC, _SKY, "#fffaf0", "#cfe0f2")


def cosmos(text: str, rng: Random) -> Shapes:
    yield from scenery.space(rng)
    yield quotation(text, fonts.SANS_LIGHT, _PAGE, WHITE, "#e2dcff")


def arcade(text: str, rng: Random) -> Shapes:
    palettes = [
        ("#12042b", "#ff2e97", "#ffe95c"),
        ("#030f2b", "#14b4e0", "#e8ffb0"),
        ("#1c0518", "#ff5236", "#ffe07a"),
    ]
    night, neon, gold = rng.choice(palettes)
    box = Box(75, 60, 850, 470)
    yield from scenery.neon_sunset(rng, night, neon, gold)
    yield quotation(text, fonts.SANS_SLANTED, box, WHITE, gold, shadow=mix(neon, night, 0.3))


def swiss(text: str, rng: Random) -> Shapes:
    palettes = [
        ("#f3eee3", "#16161a", "#e2372b", "#f4b61a", "#1c4fa3"),
        ("#c9261c", "#fff8ec", "#16161a", "#f6a79a", "#7d1410"),
        ("#ffd21f", "#16161a", "#fff8ec", "#f0592b", "#0e7c74"),
        ("#15329c", "#fff8ec", "#ff7052", "#ffc9bd", "#0b1640"),
        ("#10382e", "#f7f0dc", "#f2a33a", "#e4633f", "#86bda0"),
    ]
    paper, ink, *colours = rng.choice(palettes)
    box = Box(70, 62, 860, 545, max_size=260, align=LEFT)
    yield rect(0, 0, 1000, 1000, paper)
    yield from scenery.tiles(rng, [ink, *colours])
    yield quotation(text, fonts.SANS_BOLD, box, ink, ink)


def seventies(text: str, rng: Random) -> Shapes:
    palettes = [
        ("#fbeed3", "#47220f", "#f5bd3c", "#ee8a2b", "#d4502a", "#8f2f21", "#47220f"),
        ("#2d1a14", "#fdeccb", "#7d2a22", "#c9472a", "#ee8a2b", "#f5bd3c", "#fdeccb"),
        ("#fde3dc", "#4a1942", "#ffb38a", "#f9786c", "#d1437a", "#8a2a6d", "#4a1942"),
        ("#12393f", "#fdf0d0", "#1f7a7a", "#7fbfa0", "#f3dc9b", "#f0a03c", "#d9552f"),
    ]
    paper, ink, *stripes = rng.choice(palettes)
    yield rect(0, 0, 1000, 1000, paper)
    yield from scenery.ribbons(rng, stripes)
    yield quotation(text, fonts.SERIF_BLACK, _PAGE, ink, ink)


def sunrise(text: str, rng: Random) -> Shapes:
    palettes = [
        ("#fff1d0", "#f4762a", "#3b1a2e"),
        ("#d9f1e8", "#f7b32b", "#0d3b40"),
        ("#ffe2d6", "#f0484f", "#22204d"),
    ]
    paper, sun, ink = rng.choice(palettes)
    yield from scenery.sunburst(rng, paper, sun, ink)
    yield quotation(text, fonts.SANS_BOLD, _PAGE, ink, ink, shadow=mix(paper, WHITE, 0.8))


def office(text: str, rng: Random) -> Shapes:
    """Frame a view in black, above the sentence's longest word as the virtue of the day."""
    accent = rng.choice(["#e9c475", "#8fc1ee", "#f0a080"])
    view = rng.choice([scenery.mountains, scenery.sea, scenery.space])(rng)
    window = rect(80, 70, 840, 470, WHITE)
    yield rect(0, 0, 1000, 1000, "#000000")
    yield clipped("frame", window, moved("translate(80 -300) scale(0.84)", *view))
    yield stroke("M72 62H928V548H72Z", accent, 2)
    virtue = _capitals(max(_WORD.findall(text), key=len, default=""), text)
    if virtue and " " in text and fonts.BOOK.covers(virtue):
        yield heading(virtue, fonts.BOOK, Box(80, 570, 840, 110, max_size=115), accent, 0.1)
        yield quotation(text, fonts.BOOK, Box(80, 708, 840, 244, max_size=62), WHITE, accent)
    else:
        yield quotation(text, fonts.BOOK, Box(80, 590, 840, 350), WHITE, accent)


def _capitals(word: str, sentence: str) -> str:
    """Return the word in capitals, which keep their dots in Turkish and lose accents in Greek."""
    if _TURKISH_LETTER.search(sentence):
        word = word.replace("i", "İ")
    return unicodedata.normalize("NFC", word.upper()).translate(str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ"))


LOOKS = (dawn, moonlight, cosmos, arcade, swiss, seventies, sunrise, office)
