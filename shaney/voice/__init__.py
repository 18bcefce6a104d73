"""The voice turns learned messages, a prompt and some rules into one utterance, in any language.

Imports point one way: `index` < `rules` < `search` < `judge` < `draft` < `speech` < `imitation`.
"""

from shaney.voice.draft import Part, Utterance
from shaney.voice.index.voice import ChatMessage, Voice, VoiceBuilder
from shaney.voice.rules import RecentPosts, Rules

__all__ = ["ChatMessage", "Part", "RecentPosts", "Rules", "Utterance", "Voice", "VoiceBuilder"]
