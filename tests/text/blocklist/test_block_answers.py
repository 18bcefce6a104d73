import pytest

from shaney.bot import outbox
from shaney.bot.commands.answers import NOT_SAVED
from shaney.bot.commands.moderate.blocking import confirmation
from shaney.text.blocklist.blocklist import parse
from shaney.translation import lines


def answer_to(typed):
    return str(lines(*confirmation(parse(typed))))


def test_plain_entries_need_no_advice():
    assert answer_to("turnip, don't, instal*") == (
        "Blocked anywhere in this server: “turnip”, “don't”, words that start with “instal”."
    )


@pytest.mark.parametrize("typed", ["stupid dumb moron", "stupid; dumb", "stupid/dumb"])
def test_words_without_commas_are_shown_as_one_phrase(typed):
    understood, advice = answer_to(f"turnip, {typed}").split("\n")
    assert understood.endswith(f"“turnip”, the whole phrase “{typed}”.")
    assert advice.startswith(f"“{typed}” is one phrase") and "commas" in advice


@pytest.mark.parametrize("typed", ["f*ck", "**hole", "*h*le*", "f***", "*"])
def test_a_star_that_stands_for_no_letters_is_explained(typed):
    _, advice = answer_to(typed).split("\n")
    assert f"“{outbox.literal(typed)}”" in advice and "only at the start or the end" in advice


def test_a_prefix_is_shown_as_it_will_match():
    assert "words that start with “f”" in answer_to("f***")
    assert "phrases that start with “big cat”" in answer_to("big cat*")
    assert answer_to("*berry, *nip*").endswith(
        ": words that end with “berry”, anything that contains “nip”."
    )


@pytest.mark.parametrize("count", range(1, 9))
def test_the_advice_always_fits_in_the_message(count):
    answer = str(lines(*confirmation([f"{number} {'*' * 98}" for number in range(count)])))
    assert answer.count("\n") == 2 and len(f"{answer}\n{NOT_SAVED}") <= outbox.MAX_POST_CHARS
