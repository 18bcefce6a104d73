"""Discord's own data package, known by its files' shape since its folders' names are translated."""

import re
from collections.abc import Iterator
from typing import Any

from shaney.imports.files import TextFile
from shaney.imports.formats import json_messages, table
from shaney.imports.records import BadFileError, Chat, Record, name_in
from shaney.imports.streams import json_fields, opening
from shaney.translation import tr

_FOLDER = re.compile(r"c?(\d{15,20})")
_OPENING = re.compile(r'\s*(?:\[\s*\{[^{}]*?"Contents"|\[\s*\]\s*$|"?ID\W+Timestamp\W+Contents)')
_MAX_FIELDS = 100_000
_MAX_CHARACTERS = 5_000_000  # In those fields.


def recognises(file: TextFile) -> bool:
    return bool(_FOLDER.fullmatch(file.path.parent.name) and _OPENING.match(opening(file.head)))


def read(file: TextFile) -> Iterator[Record]:
    channel_id = file.path.parent.name.removeprefix("c")
    above = file.path.parent.parent
    owner = file.look_up(above.parent, "*/user.json", _plain_fields)
    name = file.look_up(above, "index.json", _plain_fields).get(channel_id)
    chat = Chat(str(name or channel_id), channel_id, is_on_discord=True)
    is_json = opening(file.head).startswith("[")
    for record in json_messages.read(file) if is_json else table.read(file):
        record.author = owner.get("id")
        record.name = name_in(owner, "global_name", "username")
        record.chat = chat
        yield record


def _plain_fields(file: TextFile) -> dict[str, Any]:
    fields, characters = {}, 0
    for key, stream in json_fields(file):
        if stream.peek() not in ("[", "{"):
            fields[key] = stream.value()
            characters += len(f"{key}{fields[key]}")
        if len(fields) > _MAX_FIELDS or characters > _MAX_CHARACTERS:
            name = file.path.name
            raise BadFileError(tr("{file} is far larger than Discord writes it", file=name))
    return fields
