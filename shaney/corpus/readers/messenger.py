"""Messenger's and Instagram's JSON, from "Download your information" or an encrypted chat."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from shaney.corpus.json_stream import JsonStream, opening
from shaney.corpus.record import SYSTEM, Chat, Record
from shaney.corpus.text_file import TextFile

_KEYS = (
    re.compile(r'"messages"\s*:\s*\['),
    re.compile(r'"(?:sender_name|senderName|thread_path)"\s*:'),
)
_NOT_TYPED = ("call_duration", "missed", "is_unsent", "isUnsent", "users")
# Meta writes these as ordinary messages.
_DEEDS = (
    r"sent (?:an attachment|a (?:photo|video|link|sticker|GIF.*|voice message)|\d+ photos)",
    r"sent a live location|shared a (?:story|post|reel)|(?:unsent|pinned) a message",
    r"(?:joined|left) the (?:group|.*call)|named the group .*",
    r"(?:started an?|missed (?:a|your)) (?:\w+ )?(?:call|chat).*",
    r"(?:added|removed) .* (?:to|from) the group|changed the (?:group|chat|theme).*",
    r"(?:set|cleared) .*(?:nickname|emoji|quick reaction).*|(?:created a|voted .* the) poll.*",
)
_EVENT = re.compile(
    r"The (?:video |audio )?(?:call|chat) ended\.?|You are now connected on Messenger\.?"
    r"|(?:.{1,60} )?(?:[Rr]eacted \S+ to your message|[Ll]iked a message)"
    rf"|(?!I )[^a-z].{{0,60}} (?:{'|'.join(_DEEDS)})\."
)


def recognises(file: TextFile) -> bool:
    return opening(file.head).startswith("{") and all(key.search(file.head) for key in _KEYS)


def read(file: TextFile) -> Iterator[Record]:
    chat = _chat(file)
    with file.open() as text:
        stream = JsonStream(text)
        for key in stream.fields():
            if key == "messages":
                yield from (_record(line, fields, chat) for line, fields in stream.objects())
            else:
                stream.discard()


def _chat(file: TextFile) -> Chat:
    """Its title comes after its messages."""
    about = {}
    with file.open() as text:
        stream = JsonStream(text)
        for key in stream.fields():
            if key in ("title", "threadName", "thread_path"):
                about[key] = _mended(str(stream.value()))
            else:
                stream.discard()
    name = about.get("title") or about.get("threadName") or file.path.parent.name
    return Chat(name, about.get("thread_path", "").rpartition("/")[2])


def _record(line: int, fields: dict[str, Any], chat: Chat) -> Record:
    text = _mended(str(fields.get("content") or fields.get("text") or ""))
    is_event = (
        any(fields.get(key) not in (None, False) for key in _NOT_TYPED)
        or str(fields.get("type", "text")).lower()
        not in ("generic", "share", "text", "link", "media")
        or _EVENT.fullmatch(text[:300].strip())
    )
    return Record(
        line,
        re.sub(r"(?<!\S)@[A-ZÀ-Þ]\S*(?: [A-ZÀ-Þ][^\W\d]+){0,2}", " ", text),
        author=fields.get("sender_name") or fields.get("senderName"),
        time=fields.get("timestamp_ms") or fields.get("timestamp"),
        chat=chat,
        is_foreign=True,
        skipped_as=SYSTEM if is_event else None,
    )


def _mended(text: str) -> str:
    """Meta escapes each byte of UTF-8 as a character, so that "café" reads "cafÃ©"."""
    with suppress(UnicodeError):
        return unicodedata.normalize("NFC", text).encode("latin-1").decode()
    return text
