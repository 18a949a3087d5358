"""Calling agents, sync or async: in this thread, on threads, on an event loop or on an executor."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator, Iterable
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from inspect import isawaitable
from queue import SimpleQueue
from time import monotonic
from typing import Any, NamedTuple

from pytest_gates.core.awaiting import on_shared_loop
from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import describe
from pytest_gates.core.words import excerpt
from pytest_gates.replay.episodes import Agent, fresh_copy
from pytest_gates.replay.levers.base import Lever, Request, Turn, drive

# The answer or a Failure, and what the levers did.
CallResult = tuple[Any, Turn | None]
# Calls that must follow each other. It yields each, and is sent its result.
Chain = Generator["Call", Any, None]

_FAULTS = (Exception, SystemExit, asyncio.CancelledError, CancelledError)
# Enough to keep a cluster busy, without queueing a million calls for a Ctrl-C to cancel.
_EXECUTOR_WINDOW = 1000


class Failure:
    """An exception as text, since not every one survives the way back from another process."""

    def __init__(self, error: BaseException) -> None:
        self.error = type(error).__name__
        self.message = excerpt(describe(error), 300)


@dataclass(frozen=True)
class Caller:
    """The event loop that awaits a run, if any, and a future that is done once it has given up."""

    loop: asyncio.AbstractEventLoop | None = None
    gave_up: "Future[Any]" = field(default_factory=Future)


class Call(NamedTuple):
    """All that it takes to get one answer. `turn` is given for a lever.

    `make_call` makes any call. That of an async agent can be awaited, and then needs no thread.
    """

    agent: Agent
    input: Any
    seed: int
    turn: Turn | None
    timeout: float | None

    def __await__(self) -> Generator[Any, None, CallResult]:
        return _await_call(self).__await__()


class Schedule:
    """Works through chains of calls, until they end or `caller` gives up.

    Only the calls go elsewhere. Judges run in this thread, where a slow one makes no call late.
    """

    def __init__(
        self,
        executor: Executor | None,
        concurrency: int | None,
        is_async: bool,
        caller: Caller | None,
    ) -> None:
        self._executor = executor
        self._window = concurrency or (_EXECUTOR_WINDOW if executor else 1)
        self._is_async = is_async
        self._caller = caller or Caller()
        self._threads = ThreadPoolExecutor(self._window, "pytest-gates-replay")
        self._running: dict[Future[Any], Chain] = {}
        self._arrived: SimpleQueue[Future[Any]] = SimpleQueue()
        self._fault: Exception | None = None

    def run(self, chains: Iterable[Chain]) -> None:
        """When the executor breaks, the calls under way are still collected: they are paid for."""
        self._caller.gave_up.add_done_callback(self._arrived.put)
        try:
            for chain in chains:
                self._go_on(chain, None)
                # Results come first, so that they are logged as soon as they are known.
                while len(self._running) >= self._window or not self._arrived.empty():
                    self._collect()
                if self._fault:
                    break
            while self._running:
                self._collect()
            self._threads.shutdown()
        finally:
            self._cancel()
            self._threads.shutdown(wait=False)

        if fault := self._fault:
            raise GatesError(f"the executor could not run the agent: {describe(fault)}") from fault

    def _go_on(self, chain: Chain, result: CallResult | None) -> None:
        """Give a chain the result that it waits for, and start its next call."""
        try:
            call = chain.send(result)
        except StopIteration:
            return
        if self._fault or self._caller.gave_up.done():
            return
        try:
            future = self._submit(call)
        except Exception as refusal:
            self._fault = refusal
        else:
            self._running[future] = chain
            future.add_done_callback(self._arrived.put)

    def _submit(self, call: Call) -> "Future[Any]":
        if self._executor:
            # It may go to another process, which cannot reach the caller's loop.
            return self._executor.submit(make_call, call)
        if self._is_async:
            return on_shared_loop(call, self._caller.loop)
        if self._window > 1:
            return self._threads.submit(copy_context().run, make_call, call, self._caller)
        made: Future[Any] = Future()
        made.set_result(make_call(call, self._caller))
        return made

    def _collect(self) -> None:
        future = self._arrived.get()
        if future is self._caller.gave_up:
            self._fault = CancelledError()
            self._cancel()
            return

        chain = self._running.pop(future)
        try:
            result = future.result()
        except Exception as error:
            self._fault = self._fault or error
            return
        # A call that we cancelled is no wrong answer for the log.
        if not (isinstance(result[0], Failure) and self._caller.gave_up.done()):
            self._go_on(chain, result)

    def _cancel(self) -> None:
        for future in self._running:
            future.cancel()


def make_call(call: Call, caller: Caller | None = None) -> CallResult:
    """Call the agent, and wait for its answer. Its exceptions come back as a `Failure`."""
    try:
        began = monotonic()
        if call.timeout is None:
            answer = _start(call)
        else:
            answer = _call_within(partial(_start, call), call.timeout)
        if isawaitable(answer):
            answer = _waited_for(answer, call.timeout, began, caller or Caller())
    except _FAULTS as error:
        answer = Failure(error)
    if call.turn:
        call.turn.abandoned = True  # A lever that timed out may still be running.
    return answer, call.turn


async def _await_call(call: Call) -> CallResult:
    began = monotonic()
    try:
        async with asyncio.timeout(call.timeout):
            # In a task of its own: before 3.13 a failed TaskGroup leaves its task half cancelled.
            answer = await asyncio.ensure_future(_without_exit(_start(call)))
    except _FAULTS as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise
        answer = Failure(error)
    # A coroutine that blocks cannot be cancelled, but is late all the same.
    if call.timeout is not None and monotonic() - began >= call.timeout:
        answer = Failure(_timed_out(call.timeout))
    return answer, None


def _start(call: Call) -> Any:
    if call.turn is not None and isinstance(call.agent, Lever):
        return drive(call.agent._play(Request(call.input, call.seed, call.turn)))
    return call.agent(fresh_copy(call.input), call.seed)


def _call_within(function: Callable[[], Any], seconds: float) -> Any:
    """Python cannot stop a function, so it runs on a thread that can be left behind."""
    answer: Future[Any] = Future()

    def work() -> None:
        try:
            answer.set_result(function())
        except BaseException as error:
            answer.set_exception(error)

    # A daemon, so that a hung call keeps no process alive.
    threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
    if not wait([answer], seconds).done:
        raise _timed_out(seconds)
    return answer.result()


def _waited_for(answer: Awaitable[Any], timeout: float | None, began: float, caller: Caller) -> Any:
    running = on_shared_loop(_without_exit(answer), caller.loop)
    try:
        seconds_left = None if timeout is None else began + timeout - monotonic()
        if not wait([running, caller.gave_up], seconds_left, FIRST_COMPLETED).done:
            raise _timed_out(timeout or 0)
    finally:
        running.cancel()  # It has no effect on a call that has its answer.
    return running.result()


async def _without_exit(answer: Awaitable[Any]) -> Any:
    try:
        return await answer
    except SystemExit as error:  # It would stop the loop that the other replays run on.
        return Failure(error)


def _timed_out(seconds: float) -> TimeoutError:
    return TimeoutError(f"no answer within {seconds:g} s")
