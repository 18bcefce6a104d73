"""Encrypting and decrypting stored text."""

import base64
import hashlib
import os
import re
from collections.abc import Callable, Sequence
from functools import partial

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from shaney.errors import ShaneyError

KEY_CHECK_TEXT = "shaney"
_KEY_BYTES = 32
_KEY_IN_BASE64 = re.compile(r"[\w+/-]{43}=?", re.ASCII)
_NONCE_BYTES = 12


class BadKeyError(ShaneyError):
    """The key is missing, malformed or wrong."""


class Cipher:
    """AES-GCM encryption under one key, whose `source`, a file or a variable, is for errors."""

    def __init__(self, key: str, source: str) -> None:
        if not _KEY_IN_BASE64.fullmatch(key):
            raise BadKeyError(f"{source} is not a key: it must be 32 bytes in URL-safe base64.")
        self.source = source
        self.id_key = key  # For fingerprints. After a rekey, it is set to the store's first key.
        self._aes = AESGCM(base64.urlsafe_b64decode(f"{key}="))

    def seal(self, texts: Sequence[str]) -> list[bytes]:
        # One call for all the nonces, since each call releases the GIL.
        random = os.urandom(_NONCE_BYTES * len(texts))
        nonces = (random[at : at + _NONCE_BYTES] for at in range(0, len(random), _NONCE_BYTES))
        return [
            nonce + self._aes.encrypt(nonce, text.encode(), None)
            for nonce, text in zip(nonces, texts, strict=True)
        ]

    def seal_one(self, text: str) -> bytes:
        return self.seal([text])[0]

    def open(self, sealed: bytes) -> str:
        try:
            return self._aes.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None).decode()
        except InvalidTag:
            raise BadKeyError(
                f"{self.source} is not the key that this data was encrypted with. Nothing was "
                "changed. Put the right key back, in SHANEY_KEY or in the data folder."
            ) from None

    @property
    def fingerprint(self) -> Callable[[str], int]:
        """A picklable hash of a text to 62 bits, which say nothing of it without the key."""
        return partial(_fingerprint, base64.urlsafe_b64decode(f"{self.id_key}="))


def new_key() -> str:
    return base64.urlsafe_b64encode(os.urandom(_KEY_BYTES)).decode()


def _fingerprint(key: bytes, text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8, key=key).digest()) >> 2
