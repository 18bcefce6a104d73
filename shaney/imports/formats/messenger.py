"""Messenger's and Instagram's JSON, from "Download your information" or an encrypted chat."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from shaney.imports.files import Entry, TextFile
from shaney.imports.formats.meta_notices import Notices
from shaney.imports.formats.names import CAPITAL, FULL_NAME
from shaney.imports.records import SYSTEM, Chat, Record
from shaney.imports.streams import JsonStream, opening

EMPTY_SECTION = "no-data.txt"  # A download has one for each kind of data that it lacks.

_KEYS = (
    re.compile(r'"messages"\s*:\s*\['),
    re.compile(r'"(?:sender_name|senderName|thread_path)"\s*:'),
)
_TYPED_KINDS = ("generic", "share", "text", "link", "media")
_NOT_TYPED = ("missed", "is_unsent", "isUnsent", "users")
_MEDIA = ("share", "photos", "videos", "audio_files", "files", "gifs", "sticker")
_MENTION = re.compile(rf"(?<!\S)@(?:{FULL_NAME}|{CAPITAL}\S*)")  # @Bo Lee, @Bo
_PAGE = re.compile(r"message_\d+\.html")


def recognises(file: TextFile) -> bool:
    return opening(file.head).startswith("{") and all(key.search(file.head) for key in _KEYS)


def is_html(entry: Entry) -> bool:
    """Meta's other form of download, which marks nothing in a way that lasts."""
    return bool(_PAGE.fullmatch(entry.path.name))


def read(file: TextFile) -> Iterator[Record]:
    chat, notices = _chat_and_notices(file)
    with file.open() as text:
        stream = JsonStream(text)
        for key in stream.fields():
            if key == "messages":
                for line, fields in stream.objects():
                    yield _record(line, fields, chat, notices)
            else:
                stream.discard()


def _chat_and_notices(file: TextFile) -> tuple[Chat, Notices]:
    """Its title comes after its messages, and only they name the people who have left."""
    about, notices = {}, Notices()
    with file.open() as text:
        stream = JsonStream(text)
        for key in stream.fields():
            if key in ("title", "threadName", "thread_path"):
                about[key] = _mended(str(stream.value()))
            elif key == "participants" and stream.peek() == "[":
                for person in stream.value():
                    name = person.get("name") if isinstance(person, dict) else person
                    notices.meet(_mended(str(name)))
            elif key == "messages":
                for _, fields in stream.objects():
                    notices.meet(_mended(str(_sender(fields) or "")))
                    notices.note_any_nickname(_text(fields))
            else:
                stream.discard()
    name = about.get("title") or about.get("threadName") or file.path.parent.name
    return Chat(name, about.get("thread_path", "").rpartition("/")[2]), notices


def _record(line: int, fields: dict[str, Any], chat: Chat, notices: Notices) -> Record:
    text = _text(fields)
    is_event = (
        fields.get("call_duration") is not None  # It is 0 if nobody answered.
        or any(map(fields.get, _NOT_TYPED))
        or str(fields.get("type", "text")).lower() not in _TYPED_KINDS
        or notices.is_one(text, has_media=any(map(fields.get, _MEDIA)))
    )
    return Record(
        line,
        _MENTION.sub(" ", text.removesuffix(" (edited)")),
        author=_sender(fields),
        time=fields.get("timestamp_ms") or fields.get("timestamp"),
        chat=chat,
        is_foreign=True,
        skipped_as=SYSTEM if is_event else None,
    )


def _sender(fields: dict[str, Any]) -> object:
    return fields.get("sender_name") or fields.get("senderName")


def _text(fields: dict[str, Any]) -> str:
    return _mended(str(fields.get("content") or fields.get("text") or ""))


def _mended(text: str) -> str:
    """Meta escapes each byte of UTF-8 as a character, so that "café" reads "cafÃ©"."""
    with suppress(UnicodeError):
        return unicodedata.normalize("NFC", text).encode("latin-1").decode()
    return text
