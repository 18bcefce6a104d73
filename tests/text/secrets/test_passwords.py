import pytest

from shaney.text.cleaning import clean
from tests.text.cleaning import learned_texts

ANNOUNCED = [
    ("try password is Tr0ub4dor&3 after lunch", "try"),
    ("try password is swordfish after lunch", "try"),
    ("try pw: hunter2 after lunch", "try"),
    ("try password for the wifi is swordfish after lunch", "try"),
    ("try PIN is 4821 after lunch", "try"),
    ("the password to the wifi is swordfish", "the"),
    ("the password for the guest network is kumquat", "the"),
    ("the password, by the way, is kumquat", "the"),
    ("hulu pass: bumblebee", "hulu"),
    ("the laptop password's pumpernickel", "the laptop"),
    ("the router password is my-dog-rex", "the router"),
    ("the netflix password is now marzipan", "the netflix"),
    ("the vault password is correct horse battery staple", "the vault"),
    ("the password is wrong, it's marlin now", "the"),
    ("the password is... swordfish", "the"),
    ("the password? it's swordfish", "the"),
    ("the password is:\nswordfish", "the"),
    ("the password has been changed to swordfish", "the"),
    ("the game pass password is swordfish", "the game pass"),
    ("the wifi key is swordfish", "the"),
    ("log in with password swordfish", "log in"),
    ("btw swordfish is the wifi password", "btw"),
    ("use swordfish as the password", "use"),
    ("I changed the password to rutabaga", "I"),
    ("I reset my hulu password back to rutabaga", "I"),
    ("the garage code is 7395", "the garage"),
    ("the code for the gate is now 12-34-56", "the"),
    ("my pin number is 4821", "my"),
    ("my pin's 4821", "my"),
    ("use door code 4821", "use"),
    ("Come in. The password is open sesame. Bring snacks!", "Come in. The\nBring snacks!"),
]


@pytest.mark.parametrize(("message", "kept"), ANNOUNCED)
def test_a_password_goes_with_the_rest_of_its_sentence(message, kept):
    assert clean(message) == kept
    assert learned_texts([message] * 20) == [kept] * 20


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password again",
        "it asks for a password and the screen is black",
        "my password is still too short",
        "never share passwords :)",
        "what is the password",
        "the battle pass is out, so pass the salt",
        "the error code is 1603 and my code is broken",
        "the key is to keep shopping",
        "look <:pass:123456789012345678> here",
    ],
)
def test_talk_that_gives_no_password_away_stays(text):
    assert clean(text) == text
