"""Messenger's and Instagram's JSON, in which only their wording tells notices from messages."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from shaney.clock import MINUTE
from shaney.imports.files import Entry, TextFile
from shaney.imports.formats import CAPITAL, FULL_NAME, notices
from shaney.imports.records import Chat, Record, count_laughs, objects_in
from shaney.imports.streams import MESSAGE_LIST, json_fields, opening
from shaney.text.batch import HOLE
from shaney.wording import Outcome

EMPTY_SECTION = "no-data.txt"  # A download has one for each kind of data that it lacks.

_OWN_KEY = re.compile(r'"(?:sender_name|senderName|thread_path)"\s*:')
_TYPED_KINDS = ("generic", "share", "text", "link", "media")
_NOT_TYPED = ("missed", "is_unsent", "isUnsent", "users")
_MEDIA = ("share", "photos", "videos", "audio_files", "files", "gifs", "sticker")
_MENTION = rf"(?<!\S)@(?:{FULL_NAME}|{CAPITAL}\S*)"  # @Bo Lee, @Bo. It is slow to compile.
_PAGE = re.compile(r"message_\d+\.html")

_EDITED = " (edited)"
_TIME_TO_EDIT = 15 * MINUTE  # Instagram allows no later edit.
_MIN_SIMILARITY = 0.6  # Of two versions of a message.

_MAX_NOTICE_LENGTH = 300
_ACTION = r"(?P<who>.{1,60}?)(?: |(?:さん)?[がは])(?:{})"
_NEW_NICKNAME = re.compile(r"^.{1,60} set .{1,12} nickname (?:for .{1,60} )?to (.{1,60})\.$")
_USERNAME = re.compile(r"[a-z]*+[\d_.][a-z\d_.]*+")  # bo_lee99


def recognises(file: TextFile) -> bool:
    head = opening(file.head)
    return head.startswith("{") and bool(MESSAGE_LIST.search(head) and _OWN_KEY.search(head))


def is_html(entry: Entry) -> bool:
    """Whether it is a page of Meta's HTML download, whose markup changes too often to read."""
    return bool(_PAGE.fullmatch(entry.path.name))


def read(file: TextFile) -> Iterator[Record]:
    chat, names = _chat_and_names(file)
    # Instagram lists the earlier version of an edited message further down.
    edits: deque[Record] = deque(maxlen=10)
    for key, stream in json_fields(file):
        if key != "messages":
            continue
        for line, fields in stream.objects():
            record = _record(line, fields, chat, names)
            if edit := next((each for each in edits if _replaces(each, record)), None):
                edits.remove(edit)
                record.skipped_as = Outcome.REPLACED
            if _text(fields).endswith(_EDITED):
                edits.append(record)
            yield record


def _chat_and_names(file: TextFile) -> tuple[Chat, set[str]]:
    """Read a file once ahead: its title comes last, and only its messages name those who left."""
    about, people, names = {}, set(), set()
    for key, stream in json_fields(file):
        if key in ("title", "threadName", "thread_path"):
            about[key] = _decoded(stream.value())
        elif key == "participants" and stream.peek() == "[":
            people |= {str(e.get("name") if isinstance(e, dict) else e) for e in stream.value()}
        elif key == "messages":
            for _, fields in stream.objects():
                people.add(str(_sender(fields) or ""))
                if "nickname" in (text := _text(fields)):
                    names.update(_NEW_NICKNAME.findall(text))
    for person in map(_decoded, people):
        if words := person.split():  # A notice may give a whole name, a first name or a username.
            names |= {person, words[0], "".join(words).lower()}
    name = about.get("title") or about.get("threadName") or file.path.parent.name
    return Chat(name, about.get("thread_path", "").rpartition("/")[2]), names


def _record(line: int, fields: dict[str, Any], chat: Chat, names: set[str]) -> Record:
    text = _text(fields)
    is_event = (
        fields.get("call_duration") is not None  # It is 0 if nobody answered.
        or any(map(fields.get, _NOT_TYPED))
        or str(fields.get("type", "text")).lower() not in _TYPED_KINDS
        or _is_a_notice(text.strip(), names, has_media=any(map(fields.get, _MEDIA)))
    )
    reactions = objects_in(fields.get("reactions"))
    typed = text.removesuffix(_EDITED)
    sender = _sender(fields)
    name = _decoded(sender or "")
    return Record(
        line,
        re.sub(_MENTION, HOLE, typed) if "@" in typed else typed,
        author=sender,
        time=fields.get("timestamp_ms") or fields.get("timestamp"),
        laughs=count_laughs((_decoded(each.get("reaction")), 1) for each in reactions),
        chat=chat,
        is_foreign=True,
        skipped_as=Outcome.SYSTEM if is_event else None,
        name=name if sender and name != sender else None,
    )


def _sender(fields: dict[str, Any]) -> object:
    return fields.get("sender_name") or fields.get("senderName")


def _text(fields: dict[str, Any]) -> str:
    return _decoded(fields.get("content") or fields.get("text") or "")


def _decoded(value: object) -> str:
    """Undo Meta's escaping of each byte of UTF-8 as a character, which makes "café" "cafÃ©"."""
    with suppress(UnicodeError):
        return unicodedata.normalize("NFC", str(value)).encode("latin-1").decode()
    return str(value)


def _replaces(edited: Record, earlier: Record) -> bool:
    if earlier.skipped_as or edited.author != earlier.author:
        return False
    wait = (edited.checked_time() or 0) - (earlier.checked_time() or 0)
    if not 0 <= wait <= _TIME_TO_EDIT:
        return False
    new, old = (record.text[:100] for record in (edited, earlier))
    return SequenceMatcher(None, new, old).ratio() >= _MIN_SIMILARITY


def _is_a_notice(text: str, names: set[str], *, has_media: bool) -> bool:
    """Tell "Bo sent a photo.", where Bo is in the chat, from "My mum sent a photo."."""
    if len(text) > _MAX_NOTICE_LENGTH:
        return False
    if notices("messenger", "unmistakable").fullmatch(text):
        return True
    if not (action := notices("messenger", "actions", _ACTION).fullmatch(text)):
        return False
    who = action["who"]
    is_unnamed = notices("messenger", "subjects").fullmatch(who)
    return bool(has_media or who in names or is_unnamed or _USERNAME.fullmatch(who))
