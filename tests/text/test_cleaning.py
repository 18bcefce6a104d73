import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaney.text.batch import HOLE
from shaney.text.cleaning import clean, clean_all
from shaney.text.sentences import sentences
from tests.shared import SHARED, needs_shared

DROPPED = [
    *"<@1> <@!1> <@&1> <#1> <t:1700000000:R> <id:browse> @everyone @here @someone".split(),
    "</shaney block word:1>",
    *"https://example.com/a_(b) <https://example.com> www.example.org example.com".split(),
    *"discord.gg/abc discord.com/invite/abc steam://run/1 10.0.0.1:8080/admin localhost/x".split(),
    *"someone@example.com first.last+tag@mail.example.co.uk".split(),
    "sk-" + "a1B2" * 8,
    "ghp_" + "x" * 36,
    "AKIA" + "QWERTYUIOPASDFGH",
    "MTA0" * 6 + ".Gx1_aB." + "z9Y-" * 9,
    "123e4567-e89b-12d3-a456-426614174000",
    "`code`",
    "``co`de``",
    "```py\nprint(1)\n```",
    "||a spoiler||",
    "||on two\nlines||",
    "\x00\x1b[31m\u202e",
]


@pytest.mark.parametrize("dropped", DROPPED)
def test_what_is_dropped_leaves_a_hole_in_its_sentence(dropped):
    message = f"look at {dropped} right now"
    hole = [HOLE] if dropped.isprintable() or "\n" in dropped else []
    assert sentences(*clean_all([message])) == [["look", "at", *hole, "right", "now"]]
    assert clean(message) == "look at right now"


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("> quoted\nmy answer", "my answer"),
        ("mine\n>>> all of\nthe rest", "mine"),
        ("<@1>: try this", "try this"),
        ("**bold** and _slanted_ and ~~struck~~", "bold and slanted and struck"),
        ("# Heading\n- item\n1. first", "Heading\nitem\nfirst"),
        ("see [the docs](https://example.com).", "see the docs."),
        ("あれはhttps://example.com/a、です", "あれは 、です"),
        ("@ever\u200byone hi", "hi"),
        ("@every`x`one hi", "one hi"),
        ("!play something", ""),
        ("?rank", ""),
        ("edit main.py and README.md", "edit main.py and README.md"),
        ("v1.2.3 costs $4.50 at 5:20", "v1.2.3 costs $4.50 at 5:20"),
        ("write to <ann@work> or (example.com) today", "write to or today"),
        ("f*** this sh*t f*ck", "f*** this sh*t f*ck"),
        ("un**believ**able, *truly*", "unbelievable, truly"),
        ("quoi ? ah oui : bien !", "quoi ? ah oui : bien !"),
        ("cafe\u0301\u00a0time", "café time"),
    ],
)
def test_cleaning(message, kept):
    assert clean(message) == kept


pieces = st.sampled_from(
    [*DROPPED, *"ab *_~|`<>@.:/\\\n#-()[]!?,'\"1", "localhost", "com", "猫", "word "]
)


@given(st.lists(pieces, max_size=12).map("".join) | st.text())
def test_cleaned_text_is_clean(message):
    assert clean(clean(message)) == clean(message)
    assert not any(mark in clean(message) for mark in ("@everyone", "@here", "<@1>", "https://e"))
    sentences(clean(message))


@needs_shared
def test_no_link_of_twitters_cases_survives():
    cases = json.loads((SHARED / "cases" / "twitter-text-urls.json").read_bytes())
    assert [url for case in cases for url in case["expected"] if url in clean(case["text"])] == []


@pytest.mark.parametrize(
    ("message", "cleaned"),
    [
        ("a▯b", "a ▯ b"),
        ("ask▯, please", "ask ▯, please"),
        ("see ▯.net or ▯▯'s", "see ▯ .net or ▯ 's"),
        ("see (▯) now", "see ▯ now"),
        ("▯: hello", "hello"),
    ],
)
def test_a_hole_that_touches_a_word_is_set_apart(message, cleaned):
    assert clean_all([message.replace("▯", HOLE)]) == [cleaned.replace("▯", HOLE)]
