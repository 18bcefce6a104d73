"""DiscordChatExporter's HTML and plain text, and what all four of its formats share.

Its JSON and CSV are read by `json_messages` and `table`, with the help of `as_live`.
"""

import html
import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from shaney.clock import time_of
from shaney.imports import dates
from shaney.imports.files import TextFile
from shaney.imports.formats import FULL_NAME
from shaney.imports.options import Format
from shaney.imports.records import Chat, Record, count_laughs, with_their_lines
from shaney.imports.streams import by_class, elements, has_class, json_fields, opening, text_of
from shaney.text.batch import HOLE
from shaney.wording import Outcome

# The HTML's classes.
_AUTHOR = ("chatlog__author", "chatlog__author-name")
_BOT_TAG = ("chatlog__author-tag", "chatlog__bot-tag", "chatlog__bot-label")
_NOT_WORDS = [
    *(f"chatlog__markdown-{kind}" for kind in ("mention", "spoiler", "quote", "pre", "timestamp")),
    *("mention", "spoiler-text", "quote", "pre"),
]

# The parts of the plain text.
_PREAMBLE = re.compile(r"\s*={20,}\s+(?:Guild|Server): ")
_HEADER = re.compile(r"\[([^\]]{8,50})\] (.{1,60}?)(?: \(pinned\))?")
_EXTRAS = re.compile(
    r"\{(?:Attachments|Embed|Stickers|Reactions|Components|Forwarded Message)\}|={62}"
)

# Its CSV and TXT do not mark system messages, but it always words them like this.
SYSTEM_MESSAGE = re.compile(
    r"Pinned a message\.|Joined the server\.|Started a thread\.|Left the group\."
    r"|Started a call(?:\.| that lasted .*)|Changed the channel (?:name[.:].*|icon\.)"
    r"|Added .* to the group\.|Removed .* from the group\.|(?:Added|Removed) a recipient\."
)
_SPACE = rf"\s{HOLE}"  # For use within a character class.
_END = rf"(?:[.,!?:;)]*+[^{_SPACE}.,!?:;)])*+"  # The rest of a word, but for its closing marks.
_STARTS_A_WORD = rf"(?<![^{_SPACE}(].)"  # This follows the first mark, which is quicker to find.
_CHANNEL = re.compile(
    rf"#{_STARTS_A_WORD}(?:[^#\n]{{1,100}}?[ {HOLE}]\[voice\]|[^{_SPACE}#\d]{_END})"
)
_MENTION = re.compile(rf"@{_STARTS_A_WORD}(?!{HOLE})(?:{FULL_NAME}|\S{_END})[,:]?")  # @Bo Lee, @bo
_EMOJI = re.compile(r":(?<![<\d]:)(?<!<a:)((?!\d+:)\w{2,32}):(?!\d+>)")
_REACTION = re.compile(r"([^\s,()]++)(?: \((\d++)\))?")  # "😂 (2)", or "kekw" for one

FORMATS = (Format.JSON, Format.CSV, Format.DISCORD_HTML, Format.DISCORD_TXT)
# Garden - general [900000000000000101]
_TITLE_AND_ID = re.compile(r"(.{0,300}?) ?\[(\d{15,20})\]")
# " [part 2]", " [2 of 3]", " (after 2024-03-14)", " (2024-03-14 to 2024-04-01)"
_PART = re.compile(r" \[(?:part \d+|\d+ of \d+)\]| \((?:after |before )?\d{4}-[\d to-]{5,19}\)")
_JSON_CHANNEL = re.compile(r'"channel"\s*:\s*\{')
# The server's name and then the channel's, at the top of the file.
_NAMES = {
    Format.DISCORD_TXT: re.compile(r"(?m)^(?:Guild|Server|Channel): (.+)"),
    Format.DISCORD_HTML: re.compile(r"""(?:preamble__entry|info__\w{5,7}-name)["']?>([^<]+)"""),
}


def recognises_html(file: TextFile) -> bool:
    return file.head.lstrip().startswith("<") and "chatlog__" in file.head


def read_html(file: TextFile) -> Iterator[Record]:
    # A run of messages names its author once: within the first, or in older versions before it.
    author_id = name = None
    is_bot = False
    for line, element in elements(file, _is_wanted):
        parts = by_class(element)
        if (author := parts.get("chatlog__author", parts.get("chatlog__author-name"))) is not None:
            author_id = author.get("data-user-id") or author.get("title")
            name = text_of(author).strip() or None
            is_bot = False
        is_bot |= bool(parts.keys() & _BOT_TAG)
        if message_id := element.get("data-message-id"):
            content = parts.get("chatlog__content")
            text = text_of(content, _substitute).strip()
            record = Record(line, text, message_id, author_id, name=name)
            discord_id = record.discord_id(record.id)
            record.time = dates.Moment(time_of(discord_id) if discord_id else None)
            link = parts.get("chatlog__reply-link", parts.get("chatlog__reference-link"))
            if link is not None and (found := re.search(r"\d{15,19}", link.get("onclick", ""))):
                record.reply_to = found[0]
            if is_bot:
                record.skipped_as = Outcome.BOT
            elif "chatlog__system-notification-content" in parts:
                record.skipped_as = Outcome.SYSTEM
            elif "chatlog__forwarded" in parts:
                record.skipped_as = Outcome.FORWARDED
            if "chatlog__reaction" in parts:
                record.laughs = count_laughs(_reactions(element))
            record.mentions = "" if content is None else "".join(content.itertext())
            yield record


