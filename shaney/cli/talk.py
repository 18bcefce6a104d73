"""`shaney babble` and `shaney chat`, which store nothing."""

import gc
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

from shaney.cli.files import open_paths
from shaney.cli.terminal import progress, say
from shaney.config import load_settings
from shaney.imports.corpus import SAMPLE
from shaney.imports.options import Format, Overrides
from shaney.imports.records import BadLineError, Record
from shaney.markov import UNKNOWN
from shaney.text.cleaning import clean, clean_all
from shaney.text.sentences import sentences
from shaney.text.words import fold
from shaney.voice import ChatMessage, Rules, Voice, VoiceBuilder, ramble, remark, reply
from shaney.voice.rules import REMEMBERED_POSTS
from shaney.wording import still_listening

_BATCH = 2000
_LONGEST_LINE = 4000  # As on Discord.
_WORDS_PER_LINE_OF_LAG = 100_000
_FIRST_TYPED_KEY = 2**40  # After those of any file.


def learn_files(paths: list[Path], overrides: Overrides) -> VoiceBuilder:
    window = load_settings().window_words
    corpora = open_paths(
        paths or [SAMPLE], overrides if paths else Overrides(Format.LINES, "utf-8")
    )
    builder, is_windowed, keys = VoiceBuilder(), False, iter(range(1, _FIRST_TYPED_KEY))
    places: dict[object, int] = {}  # Numbered as they come, so that no name decides their order.
    gc.disable()  # Learning makes millions of objects, and no cycles.
    with progress("Learning", sum(corpus.size for corpus in corpora)) as advance:
        for file in (file for corpus in corpora for file in corpus.files):
            records = file.records(advance)
            while batch := list(islice(records, _BATCH)):
                builder.learn(_heard(batch, keys, places, file.entry.label))
                if builder.word_count > 2 * window:
                    is_windowed = bool(builder.trim(window))
    gc.freeze()
    gc.enable()
    if builder.trim(window) or is_windowed:
        say(f"Speaking from the last {window:,} words. SHANEY_WINDOW_WORDS changes that.")
    return builder


def babble(
    builder: VoiceBuilder, count: int, about: str, order: int | None, seed: int | None
) -> None:
    voice, rng, topic = builder.snapshot(), Random(seed), clean(about)
    posts: deque[str] = deque(maxlen=REMEMBERED_POSTS)
    for number in range(count):
        said = ramble(voice, rng, order) if order else remark(voice, rng, topic, Rules(posts=posts))
        if said is None:
            say(still_listening(builder.message_count))
            sys.exit(1)
        if number == 0 and about and not (topic and said.is_on_topic):
            say("It has nothing on that topic, so it talks about something else.")
        posts.append(said.text)
        print(said.text)


def chat(builder: VoiceBuilder, learns: bool, seed: int | None) -> None:
    voice, rng = builder.snapshot(), Random(seed)
    posts: deque[str] = deque(maxlen=REMEMBERED_POSTS)
    # At a keyboard, each line answers its last post. Piped lines have nothing to do with another.
    exchange: deque[str] = deque(maxlen=4 if sys.stdin.isatty() else 1)
    # Lines learned since the snapshot. A large one is retaken only when it lacks a word asked for.
    unheard: list[str] = []
    for key, line in enumerate(_typed_lines(), _FIRST_TYPED_KEY):
        exchange.append(text := clean(line[:_LONGEST_LINE]))
        is_due = len(unheard) > builder.word_count // _WORDS_PER_LINE_OF_LAG
        if is_due or _new_words(voice, text) & _new_words(voice, "\n".join(unheard)):
            voice, unheard = builder.snapshot(), []
        if said := reply(voice, rng, exchange, Rules(posts=posts, talk=unheard)):
            posts.append(said.text)
            exchange.append(said.text)
        answer = said.text.replace("\n", " ") if said else still_listening(builder.message_count)
        print(answer, flush=True)
        if learns and text:
            builder.learn([ChatMessage(text, key, id=key, author=1, place=key)])
            unheard.append(text)


def _heard(
    records: list[Record], keys: Iterator[int], places: dict[object, int], file_name: str
) -> list[ChatMessage]:
    """Ids only have to match within one run, so whatever the file has is simply hashed."""
    texts = clean_all([record.text for record in records])
    return [
        ChatMessage(
            text,
            key,
            hash((record.chat, str(record.id))) if record.id else key,
            hash(str(record.author)) if record.author else 0,
            places.setdefault((record.chat or file_name, str(record.thread)), len(places)),
            _time(record) if record.is_foreign else 0,
            hash((record.chat, str(record.reply_to))) if record.reply_to else 0,
        )
        for record, text, key in zip(records, texts, keys, strict=False)
        if text and not record.skipped_as
    ]


def _time(record: Record) -> int:
    """Some services list the newest first."""
    with suppress(BadLineError):
        return record.checked_time() or 0
    return 0


def _new_words(voice: Voice, text: str) -> set[str]:
    words = [word for sentence in sentences(text) for word in sentence]
    states = voice.chain.states(words)
    return {fold(word) for word, state in zip(words, states, strict=True) if state == UNKNOWN}


def _typed_lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from (line.rstrip("\n") for line in sys.stdin)
        return
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` line editing)
    say("Say something. Ctrl-D or Ctrl-C ends the chat.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("> " if sys.stdout.isatty() else "")
    say("")
