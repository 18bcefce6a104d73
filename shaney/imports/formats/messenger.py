"""Messenger's and Instagram's JSON, from "Download your information" or an encrypted chat.

Both write their notices as ordinary messages. The English ones are known by their wording.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from shaney.clock import MINUTE
from shaney.imports.files import Entry, TextFile
from shaney.imports.formats import CAPITAL, FULL_NAME
from shaney.imports.records import Chat, Record, count_laughs, objects_in
from shaney.imports.streams import MESSAGE_LIST, json_fields, opening
from shaney.wording import Outcome

EMPTY_SECTION = "no-data.txt"  # A download has one for each kind of data that it lacks.

_OWN_KEY = re.compile(r'"(?:sender_name|senderName|thread_path)"\s*:')
_TYPED_KINDS = ("generic", "share", "text", "link", "media")
_NOT_TYPED = ("missed", "is_unsent", "isUnsent", "users")
_MEDIA = ("share", "photos", "videos", "audio_files", "files", "gifs", "sticker")
_MENTION = re.compile(rf"(?<!\S)@(?:{FULL_NAME}|{CAPITAL}\S*)")  # @Bo Lee, @Bo
_NOT_BYTES = re.compile(r"[^\x00-\xff]{20}")
_PAGE = re.compile(r"message_\d+\.html")

_EDITED = " (edited)"
_TIME_TO_EDIT = 15 * MINUTE  # Instagram allows no later edit.
_MAX_OPEN_EDITS = 10
_COMPARED_CHARACTERS = 100
_MIN_SIMILARITY = 0.6  # Of two versions of a message.

_MAX_NOTICE_LENGTH = 300
_MAX_NAMES = 50_000
# Whole notices, which nobody would type whoever they name.
_UNMISTAKABLE = re.compile(
    r"(?:The (?:video |audio )?|(?:Video|Audio) )(?:call|chat) ended\.?"
    r"|You are now connected on Messenger\.?|You can now (?:message and )?call each other and .*"
    r"|Say hi to your new Facebook friend, .*|This poll is no longer available\."
    r"|(?:.{1,60} )?[Rr]eacted \S+ to your message|(?:\S+ )?[Ll]iked a message"
    r"|.{1,60} wasn['’]t notified about this message because .*"
    r"|(?!(?:I|[Ss]?[Hh]e|[Ww]e|[Tt]hey) )\S+ sent an attachment\."
)
# What follows a name. Instagram leaves the full stop off some.
_ACTIONS = (
    r"sent (?:an attachment|a (?:photo|video|link|sticker|GIF.*|voice message))\.",
    r"sent a (?:live )?location\.|(?:made|added|removed) .* an? (?:group )?admin\.",
    r"sent \d+ (?:photos|videos)\.|shared a (?:story|post|reel)\.|liked a message\.?",
    r"(?:unsent|pinned|unpinned) a message\.|(?:waved at|is waving at|waved hello to) .*[.!]",
    r"(?:joined|left|created) the (?:group|.*(?:call|chat))\.|named the group .*\.",
    r"(?:started an?|missed (?:an?|your)) (?:\w+ )?(?:call|chat)(?: (?:from|with) .*)?\.?",
    r"started sharing (?:video|.* screen)\.|called you\.",
    r"(?:added|removed) .* (?:to|from) the group\.",
    r"changed the (?:group|chat|theme).*\.|changed the (?:chat )?theme to .*",
    r"(?:set|cleared) .*(?:nickname|emoji|quick reaction).*\.",
    r"(?:created a|voted .* the|(?:changed|removed) .* vote .* the) poll.*",
    r"turned (?:on|off) (?:member approval|disappearing messages|link sharing).*",
)
_ACTION = re.compile(rf"(?P<who>.{{1,60}}?) (?:{'|'.join(_ACTIONS)})")
_NEW_NICKNAME = re.compile(r".{1,60} set .{1,12} nickname (?:for .{1,60} )?to (.{1,60})\.")
_USERNAME = re.compile(r"[a-z]*+[\d_.][a-z\d_.]*+")  # bo_lee99
_UNNAMED = ("You", "A participant", "A contact", "Facebook user", "Instagram user")


def recognises(file: TextFile) -> bool:
    head = opening(file.head)
    return head.startswith("{") and bool(MESSAGE_LIST.search(head) and _OWN_KEY.search(head))


def is_html(entry: Entry) -> bool:
    """Whether it is a page of Meta's HTML download, whose markup changes too often to read."""
    return bool(_PAGE.fullmatch(entry.path.name))


