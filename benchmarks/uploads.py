"""What one server's awkward upload costs another: `shaney run`, against the loopback Discord.

Each case times a small channel's answers during the upload, while the uploading channel is then
asked to speak, and while it is asked again after a restart.
"""

import asyncio
import gc
import json
import random
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bot import megabytes, running, timed
from benchmarks.common import parser, print_table, read_chat
from benchmarks.stores import endless_chat, fill
from shaney.text.cleaning import clean
from tests.imports.reading import zipped
from tests.loopback.server import Discord

SECONDS_TO_GROW = 4  # A chain goes on loading after its first answer.
PATIENCE = 600


def json_lines(texts):
    return "\n".join(json.dumps({"text": text}, ensure_ascii=False) for text in texts).encode()


def long_texts(chat, count, characters):
    def long_text():
        text = ""
        while len(text) < characters:
            text += " ".join(islice(chat, 100)) + " "
        return text[:characters]

    return [long_text() for _ in range(count)]


def last_chat(chat):
    """The last chat of a Telegram account, in a zip of about 9 MB."""

    def messages(count):
        return [
            {"id": n, "date_unixtime": str(1_700_000_000 + n), "from_id": n % 9, "text": text}
            for n, text in enumerate(islice(chat, count))
        ]

    chats = [{"name": f"chat {n}", "id": n, "messages": messages(10_000)} for n in range(26)]
    chats.append({"name": "last", "id": 99, "messages": messages(500)})
    account = json.dumps({"chats": {"list": chats}})
    return {"file": ("a.zip", zipped({"result.json": account})), "chat": "last"}


def long_records(chat):
    return {"file": ("a.jsonl", json_lines(long_texts(chat, 200, 90_000)))}


def almost_too_long(chat):
    return {"file": ("a.jsonl", json_lines(long_texts(chat, 200, 19_900)))}


def blank_lines(chat):
    return {"file": ("a.zip", zipped({"a.txt": "\n" * 19_000_000}))}


def one_line(chat):
    return {"file": ("a.txt", b"word " * 4_000_000)}


def chinese(chat):
    letters = [chr(code) for code in range(0x4E00, 0x5A00)]
    rng = random.Random(1)
    texts = ("".join(rng.choices(letters, k=19_900)) for _ in range(300))
    return {"file": ("a.jsonl", json_lines(texts))}


def distinct_words(chat):
    rng = random.Random(1)
    words = ("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(2_000_000))
    return {"file": ("a.jsonl", json_lines(" ".join(islice(words, 100)) for _ in range(20_000)))}


def tiny_files(chat):
    return {"file": ("a.zip", zipped({f"{n}.txt": next(chat) for n in range(19_000)}))}


def empty_html(chat):
    page = '<html><div class="chatlog__">' + "<p><b>nothing</b></p>" * 500_000
    return {"file": ("a.html", page.encode())}


def stored_records(chat):
    """Records too long to upload, as `shaney import` stores them."""
    return {"stored": long_texts(chat, 20, 990_000)}


CASES = {
    case.__name__: case
    for case in (
        last_chat,
        long_records,
        almost_too_long,
        blank_lines,
        one_line,
        chinese,
        distinct_words,
        tiny_files,
        empty_html,
        stored_records,
    )
}


def megabytes_with_children(bot):
    """Present memory. The libraries that a child shares with the bot count once."""
    total = megabytes(bot, "VmRSS")
    for listing in Path(f"/proc/{bot.child.pid}/task").glob("*/children"):
        with suppress(OSError, IndexError):  # It has just ended.
            for child in listing.read_text().split():
                if (
                    b"shaney.imports" in Path(f"/proc/{child}/cmdline").read_bytes()
                ):  # It has begun.
                    status = Path(f"/proc/{child}/status").read_text()
                    total += int(status.partition("RssAnon:")[2].split()[0]) * 1024 / 1e6
    return total


async def measure(discord, folder, chat, /, stored=(), **upload):
    """Return the upload's outcome, the slowest answers elsewhere, and the memory added."""
    room, small = (discord.add_channel(discord.add_guild()) for _ in range(2))
    fill(folder, discord, [(room, 100), (small, 1000)], chat)
    fill(folder, discord, [(room, len(stored))], iter(stored))

    async def meanwhile(work):
        work, replies = asyncio.ensure_future(work), []
        while not work.done():
            replies.append(await timed(discord.ask(small, "what is new?")))
            await asyncio.sleep(0.05)
        await work
        return f"{max(replies) * 1000:.0f} ms"

    async def watch(work, bot):
        """Sample the memory, and time `/help`, which needs nothing but the event loop."""
        peak, stalls = 0, []
        while not work.done():
            peak = max(peak, megabytes_with_children(bot))
            stalls.append(await timed(discord.command(small, "help")))
            await asyncio.sleep(0.02)
        return [f"{max(stalls) * 1000:.0f} ms", f"{max(peak, megabytes(bot)):.0f} MB"]

    async def take():
        nonlocal outcome
        answer = await discord.invoke(room, "shaney import", **upload).answered(PATIENCE)
        if answer.buttons:
            answer = await answer.click("Import").answered(PATIENCE)
        outcome = answer.text.partition("\n")[0][:70]

    async def speak():
        for _ in range(SECONDS_TO_GROW):
            await discord.command(room, "babble")
            await asyncio.sleep(1)

    outcome, during, seconds, speaking, peaks = "", "", 0, [], []
    watched = ["", ""]
    for is_first_start in (True, False):
        async with running(discord, folder) as bot:
            await discord.ask(small)
            before = megabytes(bot, "VmRSS")
            if is_first_start and upload:
                taking = asyncio.ensure_future(meanwhile(take()))
                seconds, watched = await asyncio.gather(timed(taking), watch(taking, bot))
                during = taking.result()
            speaking.append(await meanwhile(speak()))
            peaks.append(f"{megabytes(bot) - before:.0f} MB")
    return outcome, f"{seconds:.1f} s", *watched, during, *speaking, ", ".join(peaks)


async def main():
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=CASES, action="append")
    options = arguments.parse_args()
    texts = [message["text"] for message in read_chat(*options.corpora)]
    chat = endless_chat(list(filter(None, map(clean, texts))), random.Random(1))
    gc.disable()  # The loopback's own pauses would count against the bot.
    rows = []
    for name in options.only or CASES:
        async with Discord(checks_spec=False).running() as discord:
            with TemporaryDirectory() as folder:
                rows.append(
                    [name, *await measure(discord, Path(folder), chat, **CASES[name](chat))]
                )
        gc.collect()
    waits = [f"slowest answer elsewhere, {when}" for when in ("uploading", "speaking", "restarted")]
    watched = ["longest stall, uploading", "peak with children, uploading"]
    print_table(["upload", "outcome", "took", *watched, *waits, "added peak, each start"], rows)


if __name__ == "__main__":
    asyncio.run(main())
