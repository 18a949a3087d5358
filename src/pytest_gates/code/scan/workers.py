"""Sharing a job out among processes, where they pay for themselves.

They are plain subprocesses. `multiprocessing` would either fork a test run that has threads, or
import the user's main module again. Work goes to each as it comes free: they all draw tickets from
one pipe.
"""

import gc
import marshal
import mmap
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from itertools import accumulate, pairwise, takewhile
from typing import Any

import pytest_gates

# A module's function, from some inputs and the numbers of some tasks to a plain value for each.
Job = Callable[[Sequence[bytes], Iterable[int]], dict[int, Any]]
Progress = Callable[[int, int], None]

_START = f"import sys; sys.path += sys.argv[1:]; from {__name__} import work; work()"
_MAX_PROCESSES = 16
# The tickets go in as standard error, since Windows passes on no fourth descriptor.
_REQUEST_FD, _TICKETS_FD = 0, 2
# One byte each, so that a draw is atomic and they all fit in any pipe.
_TICKETS = 250


def processes_for(shares: int, jobs: int | None) -> int:
    """`shares` is how many processes the work would repay, and `jobs` what the user allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(shares, jobs or min(cores or 1, _MAX_PROCESSES))


def share_out(
    job: Job, inputs: Sequence[bytes], tasks: int, processes: int, progress: Progress | None = None
) -> list[Any]:
    """The result of each task. Put the longest first. No worker outlives the call."""

    def shown(numbers: Iterable[int]) -> Iterator[int]:
        for number in numbers:
            yield number
            if progress:
                progress(number, tasks)

    results: dict[int, Any] = {}
    if processes > 1:
        with suppress(OSError), ExitStack() as stack:
            tickets = _issue_tickets(stack)
            workers = _start(processes - 1, job, inputs, tasks, tickets, stack)
            results = job(inputs, shown(_drawn(tickets, tasks)))
            for worker in workers:
                answer, _ = worker.communicate()
                if worker.returncode == 0:
                    results |= marshal.loads(answer)

    # With workers, this is what one did not live to do.
    results |= job(inputs, shown(number for number in range(tasks) if number not in results))
    if progress:
        progress(tasks, tasks)
    return [results[number] for number in range(tasks)]


def work() -> None:
    """A worker. Its request is one file: the inputs end to end, a header, and that one's offset."""
    gc.disable()
    request = memoryview(mmap.mmap(_REQUEST_FD, 0, access=mmap.ACCESS_READ))
    parent, module, name, tasks, edges = marshal.loads(request[int.from_bytes(request[-8:]) :])
    job = getattr(import_module(module), name)
    inputs = [request[start:end] for start, end in pairwise(edges)]

    def is_awaited(_: int) -> bool:
        return os.name != "posix" or os.getppid() == parent

    results = job(inputs, takewhile(is_awaited, _drawn(_TICKETS_FD, tasks)))
    sys.stdout.buffer.write(marshal.dumps(results))
    sys.stdout.buffer.flush()
    # An orderly exit would free every object, while the parent waits.
    os._exit(0)


def _start(
    count: int, job: Job, inputs: Sequence[bytes], tasks: int, tickets: int, stack: ExitStack
) -> list[Any]:
    # A worker loads this module too, and should start quickly.
    from subprocess import PIPE, Popen
    from tempfile import TemporaryFile

    # One file that every worker maps, so that none holds a copy of the inputs.
    request = stack.enter_context(TemporaryFile())  # noqa: SIM115 - The stack closes it.
    edges = list(accumulate(map(len, inputs), initial=0))
    header = marshal.dumps((os.getpid(), job.__module__, job.__name__, tasks, edges))
    request.writelines([*inputs, header, edges[-1].to_bytes(8)])
    request.flush()

    our_folder = os.path.dirname(pytest_gates.__path__[0])
    command = [sys.executable or "", "-S", "-P", "-c", _START, our_folder, *sys.path]
    workers = []
    for _ in range(count):
        worker = stack.enter_context(Popen(command, stdin=request, stdout=PIPE, stderr=tickets))
        stack.callback(worker.kill)
        workers.append(worker)
    return workers


def _issue_tickets(stack: ExitStack) -> int:
    """Fill a pipe with tickets, and return the end to draw from."""
    draw, issue = os.pipe()
    stack.callback(os.close, draw)
    os.write(issue, bytes(range(_TICKETS)))
    os.close(issue)
    return draw


def _drawn(tickets: int, tasks: int) -> Iterator[int]:
    """The numbers of the tasks that fall to this process."""
    while ticket := os.read(tickets, 1):
        yield from range(_first_task(ticket[0], tasks), _first_task(ticket[0] + 1, tasks))


def _first_task(ticket: int, tasks: int) -> int:
    """The first tickets hold few tasks and the last many, so that they take about as long."""
    head_start = _TICKETS // 4
    return tasks * ticket * (ticket + head_start) // (_TICKETS * (_TICKETS + head_start))
