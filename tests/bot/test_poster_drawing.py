"""A poster shows its sentence whole and as text, or is not drawn."""

import asyncio
import random
import re
import struct
import subprocess
import sys
from xml.etree import ElementTree

import psutil
import pytest

from shaney.bot.poster import Obstacle, can_draw, draw, drawing, fonts, obstacle
from shaney.bot.poster.lettering import Box, pieces, quotation
from shaney.bot.poster.looks import LOOKS
from shaney.errors import ShaneyError, UnavailableError

LONG = (
    "My dad is Ron Swanson, and the dishwasher has been plotting against all of us since Tuesday."
)
MARKUP = """<image href="x"/> &amp; &#0; ]]> 'a' & </svg> <!--"""
SENTENCES = [
    "lol",
    LONG,
    MARKUP,
    "Η ζωή είναι ωραία, αλλά ο καφές τελείωσε.",
    "Завтра я точно начну бегать, если кот разрешит.",
    "Tôi không biết tại sao con mèo lại ở đây",
    "cafe\u0301 au\nlait",
    "明日は猫と一緒に会議をサボります。",
    "오늘은 고양이가 회의를 진행합니다",
]


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout


def glyphs(svg):
    """Return the outline of each letter, in the order in which they are drawn."""
    return re.findall(r'<path transform="[^"]*" d="([^"]+)"', svg)


@pytest.mark.parametrize("text", SENTENCES)
def test_ordinary_sentences_can_be_drawn(text):
    assert can_draw(text)


@pytest.mark.parametrize("text", ["שלום עולם", "I said مرحبا", "नमस्ते दुनिया", "สวัสดีครับ"])
def test_scripts_that_might_come_out_wrong_are_refused(text):
    assert obstacle(text) is Obstacle.SCRIPT


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "\u203f",
        LONG * 2,
        "a" * 25,
        "so good 😂",
        "love ❤\ufe0f",
        "nice <:pog:123>",
        "a knight ♞",
        "back\u202ewards",
        "nul\x00",
        "\x1b[31mred",
        "zero\u200bwidth",
        "blank\u3164",
        "z\u0336a\u0336lgo",
        "half \ud83d",
        "private \ue000",
    ],
    ids=ascii,
)
def test_what_would_look_broken_is_refused(text):
    assert obstacle(text) is Obstacle.UNSUITED


async def test_a_refused_sentence_is_never_drawn():
    with pytest.raises(ShaneyError, match="cannot be drawn"):
        await draw("שלום עולם", random.Random(0))


def test_without_the_extra_only_its_scripts_ask_for_it():
    said = run_python(
        "import sys; sys.modules['noto_cjk_sans_jp_bold'] = None\n"
        "from shaney.bot.poster import obstacle\n"
        r"print(*map(obstacle, ['\u732b', 'cat', '\u043a\u043e\u0442', '\u05d0']))"
    )
    assert said.split() == [b"Obstacle.NEEDS_EXTRA", b"None", b"None", b"Obstacle.SCRIPT"]


def test_importing_loads_no_renderer_shaper_or_thread():
    said = run_python(
        "import sys, threading, shaney.bot.poster\n"
        "print({'resvg_py', 'uharfbuzz'} & set(sys.modules), threading.active_count())"
    )
    assert said.split() == [b"set()", b"1"]


@pytest.mark.parametrize("look", LOOKS)
def test_markup_in_a_sentence_never_reaches_the_drawing(look):
    svg = "".join(look(MARKUP, random.Random(0)))
    root = ElementTree.fromstring(f"<svg>{svg}</svg>")
    assert not "".join(root.itertext())
    assert "href" not in svg


@pytest.mark.parametrize("text", [LONG, MARKUP, "W" * 24, "кот спит " * 15])
def test_every_letter_is_drawn_in_order_and_inside_its_box(text):
    face, box = fonts.SERIF, Box(100, 200, 800, 400)
    svg = quotation(text, face, box, "#000", "#000")
    wanted = [glyphs(face.outline(letter, 0, 0, 1))[0] for letter in text if letter != " "]
    assert glyphs(svg)[: -len("MarkV.Shaney")] == wanted
    for line in ElementTree.fromstring(f"<svg>{svg}</svg>").iterfind("g/g"):
        scale, _, _, _, x, y = map(float, line.get("transform")[7:-1].split())
        last_start = float(line[-1].get("transform")[10:].split()[0])
        assert box.left - 1 <= x < x + last_start * scale < box.left + box.width
        assert box.top < y <= box.top + box.height + 1


def test_a_letter_that_a_look_lacks_changes_the_typeface():
    text, box = "猫", Box(0, 0, 1000, 1000)
    drawn = glyphs(quotation(text, fonts.BOOK, box, "#000", "#000"))
    assert drawn[0] == glyphs(fonts.EAST_ASIAN.outline(text, 0, 0, 1))[0]


def test_lines_end_between_words_and_never_before_a_full_stop():
    assert pieces("and/or well-off :-)") == ["and/or ", "well-off :-)"]
    assert pieces("오늘은 고양이") == ["오늘은 ", "고양이"]
    assert pieces("猫だ。犬") == ["猫", "だ。", "犬"]


@pytest.mark.parametrize("look", LOOKS)
def test_every_look_gives_a_small_square_picture(look):
    picture = drawing.render("".join(look(LONG, random.Random(1))))
    assert picture.startswith(b"\x89PNG")
    assert struct.unpack(">II", picture[16:24]) == (1200, 1200)
    assert 20_000 < len(picture) < 700_000


async def test_posters_queue_and_follow_their_seeds():
    others = set(psutil.Process().children())
    posters = asyncio.gather(*(draw("never trust soup", random.Random(n)) for n in (1, 1, 2)))
    most_at_once = 0
    while not posters.done():
        most_at_once = max(most_at_once, len(set(psutil.Process().children()) - others))
        await asyncio.sleep(0.01)
    first, same, different = await posters
    assert first == same != different
    assert most_at_once == 1


def test_a_failing_renderer_is_reported():
    with pytest.raises(UnavailableError, match="failed: ValueError"):
        drawing.render("<unclosed")


async def test_a_renderer_that_overruns_is_stopped(monkeypatch):
    others = set(psutil.Process().children())
    monkeypatch.setattr(drawing, "_MAX_SECONDS", 0.001)
    with pytest.raises(UnavailableError, match="too long"):
        await draw("never trust soup", random.Random(0))
    assert set(psutil.Process().children()) <= others
