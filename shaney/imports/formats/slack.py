"""Slack's export: a folder for each conversation, and in it a file for each day."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from shaney.imports.files import TextFile
from shaney.imports.records import BadFileError, Chat, Record, count_laughs, name_in, objects_in
from shaney.imports.streams import JsonStream, opening
from shaney.text.batch import HOLE
from shaney.wording import Outcome

_MESSAGE = re.compile(r'"(?:user|subtype|bot_id)"\s*:')
_TIME = re.compile(r'"ts"\s*:\s*"\d+\.\d+"')
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TYPED = (None, "thread_broadcast", "file_share")
_UPLOAD = re.compile(r"<@[^>]+> (?:uploaded|shared|commented on)")
_TAG = re.compile(r"^(?:<@[^<>]+>[:,]? *)+|<[@#!][^<>]*>|<[^<>|]*\|([^<>]*)>|<[^<>]*>")
_EMOJI = re.compile(r"(?<!\d):(?!\d\d:)[a-z\d_+'-]{1,60}:")
_NAME_KEYS = ("display_name", "real_name", "name")


def recognises(file: TextFile) -> bool:
    head = file.head
    return opening(head).startswith("[") and bool(_MESSAGE.search(head) and _TIME.search(head))


def read(file: TextFile) -> Iterator[Record]:
    folder = file.entry.within.parent
    if _DAY.match(file.path.stem):
        chat = Chat.in_folder(folder.parent, file.path.parent.name)
    else:
        chat = Chat.in_folder(folder, file.path.stem)
    names = file.look_up(file.path.parent.parent, "users.json", _names)
    with file.open() as text:
        for line, fields in JsonStream(text).objects():
            record = _record(line, fields, chat)
            # The list comes first, as it gives each person one name throughout.
            profile = fields.get("user_profile")
            record.name = names.get(str(record.author)) or name_in(profile, *_NAME_KEYS)
            yield record


def _names(users: TextFile) -> dict[str, str | None]:
    names = {}
    with suppress(BadFileError, UnicodeError, OSError), users.open() as text:
        for _, user in JsonStream(text).objects():
            name = name_in(user.get("profile"), *_NAME_KEYS) or name_in(user, *_NAME_KEYS)
            names[str(user.get("id"))] = name
    return names


def _record(line: int, fields: dict[str, Any], chat: Chat) -> Record:
    text = str(fields.get("text") or "")
    typed = _EMOJI.sub(_emoji, _TAG.sub(lambda tag: tag[1] or HOLE, text))
    counts = [(str(e.get("name")), e.get("count")) for e in objects_in(fields.get("reactions"))]
    record = Record(
        line,
        typed.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        author=fields.get("user"),
        time=fields.get("ts"),
        thread=fields.get("thread_ts"),
        laughs=count_laughs((_EMOJI.sub(_emoji, f":{name}:") or name, n) for name, n in counts),
        chat=chat,
        is_foreign=True,
    )
    if fields.get("bot_id") or fields.get("user") == "USLACKBOT":
        record.skipped_as = Outcome.BOT
    elif fields.get("subtype") not in _TYPED or (fields.get("subtype") and _UPLOAD.match(text)):
        record.skipped_as = Outcome.SYSTEM
    return record


def _emoji(name: re.Match[str]) -> str:
    """Return a standard emoji, or nothing for a workspace's own, which Discord cannot show."""
    from emoji import emojize  # Slow to import.

    found = emojize(name[0], language="alias")
    return "" if found == name[0] else found
