"""Pausing Python's cycle collector around work that builds many objects and no cycles."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Pauses:
    """The collector is one for all threads: the first pause stops it, and the last restores it."""

    def __init__(self) -> None:
        # Reentrant, since a finaliser or a signal handler may run while it is held.
        self._lock = threading.RLock()
        self._open = 0
        self._was_collecting = False

    def begin(self) -> None:
        with self._lock:
            self._open += 1
            if self._open == 1:
                self._was_collecting = gc.isenabled()
                gc.disable()

    def end(self) -> None:
        with self._lock:
            if self._open == 1 and self._was_collecting:
                gc.enable()
            self._open -= 1


_PAUSES = _Pauses()


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the collector, which can double the time of such work, and leave it as it was found."""
    _PAUSES.begin()
    try:
        yield
    finally:
        _PAUSES.end()
