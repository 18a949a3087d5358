"""One call of an agent, sync or async, under a time limit. This is what runs in an executor's worker."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future, wait
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from inspect import isawaitable
from time import monotonic
from typing import Any

from pytest_gates.base.awaiting import on_shared_loop
from pytest_gates.base.importing import describe
from pytest_gates.base.masking import mask
from pytest_gates.base.words import shorten
from pytest_gates.replay.actions import fresh_copy
from pytest_gates.replay.episodes import Agent
from pytest_gates.replay.lever import Lever, Turn, drive

_FAULTS = (Exception, SystemExit, asyncio.CancelledError, CancelledError)


@dataclass(frozen=True)
class Failure:
    """An exception as text, since not every exception survives the way back from another process."""

    error: str
    message: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(type(error).__name__, shorten(mask(describe(error)[:20_000]), 300))


def call_agent(
    agent: Agent,
    input: Any,
    seed: int,
    turn: Turn | None,
    timeout: float | None,
    loop: asyncio.AbstractEventLoop | None,
) -> tuple[Any, Turn | None]:
    """The answer or a Failure, and what the levers did."""
    if turn is not None and isinstance(agent, Lever):
        start: Callable[[], Any] = partial(drive, agent.play(input, seed, turn))
    else:
        start = partial(agent, fresh_copy(input), seed)
    try:
        began = monotonic()
        answer = start() if timeout is None else _within(_in_thread(start), timeout, timeout)
        if isawaitable(answer):
            running = on_shared_loop(_awaited(answer), loop)
            answer = _within(running, None if timeout is None else began + timeout - monotonic(), timeout)
    except _FAULTS as error:
        answer = Failure.of(error)
    return answer, turn


def _within(future: "Future[Any]", seconds: float | None, timeout: float | None) -> Any:
    try:
        if seconds is not None and not wait([future], seconds).done:
            raise TimeoutError(f"no answer within {timeout:g} s")
        return future.result()
    finally:
        future.cancel()


def _in_thread(start: Callable[[], Any]) -> "Future[Any]":
    """A daemon, because Python cannot stop a call that hangs, and it must not keep the process alive."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(start())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    return future


async def _awaited(answer: Awaitable[Any]) -> Any:
    try:
        return await answer
    except SystemExit as error:  # It would stop the loop that the other replays run on.
        return Failure.of(error)
