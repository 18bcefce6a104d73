"""DiscordChatExporter's HTML, which is its default."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from shaney.clock import time_of
from shaney.imports.dates import Moment
from shaney.imports.files import TextFile
from shaney.imports.records import BOTS, FORWARDED, SYSTEM, Record
from shaney.imports.streams import elements, first, has_class, text_of

_AUTHOR = ("chatlog__author", "chatlog__author-name")
_BOT_TAG = ("chatlog__author-tag", "chatlog__bot-tag", "chatlog__bot-label")
_NOT_WORDS = [
    *(f"chatlog__markdown-{kind}" for kind in ("mention", "spoiler", "quote", "pre", "timestamp")),
    *("chatlog__edited-timestamp", "mention", "spoiler-text", "quote", "pre"),
]


def recognises(file: TextFile) -> bool:
    return file.head.lstrip().startswith("<") and "chatlog__" in file.head


def read(file: TextFile) -> Iterator[Record]:
    # A run of messages names its author once: within the first, or in older versions before it.
    author_id, is_bot = None, False
    for line, element in elements(file, _is_wanted):
        if (author := first(element, *_AUTHOR)) is not None:
            author_id, is_bot = author.get("data-user-id") or author.get("title"), False
        is_bot |= first(element, *_BOT_TAG) is not None
        if message_id := element.get("data-message-id"):
            text = text_of(first(element, "chatlog__content"), _stand_in).strip()
            record = Record(line, text, message_id, author_id, reply_to=_replied_to(element))
            record.time = Moment(time_of(key) if (key := record.checked_id()) else None)
            record.skipped_as = BOTS if is_bot else _other_kind(element)
            yield record


def _is_wanted(element: Element) -> bool:
    return "data-message-id" in element.attrib or has_class(element, *_AUTHOR, *_BOT_TAG)


def _other_kind(message: Element) -> str | None:
    if first(message, "chatlog__system-notification-content") is not None:
        return SYSTEM
    return None if first(message, "chatlog__forwarded") is None else FORWARDED


def _replied_to(message: Element) -> str | None:
    link = first(message, "chatlog__reply-link", "chatlog__reference-link")
    found = None if link is None else re.search(r"\d{15,19}", link.get("onclick", ""))
    return found[0] if found else None


def _stand_in(element: Element) -> str | None:
    if element.tag != "img":
        return " " if has_class(element, *_NOT_WORDS) else None
    name, source = element.get("alt", ""), element.get("src", "")
    if not name.isascii():
        return name
    custom = re.search(r"(\d{15,19})[^/]*\.(gif)?", source)
    return f"<{'a' * bool(custom[2])}:{name}:{custom[1]}>" if custom else " "
