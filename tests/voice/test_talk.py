"""Ordinary talk comes out as members wrote it, however its words are recombined."""

import re
from itertools import product

import pytest

from shaney import Shaney

OPENINGS = ["i think", "we all know", "maybe today", "he said that", "you can see", "why is it"]
ENDINGS = ["is broken again now", "works fine for me", "needs more water", "was never there"]
ENDINGS += ["can wait until later", "looks good on paper"]


def said(messages, count=40):
    bot = Shaney(messages, seed=1)
    return [sentence for _ in range(count) if (sentence := bot.babble())]


def around(middle):
    return [f"{a} the {middle} {b}" for a, b in zip(OPENINGS, ENDINGS, strict=True)]


@pytest.mark.parametrize("dropped", ["<@1>", "<#1>", "<t:1:t>", "https://example.org", "`boil`"])
def test_no_sentence_runs_across_a_hole_or_ends_before_it(dropped):
    holed = [f"go over to {dropped} if the kettle {end}" for end in ENDINGS]
    holed += [f"{opening} the kettle is with {dropped}" for opening in OPENINGS]
    sentences = said(holed + around("kettle"))
    assert len(sentences) > 20
    assert [each for each in sentences if re.search(r"to if|with|[^ -~]", each)] == []


def test_where_every_opening_runs_into_a_hole_it_starts_after_one():
    sentences = said(around("<@1> big kettle"))
    assert sentences and not any(re.search(r"the big|[^ -~]", each) for each in sentences)


def test_a_link_after_a_whole_sentence_does_not_keep_it_from_ending():
    endings = ["is a trombone", "wants more pizza", "has eaten my biscuits"] * 2
    lines = zip(OPENINGS, endings, strict=True)
    sentences = said([f"{a} the kettle {b} https://example.org" for a, b in lines])
    assert sentences and all(each.endswith(("trombone", "pizza", "biscuits")) for each in sentences)


@pytest.mark.parametrize("word", ["f***", "sh*t f*ck", r"\*real\*", "(╯°□°)╯︵ ┻━┻"])
def test_stars_and_faces_are_said(word):
    sentences = said(around(f"{word} kettle"))
    about_it = [each for each in sentences if "kettle" in each]
    assert about_it and all(f"the {word} kettle".replace("\\", "") in each for each in about_it)


def test_a_closing_face_keeps_its_colon():
    sentences = said([f"{line} D:" for line in around("kettle")])
    assert sentences and all(each.endswith(" D:") for each in sentences)


def test_spanish_marks_pair_up():
    frames = ["¿sabes que {}?", "creo que {}", "¡dicen que {}!", "oye, ¿por qué {}?", "sé que {}."]
    clauses = product(["el gato", "el perro"], ["duerme en la calle", "come en la cocina", "come"])
    messages = [frames[at % 5].format(" ".join(each)) for at, each in enumerate([*clauses] * 2)]
    marks = {re.sub("[^¿?¡!]", "", each) for each in said(messages, 80)}
    assert marks == {"", "¿?", "¡!"}


def test_french_keeps_its_spaces():
    frames = ["tu sais que {} ?", "je crois que {}", "on dit que {} !", "bon : je pense que {}"]
    clauses = product(
        ["le chat", "le chien"], ["dort dans la rue", "mange dans la cuisine", "mange"]
    )
    messages = [frames[at % 4].format(" ".join(each)) for at, each in enumerate([*clauses] * 2)]
    text = "\n".join(said(messages, 80))
    assert set(re.findall(".[?!:]", text)) == {" ?", " !", " :"}
