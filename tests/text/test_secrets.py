import pytest

from shaney.text.cleaning import clean
from shaney.text.telltales import could_be_a_code

SHAPED = [
    *["415-555-0134", "(415) 555-0134", "415.555.0134", "4155550134", "555-0134"],
    *["+44 7700 900123", "+1 (555) 010-0199", "06 12 34 56 78", "０９０－１２３４－５６７８"],
    *["4111 1111 1111 1234", "4111-1111-1111-1234", "3782 822463 10005", "078-05-1120"],
    *["GB82 WEST 1234 5698 7654 32", "de89 3704 0044 0532 0130 00", "DE89370400440532013000"],
    *["192.0.2.17", "192.0.2.17:25565", "192.0.2.0/24", "2001:db8::1", "[2001:db8::1]:80"],
    *["2001:0db8:85a3:0000:0000:8a2e:0370:7334", "00:1b:44:11:3a:b7"],
    *["42 Wallaby Way", "42 wallaby way", "221b baker street", "350 5th Ave", "9 Old Mill Road"],
    *["12 rue des Lilas", "Hauptstraße 12", "Calle Mayor 5", "SW1A 1AA"],
    *["7KQ2M-X9PLD-4TRB8", "password is Tr0ub4dor&3", "password is swordfish", "pw: hunter2"],
    *["password for the wifi is swordfish", "PIN is 4821"],
]


@pytest.mark.parametrize("secret", SHAPED)
def test_what_has_a_shape_is_dropped(secret):
    assert clean(f"try {secret} after lunch") == "try after lunch"


@pytest.mark.parametrize(
    "text",
    [
        "it was 2024-01-15 or 15.01.2024, or 1999-2004",
        "pi is 3.14159265358 and I have 1,000,000 or 1 000 000 000 or 1000000000",
        "at 12:30:45 on 1920x1080 with kernel 2.6.32-21 or 14.04 16.04 18.04",
        "2 miles down the road is a 2 way street with a 500 gb hard drive",
        "my password is wrong and the password is not needed",
        "use std::vector here <:cat:123456789012345678>",
        "we won 3-1 with 100-200 people",
    ],
)
def test_ordinary_numbers_stay(text):
    assert clean(text) == text


@pytest.mark.parametrize("word", ["Tr0ub4dor&3", "hunter2.", "pa$$word", "x9pld-4trb8", "483920"])
def test_a_word_that_could_be_a_code(word):
    assert could_be_a_code(word)


@pytest.mark.parametrize(
    "word",
    [
        *"ps5 2024 3.14 100000 mother-in-law shouldn't've really?! wait...what naïveté".split(),
        *[
            "hello😂😂",
            "¯\\_(ツ)_/¯",
            "<:pog_2:123456789012345678>",
            ":thumbs_up:",
            "नमस्ते",
            "👩‍👩‍👧‍👦",
        ],
    ],
)
def test_an_ordinary_word(word):
    assert not could_be_a_code(word)


@pytest.mark.parametrize(
    "command",
    [",ban him", "-p song", "pk;edit x", "Pk;edit x", "tul!register x", ";;play", "m.help"],
)
def test_other_bots_commands_are_not_learned(command):
    assert clean(command) == ""


@pytest.mark.parametrize(
    "text", [";p", "...and so", "+1 to that", "$5 is fine", "e.g. this", "-_-"]
)
def test_chat_that_only_looks_like_a_command_is(text):
    assert clean(text) == text
