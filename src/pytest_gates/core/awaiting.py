"""Running a user's coroutine from synchronous code, even code inside an event loop."""

import asyncio
import os
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any

_STARTING = threading.Lock()
_THREAD = threading.local()


def on_shared_loop(
    awaitable: Awaitable[Any], loop: asyncio.AbstractEventLoop | None = None
) -> "Future[Any]":
    """Start `awaitable` on our background loop, or on `loop`, which runs in another thread."""
    return asyncio.run_coroutine_threadsafe(_awaited(awaitable), loop or shared_loop())


def shared_loop() -> asyncio.AbstractEventLoop:
    with _STARTING:
        # A coroutine on our loop that blocks on another needs a second loop for it.
        return _loop_for(os.getpid(), getattr(_THREAD, "depth", 0))


async def _awaited(awaitable: Awaitable[Any]) -> Any:
    return await awaitable


@cache
def _loop_for(pid: int, depth: int) -> asyncio.AbstractEventLoop:
    """One loop for good, since an API client's connections belong to the loop that opened them.

    `pid` is part of the cache key, because a forked process has lost the loop's thread.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(
        target=_keep_running, args=(loop, depth), name="pytest-gates", daemon=True
    ).start()
    return loop


def _keep_running(loop: asyncio.AbstractEventLoop, depth: int) -> None:
    _THREAD.depth = depth + 1
    while True:
        # The task that raised it holds it too, and hands it to its caller.
        with suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()
