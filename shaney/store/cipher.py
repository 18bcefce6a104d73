"""Encrypting stored text, and the key that does it."""

import base64
import hashlib
import os
import re
from collections.abc import Sequence
from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from shaney.errors import ShaneyError

_NONCE_BYTES = 12


class BadKeyError(ShaneyError):
    """The key is missing, malformed or wrong."""


def new_key() -> str:
    return base64.urlsafe_b64encode(os.urandom(32)).decode()


@lru_cache(maxsize=4)
def _decoded(key: str) -> bytes:
    return base64.urlsafe_b64decode(key.rstrip("=") + "=")


class Cipher:
    def __init__(self, key: str, source: str) -> None:
        if not re.fullmatch(r"[\w+/-]{43}=?", key, re.ASCII):
            raise BadKeyError(f"{source} is not a key: it must be 32 bytes in URL-safe base64.")
        self.source = source
        self.id_key = key  # The store's first key, if it has had another since.
        self._aes = AESGCM(_decoded(key))

    def seal(self, texts: Sequence[str]) -> list[bytes]:
        # One request for randomness, since each gives other threads a turn.
        random = os.urandom(_NONCE_BYTES * len(texts))
        nonces = (random[at : at + _NONCE_BYTES] for at in range(0, len(random), _NONCE_BYTES))
        return [
            nonce + self._aes.encrypt(nonce, text.encode(), None)
            for nonce, text in zip(nonces, texts, strict=True)
        ]

    def open(self, sealed: bytes) -> str:
        try:
            return self._aes.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None).decode()
        except InvalidTag:
            raise BadKeyError(
                f"{self.source} is not the key that this data was encrypted with. Nothing was "
                "changed. Put the right key back, in SHANEY_KEY or in the data folder."
            ) from None

    def fingerprint(self, text: str) -> int:
        """Sixty-two bits that identify a text, and say nothing of it without the key."""
        digest = hashlib.blake2b(text.encode(), digest_size=8, key=_decoded(self.id_key)).digest()
        return int.from_bytes(digest) >> 2
