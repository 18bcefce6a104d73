"""Chat corpora as a voice learns them, and the messages that someone replied to."""

from functools import cache
from pathlib import Path

from benchmarks.common import read_chat
from shaney.clock import time_of
from shaney.text.cleaning import clean_all
from shaney.voice import ChatMessage, VoiceBuilder

LEARNED = 50_000

read_corpus = cache(read_chat)


@cache
def read_prompts(name):
    """Return one of the model-written lists of what people say to a bot."""
    return (Path(__file__).with_name("prompts") / f"{name}.txt").read_text("utf-8").splitlines()


def builder_of(chat, start=0, size=None):
    """Learn some lines of a corpus. Each message's id is its line's number, counting from 1."""
    numbers = {message["id"]: number for number, message in enumerate(chat, 1)}

    def messages():
        learned = chat[start:][:size]
        texts = clean_all([message["text"] for message in learned])
        for number, (message, text) in enumerate(zip(learned, texts, strict=True), start + 1):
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


def tuning_lines(chat):
    """Return the first half of the lines that follow the messages that are learned."""
    return range(LEARNED, (LEARNED + len(chat)) // 2)


def final_lines(chat):
    """Return the second half, which is kept for reported figures."""
    return range(tuning_lines(chat).stop, len(chat))
