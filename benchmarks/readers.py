"""Each reader's time and memory at one size and at ten times that, and how bombs are refused."""

import html
import json
import subprocess
import sys
import time
import zipfile
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import parser, print_table, read_chat, whole_process

SURVEY = """
import sys, pathlib
from shaney.imports import corpus, options, survey
found = survey.Survey.of(corpus.open_path(pathlib.Path(sys.argv[1]), options.Overrides()))
assert found.corpus.files[0].format == sys.argv[2] and found.messages.total() > int(sys.argv[3]) / 2
"""
# The file's name, its opening, a message, and its ending.
SHAPES = {
    "json": ("a.jsonl", "", '{{"id": "{n}", "author": "{m}", "text": {json}}}\n', ""),
    "whatsapp": ("a.txt", "", "14/03/2024, 09:{m:02} - Member {m}: {line}\n", ""),
    "telegram": (
        "result.json",
        '{"name": "a", "type": "private_group", "id": 1, "messages": [',
        '{{"id": {n}, "type": "message", "date_unixtime": "1710406920", "text": {json}}},\n',
        "]}",
    ),
    "telegram-html": (
        "a.html",
        '<div class="page_body chat_page">',
        '<div class="message"><div class="date" title="14.03.2024 09:{m:02}:00"></div>'
        '<div class="text">{html}</div></div>\n',
        "</div>",
    ),
    "messenger": (
        "message_1.json",
        '{"participants": [], "messages": [',
        '{{"sender_name": "{m}", "timestamp_ms": 1710406920000, "content": {json}}},\n',
        '], "title": "a"}',
    ),
    "slack": (
        "a.json",
        "[",
        '{{"type": "message", "user": "U{m}", "ts": "1710406920.{n}", "text": {json}}},\n',
        "]",
    ),
    "irc": ("2024-03-14.log", "", "[09:{m:02}] <member{m}> {line}\n", ""),
    "subtitles": ("a.srt", "", "{n}\n00:00:{m:02},000 --> 00:00:59,000\n{line}.\n\n", ""),
    "discord-package": (
        "c900000000000000101/messages.json",
        "[",
        '{{"ID": {n}, "Timestamp": "2024-03-14 09:05:40", "Contents": {json}}},\n',
        "]",
    ),
    "discord-html": (
        "a.html",
        "<html>",
        "<div data-message-id={n}><div class=chatlog__content>{html}</div></div>\n",
        "</html>",
    ),
    "discord-txt": ("a.txt", f"{'=' * 62}\nGuild: a\n", "[14/03/2024 09:{m:02}] a\n{line}\n\n", ""),
}


def measure(folder, name, texts, count):
    file_name, opening, message, ending = SHAPES[name]
    (path := folder / file_name).parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.write(opening)
        for n, text in enumerate(islice(cycle(texts), count), 1):
            forms = {
                "line": " ".join(text.split()),
                "json": json.dumps(text),
                "html": html.escape(text),
            }
            file.write(message.format(n=n, m=n % 60, **forms))
        file.write(ending)
    seconds, peak = whole_process([sys.executable, "-c", SURVEY, path, name, str(count)])
    return f"{seconds:.1f} s, {peak:.0f} MiB"


def refusal(folder, what, members):
    """Under a cap of 512 MB."""
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, megabytes in members:
            with archive.open(name, "w") as member:
                member.writelines([bytes(10**6)] * megabytes)
    capped = [
        "prlimit",
        f"--data={512 * 10**6}",
        sys.executable,
        "-m",
        "shaney",
        "babble",
        "bomb.zip",
    ]
    started = time.perf_counter()
    result = subprocess.run(capped, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 2 and "the limit" in result.stderr, result.stderr
    return [what, f"{time.perf_counter() - started:.1f} s"]


def main():
    texts = [message["text"] for message in read_chat(*parser(__doc__).parse_args().corpora)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        print_table(
            ["format", "30,000 messages", "300,000 messages"],
            [[key, *(measure(folder, key, texts, n) for n in (30_000, 300_000))] for key in SHAPES],
        )
        print_table(
            ["zip", "refused in"],
            [
                refusal(folder, "1 GB of zeros", [("a.txt", 1000)]),
                refusal(folder, "300,000 files", ((f"{n}.txt", 0) for n in range(300_000))),
            ],
        )


if __name__ == "__main__":
    main()
