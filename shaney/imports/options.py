"""How files can be read. Kept apart from the readers, so that `--help` is quick."""

from dataclasses import dataclass
from enum import StrEnum


class Format(StrEnum):
    PROSE = "prose"
    LINES = "lines"
    CHAT = "chat"
    JSON = "json"
    CSV = "csv"
    WHATSAPP = "whatsapp"
    TELEGRAM = "telegram"
    TELEGRAM_HTML = "telegram-html"
    MESSENGER = "messenger"
    SLACK = "slack"
    IRC = "irc"
    SUBTITLES = "subtitles"
    DISCORD_PACKAGE = "discord-package"
    DISCORD_HTML = "discord-html"
    DISCORD_TXT = "discord-txt"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class Overrides:
    """What the user has said, where Shaney would otherwise go by the file."""

    format: Format | None = None
    encoding: str | None = None
    dates: DateOrder | None = None
