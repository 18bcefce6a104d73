"""A short-lived chain of the newest messages, for a topic that came up after the last snapshot.

A large chain's snapshot takes seconds, so a request does not wait for one.
"""

from shaney.engine.chains.follower import MESSAGES_PER_STEP, ChainFollower, Snapshot
from shaney.engine.runtime import Runtime
from shaney.store.messages import feed
from shaney.text.sentences import sentences
from shaney.text.words import fold, is_punctuation
from shaney.voice.index.voice import excerpt
from shaney.voice.rules import MIN_WORDS, parrots

_USES_OF_A_KNOWN_WORD = 5  # Fewer may all be questions about it, or erased.
_MAX_MESSAGES = 1000
_MAX_WORDS = 20_000
_ALLOWANCE = 20_000_000  # Bytes, which is more than so few words can take.


async def has_news_of(runtime: Runtime, snapshot: Snapshot, topic: str, prompt_id: int) -> bool:
    """Say whether a topic has a word that a snapshot hardly knows, and that a later message has."""
    chain = snapshot.voice.chain
    words = list(_words(topic))
    lacking = {
        word
        for word, state in zip(words, chain.states(words), strict=True)
        if len(chain.occurrences([state])) < _USES_OF_A_KNOWN_WORD
    }
    if not lacking:
        return False
    channel_ids, cursor, _ = snapshot.coverage
    if runtime.intake.holds_text_for(channel_ids, prompt_id):
        await runtime.settle()
    later = await runtime.read(feed.last_added, channel_ids, cursor.added, MESSAGES_PER_STEP)
    said = "\n".join(excerpt(message.text) for message in later if message.id != prompt_id)
    return bool(said) and not lacking.isdisjoint(await runtime.compute(_words, said))


async def snapshot_of_newest(runtime: Runtime, channel_ids: frozenset[int]) -> Snapshot:
    """Build a small snapshot that is up to date. Nothing keeps it but the caller."""
    chain = ChainFollower(channel_ids, min(_MAX_WORDS, runtime.config.window_words), _ALLOWANCE)
    has_more = True
    while has_more and chain.message_count < _MAX_MESSAGES:
        has_more = await runtime.compute_step(runtime.store.read, chain.read_step)
    return await runtime.compute_step(chain.take_snapshot)


def parrots_any(text: str, snapshot: Snapshot) -> bool:
    """Say whether a text that one chain made happens to copy a sentence of another."""
    return any(
        parrots(words, snapshot.voice.chain)
        for words in sentences(text)
        if sum(not is_punctuation(word) for word in words) >= MIN_WORDS
    )


def _words(text: str) -> set[str]:
    return {fold(word) for words in sentences(text) for word in words if not is_punctuation(word)}
