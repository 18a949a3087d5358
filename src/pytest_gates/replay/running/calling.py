"""Calling agents, sync or async: in this thread, on threads, on an event loop or on an executor."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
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
from pytest_gates.replay.levers.base import Lever, Turn, drive

# The answer or a Failure, and what the levers did.
CallResult = tuple[Any, Turn | None]
# Calls that must follow each other. It yields each, and is sent its result.
Chain = Generator["Call", CallResult, None]

_FAULTS = (Exception, SystemExit, asyncio.CancelledError, CancelledError)
# Enough to keep a cluster busy, without queueing a million calls for a Ctrl-C to cancel.
_EXECUTOR_WINDOW = 1000


class Failure:
    """An exception as text, since not every one survives the way back from another process."""

    def __init__(self, error: BaseException) -> None:
        self.error = type(error).__name__
        self.message = excerpt(describe(error), 300)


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


class Schedule:
    """Works through chains of calls, until they end or `caller` gives up."""

    def __init__(self, chains: Iterable[Chain], caller: Caller | None) -> None:
        self._unstarted = iter(chains)
        self._ready: list[tuple[Chain, Call]] = []
        self._caller = caller
        self._is_over = False

    def run_in_turn(self) -> None:
        for chain, call in iter(self._next, None):
            self._hand_back(chain, make_call(call))

    def run_on_threads(self, concurrency: int) -> None:
        threads = ThreadPoolExecutor(concurrency, "pytest-gates-replay")

        def submit(*work: Any) -> Future[Any]:
            in_context: Callable[..., Any] = copy_context().run
            return threads.submit(in_context, *work)

        try:
            self.run_on_executor(submit, concurrency)
            threads.shutdown()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def run_on_executor(self, submit: Callable[..., Future[Any]], window: int | None) -> None:
        """Keep up to `window` calls under way.

        When the executor breaks, those are still collected, since they are paid for.
        """
        running: dict[Future[Any], Chain] = {}
        arrived: SimpleQueue[Future[Any]] = SimpleQueue()
        faults: list[Exception] = []
        try:
            while True:
                # Results come first, so that they are logged as soon as they are known.
                has_room = len(running) < (window or _EXECUTOR_WINDOW) and arrived.empty()
                if has_room and not faults and (task := self._next()):
                    chain, call = task
                    try:
                        future = submit(make_call, call)
                        running[future] = chain
                        future.add_done_callback(arrived.put)
                    except Exception as refusal:
                        faults.append(refusal)
                elif running:
                    future = arrived.get()
                    self._collect(running.pop(future), future, faults)
                else:
                    break
        finally:
            for future in running:
                future.cancel()
        if faults:
            cause = faults[0]
            raise GatesError(f"the executor could not run the agent: {describe(cause)}") from cause

    def run_on_loop(self, concurrency: int) -> None:
        """For agents that are known to be async. Going there once spares two switches a call."""
        caller = self._caller
        running = on_shared_loop(self._gather(concurrency), caller and caller.loop)
        if caller:
            caller.gave_up.add_done_callback(lambda _: running.cancel())
        try:
            running.result()
        finally:
            self._is_over = True
            running.cancel()

    @property
    def is_cancelled(self) -> bool:
        return self._caller is not None and self._caller.gave_up.done()

    async def _gather(self, concurrency: int) -> None:
        workers = [asyncio.ensure_future(self._work()) for _ in range(concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            self._is_over = True
            for worker in workers:
                worker.cancel()

    async def _work(self) -> None:
        for chain, call in iter(self._next, None):
            self._hand_back(chain, await _await_call(call))

    def _next(self) -> tuple[Chain, Call] | None:
        """A call that can be made now. A chain that has begun goes before a new one."""
        if self._is_over or self.is_cancelled:
            return None
        if self._ready:
            return self._ready.pop()
        for chain in self._unstarted:
            if call := next(chain, None):
                return chain, call
        return None

    def _collect(self, chain: Chain, future: Future[Any], faults: list[Exception]) -> None:
        try:
            result = future.result()
        except Exception as error:
            faults.append(error)
        else:
            self._hand_back(chain, result)

    def _hand_back(self, chain: Chain, result: CallResult) -> None:
        if isinstance(result[0], Failure) and self.is_cancelled:
            return  # We cancelled it, so it is no wrong answer for the log.
        with suppress(StopIteration):
            self._ready.append((chain, chain.send(result)))


def make_call(call: Call) -> CallResult:
    """Call the agent, and wait for its answer. Its exceptions come back as a `Failure`."""
    try:
        began = monotonic()
        if call.timeout is None:
            answer = _start(call)
        else:
            answer = _call_within(partial(_start, call), call.timeout)
        if isawaitable(answer):
            answer = _waited_for(answer, call, began)
    except _FAULTS as error:
        answer = Failure(error)
    if call.turn:
        call.turn.abandoned = True  # A lever that timed out may still be running.
    return answer, call.turn


async def _await_call(call: Call) -> CallResult:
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
        answer = Failure(error)
    # A coroutine that blocks cannot be cancelled, but is late all the same.
    if call.timeout is not None and monotonic() - began >= call.timeout:
        answer = Failure(_timed_out(call.timeout))
    return answer, call.turn


def _start(call: Call) -> Any:
    if call.turn is not None and isinstance(call.agent, Lever):
        return drive(call.agent._play(call.input, call.seed, call.turn))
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


def _waited_for(answer: Awaitable[Any], call: Call, began: float) -> Any:
    running = on_shared_loop(_without_exit(answer), call.caller.loop if call.caller else None)
    endings: list[Future[Any]] = [running, call.caller.gave_up] if call.caller else [running]
    try:
        seconds_left = None if call.timeout is None else began + call.timeout - monotonic()
        if not wait(endings, seconds_left, FIRST_COMPLETED).done:
            raise _timed_out(call.timeout or 0)
        running.cancel()  # It has no effect on a call that has its answer.
        return running.result()
    finally:
        running.cancel()


async def _without_exit(answer: Awaitable[Any]) -> Any:
    try:
        return await answer
    except SystemExit as error:  # It would stop the loop that the other replays run on.
        return Failure(error)


def _timed_out(seconds: float) -> TimeoutError:
    return TimeoutError(f"no answer within {seconds:g} s")
