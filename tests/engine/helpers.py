from shaney.engine.speaker import Request
from shaney.voice import ChatMessage, VoiceBuilder
from tests.helpers import CHANNEL

HERE = frozenset([CHANNEL])


async def say(engine, about="", channel_id=CHANNEL):
    result = await engine.speak(
        engine.settings.enabled(channel_id), frozenset([channel_id]), Request(about)
    )
    return result.utterance and result.utterance.text


def snapshot(engine, channel_id=CHANNEL):
    return engine._chains.peek(frozenset([channel_id]))


def counts(voice):
    chain = voice.chain
    words = filter(None, chain.vocabulary.words)
    following = {word: dict(chain.following([word]).weights) for word in words}
    return dict(chain.initial().weights), {word: seen for word, seen in following.items() if seen}


def counts_of(texts):
    builder = VoiceBuilder()
    builder.learn(ChatMessage(text, key, key) for key, text in enumerate(texts))
    return counts(builder.snapshot())