def read(file: TextFile) -> Iterator[Record]:
    chat, notices = _chat_and_notices(file)
    # Instagram lists the earlier version of an edited message further down.
    edits: deque[Record] = deque(maxlen=_MAX_OPEN_EDITS)
    for key, stream in json_fields(file):
        if key != "messages":
            continue
        for line, fields in stream.objects():
            record = _record(line, fields, chat, notices)
            if edit := next((each for each in edits if _replaces(each, record)), None):
                edits.remove(edit)
                record.skipped_as = Outcome.REPLACED
            if _text(fields).endswith(_EDITED):
                edits.append(record)
            yield record


def _chat_and_notices(file: TextFile) -> tuple[Chat, "_Notices"]:
    """Read a file once ahead: its title comes last, and only its messages name those who left."""
    about = {}
    notices = _Notices()
    for key, stream in json_fields(file):
        if key in ("title", "threadName", "thread_path"):
            about[key] = _decoded(stream.value())
        elif key == "participants" and stream.peek() == "[":
            for person in stream.value():
                name = person.get("name") if isinstance(person, dict) else person
                notices.add_name(_decoded(name))
        elif key == "messages":
            for _, fields in stream.objects():
                notices.add_name(_decoded(_sender(fields) or ""))
                notices.add_any_nickname(_text(fields))
    name = about.get("title") or about.get("threadName") or file.path.parent.name
    return Chat(name, about.get("thread_path", "").rpartition("/")[2]), notices


def _record(line: int, fields: dict[str, Any], chat: Chat, notices: "_Notices") -> Record:
    text = _text(fields)
    is_event = (
        fields.get("call_duration") is not None  # It is 0 if nobody answered.
        or any(map(fields.get, _NOT_TYPED))
        or str(fields.get("type", "text")).lower() not in _TYPED_KINDS
        or notices.is_notice(text, has_media=any(map(fields.get, _MEDIA)))
    )
    reactions = objects_in(fields.get("reactions"))
    return Record(
        line,
        _MENTION.sub(" ", text.removesuffix(_EDITED)),
        author=_sender(fields),
        time=fields.get("timestamp_ms") or fields.get("timestamp"),
        laughs=count_laughs((_decoded(each.get("reaction")), 1) for each in reactions),
        chat=chat,
        is_foreign=True,
        skipped_as=Outcome.SYSTEM if is_event else None,
    )


def _sender(fields: dict[str, Any]) -> object:
    return fields.get("sender_name") or fields.get("senderName")


def _text(fields: dict[str, Any]) -> str:
    return _decoded(fields.get("content") or fields.get("text") or "")


def _decoded(value: object) -> str:
    """Undo Meta's escaping of each byte of UTF-8 as a character, which makes "café" "cafÃ©"."""
    text = str(value)
    if _NOT_BYTES.search(text):  # It may be a pile of accents, which is slow to normalise.
        return text
    with suppress(UnicodeError):
        return unicodedata.normalize("NFC", text).encode("latin-1").decode()
    return text


def _replaces(edited: Record, earlier: Record) -> bool:
    if earlier.skipped_as or edited.author != earlier.author:
        return False
    wait = (edited.checked_time() or 0) - (earlier.checked_time() or 0)
    if not 0 <= wait <= _TIME_TO_EDIT:
        return False
    new, old = (record.text[:_COMPARED_CHARACTERS] for record in (edited, earlier))
    return SequenceMatcher(None, new, old).ratio() >= _MIN_SIMILARITY


class _Notices:
    """The names of the people in a chat, by which notices are told from talk.

    Where Bo is in the chat, "Bo sent a photo." is a notice. "My mum sent a photo." is talk.
    """

    def __init__(self) -> None:
        self._names = set(_UNNAMED)

    def add_name(self, name: str) -> None:
        """Note a person, whom a notice may call by whole name, first name or username."""
        if words := name.split():
            self._add(name, words[0], "".join(words).lower())

    def add_any_nickname(self, text: str) -> None:
        if "nickname" in text and (found := _NEW_NICKNAME.fullmatch(text)):
            self._add(found[1])

    def _add(self, *names: str) -> None:
        if len(self._names) < _MAX_NAMES:
            self._names.update(name for name in names if len(name) < _MAX_NOTICE_LENGTH)

    def is_notice(self, text: str, *, has_media: bool) -> bool:
        text = text.strip()
        if len(text) > _MAX_NOTICE_LENGTH:
            return False
        if _UNMISTAKABLE.fullmatch(text):
            return True
        if not (action := _ACTION.fullmatch(text)):
            return False
        return has_media or action["who"] in self._names or bool(_USERNAME.fullmatch(action["who"]))
