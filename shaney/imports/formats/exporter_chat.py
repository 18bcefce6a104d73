"""Which channel a file of DiscordChatExporter's holds, as it writes one or more for each."""

import html
import re

from shaney.imports.files import TextFile
from shaney.imports.formats import table
from shaney.imports.options import Format
from shaney.imports.records import Chat
from shaney.imports.streams import JsonStream

_FORMATS = (Format.JSON, Format.CSV, Format.DISCORD_HTML, Format.DISCORD_TXT)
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


def chat_of(file: TextFile, kind: Format) -> Chat | None:
    """None for any other file."""
    if kind not in _FORMATS:
        return None
    if kind == Format.JSON and (chat := _named_in_json(file)):
        return chat
    if found := _TITLE_AND_ID.match(file.entry.stem):
        return Chat(found[1] or found[2], found[2])
    if kind in _NAMES and (names := _NAMES[kind].findall(file.head)[:2]):
        return Chat(" - ".join(html.unescape(name).strip() for name in names))
    if kind in _NAMES or (kind == Format.CSV and table.is_from_the_exporter(file)):
        return Chat.in_folder(file.entry.within.parent, _PART.sub("", file.entry.stem))
    return None


def _named_in_json(file: TextFile) -> Chat | None:
    if not (_JSON_CHANNEL.search(file.head) and '"messages"' in file.head):
        return None
    about = {}
    with file.open() as text:
        stream = JsonStream(text)
        for key in stream.fields() if stream.peek() == "{" else ():
            if key in ("guild", "channel") and stream.peek() == "{":
                about[key] = stream.value()
            else:
                stream.discard()
            if len(about) == 2:
                break
    if "channel" not in about:
        return None
    names = [str(about[key].get("name") or key) for key in ("guild", "channel") if key in about]
    return Chat(" - ".join(names), str(about["channel"].get("id") or ""))
