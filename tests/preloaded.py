"""What each forked `shaney` would otherwise import and compile for itself."""

from importlib import import_module

import chardet

from shaney.process import collector_paused

MODULES = [
    "alembic.command",
    "psycopg",
    "shaney.bot.serving",
    "shaney.cli.admin",
    "shaney.cli.data",
    "shaney.cli.doctor",
    "shaney.cli.run",
    "shaney.cli.talk",
    "sqlalchemy.dialects.postgresql.psycopg",
    "sqlalchemy.dialects.sqlite",
    "tests.forking",
]

with collector_paused():
    for name in MODULES:
        import_module(name)

    from shaney.text.blocklist.blocklist import WordFilter
    from shaney.translation import languages, tr

    for language in languages():
        tr("{count}", count=1).in_language(language)
    WordFilter("slurs", "en", frozenset()).found_in("hello")
    chardet.detect("déjà vu".encode("latin-1"))
