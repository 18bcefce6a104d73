"""Telling a file's encoding, and writing a private file safely."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")  # As in UTF-16, or a binary file.


def encoding_of(sample: bytes) -> str | None:
    """Return the encoding of a file that begins with the sample, or None if it is not text."""
    if not _CONTROL_BYTES.search(sample):
        with suppress(UnicodeError):
            codecs.utf_8_decode(sample)  # This allows a cut in the last character.
            return "utf-8-sig"
    import chardet  # UTF-8 skips it, as it would load 26 MB of models only to name the language.

    era, size = chardet.EncodingEra.MODERN_WEB, len(sample) + 1
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True, max_bytes=size)
    return found["encoding"]


def write_private(path: Path, *parts: bytes) -> None:
    """Write a file that only its owner can read, all or nothing, and sync it to disk."""
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name[:50]}-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    if os.name == "posix":
        parent = os.open(path.parent, os.O_RDONLY)
        os.fsync(parent)
        os.close(parent)
