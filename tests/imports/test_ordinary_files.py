"""Model-written texts of the kinds that people try first, each in several layouts."""

import textwrap

import pytest

from shaney.imports import files
from shaney.imports.importer import read_upload
from shaney.imports.options import Format
from tests.imports.reading import read, records, saved

VERSES = [
    "In the first days the gardener made the shed and the pond.",
    "And the pond was without fish; and weeds were upon the face of it,",
    "And the gardener said, Let there be beans: and there were beans.",
    "But the slugs came up out of the ground by night;",
    "Then he sat down in the shed.",
    "And there was tea until the evening.",
]
QUOTES = [
    "A garden is a slow argument with the weather.",
    "Never trust a ladder - not even your own.",
    "Dig.",
    "Why is a weed a flower with a lawyer?",
]
AUTHORS = ["Ann Moss", "Bo de la Lee", "Di Pond Jr.", "Ann Moss, The Shed (1921)"]
ENTRIES = [
    "Rain all day, so I stayed in the shed.",
    "Bo came round at 9:30 and left his ladder.",
    "The beans are up at last.",
    "I painted the gate green.",
]
SPEECHES = [
    ("ANN", "I told you the kettle\nwas never going to work."),
    ("BO", "(sighing) You told me a lot."),
    ("ANN", "Then fetch the ladder."),
    ("OLD CY", "Bo, do as she says."),
    ("BO", "I am not going out,\nnot for a ladder."),
    ("ANN", "It is floating away."),
]
SPOKEN = [text.replace("\n", " ").removeprefix("(sighing) ") for _, text in SPEECHES]


def laid_out(layout, texts, first=1):
    return "".join(layout.format(n, text) + "\n" for n, text in enumerate(texts, first))


@pytest.mark.parametrize("suffix", ["txt", "md"])
@pytest.mark.parametrize(
    "layout",
    [
        *("1:{} {}\n", "Gen 1:{} {}", "Ge1:{} {}", "1 Kings 2:{}\t{}", "Song of Solomon 3:{} {}"),
        *("Genesis\t1\t{}\t{}", "Gen|1|{}|{}", "[1:{}] {}", "01:001:{:03} {}", "{} {}"),
        *("Genesis 1:{}\n{}\n", "John 3:1{} - {}", "{1} -- genesis 1:{0}", "{1} (John 3:{0})"),
    ],
)
def test_verses_lose_their_numbers(tmp_path, layout, suffix):
    assert read(saved(tmp_path, f"a.{suffix}", laid_out(layout, VERSES))) == VERSES


def test_a_table_of_verses_needs_no_header(tmp_path):
    assert read(saved(tmp_path, "a.tsv", laid_out("Genesis\t1\t{}\t{}", VERSES))) == VERSES


def test_a_published_bible_loses_the_numbers_within_its_paragraphs(tmp_path):
    pairs = [f"1:{n + 1} {VERSES[n]} 1:{n + 2} {VERSES[n + 1]}" for n in (0, 2, 4)]
    body = "\n\n".join(textwrap.fill(pair, 50) for pair in pairs)
    path = saved(tmp_path, "a.txt", f"*** START OF THE PROJECT GUTENBERG EBOOK ***\n\n{body}")
    assert " ".join(read(path)).split() == " ".join(VERSES).split()


@pytest.mark.parametrize(
    "layout",
    ["{} — {}", "{}—{}", "{} ~{}", "{} ({})", "{}\n- {}", "{}\n\n― {}\n", "{}\n\t-- {}\n%"],
)
def test_quotes_lose_their_authors(tmp_path, layout):
    text = "\n".join(map(layout.format, QUOTES, AUTHORS))
    assert read(saved(tmp_path, "a.txt", text)) == QUOTES


@pytest.mark.parametrize(
    "layout",
    [
        *("2024-03-{}\n{}\n", "March {}, 2024\n{}\n", "Monday, {} March 2024\n\n{}\n"),
        *("Tuesday {}th March\n{}\n", "{}. März 2024\n{}\n", "Day {}\n{}\n", "{} March.—{}\n"),
        *("2024-03-{}: {}", "{}/03/2024 - {}", "2024-03-{} 21:05\n{}\n", "6960000000000000{} {}"),
    ],
)
def test_entries_lose_their_dates(tmp_path, layout):
    assert read(saved(tmp_path, "a.txt", laid_out(layout, ENTRIES, first=10))) == ENTRIES


