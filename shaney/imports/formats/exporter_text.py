"""DiscordChatExporter writes mentions, channels and emoji as plain text. This undoes that."""

import re
from collections.abc import Mapping

from shaney.imports.formats.names import FULL_NAME

# Its CSV and TXT do not mark system messages, but it always words them like this.
SYSTEM_MESSAGE = re.compile(
    r"Pinned a message\.|Joined the server\.|Started a thread\.|Left the group\."
    r"|Started a call(?:\.| that lasted .*)|Changed the channel (?:name[.:].*|icon\.)"
    r"|Added .* to the group\.|Removed .* from the group\.|(?:Added|Removed) a recipient\."
)
_END = r"\S*?(?=[.,!?:;)]*+(?!\S))"
_CHANNEL = re.compile(rf"(?<![^\s(])#(?:[^#\n]{{1,100}}? \[voice\]|[^\s#\d]{_END})")
_MENTION = re.compile(rf"(?<![^\s(])@(?:{FULL_NAME}|\S{_END})[,:]?")  # @Bo Lee, @bo
_EMOJI = re.compile(r"(?<![<\d])(?<!<a):((?!\d+:)\w{2,32}):(?!\d+>)")


def as_live(text: str, emoji: Mapping[str, str] | None = None) -> str:
    """`emoji` are those whose ids the file gives, by name."""
    if "@" in text:
        text = _MENTION.sub(" ", text)
    if "#" in text:
        text = _CHANNEL.sub(" ", text)
    return _EMOJI.sub(lambda found: (emoji or {}).get(found[1], " "), text) if ":" in text else text
