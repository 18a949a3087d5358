"""One call of an agent, sync or async, under a time limit. An executor's worker runs this."""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass
from functools import partial
from inspect import isawaitable
from time import monotonic
from typing import Any, NamedTuple

from pytest_gates.core.awaiting import on_shared_loop
from pytest_gates.core.importing import describe
from pytest_gates.core.words import excerpt
from pytest_gates.replay.actions import fresh_copy
from pytest_gates.replay.episodes import Agent
from pytest_gates.replay.lever_base import Lever, Turn, drive
from pytest_gates.replay.running.time_limit import call_within, timed_out

# The answer or a Failure, and what the levers did.
CallResult = tuple[Any, Turn | None]

_FAULTS = (Exception, SystemExit, asyncio.CancelledError, CancelledError)


@dataclass(frozen=True)
class Failure:
    """An exception as text, since not every one survives the way back from another process."""

    error: str
    message: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(type(error).__name__, excerpt(describe(error), 300))


class Caller(NamedTuple):
    """The event loop that awaits a run, and a future that is done once it has given up on it."""

    loop: asyncio.AbstractEventLoop
    gave_up: "Future[None]"


class Call(NamedTuple):
    """All that it takes to get one answer.

    `turn` is given for a lever. `caller` is given where the run was started by `run_async`.
    """

    agent: Agent
    input: Any
    seed: int
    turn: Turn | None
    timeout: float | None
    caller: Caller | None


def make_call(call: Call) -> CallResult:
    """Call the agent, and wait for its answer. Its exceptions come back as a `Failure`."""
    try:
        began = monotonic()
        if call.timeout is None:
            answer = _start(call)
        else:
            answer = call_within(partial(_start, call), call.timeout)
        if isawaitable(answer):
            answer = _waited_for(answer, call, began)
    except _FAULTS as error:
        answer = Failure.of(error)
    if call.turn:
        call.turn.abandoned = True  # A lever that timed out may still be running.
    return answer, call.turn


async def await_call(call: Call) -> CallResult:
    """`make_call` for a caller on the event loop, where a call needs no thread of its own."""
    began = monotonic()
    try:
        async with asyncio.timeout(call.timeout):
            # In a task of its own: before 3.13 a failed TaskGroup leaves its task half cancelled.
            answer = await asyncio.ensure_future(_without_exit(_start(call)))
    except _FAULTS as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise
        answer = Failure.of(error)
    # A coroutine that blocks cannot be cancelled, but is late all the same.
    if call.timeout is not None and monotonic() - began >= call.timeout:
        answer = Failure.of(timed_out(call.timeout))
    return answer, call.turn


def _start(call: Call) -> Any:
    if call.turn is not None and isinstance(call.agent, Lever):
        return drive(call.agent._play(call.input, call.seed, call.turn))
    return call.agent(fresh_copy(call.input), call.seed)


def _waited_for(answer: Awaitable[Any], call: Call, began: float) -> Any:
    running = on_shared_loop(_without_exit(answer), call.caller.loop if call.caller else None)
    endings: list[Future[Any]] = [running, call.caller.gave_up] if call.caller else [running]
    try:
        seconds_left = None if call.timeout is None else began + call.timeout - monotonic()
        if not wait(endings, seconds_left, FIRST_COMPLETED).done:
            raise timed_out(call.timeout or 0)
        running.cancel()  # It has no effect on a call that has its answer.
        return running.result()
    finally:
        running.cancel()


async def _without_exit(answer: Awaitable[Any]) -> Any:
    try:
        return await answer
    except SystemExit as error:  # It would stop the loop that the other replays run on.
        return Failure.of(error)
