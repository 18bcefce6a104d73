"""Tuning that affects the whole process: the allocator, BLAS, the collector, signals and threads.

The `shaney` command asks for it. The library never does, as its process is someone else's.
"""

import ctypes
import gc
import os
import platform
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# The allocator's calls are GNU's. With any other C library, it is left as it is.
_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8


def set_up() -> None:
    """Prepare the process for any command. NumPy must not have been imported yet."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it clears up, as on Ctrl-C.
    # NumPy's helper threads would double the CPU time of its import and of a reply, for no gain.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    # Left as it is, the collector takes a third of the time under a flood of messages.
    gc.set_threshold(50_000)
    if _libc:
        # Use one heap for all threads, and reuse its pages, since each new one costs a fault.
        _libc.mallopt(_M_ARENA_MAX, 1)
        _libc.mallopt(_M_MMAP_THRESHOLD, 32_000_000)
        _libc.mallopt(_M_TRIM_THRESHOLD, 100_000_000)


def tune_for_serving() -> None:
    """Prepare the process to run the bot, once its long-lived objects have been made."""
    # A reply crosses threads many times, and each crossing can wait this long behind a snapshot.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    if _libc:
        # Keep large arrays out of the heap, so that it can shrink.
        _libc.mallopt(_M_MMAP_THRESHOLD, 2_000_000)
        _libc.mallopt(_M_TRIM_THRESHOLD, 8_000_000)  # Or it would shrink after every reply.


@contextmanager
def collector_paused() -> Iterator[None]:
    """Collect no garbage during work that makes millions of lasting objects, and no cycles."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def give_back() -> None:
    """Return freed memory to the system, so that the budget holds as the system counts it."""
    if _libc:
        _libc.malloc_trim(0)
