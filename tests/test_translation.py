"""Each catalogue is complete, keeps its placeholders, and fits Discord's limits."""

import ast
import asyncio
import re
from collections import Counter
from string import Formatter

import pytest

from shaney.translation import language_for, languages, listing, plural, tr, verbatim
from tests import catalogues

each_language = pytest.mark.parametrize("language", languages()[1:])
_MAX_DESCRIPTION = 100
_MAX_LABEL_LENGTH = 80


@pytest.fixture(scope="module")
def template():
    return asyncio.run(catalogues.template())


def pairs(language):
    """Yield each translation with its English, and for a plural each of its forms."""
    for message in catalogues.read(language):
        if message.pluralizable:
            yield from ((message.id[1], form) for form in message.string)
        elif message.id:
            yield message.id, message.string


def fixed_parts(text):
    """Count what a translation must keep: placeholders, what is typed, bold type and lines."""
    placeholders = {name for _, name, _, _ in Formatter().parse(text) if name is not None}
    return Counter([*placeholders, *re.findall(r"`[^`]*`|\*\*|\n|<\{\w+\}>", text)])


def test_it_has_the_languages_that_the_manual_names():
    assert {"en", "de", "es", "fr", "pt", "ru", "ja"} <= set(languages())


@each_language
def test_a_catalogue_is_complete(language, template):
    catalogue = catalogues.read(language)
    assert {message.id for message in catalogue} == {message.id for message in template}
    assert [english for english, translated in pairs(language) if not translated] == []
    assert not any(message.fuzzy for message in catalogue)
    forms = {len(message.string) for message in catalogue if message.pluralizable}
    assert forms == {catalogue.num_plurals}


@each_language
def test_a_catalogue_keeps_placeholders_and_commands(language):
    changed = [pair for pair in pairs(language) if fixed_parts(pair[0]) != fixed_parts(pair[1])]
    assert changed == []


@each_language
def test_a_catalogue_fits_discords_limits(language, template):
    for english, translated in pairs(language):
        if english in template and catalogues.DESCRIPTION in template[english].auto_comments:
            assert len(translated) <= _MAX_DESCRIPTION, translated
        # So labels fit their buttons, and the parts of an answer still fit together.
        assert len(translated) <= max(_MAX_LABEL_LENGTH, 1.6 * len(english)), translated


def test_plurals_numbers_and_lists_are_the_languages_own():
    def erased(count, language):
        text = plural("Erased {count} message.", "Erased {count} messages.", count)
        return text.in_language(language)

    assert erased(1, "en") == "Erased 1 message." and "1.200" in erased(1200, "de")
    words = {count: erased(count, "ru").replace(str(count), "") for count in (1, 2, 5, 21)}
    assert words[1] == words[21] and len(set(words.values())) == 3
    assert "0,1" in tr("Chance: {percent}%.", percent=0.1).in_language("fr")
    assert listing(map(verbatim, "ab")).in_language("es") == "a y b"


def test_a_value_is_never_read_as_a_template():
    assert str(tr("Imitation of {name}", name="{name.__class__}")).endswith("{name.__class__}")
    assert str(verbatim("{oops}")) == "{oops}"


@pytest.mark.parametrize(
    ("locale", "language"), [("pt-BR", "pt"), ("es-419", "es"), ("en-GB", "en"), ("tlh", "en")]
)
def test_a_locale_gets_its_language_or_else_english(locale, language):
    assert language_for(locale) == language


def test_no_command_answers_in_words_that_are_not_marked():
    """Types see to it that an answer is a `Text`, but not that an error or a layout is."""
    for path in (catalogues.PACKAGE / "bot" / "commands").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and ast.unparse(call.func) in ("ShaneyError", "verbatim"):
                (first, *_) = call.args
                parts = first.values if isinstance(first, ast.JoinedStr) else [first]
                words = "".join(part.value for part in parts if isinstance(part, ast.Constant))
                assert not re.search(r"(?<![{\w])[A-Za-z]{2}", words), f"{path.name}: {words}"
