"""Calling agents, sync or async: in this thread, on threads, on an event loop or on an executor."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import suppress
from contextvars import copy_context
from inspect import isawaitable
from queue import SimpleQueue
from time import monotonic
from typing import Any, NamedTuple

from pytest_gates.core.awaiting import on_shared_loop, shared_loop
from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import describe
from pytest_gates.core.words import excerpt
from pytest_gates.replay.episodes import Agent, Traced, fresh_copy, steps_of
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


class Caller:
    """The event loop that awaits a run, if any, and a future that is done once it has given up."""

    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.loop = loop
        self.gave_up: Future[Any] = Future()


class Call(NamedTuple):
    """All that it takes to get one answer.

    `turn` is given for a lever. The wait for a judge's coroutine cannot be sent to an executor.
    """

    agent: Agent
    input: Any
    seed: int
    turn: Turn | None
    timeout: float | None
    is_judge: bool = False


class Schedule:
    """Works through chains of calls, until they end or `caller` gives up.

    Only the calls go elsewhere. Judges run in this thread, where a slow one makes no call late.
    Changing threads costs more than all else, though. So where `is_quick` says that the chains
    have no slow part, those of async agents stay on the loop, until an answer brings one.
    """

    def __init__(
        self,
        chains: Iterator[Chain],
        caller: Caller,
        executor: Executor | None,
        concurrency: int | None,
        *,
        is_async: bool,
        is_quick: bool,
    ) -> None:
        self._chains = chains
        self._caller = caller
        self._executor = executor
        self._window = concurrency or (_EXECUTOR_WINDOW if executor else 1)
        self._is_concurrent = executor or is_async or self._window > 1
        self._threads = ThreadPoolExecutor(self._window, "pytest-gates-replay")
        self._loop = (caller.loop or shared_loop()) if is_async and not executor else None
        self._stays_on_loop = self._loop and is_quick

        self._under_way = 0
        # The chain that waits for each future or task.
        self._running: dict[Any, Chain] = {}
        self._arrived: SimpleQueue[Any] = SimpleQueue()
        self._fault: Exception | None = None

    def run(self) -> None:
        """When the executor breaks, the calls under way are still collected: they are paid for."""
        self._caller.gave_up.add_done_callback(self._arrived.put)
        try:
            self._beside_calls(self._arrive, None)
            while self._step(self._arrived.get()):
                pass
            self._threads.shutdown()
        finally:
            with suppress(RuntimeError):  # A loop that is closed has nothing left to cancel.
                self._beside_calls(self._cancel)
            self._threads.shutdown(wait=False)

        if fault := self._fault:
            raise GatesError(f"the executor could not run the agent: {describe(fault)}") from fault

    def _arrive(self, arrival: Any) -> None:
        """Hand a finished call to the runner's thread, unless the loop can deal with it."""
        if self._stays_on_loop:
            try:
                if self._step(arrival):
                    return
                arrival = None
            except BaseException as error:
                arrival = error
            self._stays_on_loop = False
        self._arrived.put(arrival)

    def _step(self, arrival: Any) -> bool:
        """Take in what has arrived, and start what there is room for. False once all is done."""
        if isinstance(arrival, BaseException):
            raise arrival
        if arrival is self._caller.gave_up:
            if self._loop:
                raise CancelledError  # The loop may close before its tasks can end.
            self._fault = CancelledError()
            self._cancel()
        elif arrival:
            self._collect(arrival)

        # Results come first, so that they are logged as soon as they are known.
        while self._under_way < self._window and self._arrived.empty():
            if self._fault or not (chain := next(self._chains, None)):
                return self._under_way > 0
            self._go_on(chain, None)
        return True

    def _collect(self, future: Any) -> None:
        self._under_way -= 1
        chain = self._running.pop(future)
        try:
            result = future.result()
        except Exception as error:
            self._fault = self._fault or error
        else:
            self._go_on(chain, result)

    def _go_on(self, chain: Chain, result: CallResult | None) -> None:
        """Give a chain the result that it waits for, and start its next call."""
        gave_up = self._caller.gave_up
        # A call that we cancelled is no wrong answer for the log.
        while not (result and isinstance(result[0], Failure) and gave_up.done()):
            try:
                call = chain.send(result)
            except StopIteration:
                return
            if self._fault or gave_up.done():
                return
            if self._is_concurrent and not (self._executor and call.is_judge):
                self._send(call, chain)
                return
            result = make_call(call, self._caller)

    def _send(self, call: Call, chain: Chain) -> None:
        try:
            if self._stays_on_loop:
                self._submit(call, chain)
            else:
                self._beside_calls(self._submit, call, chain)
            self._under_way += 1
        except Exception as refusal:
            self._fault = refusal

    def _beside_calls(self, action: Callable[..., None], *arguments: object) -> None:
        """Only a loop's own thread may touch its tasks."""
        if self._loop:
            self._loop.call_soon_threadsafe(action, *arguments)
        else:
            action(*arguments)

    def _submit(self, call: Call, chain: Chain) -> None:
        future: Any
        if self._loop:
            future = self._loop.create_task(self._await(call))
        elif self._executor:
            # It may go to another process, which cannot reach the caller's loop.
            future = self._executor.submit(make_call, call)
        else:
            future = self._threads.submit(copy_context().run, make_call, call, self._caller)
        self._running[future] = chain
        future.add_done_callback(self._arrive)

    async def _await(self, call: Call) -> CallResult:
        """`make_call` for an async agent, which needs no thread."""
        began = monotonic()
        try:
            async with asyncio.timeout(call.timeout):
                answer = await _start(call)
        except _FAULTS as error:
            answer = Failure(error)
        # A coroutine that blocks cannot be cancelled, but is late all the same.
        if call.timeout is not None and monotonic() - began >= call.timeout:
            answer = Failure(_timed_out(call.timeout))

        # A trace is slow to read, and a step may bring a judge of its own.
        if isinstance(answer, Traced) or any(
            step.expected is not None for step in steps_of(answer)
        ):
            self._stays_on_loop = False
        return answer, None

    def _cancel(self) -> None:
        self._stays_on_loop = False
        for future in list(self._running):
            future.cancel()


def make_call(call: Call, caller: Caller | None = None) -> CallResult:
    """Call the agent, and wait for its answer. Its exceptions come back as a `Failure`."""
    try:
        began = monotonic()
        answer = _start(call) if call.timeout is None else _start_within(call, call.timeout)
        if isawaitable(answer):
            answer = _waited_for(answer, call.timeout, began, caller or Caller())
    except _FAULTS as error:
        answer = Failure(error)
    if call.turn:
        call.turn.abandoned = True  # A lever that timed out may still be running.
    return answer, call.turn


def _start(call: Call) -> Any:
    if call.turn is not None and isinstance(call.agent, Lever):
        return drive(call.agent._play(Request(call.input, call.seed, call.turn)))
    return call.agent(fresh_copy(call.input), call.seed)


def _start_within(call: Call, seconds: float) -> Any:
    """Python cannot stop a function, so it runs on a thread that can be left behind."""
    answer: Future[Any] = Future()

    def work() -> None:
        try:
            answer.set_result(_start(call))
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
