"""Pausing Python's cycle collector around work that builds many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the collector, which can double the time of such work, and leave it as it was found."""
    # Only a pause that found it running touches it, so that overlapping pauses never leave it off.
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
