"""Shaney's own words, which are written in English and translated as they are sent.

    answer = plural("Erased {count} message.", "Erased {count} messages.", 1200)
    answer.in_language("de")    # "1.200 Nachrichten gelöscht."
    str(answer)                 # English, for the terminal and the log

Each language is one gettext catalogue in `locales/`. It is compiled when first needed, so that no
build step comes between adding a file and using it.
"""

import gettext
import io
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Literal

ENGLISH = "en"
_LOCALES = Path(__file__).with_name("locales")


class Text:
    """Some words whose language is not chosen until their reader is known."""

    def __init__(self, in_language: Callable[[str], str]) -> None:
        self.in_language = in_language

    def __str__(self) -> str:
        return self.in_language(ENGLISH)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle it as all of its translations, since its function cannot be pickled."""
        translations = {language: self.in_language(language) for language in languages()}
        return Text, (translations.__getitem__,)


Value = Text | str | float


def tr(template: str, /, **values: Value) -> Text:
    """Mark a whole sentence for translation. Its `{values}` are filled in afterwards."""
    return Text(lambda language: _format(_catalogue(language).gettext(template), values, language))


def plural(one: str, several: str, count: int, /, **values: Value) -> Text:
    """Mark a sentence whose form depends on its `{count}`."""

    def in_language(language: str) -> str:
        template = _catalogue(language).ngettext(one, several, count)
        return _format(template, values | {"count": count}, language)

    return Text(in_language)


def verbatim(layout: str, /, **values: Value) -> Text:
    """Keep some text as it is in every language. With values, it is a layout for them."""
    return Text(lambda language: _format(layout, values, language) if values else layout)


def joined(*parts: Text | None, separator: str = " ") -> Text:
    """Put whole sentences one after another, leaving out any None."""
    present = [part for part in parts if part]
    return Text(lambda language: separator.join(part.in_language(language) for part in present))


def lines(*parts: Text | None) -> Text:
    return joined(*parts, separator="\n")


def listing(items: Iterable[Text], style: Literal["standard", "or"] = "standard") -> Text:
    """List some names as the language does, as in "a, b, and c"."""
    from babel.lists import format_list

    kept = list(items)
    return Text(lambda code: format_list([item.in_language(code) for item in kept], style, code))


def language_name(code: str) -> Text:
    from babel import Locale

    return Text(lambda language: Locale.parse(code).get_display_name(language) or code)


@cache
def languages() -> list[str]:
    names = sorted(file.name for file in _LOCALES.iterdir() if file.name.endswith(".po"))
    return [ENGLISH, *(name.removesuffix(".po") for name in names)]


@cache
def language_for(locale: str | None) -> str:
    """Return the language that best serves a locale such as "pt-BR", or else English."""
    code = (locale or ENGLISH).replace("-", "_")
    return next((each for each in (code, code.split("_")[0]) if each in languages()), ENGLISH)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile  # Slow to import, and the terminal needs none of it.

    compiled = io.BytesIO()
    with (_LOCALES / f"{language}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def _format(template: str, values: dict[str, Value], language: str) -> str:
    def words(value: Value) -> str:
        if isinstance(value, Text):
            return value.in_language(language)
        if isinstance(value, str):
            return value
        from babel.numbers import format_decimal

        return format_decimal(value, locale=language, decimal_quantization=False)

    return template.format_map({name: words(value) for name, value in values.items()})
