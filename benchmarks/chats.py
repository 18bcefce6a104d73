"""Chat corpora as a voice learns them, and the messages that someone replied to."""

from functools import cache

from benchmarks.common import read_chat
from shaney.clock import time_of
from shaney.text.cleaning import clean
from shaney.voice import ChatMessage, VoiceBuilder

LEARNED = 50_000

read_corpus = cache(read_chat)


def builder_of(chat, start=0, size=None):
    """Learn some lines of a corpus. Each message's id is its line's number, counting from 1."""
    numbers = {message["id"]: number for number, message in enumerate(chat, 1)}

    def messages():
        for number, message in enumerate(chat[start:][:size], start + 1):
            text = clean(message["text"])
            if not text:
                continue
            targets = message.get("reply_to")
            yield ChatMessage(
                text,
                key=number,
                id=number,
                author=int(message["author"]),
                place=message.get("conv", 0),
                time=time_of(int(message["id"])),
                reply_to=numbers.get(targets[0], 0) if targets else 0,
            )

    builder = VoiceBuilder()
    builder.learn(messages())
    return builder


def exchanges(chat, lines):
    """Map lines to another member's answer: the linked reply, or with no links the next line."""
    linked = {key: message for message in chat for key in message.get("reply_to", [])}
    found = {}
    for line in lines:
        message = chat[line]
        reply = linked.get(message["id"]) if linked else chat[min(line + 1, len(chat) - 1)]
        if not reply or reply["author"] == message["author"]:
            continue
        if reply.get("conv") == message.get("conv") and clean(message["text"]):
            found[line] = clean(reply["text"])
    return {line: reply for line, reply in found.items() if reply}


def tuning_lines(chat):
    """Return the first half of the lines that follow the messages that are learned."""
    return range(LEARNED, (LEARNED + len(chat)) // 2)


def final_lines(chat):
    """Return the second half, which is kept for reported figures."""
    return range(tuning_lines(chat).stop, len(chat))
