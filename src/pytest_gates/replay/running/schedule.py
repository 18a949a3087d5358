"""Making calls in this thread, on threads, on an event loop or on any executor."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextvars import copy_context
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from pytest_gates.core.awaiting import on_shared_loop
from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import describe
from pytest_gates.replay.running.calling import Call, Caller, Failure, await_call, make_call

T = TypeVar("T")

# Enough to keep a cluster busy, without queueing a million calls for a Ctrl-C to cancel.
_EXECUTOR_WINDOW = 1000


class Schedule(Generic[T]):
    """Works through tasks, and hands back each result as it arrives.

    `call_of` gives a task's call. `finish` takes its result, and may give a task that follows.
    """

    def __init__(
        self, tasks: Iterable[T], call_of: Callable[[T], Call], finish: Callable[[T, Any], T | None]
    ) -> None:
        self.waiting = deque(tasks)
        self.call_of = call_of
        self.finish = finish
        self.running: dict[Future[Any], T] = {}
        self.is_stopped = False
        self.arrived: SimpleQueue[Future[Any]] = SimpleQueue()

    def stop(self) -> None:
        """Start no further call. Any thread may ask for this."""
        self.is_stopped = True

    def run(self, concurrency: int | None, executor: Executor | None) -> None:
        """Make all calls: on the executor, on threads of our own, or else one by one."""
        if executor is not None:
            self._spread(executor.submit, concurrency or _EXECUTOR_WINDOW)
        elif concurrency and concurrency > 1:
            self._run_on_threads(concurrency)
        else:
            while self._has_more():
                task = self.waiting.popleft()
                self._finished(task, make_call(self.call_of(task)))

    def run_on_loop(self, concurrency: int | None, caller: Caller | None) -> None:
        """Make all calls of agents that are known to be async.

        Going to the loop once spares two thread switches a call.
        """
        workers = min(concurrency or 1, len(self.waiting))
        running = on_shared_loop(self._gather(workers), caller.loop if caller else None)
        if caller:
            caller.gave_up.add_done_callback(lambda _: running.cancel())
        try:
            running.result()
        finally:
            self.waiting.clear()
            running.cancel()

    def _run_on_threads(self, concurrency: int) -> None:
        threads = ThreadPoolExecutor(concurrency, "pytest-gates-replay")

        def submit_with_context(function: Callable[[Call], Any], call: Call) -> "Future[Any]":
            return threads.submit(copy_context().run, function, call)

        try:
            self._spread(submit_with_context, concurrency)
        finally:
            threads.shutdown(wait=not self.running, cancel_futures=True)

    async def _gather(self, workers: int) -> None:
        tasks = [asyncio.ensure_future(self._work()) for _ in range(workers)]
        try:
            await asyncio.gather(*tasks)
        finally:
            self.waiting.clear()
            for task in tasks:
                task.cancel()

    async def _work(self) -> None:
        while self._has_more():
            task = self.waiting.popleft()
            result = await await_call(self.call_of(task))
            self._finished(task, result)

    def _spread(self, submit: Callable[..., "Future[Any]"], window: int) -> None:
        """Keep up to `window` calls under way.

        When the executor breaks, those are still collected, since they are paid for.
        """
        faults: list[Exception] = []
        try:
            while self.running or (self._has_more() and not faults):
                if not faults and self._may_start(window):
                    self._start(submit, faults)
                elif self.running:
                    self._collect(self.arrived.get(), faults)
        finally:
            for future in self.running:
                future.cancel()
        if faults:
            raise GatesError(
                f"the executor could not run the agent: {describe(faults[0])}"
            ) from faults[0]

    def _may_start(self, window: int) -> bool:
        # Results come first, so that they are logged as soon as they are known.
        return self._has_more() and len(self.running) < window and self.arrived.empty()

    def _start(self, submit: Callable[..., "Future[Any]"], faults: list[Exception]) -> None:
        task = self.waiting.popleft()
        try:
            future = submit(make_call, self.call_of(task))
        except Exception as error:
            faults.append(error)
        else:
            self.running[future] = task
            future.add_done_callback(self.arrived.put)

    def _collect(self, future: "Future[Any]", faults: list[Exception]) -> None:
        task = self.running.pop(future)
        try:
            result = future.result()
        except (Exception, CancelledError) as error:
            faults.append(error)
        else:
            self._finished(task, result)

    def _has_more(self) -> bool:
        return bool(self.waiting) and not self.is_stopped

    def _finished(self, task: T, result: Any) -> None:
        answer, _ = result
        if self.is_stopped and isinstance(answer, Failure):
            return  # We cancelled it, so it is no wrong answer for the log.
        following = self.finish(task, result)
        if following is not None:
            self.waiting.appendleft(following)
