"""Chat to test with: a little that is model-written, and real data from beside the checkout."""

import gzip
import json
from itertools import islice
from pathlib import Path

import pytest

from tests.voice.speaking import voice_of

SHARED = Path(__file__).parents[2] / "shared"
CHAT_FILE = Path(__file__).with_name("chat.txt")  # Model-written.
CHAT = CHAT_FILE.read_text("utf-8").splitlines()
# Enough about one thing, which that chat never mentions, to be recombined.
SECRETS = [f"{line} zanzibar" for line in CHAT[:6]]

needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="no ../shared folder of real data")


def real_messages(count, corpus):
    with gzip.open(SHARED / "corpora" / f"{corpus}.jsonl.gz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, islice(file, count)))


def real_chat(count=None, corpus="ubuntu-irc"):
    return [message["text"] for message in real_messages(count, corpus)]


def real_voice(count, corpus):
    return voice_of([(int(each["author"]), each["text"]) for each in real_messages(count, corpus)])
