import pytest

from shaney.imports.frozen import tidy
from shaney.text.cleaning import clean
from tests.text.secrets.test_shapes import SHAPED

LINKS = [
    "ann＠example.com",
    "ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ",
    "ｗｗｗ．ｅｘａｍｐｌｅ．ｏｒｇ",
    "mailto:ann",
    "＠ann",
]
WITH_A_TAIL = ["192.0.2.17:25565", "192.0.2.0/24"]
FULL_WIDTH = [
    "７ＫＱ２Ｍ－Ｘ９ＰＬＤ－４ＴＲＢ８",
    "１９２．０．２．１７",
    "２００１：ｄｂ８：：１７",
]


@pytest.mark.parametrize(
    ("before", "after"), [("住所は", "です"), ("网卡是", "没错"), ("주소", "이에요")]
)
def test_a_secret_that_touches_other_letters_is_dropped_whole(before, after):
    kept = {secret: clean(before + secret + after) for secret in SHAPED + LINKS + FULL_WIDTH}
    # What follows a port or a slash could be the rest of a link, and may go too.
    assert set(kept.values()) == {f"{before} {after}", before}
    assert [secret for secret in kept if kept[secret] == before] == WITH_A_TAIL


@pytest.mark.parametrize("text", ["ＰＳ５を２０２４年に買った", "3時＠渋谷で（笑）", "12:30에 ok?"])
def test_other_latin_text_stays_as_it_was_written(text):
    assert clean(text) == text


def test_the_text_that_ids_are_made_from_is_untouched():
    assert tidy("メールはann＠example.comです") == "メールはann＠ です"
    assert tidy("feb 1 @8:30am sharp") == "feb 1 :30am sharp"
