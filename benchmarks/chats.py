"""Chat corpora as a voice learns them, and the messages that someone replied to."""

from functools import cache

from benchmarks.common import read_chat
from shaney.text.cleaning import clean
from shaney.voice.index.voice import ChatMessage, VoiceBuilder

LEARNED = 50_000

read_corpus = cache(read_chat)


def builder_of(chat, start=0, size=None):
    """Each message's id is its line's number, counting from 1."""
    numbers = {message["id"]: number for number, message in enumerate(chat, 1)}
    builder = VoiceBuilder()
    builder.learn(
        ChatMessage(
            text,
            key=number,
            id=number,
            author=int(message["author"]),
            place=message.get("conv", 0),
            reply_to=numbers.get(next(iter(message.get("reply_to", [])), None), 0),
        )
        for number, message in enumerate(chat[start:][:size], start + 1)
        if (text := clean(message["text"]))
    )
    return builder


def exchanges(chat, lines):
    """Line -> what someone else said to it: by its reply link, if the corpus has any, or next."""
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
    """The first half of what follows the messages that are learned."""
    return range(LEARNED, (LEARNED + len(chat)) // 2)


def final_lines(chat):
    """The second half, which is kept for reported figures."""
    return range(tuning_lines(chat).stop, len(chat))
