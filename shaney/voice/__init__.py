"""From learned messages, a prompt and some rules to one utterance. It knows no language."""

from shaney.voice.builder import Heard, VoiceBuilder
from shaney.voice.draft import Part, Utterance
from shaney.voice.rules import Rules
from shaney.voice.scenes import scene
from shaney.voice.speech import finish, ramble, remark, reply
from shaney.voice.voice import Voice

__all__ = [
    "Heard",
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
