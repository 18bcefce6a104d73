"""From learned messages, a prompt and some rules to one utterance. It knows no language."""

from shaney.voice.builder import Heard, VoiceBuilder
from shaney.voice.draft import Utterance
from shaney.voice.rules import Rules
from shaney.voice.speech import ramble, remark, reply
from shaney.voice.voice import Voice

__all__ = ["Heard", "Rules", "Utterance", "Voice", "VoiceBuilder", "ramble", "remark", "reply"]
