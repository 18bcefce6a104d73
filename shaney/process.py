"""Making the C library return freed memory, so that the budget holds as the system counts it.

These are GNU's calls. Elsewhere they are missing, and nothing is done.
"""

import ctypes
import platform

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def set_up() -> None:
    """One heap for all threads, and large arrays kept out of it."""
    if _libc:
        _libc.mallopt(_M_ARENA_MAX, 1)
        _libc.mallopt(_M_MMAP_THRESHOLD, 2_000_000)
        _libc.mallopt(_M_TRIM_THRESHOLD, 8_000_000)  # Or each reply would ask the system anew.


def give_back() -> None:
    if _libc:
        _libc.malloc_trim(0)
