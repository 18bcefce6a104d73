"""Stores of any size, synthesised from real chat."""

from itertools import islice

from shaney.clock import time_of
from shaney.config import Settings
from shaney.models import Channel, Message
from shaney.store.messages import gate
from shaney.store.opening import open_store
from shaney.store.settings import save_channel


def endless_chat(texts, rng):
    """Halves of real messages, joined. One in four gets a new word, so the vocabulary grows."""
    while True:
        first, second = (text.split() for text in rng.choices(texts, k=2))
        novel = [f"w{rng.getrandbits(32):x}"] * (rng.random() < 0.25)
        yield " ".join([*first[: len(first) // 2], *novel, *second[len(second) // 2 :]])


def fill(folder, discord, sizes, chat, authors=997, **settings):
    """Enable some of a loopback Discord's channels, each with so many stored messages."""
    with open_store(Settings(data_dir=folder / "data"), create=True) as store:
        for channel, size in sizes:
            store.write(
                save_channel,
                Channel(channel.id, channel.guild_id, True, **settings),
                discord.new_id(),
            )
            first = discord.new_id(seconds_ago=10**7)
            rows = (
                Message(
                    key,
                    channel.guild_id,
                    channel.id,
                    None,
                    1000 + key % authors,
                    time_of(key),
                    text,
                    imported=True,
                )
                for key, text in zip(range(first, first + (size << 30), 2**30), chat, strict=False)
            )
            while batch := list(islice(rows, gate.MAX_BATCH)):
                store.write(gate.admit, batch, asked=True)
