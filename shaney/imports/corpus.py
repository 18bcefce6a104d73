"""The files behind one path that are worth reading, and what goes wrong with them, by name."""

import gzip
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile

from isal import isal_zlib

from shaney.errors import ShaneyError, user_error
from shaney.imports import detect, files
from shaney.imports.files import Entry, TextFile
from shaney.imports.formats import discord_exporter, json_messages, messenger, table
from shaney.imports.options import Format, Overrides
from shaney.imports.records import BadFileError, BadLineError, Batch, Chat, Record
from shaney.models import Message
from shaney.translation import tr, verbatim

T = TypeVar("T", Record, Message)
Advance = Callable[[int], None]  # Moves a progress bar on by so many bytes.

SAMPLE = Path(__file__).with_name("sample.txt")  # Model-written, as an IRC log.

_CHARACTERS_PER_RECORD = 400  # Longer records make a batch shorter.

_SUFFIXES = (".txt", ".md", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
# In a folder, the further ones count only if a reader knows them.
_ALL_SUFFIXES = (*_SUFFIXES, ".html", ".htm", ".log", ".weechatlog", ".srt", ".vtt", ".ass", ".ssa")
# Where DiscordChatExporter puts attachments, and how it names them in any other folder.
_MEDIA_FOLDER = re.compile(r"\.(?:json|csv|txt|html)_Files$", re.IGNORECASE)
_MEDIA_FILE = re.compile(r"-(?:(?=\d*[A-F])[\dA-F]{5}|[\da-f]{16})$")
_BAD_PACKING = (zlib.error, isal_zlib.error, gzip.BadGzipFile, BadZipFile, struct.error)


@dataclass(frozen=True)
class CorpusFile:
    """A file whose format is known. It can be read any number of times."""

    entry: Entry
    format: Format
    overrides: Overrides
    chat: Chat | None = None  # Set for DiscordChatExporter's files in a folder or zip.
    lone_chat: Chat | None = None  # Set for one on its own, which leaves nothing to choose.

    def batches(self, advance: Advance = lambda _: None) -> Iterator[Batch]:
        """Yield every record in batches, while telling `advance` how many more bytes were read."""
        file, reported = TextFile(self.entry, self.overrides), 0
        with naming_errors(self.entry.label):
            if self.format == Format.JSON:
                batches = json_messages.batches(file)
            else:
                batches = map(Batch.of, batched(detect.read(file, self.format)))
            for batch in batches:
                read = max(file.bytes_read, reported)
                advance(read - reported)
                reported = read
                if self.chat:
                    batch["chat"] = [chat or self.chat for chat in batch["chat"]]
                yield batch
        advance(self.entry.size - reported)

    def records(self, advance: Advance = lambda _: None) -> Iterator[Record]:
        return chain.from_iterable(map(Batch.records, self.batches(advance)))

    def left_out(self) -> str:
        """Return an example of what is left out around its lines, if anything is."""
        if self.format not in detect.PLAIN_TEXT or self.overrides.format == Format.LINES:
            return ""
        from shaney.imports.formats import plain_text

        return plain_text.example_left_out(TextFile(self.entry, self.overrides))


@dataclass(frozen=True)
class Corpus:
    label: str
    files: list[CorpusFile]
    is_one_file: bool
    passed_over: int = 0  # Files of text that are no part of a chat.

    @property
    def size(self) -> int:
        return sum(file.entry.size for file in self.files)


def batched(items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """Group items into lists of `size`, or of fewer if their texts are long."""
    batch, characters = [], 0
    try:
        for item in items:
            batch.append(item)
            characters += len(item.text)
            if len(batch) >= size or characters >= size * _CHARACTERS_PER_RECORD:
                yield batch
                batch, characters = [], 0
    except BadFileError:
        if batch:
            yield batch  # It may hold an earlier fault, which is the one to name.
        raise
    if batch:
        yield batch


def open_path(path: Path, overrides: Overrides) -> Corpus:
    with naming_errors(str(path)):
        if path.is_dir():
            inside = files.in_folder(path)
            # Beside other files, a zip is likelier an attachment than an export.
            if not any(entry.suffix in _ALL_SUFFIXES for entry in inside):
                for archive in [entry for entry in inside if entry.suffix == ".zip"]:
                    with naming_errors(archive.label):
                        inside += files.in_zip(archive)
            return _gather(str(path), inside, overrides)
        if not path.is_file():
            raise BadFileError(tr("not a plain file") if path.exists() else tr("no such file"))
        return open_entry(files.on_disk(path), overrides)


def open_entry(entry: Entry, overrides: Overrides) -> Corpus:
    with naming_errors(entry.label):
        if entry.suffix != ".zip":
            return Corpus(entry.label, [_recognised(entry, overrides)], is_one_file=True)
        corpus = _gather(entry.label, files.in_zip(entry), overrides)
        files.check_size(corpus.size, entry.limits)
        return corpus


@contextmanager
def naming_errors(label: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file into a `ShaneyError` that names the file."""
    try:
        yield
    except BadLineError as error:
        raise ShaneyError(verbatim("{file}, {cause}", file=label, cause=error.args[0])) from None
    except BadFileError as error:
        raise user_error("{file}: {cause}.", file=label, cause=error.args[0]) from None
    except UnicodeError as error:
        raise user_error(
            "{file}: not text in one encoding throughout ({detail}). Save it as UTF-8, or name "
            "its encoding with --encoding.",
            file=label,
            detail=str(error),
        ) from None
    except (*_BAD_PACKING, EOFError, NotImplementedError) as error:
        raise user_error(
            "{file}: the packed file is cut off or broken: {detail}", file=label, detail=str(error)
        ) from None
    except OSError as error:
        raise ShaneyError(f"{label}: {error.strerror}") from None


def _recognised(entry: Entry, overrides: Overrides) -> CorpusFile:
    with naming_errors(entry.label):
        file = TextFile(entry, overrides)
        kind = overrides.format or detect.recognise(file)
        header = table.find_header(file.head) if kind == Format.CSV else None
        chat = discord_exporter.chat_of(file, kind, bool(header and header.is_exporters))
        if entry.within.parts:
            return CorpusFile(entry, kind, overrides, chat)
        return CorpusFile(entry, kind, overrides, lone_chat=chat)


def _gather(label: str, inside: list[Entry], overrides: Overrides) -> Corpus:
    """Pick the files worth reading out of a folder or zip, leaving attachments and settings."""
    candidates = [entry for entry in inside if entry.suffix in _ALL_SUFFIXES]
    files, errors = [], []
    for entry in candidates:
        is_media = _MEDIA_FOLDER.search(entry.path.parent.name)
        if is_media or entry.path.name == messenger.EMPTY_SECTION:
            continue
        try:
            file = _recognised(entry, overrides)
        except ShaneyError as error:
            if entry.suffix in _SUFFIXES or messenger.is_html(entry):
                errors.append(error)
            continue
        if entry.suffix in _SUFFIXES or file.format not in detect.PLAIN_TEXT:
            files.append(file)
    if any(file.format in detect.SERVICES for file in files):
        general = (*detect.PLAIN_TEXT, Format.JSON, Format.CSV, Format.SUBTITLES)
        files = [file for file in files if file.format not in general]
    elif errors:
        raise errors[0]
    if any(file.format not in detect.PLAIN_TEXT for file in files):
        files = [file for file in files if not _MEDIA_FILE.search(file.entry.path.stem)]
    if not files:
        kinds = ", ".join(_SUFFIXES)
        cause = tr("it holds no chat that Shaney knows, and no {suffixes} files", suffixes=kinds)
        raise BadFileError(cause)
    # Give all of a channel's files one name for it, which a rename may have changed.
    by_id = {file.chat.id: file.chat for file in files if file.chat and file.chat.id}
    files = [replace(f, chat=by_id.get(f.chat.id, f.chat)) if f.chat else f for f in files]
    return Corpus(label, files, is_one_file=False, passed_over=len(candidates) - len(files))
