"""Small voices, and the promises checked the slow and obvious way, with none of Shaney's code."""

import codecs
from random import Random

from shaney.text.cleaning import clean
from shaney.voice import ChatMessage, Rules, VoiceBuilder
from shaney.voice.speech import remark, reply


def voice_of(messages):
    """A message is its text, or its author and text. Its id is its index."""
    builder = VoiceBuilder()
    for key, message in enumerate(messages):
        author, text = message if isinstance(message, tuple) else (0, message)
        builder.learn([ChatMessage(clean(text), key, key, author)])
    return builder.snapshot()


def in_cipher(text):
    """Turn English into a language that the word table lacks, or back."""
    return codecs.encode(text, "rot13")


def remarks(messages, about="", times=30, **rules):
    voice, rng = voice_of(messages), Random(1)
    said = [remark(voice, rng, about, Rules(**rules)) for _ in range(times)]
    return [utterance and utterance.text for utterance in said]


def replies(messages, *exchange, times=30, **rules):
    voice, rng = voice_of(messages), Random(1)
    return [reply(voice, rng, exchange, Rules(**rules)).text for _ in range(times)]


def words(text):
    return [word.strip(",.!?").lower() for word in text.split()]


def assert_original(sentence, messages):
    said = words(sentence)
    assert len(said) >= 3
    too_long = min(12, (7 * len(said) + 5) // 10) + 1
    for learned in map(words, messages):
        for start in range(len(said) - too_long + 1):
            for at in range(len(learned)):
                assert learned[at : at + too_long] != said[start : start + too_long]


def assert_walk(sentence, messages):
    def pairs(text):
        return set(zip([None, *words(text)], [*words(text), None], strict=True))

    assert pairs(sentence) <= set().union(*map(pairs, messages))
