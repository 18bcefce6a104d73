"""From learned messages, a prompt and some rules to one utterance. It knows no language."""

from shaney.voice.draft import Part, Utterance
from shaney.voice.index.voice import ChatMessage, Voice, VoiceBuilder
from shaney.voice.rules import Rules
from shaney.voice.speech import finish, ramble, remark, reply, scene

__all__ = [
    "ChatMessage",
    "Part",
    "Rules",
    "Utterance",
    "Voice",
    "VoiceBuilder",
    "finish",
    "ramble",
    "remark",
    "reply",
    "scene",
]