def _is_wanted(element: Element) -> bool:
    return "data-message-id" in element.attrib or has_class(element, *_AUTHOR, *_BOT_TAG)


def _reactions(message: Element) -> Iterator[tuple[str, str]]:
    for reaction in message.iter("div"):
        if has_class(reaction, "chatlog__reaction") and (image := reaction.find("img")) is not None:
            count = by_class(reaction).get("chatlog__reaction-count")
            yield image.get("alt", ""), text_of(count).strip()


def _substitute(element: Element) -> str | None:
    """Return the text for an emoji, or a hole for what is not words, or else None."""
    if has_class(element, "chatlog__edited-timestamp"):
        return " "  # It was no part of the message, so it leaves no hole.
    if element.tag != "img":
        return HOLE if has_class(element, *_NOT_WORDS) else None
    if not (name := element.get("alt", "")).isascii():
        return name
    custom = re.search(r"(\d{15,19})[^/]*\.(gif)?", element.get("src", ""))
    return custom_emoji(name, custom[1], is_animated=custom[2]) if custom else " "


def recognises_txt(file: TextFile) -> bool:
    """Recognise the plain text by its preamble or, where that was cut away, by its headers."""
    lines = file.first_lines()
    headers = [found[2] for found in map(_txt_header, lines) if found]
    are_names = all(len(name.split()) == 1 and not name.endswith(":") for name in headers)
    return bool(_PREAMBLE.match(file.head) or (1 < len(headers) <= len(lines) / 2 and are_names))


def read_txt(file: TextFile) -> Iterator[Record]:
    """Read the plain text, which has names but no ids, and does not mark bots."""
    for record in with_their_lines(_txt_parts(file), file.max_chars):
        text = record.text.strip()
        if SYSTEM_MESSAGE.fullmatch(text):
            record.skipped_as = Outcome.SYSTEM
        record.mentions, record.text = text, as_live(text)
        yield record


def _txt_parts(file: TextFile) -> Iterator[Record | str]:
    headers = (_txt_header(line) for _, line in file.lines())
    stamps = (header[1] for header in headers if header)
    order = file.overrides.dates or dates.guess_order(stamps, file.head)
    record = None
    section = None  # The heading of the extras that follow a message's text, once they begin.
    for number, line in file.lines():
        if found := _txt_header(line):
            section = None
            time = dates.Moment(dates.parse_stamp(found[1], order), found[1])
            record = Record(number, "", author=found[2], time=time, is_foreign=True)
            yield record
        elif _EXTRAS.fullmatch(line.strip()):
            section = line.strip()
        elif record and section is None:
            yield line.rstrip("\n")
        elif record and section == "{Reactions}":
            record.laughs += laughs_in(line)


def _txt_header(line: str) -> re.Match[str] | None:
    found = _HEADER.fullmatch(dates.without_direction_marks(line).strip())
    return found if found and dates.split_stamp(found[1]) else None


def laughs_in(reactions: str) -> int:
    """Count the laughs in a list of reactions, as the CSV and the plain text write it."""
    return count_laughs((emoji, count or 1) for emoji, count in _REACTION.findall(reactions))


def as_live(text: str, emoji: Mapping[str, str] | None = None) -> str:
    """Undo the exporter's spelling of mentions, channels and emoji. Only known `emoji` stay."""
    if "@" in text:
        text = _MENTION.sub(HOLE, text)
    if "#" in text:
        text = _CHANNEL.sub(HOLE, text)
    if ":" in text:
        text = _EMOJI.sub(lambda found: (emoji or {}).get(found[1], " "), text)
    return text


def custom_emoji(name: object, emoji_id: object, is_animated: object) -> str:
    return f"<{'a' if is_animated else ''}:{name}:{emoji_id}>"


def chat_of(file: TextFile, kind: Format, is_exporters_csv: bool) -> Chat | None:
    """Return the channel that a file holds, or None if the exporter did not write it."""
    if kind not in FORMATS:
        return None
    if kind == Format.JSON and (chat := _named_in_json(file)):
        return chat
    if found := _TITLE_AND_ID.match(file.entry.stem):
        return Chat(found[1] or found[2], found[2])
    if kind in _NAMES and (names := _NAMES[kind].findall(file.head)[:2]):
        return Chat(" - ".join(html.unescape(name).strip() for name in names))
    if kind in _NAMES or is_exporters_csv:
        return Chat.in_folder(file.entry.within.parent, _PART.sub("", file.entry.stem))
    return None


def _named_in_json(file: TextFile) -> Chat | None:
    is_object = opening(file.head).startswith("{")
    if not (is_object and _JSON_CHANNEL.search(file.head) and '"messages"' in file.head):
        return None
    about = {}
    for key, stream in json_fields(file):
        if key in ("guild", "channel") and stream.peek() == "{":
            about[key] = stream.value()
        if len(about) == 2:
            break
    if "channel" not in about:
        return None
    names = [str(about[key].get("name") or key) for key in ("guild", "channel") if key in about]
    return Chat(" - ".join(names), str(about["channel"].get("id") or ""))
