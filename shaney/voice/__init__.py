"""The voice turns learned messages, a prompt and some rules into one utterance, in any language.

Imports point one way: `index` < `search` < `judge` < `walks`, `draft` and `speech`.
"""

from shaney.voice.draft import Part, Utterance
from shaney.voice.index.voice import ChatMessage, Voice, VoiceBuilder
from shaney.voice.memory import RecentPosts
from shaney.voice.rules import Rules
from shaney.voice.speech import finish, ramble, remark, reply, scene

__all__ = [
    "ChatMessage",
    "Part",
    "RecentPosts",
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
