"""A plugin that pytest loads first, to spare each of its processes work that tests nothing."""

import gc
import os
import sys

import pytest

# Where bytecode is turned off, as in many images, each process would compile everything anew.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Or each process would start idle threads.
gc.disable()  # Imports make many lasting objects, and little garbage.


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop():
    gc.freeze()
    gc.enable()


def pytest_collection_modifyitems(items):
    """Start with the command's tests, which wait on real processes and would end a run idly."""
    items.sort(key=lambda item: item.path.parent.name != "cli")
