from hypothesis import given
from hypothesis import strategies as st

from shaney.voice.arrays import Letters

WORDS = st.lists(st.text("aZÉ?.、语💀", max_size=4), min_size=1)


@given(WORDS)
def test_it_sees_in_all_words_what_a_look_at_each_would(words):
    letters = Letters(words)
    assert letters.end_with(".、").tolist() == [word.endswith((".", "、")) for word in words]
    assert letters.contain("?").tolist() == ["?" in word for word in words]
    assert letters.start_with_capital().tolist() == [word[:1].isupper() for word in words]
    assert letters.byte_counts().tolist() == [len(word.encode()) for word in words]
    numbers, endings = letters.last_two().tolist(), [word[-2:] for word in words]
    assert list(map(numbers.index, numbers)) == list(map(endings.index, endings))