@pytest.mark.parametrize("layout", ["{}: {}\n", "{}\n{}\n", "{}.\n{}\n", "{}. {}\n", "{}\n{}"])
def test_a_play_gives_whole_speeches_and_no_more(tmp_path, layout):
    opening = "THE KETTLE\n\nCHARACTERS\n\nANN, a gardener\nBO: her brother\n\nACT I\n\n"
    speeches = "".join(layout.format(*speech) + "\n" for speech in SPEECHES)
    play = f"{opening}A shed. Enter ANN and BO.\n\n{speeches}\n[Exit BO.]\n\nCURTAIN\n"
    assert read(saved(tmp_path, "a.txt", play)) == SPOKEN


@pytest.mark.parametrize("indent", ["", " " * 20])
def test_a_screenplay_loses_its_headings_and_action(tmp_path, indent):
    speeches = (textwrap.indent(f"{name} (O.S.)\n{text}\n", indent) for name, text in SPEECHES)
    script = "INT. SHED - DAY\n\n" + "\nThe kettle hisses.\n\n".join(speeches) + "\nCUT TO:\n"
    assert read(saved(tmp_path, "a.txt", script)) == SPOKEN


def test_the_fields_of_a_recipe_are_no_speakers(tmp_path):
    recipe = ["Serves: 4", "Prep: 5 minutes", "Ingredients:", "2 eggs", "Method: mix and fry."]
    lines = [line for dish in ("Pancakes", "Waffles", "Crumpets") for line in (dish, *recipe)]
    assert read(saved(tmp_path, "a.txt", "\n".join(lines))) == lines


def test_a_short_stanza_is_no_heading(tmp_path):
    poems = "Rain\n\nThe rain comes down,\nThe beans go up.\n\nAnd so\nto bed\n\n"
    poems += "THE END\nWe dug,\nWe ate."
    stanzas = ["The rain comes down, The beans go up.", "And so to bed", "We dug, We ate."]
    assert read(saved(tmp_path, "a.txt", poems)) == stanzas


@pytest.mark.parametrize("opening", ["i", "I"])
def test_messages_of_one_length_are_not_wrapped_prose(tmp_path, opening):
    lines = [f"{opening} think the kettle in the shed has broken {n} times now" for n in range(12)]
    lines[3] += " D:"
    assert read(saved(tmp_path, "a.txt", "\n".join(lines))) == lines


def test_markdown_gives_only_its_prose_and_items(tmp_path):
    notes = (
        "---\ntitle: Notes\n---\n# Notes\nSee [[shed|the shed]] and [a plan](plan.md)[^1].\n\n"
        "    indented code\n\n- [ ] paint the <b>gate</b>\n\ncrop | sown\n--|--\nbeans | March\n\n"
        "![pond](pond.png)\n~~~\nfenced code\n~~~\n<!--\nhidden\n-->\n"
        "To do\n-----\nWarning: it drips.\n"
    )
    prose = ["See the shed and a plan.", "paint the gate", "Warning: it drips."]
    assert read(saved(tmp_path, "a.md", notes)) == prose


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("a.csv", "full_text\n")])
def test_tweets_lose_their_marks_and_keep_their_ids(tmp_path, name, header):
    tweets = ["RT @bo_lee: the kettle works", "tea &amp; toast &lt;3"]
    found = records(saved(tmp_path, name, header + "\n".join(tweets)))
    assert [each.text for each in found] == ["the kettle works", "tea & toast <3"]
    assert [each.as_written for each in found] == tweets


def test_what_is_left_out_is_said_with_the_flag_that_keeps_it(shaney, tmp_path):
    path = saved(tmp_path, "a.txt", laid_out("Gen 1:{} {}", VERSES))
    assert "such as “Gen 1:1 …” (--format lines keeps it)" in shaney("babble", path).stderr
    assert read(path, format=Format.LINES) == laid_out("Gen 1:{} {}", VERSES).splitlines()
    assert [each.as_written for each in records(path)] == read(path, format=Format.LINES)


def test_an_uploads_example_has_no_control_characters():
    chat = laid_out("Ann\u202e\x07{}:\t{}", VERSES).encode()
    entry = files.in_memory("a.txt", chat, files.Limits())
    (findings,) = read_upload(entry, None, 1, None, 10)
    assert findings.left_out == "Ann1: …"


def test_a_note_in_the_margin_goes_whole_and_takes_no_speech_with_it(tmp_path):
    play = "ANN: Fetch the ladder,     Exit 20\nBO: I will not,\n" * 4
    path = saved(tmp_path, "a.txt", play)
    assert read(path, format=Format.PROSE) == ["\n".join(["Fetch the ladder,\nI will not,"] * 4)]
