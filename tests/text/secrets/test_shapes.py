import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaney.text.cleaning import clean
from shaney.voice.secrets import could_be_a_code
from tests.text.cleaning import learned_texts

SHAPED = [
    *["415-555-0134", "(415) 555-0134", "415.555.0134", "4155550134", "555-0134"],
    *["+44 7700 900123", "+1 (555) 010-0199", "06 12 34 56 78", "０９０－１２３４－５６７８"],
    *["4111 1111 1111 1234", "4111-1111-1111-1234", "3782 822463 10005", "078-05-1120"],
    *["GB82 WEST 1234 5698 7654 32", "de89 3704 0044 0532 0130 00", "DE89370400440532013000"],
    *["192.0.2.17", "192.0.2.17:25565", "192.0.2.0/24", "2001:db8::1", "[2001:db8::1]:80"],
    *["2001:0db8:85a3:0000:0000:8a2e:0370:7334", "00:1b:44:11:3a:b7"],
    *["42 Wallaby Way", "42 wallaby way", "221b baker street", "350 5th Ave", "9 Old Mill Road"],
    *["12 rue des Lilas", "Hauptstraße 12", "Calle Mayor 5", "SW1A 1AA"],
    *["7KQ2M-X9PLD-4TRB8", "7KQ2M X9PLD 4TRB8", "7kq2m-x9pld-4trb8", "ABCDE FGHIJ KLMN0"],
    *["9123 4567", "555 0134", "555.0134", "555 - 0134", "91 23 45 67", "415_555_0134"],
    *["(415) - 555 - 0134", "(415)-555-0134", "415—555—0134", "415, 555, 0134"],
    *["4111, 1111, 1111, 1234", "4111,1111,1111,1234", "4111\n1111\n1111\n1234"],
    *["4 privet drive", "88 sunset trail", "40.7128, -74.0060", "-33.8688 151.2093"],
    *["40.7128° N, 74.0060° W", "40°42'46\"N"],
]


@pytest.mark.parametrize("secret", SHAPED)
def test_what_has_a_shape_is_dropped(secret):
    assert clean(f"try {secret} after lunch") == "try after lunch"
    assert learned_texts([f"try {secret} after lunch"] * 20) == ["try after lunch"] * 20


@given(st.from_regex(r"\(?[2-9]{3}\)? ?[-_./]? ?[2-9]{3} ?[-_./]? ?[2-9]{4}", fullmatch=True))
def test_a_phone_number_is_dropped_however_it_is_divided(number):
    assert clean(f"try {number.replace('  ', ' ')} after lunch") == "try after lunch"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("ip:203.0.113.7 is up", "ip: is up"),
        ("IP:2001:db8::1 is up", "IP: is up"),
        ("its...203.0.113.7", "its..."),
        ("I live at 7 old elm court now", "I live at now"),
        ("try 42 kings way after lunch", "try after lunch"),
    ],
)
def test_what_leads_up_to_a_secret_stays(text, kept):
    assert clean(text) == kept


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
        "in 2001, 2002, 2003 or 1999 2004 it was 100, 200, 300 or 500-1000 or 1,234,567",
        "I have 1 external drive and 20 people walk at 5 in the square",
        "THESE THREE WORDS cost 3.50, 4.25 in version 1.2.3.4.5",
        "a 2/2 falls way faster than the big ones",
        "that took 3 tries way back then",
        "so cute :33",
    ],
)
def test_ordinary_numbers_stay(text):
    assert clean(text) == text


@pytest.mark.parametrize("time", ["@8:30am", "@8:30 PM", "@20:15", "@8:30:15", "@8.30am", "@5pm"])
def test_a_time_after_an_at_sign_is_dropped_whole(time):
    assert clean(f"we dig {time} sharp") == "we dig sharp"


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
    [
        *[",ban him", "-p song", "pk;edit x", "Pk;edit x", "tul!register x", ";;play", "m.help"],
        *["pk; edit hello", "pk! edit hello", "?8ball", "-8ball will it", "pk;8ball"],
        *["..help", "??help", "//help", "!!!help"],
    ],
)
def test_other_bots_commands_are_not_learned(command):
    assert clean(command) == ""
    assert learned_texts([command] * 20) == [""] * 20


@pytest.mark.parametrize(
    "text",
    [
        *[";p", "...and so", "+1 to that", "$5 is fine", "e.g. this", "-_-"],
        *["so; what now", "Yes; very soon", "gg! well played", "$5k is fine", "~4gb", "./run it"],
    ],
)
def test_chat_that_only_looks_like_a_command_is(text):
    assert clean(text) == text
