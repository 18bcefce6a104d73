"""The voice turns learned messages, a prompt and some rules into one utterance, in any language.

Imports point one way: `index` < `search` < `judge` < `walks` and `draft` < `speech` < `imitation`
and `portrait`.
"""

from shaney.voice.draft import Part, Utterance
from shaney.voice.imitation import can_imitate, scene, typical_line
from shaney.voice.index.builder import ChatMessage, VoiceBuilder
from shaney.voice.index.voice import Voice
from shaney.voice.memory import RecentPosts
from shaney.voice.rules import Rules
from shaney.voice.speech import (
    emoji_reaction,
    finish,
    is_filter_to_blame,
    motto,
    ramble,
    remark,
    reply,
)

__all__ = [
    "ChatMessage",
    "Part",
    "RecentPosts",
    "Rules",
    "Utterance",
    "Voice",
    "VoiceBuilder",
    "can_imitate",
    "emoji_reaction",
    "finish",
    "is_filter_to_blame",
    "motto",
    "ramble",
    "remark",
    "reply",
    "scene",
    "typical_line",
]
