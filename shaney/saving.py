"""The file that a `Shaney` is saved in.

    signature | CRC-32 of the rest | format, in one byte | contents, as MessagePack

Every format must keep the first three. Nothing is packed, so a small file takes little memory.
"""

from collections.abc import Hashable
from pathlib import Path
from typing import Annotated
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from shaney.disk import write_private
from shaney.errors import ShaneyError
from shaney.markov import BOUNDARY
from shaney.text.sentences import Sentences
from shaney.voice import VoiceBuilder
from shaney.voice.index.conversation import MESSAGE

FORMAT = 1
_SIGNATURE = b"\x89Shaney\0"
_INDEX = np.dtype("<u4")
_ROW = MESSAGE.newbyteorder("<")


class Saved(msgspec.Struct):
    """All that a bot has learned. The bytes are arrays: of `_ROW` first, and then of `_INDEX`."""

    rows: bytes
    words: bytes  # Indexes into the spellings.
    lengths: bytes  # Of each sentence.
    origins: bytes  # Each sentence's row.
    spellings: list[Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]]
    authors: list[int | str]  # The rows number them from 1.
    names: dict[str, str]
    laughs: dict[Annotated[int, msgspec.Meta(le=2**63 - 1)], int]

    def unpacked(self) -> tuple[Sentences, NDArray[np.void]]:
        """Return the sentences and rows. Raise `ValueError` or `IndexError` if they do not fit."""
        columns = (self.words, self.lengths, self.origins)
        words, lengths, origins = (np.frombuffer(each, _INDEX).astype(np.intp) for each in columns)
        has_origins = len(origins) == len(lengths) and (np.diff(origins) >= 0).all()
        if not (has_origins and lengths.all() and lengths.sum() == len(words)):
            raise ValueError("its sentences do not add up")
        rows = np.frombuffer(self.rows, _ROW).astype(MESSAGE)
        return Sentences(self.spellings, words, lengths, origins), rows


def pack(
    builder: VoiceBuilder, authors: list[Hashable], names: dict[str, str], laughs: dict[int, int]
) -> Saved:
    voice = builder.snapshot()
    indexes = voice.chain.spelled[voice.chain.spelled != BOUNDARY] - 1
    columns = (indexes, voice.sentences.lengths, voice.sentences.message)
    words, lengths, origins = (column.astype(_INDEX).tobytes() for column in columns)
    rows = builder.rows().astype(_ROW).tobytes()
    keys = [each if type(each) is int and abs(each) < 2**63 else _text(each) for each in authors]
    names = {_text(author): _text(name) for author, name in names.items()}
    return Saved(rows, words, lengths, origins, list(voice.chain.vocabulary), keys, names, laughs)


def _text(name: object) -> str:
    return str(name).encode(errors="replace").decode()  # MessagePack refuses lone surrogates.


def write(path: Path, saved: Saved) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    if path.exists() and not path.is_file():
        raise ShaneyError(f"{path}: not a plain file.")
    rest = bytes([FORMAT]) + msgspec.msgpack.encode(saved)
    write_private(path.resolve(), _SIGNATURE, crc32(rest).to_bytes(4), rest)


def read(path: Path) -> Saved:
    with path.open("rb") as file:
        if (signature := file.read(len(_SIGNATURE))) != _SIGNATURE:
            cause = "not a file that Shaney saved" if signature else "the file is empty"
            raise ShaneyError(f"{path}: {cause}. To learn a text, use Shaney.from_files.")
        checksum, rest = file.read(4), file.read()
    if checksum != crc32(rest).to_bytes(4):
        raise ValueError("it was cut short or changed")
    if rest[0] > FORMAT:
        raise ShaneyError(f"{path}: saved by a newer Shaney, in format {rest[0]}. Upgrade Shaney.")
    return msgspec.msgpack.decode(memoryview(rest)[1:], type=Saved)
